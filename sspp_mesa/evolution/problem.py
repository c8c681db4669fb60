"""All that the evolution loop knows of a model."""

from typing import Protocol

import numpy as np


class Problem(Protocol):
    """One experiment's task. It is pickled when it is sent to a cluster, so it holds settings, not kernels."""

    genes: int
    gene_range: tuple[float, float]  # where the first generation is drawn
    bounded: bool  # whether genes are kept within that range ever after
    least_batch: int  # genomes that fill the SIMD lanes once; batches are multiples of it
    most_batch: int  # genomes that take about 0.1 s at worst, which is how long a stop waits

    def draw_starts(self, rng: np.random.Generator, agents: int) -> np.ndarray:
        """One generation's starts, with a first axis of length `agents`. Shared starts are a broadcast view."""

    def score(self, genomes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """A float64 score for each float32 genome, higher being better. It runs on one thread, without the GIL."""

    def observe(self, champion: np.ndarray, genomes: np.ndarray) -> dict[str, float]:
        """Further columns for a generation's row of the history. Nothing here is selected on."""


def as_genomes(proposed: np.ndarray, problem: Problem) -> np.ndarray:
    """What a search proposed, as it is scored and stored."""
    genomes = np.ascontiguousarray(proposed, np.float32)
    return genomes.clip(*problem.gene_range) if problem.bounded else genomes
