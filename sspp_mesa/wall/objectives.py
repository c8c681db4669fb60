"""From what happened in a round to its score."""

from dataclasses import dataclass

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.wall.settings import WallExperiment
from sspp_mesa.wall.user_code import UserCode

TALLIES = 5  # what a round leaves: its cells, then the state's rows from STEPS to REWARD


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


def score_rounds(experiment: WallExperiment, tallies: np.ndarray) -> Rounds:
    """Score tallies of shape (..., TALLIES). Where a stored objective's code is absent, the score is NaN."""
    cells, steps, turning, effort, reward = np.moveaxis(tallies.astype(float), -1, 0)
    goal = experiment.objective
    if not np.isfinite(reward).all():
        names = " or ".join(f'"{code}"' for code in (goal, *experiment.senses) if isinstance(code, UserCode))
        raise InputError(f"{names} gave NaN or infinity. Look for a division by zero, or a log or root of a negative.")
    turn_cost = turning * TAU**2
    effort = effort if experiment.variable_speed else steps
    score = points_per_cell(experiment) * cells + (steps if goal == "survive" else reward)
    score = score - experiment.turn_penalty * turn_cost - experiment.energy_cost * effort
    if isinstance(goal, UserCode) and not goal.is_loaded:
        score = score * np.nan
    return Rounds(
        score, cells.astype(int), steps.astype(int), turn_cost, effort, cells / experiment.geometry.reachable_cells
    )
