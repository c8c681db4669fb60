"""The first generation."""

import math
from bisect import bisect

import numpy as np

from sspp_mesa.evolution.blas import one_blas_thread

CANDIDATES = 5  # as many as SMT's own maximin criterion compares
MOST_RANKED = 50_000
_BLOCK = 192


@one_blas_thread()  # SMT's choice of sample can turn on the last bit of a correlation
def latin_hypercube(rng: np.random.Generator, agents: int, genes: int) -> np.ndarray:
    """A maximin Latin hypercube in [0, 1), randomised within each interval, of shape (agents, genes).

    SMT's own maximin holds every pairwise distance (3 GB at 20,000 agents), so SMT draws the
    candidates and `closest_pair` ranks them. Above `MOST_RANKED` agents one candidate is taken.
    """
    if agents == 1:  # SMT fails on one sample, whose only interval is the whole range
        return rng.random((1, genes))
    from smt.sampling_methods import LHS  # seconds to import, and a resumed run never needs it

    # "corr" is SMT's cheap criterion that randomises within intervals, but it needs three samples.
    draw = LHS(xlimits=np.tile([0.0, 1.0], (genes, 1)), criterion="corr" if agents > 2 else "maximin", seed=rng)
    if agents > MOST_RANKED:
        return draw(agents)
    best, widest = None, -1.0
    for _ in range(CANDIDATES):
        candidate = draw(agents)
        if (gap := closest_pair(candidate, give_up=widest)) > widest:
            best, widest = candidate, gap
    return np.asarray(best)


def closest_pair(points: np.ndarray, give_up: float = 0.0) -> float:
    """The smallest distance between two of the points, or the first one found that is at most `give_up`.

    It sweeps along one axis, comparing blocks by matrix product. A KD-tree is slower, and far slower for large brains.
    """
    points = points[np.argsort(points[:, 0])]
    along, centred = points[:, 0].tolist(), (points - 0.5).astype(np.float32)
    squares, ones = (centred**2).sum(axis=1, keepdims=True), np.ones((len(points), 1), np.float32)
    left, right = np.hstack([centred, squares, ones]), np.hstack([-2 * centred, ones, squares])
    closest = np.inf
    for first in range(0, len(points) - 1, _BLOCK):
        reach = bisect(along, along[first : first + _BLOCK][-1] + closest)
        squared = right[first:reach] @ left[first : first + _BLOCK].T
        np.fill_diagonal(squared, np.inf)
        a, b = divmod(squared.argmin(), squared.shape[1])
        closest = min(closest, math.dist(points[first + a], points[first + b]))
        if closest <= give_up:
            break
    return closest
