"""`sspp paper`: Lecheval & Mann 2023, from evolution to figures and verdicts."""

from collections.abc import Callable, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sspp_mesa.analysis.fits import FishRule, fit_nets, judge_nets
from sspp_mesa.analysis.tables import tidy
from sspp_mesa.evolution.forks import side_by_side
from sspp_mesa.models.wall.kernels.gpu import cpu_only_settings
from sspp_mesa.models.wall.presets import PRESETS
from sspp_mesa.papers.claims import judge
from sspp_mesa.papers.lecheval2023.champions import shipped_run, write_champions
from sspp_mesa.papers.lecheval2023.claims import CLAIMS, LITERAL_CLAIM
from sspp_mesa.papers.lecheval2023.figures import add_figures
from sspp_mesa.papers.lecheval2023.plan import ANGLE_INPUTS, LITERAL, paper_plan, seconds_left, side_name
from sspp_mesa.papers.lecheval2023.statistics import evidence_of
from sspp_mesa.papers.lecheval2023.verdicts import add_claims, claims_table
from sspp_mesa.plots import comparisons as compare
from sspp_mesa.plots.maps import draw_rule
from sspp_mesa.plots.page import PAGE, Report, report_files
from sspp_mesa.plots.panels import OF_TRIALS
from sspp_mesa.reports.output import Output
from sspp_mesa.reports.report import add_learning
from sspp_mesa.reports.wall.measures import Measures
from sspp_mesa.runs.evolve import Progress, evolve_all
from sspp_mesa.runs.run import Run

_FIGURES = """figure_2 figure_3 figure_5 figure_6 figure_S1 figure_S2 figure_S3 figure_S4 figure_S5 learning
    angle_claims angle_rules selection"""
_TABLES = "claims fish_nets statements figure_4a figure_4b figure_4cd figure_4e figure_4f angle_scores selection_claim"
FILES = report_files(f"{_FIGURES} figure_4", f"{_FIGURES} {_TABLES}")


class _Side(NamedTuple):
    """What is kept of a side study's run."""

    evidence: dict[str, np.ndarray]
    rule: pd.DataFrame


def reproduce(
    out: str | PathLike[str],
    trials: int | None = None,
    quick: bool = False,
    workers: int | None = None,
    scheduler: Any = None,
    progress: Callable[[Progress], None] | None = None,
    say: Callable[[str], None] = print,
    backend: str = "cpu",
    overwrite: bool = False,
) -> Path:
    """Evolve or resume the paper's runs in `out`, then write its figures and `claims.csv`. Returns the page's path."""
    out, plan = Path(out), paper_plan(trials, quick)
    output = Output(out, "paper", [*FILES, *(f"champions/{name}.npz" for name in plan)], overwrite)
    say(f"The four presets: {_size(plan['reference'])} each. Side studies: {_size(plan[LITERAL])} each.")
    # The GPU takes what it covers, which is all but the side studies of other angle inputs.
    on_gpu = {} if backend == "cpu" else {name: each for name, each in plan.items() if not cpu_only_settings(each)}
    on_cpu = {name: each for name, each in plan.items() if name not in on_gpu}

    def evolved(part: Mapping[str, Any], where: str) -> dict[str, Run]:
        pairs = [(experiment, out / name) for name, experiment in part.items()]
        return dict(zip(part, evolve_all(pairs, workers, scheduler, progress, backend=where), strict=True))

    runs = evolved(on_gpu, backend) if on_gpu else {}
    if seconds := seconds_left(on_cpu, out, workers):
        rough = f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{max(seconds / 60, 1):.0f} minute(s)"
        what = "the other angle inputs, which need the CPU" if on_gpu else "on this machine"
        say(f"Estimated time to evolve {what}: about {rough}. Stop at any time; the same command resumes.")
    runs |= evolved(on_cpu, "cpu")
    say("Drawing the figures and judging the claims.")
    with output.writing() as folder:
        write_champions(runs, folder / "champions")
        draw_paper(runs, folder, workers)
    return out / PAGE


def redraw(out: str | PathLike[str], overwrite: bool = False, workers: int | None = None) -> Path:
    """As `reproduce`, from the champions that ship with the package, and with no evolution."""
    with Output(out, "paper --shipped", FILES, overwrite).writing() as folder:
        draw_paper({name: shipped_run(name) for name in paper_plan()}, folder, workers)
    return Path(out, PAGE)


def draw_paper(runs: Mapping[str, Run], out: Path, workers: int | None = None) -> Path:
    """Write the figures, tables and page for runs named as in `paper_plan`."""
    fish = FishRule().rule()
    jobs: list[Callable[[], Any]] = [partial(_measured, runs[name], whole=name == "reference") for name in PRESETS]
    jobs.append(partial(fit_nets, fish))
    *measured, nets = side_by_side(jobs, workers)
    main = dict(zip(PRESETS, measured, strict=True))
    jobs = [partial(claims_table, main, list(judge_nets(nets, fish)["r_squared"]))]
    names = [name for name in runs if name not in PRESETS]
    jobs += [partial(_side_study, name, runs[name]) for name in names]
    claims, *studies = side_by_side(jobs, workers)
    sides = dict(zip(names, studies, strict=True))

    page = Report(out, "Smart self-propelled particles (Lecheval & Mann 2023), reproduced")
    page.section(
        "Claims", f"Each preset had {_size(runs['reference'].experiment)}; the paper's had 60 of 20,000 for 150."
    )
    add_claims(page, claims)
    add_figures(page, main, nets)
    page.later(add_learning, {name: runs[name] for name in PRESETS})
    page.later(_add_angle_inputs, runs, claims, sides, slow=True)
    page.later(_add_literal_selection, runs, sides)
    return page.write(workers)


def _size(experiment: Any) -> str:
    return f"{experiment.trials} trial(s) of {experiment.population:,} agents for {experiment.generations} generations"


def _measured(run: Run, whole: bool) -> Measures:
    """With all that the claims and figures read already worked out, from one recording."""
    measures = Measures(run, keep_trials=True)
    measures.measure_paths(*(() if whole else ("presence", "turn_sizes", "signed_turns")))
    evidence_of(measures, whole)
    return measures


def _side_study(name: str, run: Run) -> _Side:
    measures = Measures(run, keep_trials=True)
    is_reference = name in (side_name(kind, "reference") for kind in ANGLE_INPUTS)
    return _Side(evidence_of(measures, whole=is_reference), measures.rule)


def _add_angle_inputs(page: Report, runs: Mapping[str, Run], claims: pd.DataFrame, sides: Mapping[str, _Side]) -> None:
    page.section(
        "Past the paper: the angle input",
        "The paper scales the angle to the wall between 0 and 1, and does not say where that input jumps. It jumps in "
        "front of the agent by default. It can also jump behind, or be given as a sine and a cosine with no jump.",
        f"Each of these side studies had {_size(runs[LITERAL].experiment)}.",
    )
    evidence = {kind: {name: sides[side_name(kind, name)].evidence for name in PRESETS} for kind in ANGLE_INPUTS}
    verdicts = {kind: judge(CLAIMS, own) for kind, own in evidence.items()}
    columns = {"main study, front": claims[claims["trials"] > 0]}
    columns |= {f"side study, {kind}": table for kind, table in verdicts.items()}
    caption = "Which claims survive each angle input."
    page.figure("angle_claims", compare.claims_figure(columns), caption, tidy(verdicts, "angle_input"))
    rules = {f"{name}, {kind}": sides[side_name(kind, name)].rule for kind in ANGLE_INPUTS for name in PRESETS}
    page.figure("angle_rules", compare.panel_each(rules, draw_rule), "Their mean rules.", tidy(rules))
    rows = [
        {"angle_input": kind} | {name: arrays["best"].mean() for name, arrays in own.items()}
        for kind, own in evidence.items()
    ]
    page.table(
        "angle_scores", pd.DataFrame(rows), "The best score, as a mean over trials and their last ten generations."
    )


def _add_literal_selection(page: Report, runs: Mapping[str, Run], sides: Mapping[str, _Side]) -> None:
    page.section(
        "Past the paper: literal selection",
        "Read literally, the paper scales fitness between a generation's worst and best score. Under the turning "
        "penalty an agent that U-turns for life scores about −65,000, which leaves all others with nearly equal "
        "fitness. By default, scores are floored at 0 first.",
    )
    evidence = {"literal": sides[LITERAL].evidence, "floored": sides[side_name("front", "turn-penalty")].evidence}
    page.table("selection_claim", judge([LITERAL_CLAIM], evidence))
    histories = {"floored at 0": runs[side_name("front", "turn-penalty")].history, "literal": runs[LITERAL].history}
    best = compare.trials_panel("generation", "best", ("Generation", "Best score (points)"))
    caption = f"The turn-penalty preset. {OF_TRIALS}"
    page.figure("selection", compare.overlaid(histories, best), caption, tidy(histories, "selection"))
