"""The school model's side of `sspp report`."""

from collections.abc import Mapping

import pandas as pd

from sspp_mesa.analysis.groups import SCHOOLING, group_order
from sspp_mesa.models.school.hand_written import HAND_WRITTEN
from sspp_mesa.models.school.kernels.recorder import record
from sspp_mesa.models.school.problem import evaluate
from sspp_mesa.models.school.settings import SchoolExperiment
from sspp_mesa.plots.page import Report, report_files
from sspp_mesa.plots.schools import order_figure, paths_figure, shapes_figure, success_figure
from sspp_mesa.reports.school.judging import ENOUGH, STARTS, judge_trial, sampled_lives, unseen_starts
from sspp_mesa.runs.run import Run

DEFINITION = (
    f"A group schools if, over the second half of its life, its polarisation is at least {SCHOOLING.polarisation}; "
    f"its spread is at most {SCHOOLING.spread:g} × √(fish / 5) bodies; its centroid covers at least "
    f"{SCHOOLING.straightness:.0%} of the path swum; it swims at {SCHOOLING.speed:.0%} of top speed or more; and fish "
    f"touch for at most {SCHOOLING.collisions:.0%} of the time. A trial succeeds if its champion schools from "
    f"{ENOUGH:.0%} of unseen starts. Shape is 0 for a line and 1 for a disc; thickness is 0 for a sheet."
)
FILES = report_files(
    "school_success school_paths_1 school_shape_1 school_order", "school_trials school_paths_1 school_order"
)
_FIRST_STEPS = 400
_MOST_PICTURED = 6
_ORDER_STARTS = 32


def add_sections(page: Report, runs: Mapping[str, Run]) -> None:
    """Whether each trial's champion schools, and pictures of the first trial's."""
    page.later(_add_success, runs, slow=True)
    for number, (label, run) in enumerate(list(runs.items())[:_MOST_PICTURED], start=1):
        page.later(_add_paths, number, label, run)
    page.later(_add_order, runs)


def _add_success(page: Report, runs: Mapping[str, Run]) -> None:
    trials = pd.DataFrame([row for label, run in runs.items() for row in _trial_rows(label, run)])
    page.section("Do they school?", DEFINITION)
    conditions = list(dict.fromkeys(trials["condition"]))
    page.figure("school_success", success_figure(trials, conditions, ENOUGH), "A dot for each trial's champion.")
    caption = (
        "Medians over the starts. Schools and blinded are the shares of starts that school, with and without a sense "
        "of the others. The hand-written controller is known to school: an objective that scores it lower than a "
        "champion that does not school rewards the wrong thing."
    )
    page.table("school_trials", trials, caption)


def _add_paths(page: Report, number: int, label: str, run: Run) -> None:
    experiment, trial = run.experiment, run.trials[0]
    page.section(f"Paths: {label}")
    start = unseen_starts(experiment, count=_ORDER_STARTS)[:1]
    life = record(experiment, run.champion(trial), start, every=1 + experiment.max_steps // 5000).loc[0]
    parts = {f"The first {min(_FIRST_STEPS, experiment.max_steps)} steps": life.loc[:_FIRST_STEPS]}
    parts |= {"The whole life": life, "Its last 100 steps": life.loc[life.index[-1][0] - 100 :]}
    figure = paths_figure(parts, tank_radius=experiment.tank_radius)
    caption = f"The champion of trial {trial} from above, with side views to the left and below. Dots mark the end."
    page.figure(f"school_paths_{number}", figure, caption, life.reset_index())
    page.figure(f"school_shape_{number}", shapes_figure({"The last step": life}), "The group's shape.")


def _add_order(page: Report, runs: Mapping[str, Run]) -> None:
    orders = {}
    for label, run in runs.items():
        starts = unseen_starts(run.experiment, count=_ORDER_STARTS)
        orders[label] = group_order(sampled_lives(run.experiment, run.champion(run.trials[0]), starts), least=1)
    page.section("Order over time")
    data = pd.concat(orders, names=["run"]).drop(columns="animals").groupby(["run", "Step"]).median().reset_index()
    caption = f"Each run's first champion: a thin line for each of {_ORDER_STARTS} starts, and their median."
    page.figure("school_order", order_figure(orders), caption, data)


def add_sweep_sections(page: Report, runs: list[Run]) -> None:
    """A sweep of fish has only the sections that all share."""


def _trial_rows(label: str, run: Run) -> list[dict[str, object]]:
    experiment: SchoolExperiment = run.experiment
    rows, sizes = [], sorted({experiment.fish, *experiment.extra_groups})
    for fish in sizes:
        count = STARTS if fish <= 20 else 32  # the cost of a life grows with the square of the group
        starts = unseen_starts(experiment, fish, count)
        benchmark = evaluate(experiment, HAND_WRITTEN, starts).mean()
        for trial in run.trials:
            row = {"condition": label if len(sizes) == 1 else f"{label}, {fish} fish", "trial": trial, "starts": count}
            judged, _ = judge_trial(experiment, run.champion(trial), starts)
            row |= {"score": judged.pop("score"), "hand_written_score": benchmark}
            blinded, _ = judged.pop("blinded_schools"), judged.pop("blinded_distance")
            rows.append(row | judged | {"blinded": blinded})
    return rows
