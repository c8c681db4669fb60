"""Does a genome school? Its groups of clones, measured on starts that evolution never saw."""

from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.analysis.groups import group_order
from sspp_mesa.evolution.streams import Fresh, fresh_stream
from sspp_mesa.models.group.problem import record
from sspp_mesa.models.group.settings import MOST_MEMBERS, GroupExperiment
from sspp_mesa.models.group.starts import draw_starts
from sspp_mesa.numerics.arrays import whole_number

LEAST_POLARISATION, NEIGHBOUR_RANGE, LEAST_SHAPE = 0.8, (1.0, 4.0), 0.35
PASSING = {"polarisation": (LEAST_POLARISATION, 1.0), "neighbour_distance": NEIGHBOUR_RANGE, "shape": (LEAST_SHAPE, 1)}
MEASURES = ["polarisation", "milling", "neighbour_distance", "spread", "shape"]
COUNTS = ["catches", "food", "contacts"]  # not ambushes, which are one a step whatever a group does
_SAMPLES = 25  # in a round
_LONGEST_ROUND = 5000  # steps


def measure(
    experiment: GroupExperiment, genome: Any, agents: int | None = None, groups: int | None = None
) -> dict[str, Any]:
    """How groups of one genome's clones move. They live for two rounds, and the first is left for them to settle.

    - `MEASURES`, as in `group_order`, with lengths in bodies: a mean over the second round, and a median over groups.
    - Those of `COUNTS` that this world has: an agent's mean in a round, over both rounds.
    - `schools`: whether those measures pass `is_school`.

    `agents` and `groups` are as in `unseen_starts`.
    """
    length = round_length(experiment)
    every = max(1, length // _SAMPLES)
    steps = 2 * length // every * every
    lives = record(experiment, genome, unseen_starts(experiment, agents, groups), steps, every)
    return summarise(experiment, lives, length, steps)


def summarise(experiment: GroupExperiment, lives: pd.DataFrame, settled: int, steps: int) -> dict[str, Any]:
    """What `measure` gives, for a record of groups that ends at `steps`. Their order counts from step `settled`."""
    order = order_of(experiment, lives[lives.index.get_level_values("Step") >= settled])
    row = order[MEASURES].groupby("group").mean().median().to_dict()
    counts = lives.filter(COUNTS).xs(steps, level="Step").mean() * experiment.max_steps / steps
    return row | counts.to_dict() | {"schools": is_school(row)}


def is_school(measures: Any) -> bool:
    """Polarised, neither scattered nor in a heap, and not in a line. A measure that is NaN fails."""
    return bool(
        measures["polarisation"] >= LEAST_POLARISATION
        and NEIGHBOUR_RANGE[0] <= measures["neighbour_distance"] <= NEIGHBOUR_RANGE[1]
        and measures["shape"] >= LEAST_SHAPE
    )


def round_length(experiment: GroupExperiment) -> int:
    """The steps of a round that are watched."""
    return min(experiment.max_steps, _LONGEST_ROUND)


def unseen_starts(experiment: GroupExperiment, agents: int | None = None, groups: int | None = None) -> np.ndarray:
    """(groups, agents, 3), which the experiment's seed fixes. By default, 32 groups of `group_size`, or 2 crowds."""
    agents = whole_number("agents", experiment.group_size if agents is None else agents, 1, MOST_MEMBERS)
    groups = whole_number("groups", (32 if agents <= 300 else 2) if groups is None else groups, 1)
    return draw_starts(experiment, fresh_stream(experiment.seed, Fresh.CHAMPIONS, agents), groups, agents)


def order_of(experiment: GroupExperiment, lives: pd.DataFrame) -> pd.DataFrame:
    """`group_order` of a record, with lengths in bodies."""
    return group_order(lives[["x", "y", "heading"]] / np.array([experiment.body, experiment.body, 1]), least=1)
