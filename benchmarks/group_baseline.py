"""`group.c` under the `hunter` preset's costs, with as little as a genetic algorithm needs around it."""

import ctypes

import numpy as np

from benchmarks.c_builds import builds
from benchmarks.timing import best_seconds

LANES, GENES, AGENTS = 16, 60, 12
POINTS = [0, -60, 0, -0.5, -0.5, -2]  # for each of its tallies


class Baseline:
    """Its noise is read from a table that is drawn once, and not timed."""

    def __init__(self, library: ctypes.CDLL) -> None:
        self.kernel, self.rng = library.live, np.random.default_rng(0)
        self.noise = 0.12 * self.rng.standard_normal(4_000_000, np.float32)
        self.spots = self._places(20_000, 0.99)

    def scores(self, genomes: np.ndarray, steps: int = 250) -> np.ndarray:
        """Of genomes of shape (agents, LANES, GENES), each lane being a group."""
        agents, rng = len(genomes), self.rng
        heading = rng.uniform(0, 2 * np.pi, (agents, 1, LANES))
        bodies = np.concatenate([self._places(agents, 0.9), np.cos(heading), np.sin(heading)], 1, dtype=np.float32)
        genes = np.ascontiguousarray(genomes.transpose(0, 2, 1), np.float32)
        noise = self.noise[rng.integers(len(self.noise) - steps * agents * LANES) :]
        spots, tallies = self.spots[rng.integers(len(self.spots) - steps) :], np.empty((6, agents, LANES), np.float32)
        arrays = [ctypes.c_void_p(array.ctypes.data) for array in (genes, noise, spots, bodies, tallies)]
        self.kernel(agents, steps, ctypes.c_float(0.03), True, ctypes.c_float(0), False, *arrays, None)
        return np.tensordot(POINTS, tallies, 1)

    def trial(self) -> np.ndarray:
        """The mean genome after 300 generations."""
        count, rng = AGENTS * LANES, self.rng
        genomes = rng.normal(0, 0.5, (count, GENES))
        for _ in range(300):
            scores = np.zeros(count)
            for _ in range(2):
                order = rng.permutation(count)
                scores[order] += self.scores(genomes[order].reshape(AGENTS, LANES, GENES)).ravel()
            rivals = rng.integers(count, size=(count, 3))
            genomes = genomes[rivals[np.arange(count), scores[rivals].argmax(1)]] + rng.normal(0, 0.15, genomes.shape)
        return genomes.mean(0)

    def _places(self, count: int, radius: float) -> np.ndarray:
        out, angle = radius * np.sqrt(self.rng.random((count, LANES))), self.rng.uniform(0, 2 * np.pi, (count, LANES))
        return np.stack([out * np.cos(angle), out * np.sin(angle)], 1).astype(np.float32)


def best_baseline(folder: str) -> Baseline:
    """Of the ways to build it, the one whose trial is the fastest."""
    baselines = [Baseline(library) for library in builds("group.c", folder).values()]
    return baselines[np.argmin(best_seconds(*(baseline.trial for baseline in baselines)))]
