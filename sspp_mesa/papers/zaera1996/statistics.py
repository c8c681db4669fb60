"""What `sspp paper --fish` measures of each run's champions."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from sspp_mesa.analysis.groups import group_order
from sspp_mesa.models.school.problem import evaluate
from sspp_mesa.papers.claims import chance_interval
from sspp_mesa.papers.zaera1996.claims import SCHOOLS
from sspp_mesa.reports.school import judging
from sspp_mesa.runs.run import Run

# A group circles if its straightness is below the first, its speed above the second, and its spread below the third:
# the centroid of fish that flee each other goes nowhere too.
_GOING_NOWHERE, _MOVING, _SCATTERED = 0.2, 0.3, 20
_ON_BORDER = np.radians(2)


def trial_table(run: Run) -> pd.DataFrame:
    """A row for each trial: its champion's measures on unseen starts, then the controls."""
    experiment = run.experiment
    starts = judging.unseen_starts(experiment)
    rows = []
    for trial in run.trials:
        genome = run.champion(trial)
        judged, lives = judging.judge_trial(experiment, genome, starts)
        row = {"condition": experiment.name, "trial": trial, **judged}
        row["start_distance"] = group_order(lives.xs(0, level="Step", drop_level=False))["neighbour_distance"].median()
        if experiment.objective in SCHOOLS:
            row["scrambled_schools"] = judging.summarise(judging.scrambled(experiment, genome, lives))["schools"]
        if experiment.tank_radius:
            released = judging.judge(experiment.replace(tank_radius=None), genome)
            row["open_water_distance"] = released["neighbour_distance"]
        settled = judging.last_states(lives)
        row |= {"on_border": on_border(settled), "on_border_at_start": on_border(starts)}
        if not experiment.tank_radius:  # rounding grows with the distance from the axis
            settled[..., :2] -= settled[..., :2].mean(axis=1, keepdims=True)
        rows.append(row | {"rotation_error": judging.rotation_error(experiment, genome, np.vstack([starts, settled]))})
    table = pd.DataFrame(rows)
    circles = (table["straightness"] < _GOING_NOWHERE) & (table["speed"] > _MOVING) & (table["spread"] < _SCATTERED)
    return table.assign(circles=circles, succeeds=table["schools"] >= judging.ENOUGH)


def on_border(states: np.ndarray) -> float:
    """Of fish and their nearest neighbours, the share of pairs in which one sees the other on a border of its retina.

    `states` are (groups, fish, 4). On a border is within 2° of where two front patches meet, or of the front's edge.
    """
    way = states[:, None, :, :3] - states[:, :, None, :3]  # from each fish to each other
    distance = np.linalg.norm(way, axis=-1)
    level = (way[..., 0] + 1j * way[..., 1]) * np.exp(-1j * states[:, :, None, 3])
    bearing, rise = np.abs(np.angle(level)), np.abs(np.arctan2(way[..., 2], np.abs(level)))
    gap = np.minimum(np.abs(bearing - np.pi / 6), np.abs(bearing - np.pi / 2))
    gap = np.where(bearing < np.pi / 2, np.minimum(gap, np.abs(rise - np.arcsin(1 / 3))), gap)
    either = np.minimum(gap, gap.swapaxes(1, 2)) < _ON_BORDER
    nearest = np.where(np.eye(states.shape[1], dtype=bool), np.inf, distance).argmin(axis=2, keepdims=True)
    return np.take_along_axis(either, nearest, axis=2).mean()


def size_table(run: Run, trial: int, sizes: Iterable[int]) -> pd.DataFrame:
    """A row for each group size: one champion's measures on unseen starts, and the interval of its `schools`."""
    label, genome = {"condition": run.experiment.name, "trial": trial}, run.champion(trial)
    rows = [{**label, "fish": fish, **judging.judge(run.experiment, genome, fish)} for fish in sizes]
    return pd.DataFrame(row | chance_interval(round(row["schools"] * judging.STARTS), judging.STARTS) for row in rows)


def shortlist(run: Run, sizes: Iterable[int], count: int = 64) -> list[int]:
    """The trials, best first, by their champions' whole-life score at their worst size, on starts for choosing."""
    champions, experiment = [run.champion(trial) for trial in run.trials], run.experiment.replace(scored_steps=None)
    starts = (judging.unseen_starts(experiment, fish, count, for_choosing=True) for fish in sizes)
    worst = np.min([evaluate(experiment, champions, some, workers=1).mean(axis=1) for some in starts], axis=0)
    return [run.trials[index] for index in np.argsort(-worst, kind="stable")]
