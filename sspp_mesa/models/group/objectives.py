"""From what happened to an agent in a round to its score."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sspp_mesa.models.group.settings import GroupExperiment
from sspp_mesa.models.problem import means_shown
from sspp_mesa.models.user_code import require_finite
from sspp_mesa.models.wall import objectives as alone
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.rows import offsets, row_count


class Shared(NamedTuple):
    """What a round in a group leaves, after a lone particle's `Tallies`."""

    catches: int
    food: int
    ambushes: int
    overlap: int


SHARED, TALLIES = offsets(Shared, first_row=alone.TALLIES), alone.TALLIES + row_count(Shared)


@dataclass(frozen=True)
class GroupRounds:
    """What happened to each agent in each round. Every array is (agents, rounds)."""

    score: np.ndarray
    steps: np.ndarray
    catches: np.ndarray  # a confused hunter's count for less
    food: np.ndarray  # in full cells
    ambushes: np.ndarray
    overlap: np.ndarray  # Σ (1 − distance to the nearest neighbour, in bodies), where that is positive
    contacts: np.ndarray  # steps that slid along a wall
    turn_cost: np.ndarray  # Σ (turn chosen)², rad²

    __repr__ = means_shown


def scores_of(experiment: GroupExperiment, tallies: np.ndarray) -> np.ndarray:
    """The float64 scores of tallies of shape (..., TALLIES). They are NaN where a stored objective's code is absent."""
    require_finite(tallies[..., alone.TALLY.reward], experiment.user_code)
    points = {
        SHARED.food: experiment.food,
        SHARED.catches: -experiment.catch_cost,
        SHARED.ambushes: -experiment.ambush_cost,
        SHARED.overlap: -experiment.overlap_cost,
        alone.TALLY.contacts: -experiment.contact_cost,
        alone.TALLY.turn_cost: -experiment.turn_penalty * TAU**2,
    }
    if (own := experiment.objective) is not None:
        points |= {alone.TALLY.reward: 1.0 if own.is_loaded else np.nan}
    # Not by BLAS, whose rounding may depend on the size of the batch.
    return np.einsum("...k,k", tallies.astype(float), [points.get(tally, 0.0) for tally in range(TALLIES)])


def score_rounds(experiment: GroupExperiment, tallies: np.ndarray) -> GroupRounds:
    """All that tallies of shape (..., TALLIES) say."""
    values = np.moveaxis(tallies.astype(float), -1, 0)
    return GroupRounds(
        score=scores_of(experiment, tallies),
        steps=values[alone.TALLY.steps].astype(int),
        catches=values[SHARED.catches],
        food=values[SHARED.food],
        ambushes=values[SHARED.ambushes].astype(int),
        overlap=values[SHARED.overlap],
        contacts=values[alone.TALLY.contacts].astype(int),
        turn_cost=values[alone.TALLY.turn_cost] * TAU**2,
    )
