"""`sspp paper --groups`: schools from nothing but the fear of being caught, and what they cost their members."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from sspp_mesa.analysis.tables import tidy
from sspp_mesa.files import make_folder, replacing
from sspp_mesa.gallery import Champion
from sspp_mesa.models.group.problem import record
from sspp_mesa.papers.groups import statistics
from sspp_mesa.papers.groups.claims import judge_claims, judge_counts
from sspp_mesa.papers.groups.figures import conditions_figure, herd_figure
from sspp_mesa.papers.groups.plan import GALLERY, SEED, SELFISH, SELFLESS, SIZES, TRIALS, plan
from sspp_mesa.plots.groups import Life, ends_figure, generations_figure
from sspp_mesa.plots.page import PAGE, Report, report_files
from sspp_mesa.plots.panels import OF_TRIALS
from sspp_mesa.reports.group.measures import order_of, unseen_starts
from sspp_mesa.reports.group.replay import in_arena
from sspp_mesa.reports.group.sections import DEFINITION
from sspp_mesa.reports.output import Output
from sspp_mesa.runs.evolve import Progress, evolve_all
from sspp_mesa.runs.run import Run

TITLE = "Schools from the fear of being caught"
_TABLES = "counts claims summary medians trials generations efforts invasions invasion_trials"
FILES = [*report_files("worlds trials generations selfish", _TABLES), *(f"champions/{name}.json" for name in GALLERY)]
_QUICK_TRIALS, _QUICK_BASELINES, _QUICK_INVADED = 3, 4, 512  # the last two are groups


def reproduce(
    out: Path,
    trials: int | None = None,
    quick: bool = False,
    workers: int | None = None,
    scheduler: Any = None,
    progress: Callable[[Progress], None] | None = None,
    say: Callable[[str], None] = print,
    overwrite: bool = False,
) -> Path:
    """Evolve whatever `out` still lacks, then write the report there, and return its page."""
    planned = plan(out / "runs", (_QUICK_TRIALS if quick else TRIALS) if trials is None else trials, quick)
    output = Output(out, "paper --groups", FILES, overwrite)
    say(f"Evolving {len(planned)} runs into {out}. The same command again resumes.")
    runs = dict(zip(planned, evolve_all(list(planned.values()), workers, scheduler, progress), strict=True))
    say("Measuring the champions on unseen starts.")
    measured = statistics.trial_table(runs, _QUICK_BASELINES if quick else None)
    invasions = statistics.invasion_table(runs, _QUICK_INVADED if quick else statistics.INVADED_GROUPS)
    with output.writing() as folder:
        _export(runs, make_folder(folder / "champions"))
        report = Report(folder, TITLE)
        if quick:
            report.note("This quick study has a fifth of the generations. It shows the method, and settles nothing.")
        _add_verdicts(report, measured, invasions)
        _add_schools(report, runs, measured)
        _add_herd(report, runs, measured, invasions)
        report.write()
    return out / PAGE


def _export(runs: dict[str, Run], folder: Path) -> None:
    for name in GALLERY:
        run, trial = runs[name], statistics.median_trial(runs[name])
        with replacing(folder / f"{name}.json") as file:
            file.write(Champion(run.experiment.settings(), run.champion(trial), trial).to_json().encode())


def _add_verdicts(report: Report, trials: pd.DataFrame, invasions: pd.DataFrame) -> None:
    report.section("Claims", f"Their tests were fixed before seed {SEED} was run.", DEFINITION)
    caption = "Trials that school. Low to high is the exact 95% interval of their share; the count itself is judged."
    report.table("counts", judge_counts(trials), caption)
    caption = "The selfish herd. Low to high is a 95% bootstrap interval over trials, all of which must pass."
    report.table("claims", judge_claims(trials, invasions), caption)


def _add_schools(report: Report, runs: dict[str, Run], trials: pd.DataFrame) -> None:
    report.section("Schools")
    caption = "Each median trial, at a moment of median polarisation. The hunter is red, and a ring marks a catch."
    report.figure("worlds", ends_figure(_typical(runs)), caption)
    caption = (
        "A dot for each trial. Mixed groups are of the last generation's own genomes, and generation 0 is clones of "
        "one of its genomes. Vicsek's and Couzin's rules ignore the hunter. Chance is the mean for random headings."
    )
    report.figure("trials", conditions_figure(trials), caption, trials)
    caption = (
        "Medians over trials, with lengths in bodies. Catches and contacts are means, for an agent in a round. Here "
        "and below, low to high is the exact 95% interval of the share of trials counted just before it."
    )
    report.table("summary", statistics.summary_table(trials), caption)
    caption = "The same champions and thresholds, with medians in place of means. This was added after the claims."
    report.table("medians", statistics.medians_table(runs), caption)
    followed = {name: statistics.generation_table(runs[name]) for name in (SELFISH, SELFLESS, "safe", "graze")}
    caption = f"Each generation's mean genome. {OF_TRIALS}"
    report.figure("generations", generations_figure(followed), caption, tidy(followed))


def _typical(runs: dict[str, Run]) -> dict[str, Life]:
    """Lives that end at their second round's moment of median polarisation."""
    shown = {name: (name, None) for name in ("safe", "graze", "hunter-blind", "ambush", SELFLESS, SELFISH)}
    lives = {}
    for title, (name, agents) in (shown | {f"{SELFISH}, {n} agents": (SELFISH, n) for n in SIZES}).items():
        experiment, genome = runs[name].experiment, runs[name].champion(statistics.median_trial(runs[name]))
        life = record(experiment, genome, unseen_starts(experiment, agents, 1)[0], 2 * experiment.max_steps)
        ranked = order_of(experiment, life.loc[experiment.max_steps :])["polarisation"].sort_values(kind="stable")
        lives[title] = in_arena(experiment, life.loc[: ranked.index[len(ranked) // 2]])
    return lives


def _add_herd(report: Report, runs: dict[str, Run], trials: pd.DataFrame, invasions: pd.DataFrame) -> None:
    report.section(
        "The selfish herd",
        "Under individual selection, genomes share mixed groups and each keeps its own score. Under group selection, "
        "each plays as a group of its clones. The two runs of a match simulate as many agent-steps.",
    )
    report.figure("selfish", herd_figure(trials, invasions), "A dot for each trial, and a bar for their mean.")
    caption = "What one trial spends. Groups are those played in a generation, and catches are an agent's in a round."
    report.table("efforts", statistics.effort_table(runs, trials), caption)
    caption = (
        "One mutant among residents, against residents in groups of their own: means over trials, and the trials with "
        "each verdict. Among its own kind, about one verdict in 20 is wrong by chance."
    )
    report.table("invasions", statistics.invasion_summary(invasions), caption)
    report.data("invasion_trials", invasions, "Each trial's invasions.")
