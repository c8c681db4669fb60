"""The first generation."""

import math
from bisect import bisect
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from sspp_mesa.evolution.blas import one_blas_thread

CANDIDATES = 5  # as many as each of SMT's criteria compares
MOST_RANKED = 50_000
_BLOCK = 192


@one_blas_thread()  # the choice of sample can turn on the last bit of a correlation
def latin_hypercube(rng: np.random.Generator, agents: int, genes: int) -> np.ndarray:
    """A maximin Latin hypercube in [0, 1), randomised within each interval, of shape (agents, genes).

    The candidates are those that SMT, the paper's library, would draw. Importing it takes as long as all the rest of
    a first generation, and its own maximin holds every pairwise distance (3 GB at 20,000 agents). Above `MOST_RANKED`
    agents one candidate is taken.
    """
    if agents == 1:
        return rng.random((1, genes))
    if agents > MOST_RANKED:
        return candidate(rng, agents, genes)
    best, widest = np.empty(0), -1.0

    def rank(points: np.ndarray) -> None:
        nonlocal best, widest
        if (gap := closest_pair(points, give_up=widest)) > widest:
            best, widest = points, gap

    with ThreadPoolExecutor(1) as ranking:  # one is ranked while the next is drawn
        points = candidate(rng, agents, genes)
        for _ in range(CANDIDATES - 1):
            ranked = ranking.submit(rank, points)
            points = candidate(rng, agents, genes)
            ranked.result()
    rank(points)
    return best


def candidate(rng: np.random.Generator, agents: int, genes: int) -> np.ndarray:
    """SMT's `LHS` to the last bit, by its criterion "corr", or by "maximin" where two agents always correlate."""
    cubes = (_any_hypercube(rng, agents, genes) for _ in range(CANDIDATES))
    if agents == 2:
        return max(cubes, key=lambda cube: math.dist(*cube))
    best, least = None, np.inf
    for cube in cubes:
        correlation = np.atleast_2d(np.corrcoef(cube.T))
        # As in SMT, a diagonal that rounds to just under 1 counts against a cube. Seeded runs depend on that.
        if np.abs(correlation[correlation != 1]).max(initial=0) < least:
            best, least = cube, np.abs(correlation - np.eye(genes)).max()
    return np.asarray(best)


def _any_hypercube(rng: np.random.Generator, agents: int, genes: int) -> np.ndarray:
    edges = np.linspace(0, 1, agents + 1)[:, None]
    points = rng.random((agents, genes))
    points *= np.diff(edges, axis=0)
    points += edges[:-1]
    return rng.permuted(points, axis=0, out=points)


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
