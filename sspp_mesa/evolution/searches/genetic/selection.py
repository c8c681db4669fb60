"""Who becomes a parent. Each scheme turns scores into relative chances."""

from functools import lru_cache

import numpy as np

from sspp_mesa.evolution.searches.genetic.settings import GeneticSettings


def chances(scores: np.ndarray, experiment: GeneticSettings) -> np.ndarray:
    """Each agent's chance of being drawn as a parent. Equal scores get equal chances."""
    match experiment.selection:
        case "roulette":
            # Without the floor, one agent far below zero makes all the rest look equally fit.
            weights = _min_max(np.maximum(scores, 0) if scores.max() > 0 else scores)
        case "literal":
            weights = _min_max(scores)
        case "rank":
            weights = _by_rank(scores, np.arange(1.0, len(scores) + 1) ** 2)
        case "tournament":
            weights = _by_rank(scores, _tournament(len(scores), experiment.tournament_size))
    return weights / weights.sum()


@lru_cache(maxsize=1)
def _tournament(agents: int, rivals: int) -> np.ndarray:
    """The chance that the best of the rivals, drawn with replacement, has each rank."""
    return np.diff(np.linspace(0, 1, agents + 1) ** rivals)


def _min_max(scores: np.ndarray) -> np.ndarray:
    low, high = scores.min(), scores.max()
    return (scores - low) / (high - low) if high > low else np.ones(len(scores))


def _by_rank(scores: np.ndarray, worst_to_best: np.ndarray) -> np.ndarray:
    """Hand out weights by rank, shared evenly among ties."""
    order, weights = scores.argsort(), np.empty(len(scores))
    if np.diff(scores[order]).all():  # no ties, which is twice as quick
        weights[order] = worst_to_best
        return weights
    _, level, ties = np.unique(scores, return_inverse=True, return_counts=True)
    return (np.add.reduceat(worst_to_best, np.cumsum(ties) - ties) / ties)[level]
