"""The group model's side of `sspp report` and of a sweep's report."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.analysis.chance import chance_order
from sspp_mesa.analysis.pairs import neighbour_pairs
from sspp_mesa.analysis.responses import neighbour_responses
from sspp_mesa.analysis.tables import tidy
from sspp_mesa.evolution.blas import one_blas_thread
from sspp_mesa.models.group.problem import record
from sspp_mesa.models.group.settings import GroupExperiment
from sspp_mesa.plots.groups import ends_figure, generations_figure, life_figure, trials_figure
from sspp_mesa.plots.neighbours import draw_order, neighbours_figure
from sspp_mesa.plots.page import Report, report_files
from sspp_mesa.plots.panels import draw_each
from sspp_mesa.plots.style import COLOURS, new_figure
from sspp_mesa.reports.group import replay
from sspp_mesa.reports.group.measures import (
    COUNTS,
    LEAST_POLARISATION,
    LEAST_SHAPE,
    MEASURES,
    NEIGHBOUR_RANGE,
    PASSING,
    measure,
    order_of,
    round_length,
    unseen_starts,
)
from sspp_mesa.runs.run import Run

DEFINITION = (
    "Each genome plays as groups of its clones, from starts that evolution never saw. They get one round to settle, "
    f"and are measured over a second. They school if their polarisation is at least {LEAST_POLARISATION}, nearest "
    f"neighbours are {NEIGHBOUR_RANGE[0]:g} to {NEIGHBOUR_RANGE[1]:g} bodies apart, and their shape is at least "
    f"{LEAST_SHAPE}. Polarisation is 1 when all head one way, and milling when all circle their centre. Shape is 0 "
    "for a line and 1 for a disc."
)
FILES = report_files("group_trials group_paths_1 group_order_1", "group_trials group_medians group_paths_1")
_MOST_PICTURED, _MOST_IN_ONE_FIGURE = 6, 24  # runs
_MOST_FOLLOWED, _GENERATIONS = 10, 12  # trials, and points on each one's curve
_WALL = 3  # bodies; closer than this, a school's members turn one after another whatever their neighbours do
_PAIRS = 200_000
_LEAST_PAIRS = 1000
_OF_PATHS = "A dart is an agent. Any hunter is red, and a ring marks a catch."


def add_sections(page: Report, runs: Mapping[str, Run]) -> None:
    """Whether each trial's champion schools, how that came about, and a closer look at the first trial's."""
    for label, run in runs.items():
        if names := _absent_senses(run):
            page.note(f"{label} senses {names}, whose code is not loaded, so it cannot play. Add --code FILE.py.")
    if not (runs := {label: run for label, run in runs.items() if not _absent_senses(run)}):
        return
    page.later(_add_verdicts, runs)
    if evolved := {label: run for label, run in runs.items() if run.evolved}:
        page.later(_add_generations, evolved)
    for number, (label, run) in enumerate(list(runs.items())[:_MOST_PICTURED], start=1):
        page.later(_add_close_look, number, label, run, slow=True)


def add_sweep_sections(page: Report, runs: list[Run]) -> None:
    """Whether each run's champions school, and what the first of them looks like."""
    if not (runs := [run for run in runs if not _absent_senses(run)]):
        return
    _add_verdicts(page, {run.experiment.name: run for run in runs}, finished=True)
    ends = {}
    for run in runs[:_MOST_IN_ONE_FIGURE]:
        life = replay.life(run.experiment, run.champion(run.finished[0]), None, round_length(run.experiment))
        ends[run.experiment.name] = replay.in_arena(run.experiment, life)
    caption = f"Each run's first champion, at the end of a round{_first_only(len(runs))}. {_OF_PATHS}"
    page.figure("group_ends", ends_figure(ends), caption)


def _absent_senses(run: Run) -> str:
    return " and ".join(f'"{code}"' for code in run.experiment.absent_code if code.role == "sense")


def _add_verdicts(page: Report, runs: Mapping[str, Run], finished: bool = False) -> None:
    page.section("Do the groups school?", DEFINITION)
    trials = pd.DataFrame(
        {"run": label} | row
        for label, run in runs.items()
        for row in _rows(run, run.finished if finished else run.trials)
    )
    trials = trials.join(chance_order(trials["agents"])[["chance_polarisation", "chance_milling"]], on="agents")
    caption = (
        f"A dot for each trial{_first_only(len(runs))}. The controls are the champion when it cannot sense the others, "
        "and the mean genome of generation 0, before this run selected any. Chance is the mean for random headings."
    )
    if any(run.experiment.senses for run in runs.values()):
        caption += " Blinding leaves your own senses as they are."
    shown = trials[trials["run"].isin(list(runs)[:_MOST_IN_ONE_FIGURE])]
    page.figure("group_trials", trials_figure(shown, PASSING), caption, trials)
    cells = trials.groupby(["run", "genome"], sort=False)
    counted = pd.DataFrame({"trials": cells.size(), "that_school": cells["schools"].sum()})
    medians = counted.join(cells[[name for name in (*MEASURES, *COUNTS) if name in trials]].median())
    caption = "Medians across trials. Lengths are in bodies. Counts, such as wall contacts, are an agent's in a round."
    page.table("group_medians", medians.reset_index(), caption)


def _rows(run: Run, trials: list[int]) -> Iterator[dict[str, Any]]:
    experiment = run.experiment
    for trial in trials:
        cases = {"champion": (experiment, run.champion(trial))}
        if not experiment.blind:
            cases["blinded"] = experiment.replace(blind=True), run.champion(trial)
        if run.evolved:
            cases["generation 0"] = experiment, run.champions(trial)[0]
        for name, case in cases.items():
            yield {"trial": trial, "genome": name, "agents": experiment.group_size} | measure(*case)


def _add_generations(page: Report, runs: Mapping[str, Run]) -> None:
    page.section("Over the generations")
    tables = {label: _over_generations(run) for label, run in runs.items()}
    caption = (
        f"The mean genomes of up to {_GENERATIONS} generations, each measured in a few groups: a thin line for each of "
        f"up to {_MOST_FOLLOWED} trials, and their median."
    )
    page.figure("group_generations", generations_figure(tables), caption, tidy(tables))


def _over_generations(run: Run) -> pd.DataFrame:
    """Most of the change comes early, so the generations are closer together there."""
    experiment, rows = run.experiment, []
    wanted = np.unique(np.round(np.linspace(0, 1, _GENERATIONS) ** 2 * run.history["generation"].max()).astype(int))
    for trial in run.trials[:_MOST_FOLLOWED]:
        champions = run.champions(trial)
        for generation in wanted[wanted < len(champions)]:
            measures = measure(experiment, champions[generation], groups=_groups(experiment, 100, 1))
            rows.append({"trial": trial, "generation": generation} | measures)
    return pd.DataFrame(rows)


def _add_close_look(page: Report, number: int, label: str, run: Run) -> None:
    experiment, trial = run.experiment, run.trials[0]
    genome, steps = run.champion(trial), round_length(run.experiment)
    page.section(f"One champion: {label}", f"These are groups of clones of the champion of trial {trial}.")
    life = replay.life(experiment, genome, None, steps)
    figure = life_figure(replay.in_arena(experiment, life), label)
    page.figure(f"group_paths_{number}", figure, f"One group's round. {_OF_PATHS}", life.reset_index())

    groups = _groups(experiment, _PAIRS // steps, 2)
    lives = record(experiment, genome, unseen_starts(experiment, groups=groups), steps)
    order = order_of(experiment, lives[lives.index.get_level_values("Step") % max(1, steps // 50) == 0])
    figure, axes = new_figure(1, 2, (4.8, 3.3))
    for ax, name in zip(axes.flat, ("polarisation", "milling"), strict=True):
        draw_order(ax, order, name)
        draw_each(ax, order.reset_index(), "Step", name, each="group", color=COLOURS[0])
    caption = (
        f"Order over a round: the median of {groups} groups, in a band from the 10th to the 90th percentile. Thin "
        "lines are single groups."
    )
    page.figure(f"group_order_{number}", figure, caption, order.groupby("Step").median().reset_index())
    _add_neighbours(page, number, experiment, lives)


@one_blas_thread()  # more only wait for each other on matrices this small
def _add_neighbours(page: Report, number: int, experiment: GroupExperiment, lives: pd.DataFrame) -> None:
    pairs = neighbour_pairs(lives, experiment.body, _WALL)
    if pairs["turn"].count() < _LEAST_PAIRS:
        page.note(f"There are no maps of neighbours: too few steps have one and are {_WALL} bodies from the wall.")
        return
    null = neighbour_pairs(lives, experiment.body, _WALL, shuffle="group")
    caption = (
        "Where the nearest neighbour sits, and how an agent then turns. Attraction is the part of a turn that depends "
        "on the neighbour's side, and alignment the part that depends on its heading. Shuffled neighbours come from "
        f"another group, so trust only what differs from them. Steps within {_WALL} bodies of the wall are left out."
    )
    if experiment.hunter:
        caption += " Neighbours that flee one hunter may also seem to align, which shuffled ones do not."
    page.figure(f"group_neighbours_{number}", neighbours_figure(pairs, null), caption, neighbour_responses(pairs, null))


def _groups(experiment: GroupExperiment, agents: int, least: int) -> int:
    """How many groups hold about that many agents."""
    return int(np.clip(agents // experiment.group_size, least, 128))


def _first_only(runs: int) -> str:
    return f", for the first {_MOST_IN_ONE_FIGURE} of {runs:,} runs" if runs > _MOST_IN_ONE_FIGURE else ""
