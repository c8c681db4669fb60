"""From what happened in a round to its score."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sspp_mesa.models.problem import means_shown
from sspp_mesa.models.user_code import UserCode, require_finite
from sspp_mesa.models.wall.settings import PLACES, WallExperiment
from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import TAU, F, clamp, fma
from sspp_mesa.numerics.rows import offsets, row_count


class Tallies(NamedTuple):
    """What a round leaves, as the last axis of an array."""

    cells: int
    steps: int
    turn_cost: int  # Σ turn², in turns
    effort: int  # Σ (share of full speed)²
    reward: int  # Σ the user's objective and the value of place; NaN if any of the user's functions gave NaN
    contacts: int


TALLY, TALLIES = offsets(Tallies), row_count(Tallies)


@dataclass(frozen=True)
class Rounds:
    """What each agent did in each round. Every array is (agents, rounds)."""

    score: np.ndarray  # the objective's points, less the costs of turning, speed and contacts
    cells: np.ndarray  # 30 px cells visited, the start's included
    steps: np.ndarray  # moves that landed inside
    turn_cost: np.ndarray  # Σ turn², rad²
    effort: np.ndarray  # Σ (share of full speed)²
    coverage: np.ndarray  # cells, as a share of those that can be reached
    contacts: np.ndarray  # steps that slid along a wall

    __repr__ = means_shown


_PLACES = tuple(map(F, PLACES))


@scalar
def value_of_place(distance: float, values: tuple[float, ...]) -> float:
    """`place_values`, joined by straight lines, at a distance from the wall in R."""
    points = values[0]
    for k in range(1, len(_PLACES)):
        share = clamp((distance - _PLACES[k - 1]) / (_PLACES[k] - _PLACES[k - 1]), F(0), F(1))
        points = fma(share, values[k] - values[k - 1], points)
    return points


def points_per_cell(experiment: WallExperiment) -> float:
    """What a visited cell is worth. If it is nothing, evolution need not count them."""
    goal = experiment.objective
    return goal.cells if isinstance(goal, UserCode) else float(goal == "explore")


def scores_of(experiment: WallExperiment, tallies: np.ndarray) -> np.ndarray:
    """The float64 scores of tallies of shape (..., TALLIES). They are NaN where a stored objective's code is absent."""
    goal, cells, reward = experiment.objective, tallies[..., TALLY.cells], tallies[..., TALLY.reward]
    require_finite(reward, experiment.user_code)
    if isinstance(goal, UserCode):
        score = goal.cells * cells.astype(float) + (reward if goal.is_loaded else np.nan)
    else:
        score = tallies[..., TALLY.cells if goal == "explore" else TALLY.steps].astype(float)
        if experiment.place_values:
            score += reward
    if experiment.turn_penalty:
        score -= experiment.turn_penalty * _turn_cost(tallies)
    if experiment.energy_cost:
        score -= experiment.energy_cost * tallies[..., TALLY.effort].astype(float)
    if experiment.contact_cost:
        score -= experiment.contact_cost * tallies[..., TALLY.contacts].astype(float)
    return score


def score_rounds(experiment: WallExperiment, tallies: np.ndarray) -> Rounds:
    """All that tallies of shape (..., TALLIES) say."""
    cells, steps = tallies[..., TALLY.cells].astype(int), tallies[..., TALLY.steps].astype(int)
    costs = _turn_cost(tallies), tallies[..., TALLY.effort].astype(float)
    coverage, contacts = cells / experiment.geometry.reachable_cells, tallies[..., TALLY.contacts].astype(int)
    return Rounds(scores_of(experiment, tallies), cells, steps, *costs, coverage, contacts)


def _turn_cost(tallies: np.ndarray) -> np.ndarray:
    return np.multiply(tallies[..., TALLY.turn_cost], TAU**2, dtype=float)
