"""From what happened in a round to its score."""

from dataclasses import dataclass

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.models.user_code import UserCode
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.numerics.maths import TAU

TALLIES = 5  # what a round leaves: its cells, then the state's rows from STEPS to REWARD
_CELLS, _STEPS, _TURNING, _EFFORT, _REWARD = range(TALLIES)


@dataclass(frozen=True)
class Rounds:
    """What each agent did in each round. Every array is (agents, rounds)."""

    score: np.ndarray  # the objective's points, less the costs of turning and of speed
    cells: np.ndarray  # 30 px cells visited, the start's included
    steps: np.ndarray  # moves that landed inside
    turn_cost: np.ndarray  # Σ turn², rad²
    effort: np.ndarray  # Σ (share of full speed)²
    coverage: np.ndarray  # cells, as a share of those that can be reached


def points_per_cell(experiment: WallExperiment) -> float:
    """What a visited cell is worth. If it is nothing, evolution need not count them."""
    goal = experiment.objective
    return goal.cells if isinstance(goal, UserCode) else float(goal == "explore")


def scores_of(experiment: WallExperiment, tallies: np.ndarray) -> np.ndarray:
    """The float64 scores of tallies of shape (..., TALLIES). They are NaN where a stored objective's code is absent."""
    goal, cells, reward = experiment.objective, tallies[..., _CELLS], tallies[..., _REWARD]
    own = [code for code in (goal, *experiment.senses) if isinstance(code, UserCode)]
    if own and not np.isfinite(reward).all():
        names = " or ".join(f'"{code}"' for code in own)
        raise InputError(f"{names} gave NaN or infinity. Look for a division by zero, or a log or root of a negative.")
    if isinstance(goal, UserCode):
        score = goal.cells * cells.astype(float) + (reward if goal.is_loaded else np.nan)
    else:
        score = tallies[..., _CELLS if goal == "explore" else _STEPS].astype(float)
    if experiment.turn_penalty:
        score -= experiment.turn_penalty * _turn_cost(tallies)
    if experiment.energy_cost:
        score -= experiment.energy_cost * _effort(experiment, tallies)
    return score


def score_rounds(experiment: WallExperiment, tallies: np.ndarray) -> Rounds:
    """All that tallies of shape (..., TALLIES) say."""
    cells, steps = tallies[..., _CELLS].astype(int), tallies[..., _STEPS].astype(int)
    costs = _turn_cost(tallies), _effort(experiment, tallies)
    return Rounds(scores_of(experiment, tallies), cells, steps, *costs, cells / experiment.geometry.reachable_cells)


def _turn_cost(tallies: np.ndarray) -> np.ndarray:
    return np.multiply(tallies[..., _TURNING], TAU**2, dtype=float)


def _effort(experiment: WallExperiment, tallies: np.ndarray) -> np.ndarray:
    return tallies[..., _EFFORT if experiment.variable_speed else _STEPS].astype(float)
