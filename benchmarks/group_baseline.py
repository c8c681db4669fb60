"""`group.c` under the `hunter` preset's costs, with as little as a genetic algorithm needs around it."""

import ctypes
import subprocess
from pathlib import Path

import numpy as np

LANES, GENES, AGENTS = 16, 60, 12
POINTS = [0, -60, 0, -0.5, -0.5, -2]  # for each of its tallies
_FLAGS = "-O3 -march=native -mprefer-vector-width=512 -ffast-math -fopenmp-simd -Wno-psabi -shared -fPIC"


class Baseline:
    """Its noise is read from a table that is drawn once, and not timed."""

    def __init__(self, folder: str) -> None:
        library, source = Path(folder) / "group.so", Path(__file__).with_name("group.c")
        subprocess.run(["cc", *_FLAGS.split(), source, "-o", library, "-lm"], check=True)
        self.kernel, self.rng = ctypes.CDLL(str(library)).live, np.random.default_rng(0)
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
