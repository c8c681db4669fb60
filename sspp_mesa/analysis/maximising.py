"""The maximum of a likelihood, from each observation's slopes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

# Values -> the log-likelihood of each observation, and its slopes, (values, observations).
Scores = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class Maximum(NamedTuple):
    values: np.ndarray
    slopes: np.ndarray  # (values, observations)
    curvature: np.ndarray  # the prior's included


def maximise(
    scores: Scores, start: np.ndarray, centre: np.ndarray, precision: np.ndarray, settled: float = 0.05, most: int = 60
) -> Maximum:
    """By damped scoring (Berndt et al. 1974), under a normal prior with that `centre` and matrix of `precision`.

    It stops when a step promises under `settled` nats, or after `most` steps.
    """

    def at(values: np.ndarray) -> tuple[float, Maximum]:
        log, slopes = scores(values)
        height = log.sum(dtype=float) - (values - centre) @ precision @ (values - centre) / 2
        return height, Maximum(values, slopes, slopes @ slopes.T + precision)

    (height, best), damping = at(start), 0.01
    for _ in range(most):
        uphill = best.slopes.sum(axis=1) - precision @ (best.values - centre)
        move = np.linalg.solve(best.curvature + damping * np.diag(best.curvature.diagonal()), uphill)
        if move @ uphill < settled:
            break
        if (tried := at(best.values + move / max(1, np.abs(move).max())))[0] > height:
            (height, best), damping = tried, damping / 3
        else:
            damping = max(5 * damping, 0.01)
    return best
