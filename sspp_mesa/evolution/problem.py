"""All that the evolution loop knows of a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from sspp_mesa.evolution.pool import Pool

FINAL_DRAWS = 16


class Problem(ABC):
    """One experiment's task. It is pickled when it is sent to a cluster, so it holds settings, not kernels."""

    genes: int
    gene_range: tuple[float, float]  # where the first generation is drawn
    bounded: bool  # whether genes are kept within that range ever after
    least_batch = 1  # genomes that fill the SIMD lanes once; batches are multiples of it
    most_batch = 1000  # genomes that take about 0.1 s at worst, which is how long a stop waits

    @abstractmethod
    def draw_starts(self, rng: np.random.Generator, agents: int) -> np.ndarray:
        """One generation's starts, with a first axis of length `agents`. Shared starts are a broadcast view."""

    @abstractmethod
    def score(self, genomes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """A float64 score for each float32 genome, higher being better. It runs on one thread, without the GIL."""

    def score_generation(self, genomes: np.ndarray, rng: np.random.Generator, pool: Pool) -> np.ndarray:
        """Where scores depend on who meets whom, deal the groups here, before the work is cut into batches."""
        return self._score_all(genomes, self.draw_starts(rng, len(genomes)), pool)

    def champion(self, genomes: np.ndarray, scores: np.ndarray, ties: Callable[[], np.random.Generator]) -> np.ndarray:
        """The genome that stands for a generation."""
        return genomes[best_of(scores, ties())]

    def final_champion(self, late: np.ndarray, rng: np.random.Generator, pool: Pool) -> np.ndarray:
        """The late champion that does best on fresh starts. A generation's winner has often just been lucky."""
        starts = np.concatenate([self.draw_starts(rng, 1).repeat(len(late), axis=0) for _ in range(FINAL_DRAWS)])
        scores = self._score_all(np.tile(late, (FINAL_DRAWS, 1)), starts, pool)
        return late[best_of(scores.reshape(FINAL_DRAWS, -1).sum(axis=0), rng)]

    def observe(self, champion: np.ndarray, genomes: np.ndarray) -> dict[str, float]:
        """Further columns for a generation's row of the history. Nothing here is selected on."""
        return {}

    def _score_all(self, genomes: np.ndarray, starts: np.ndarray, pool: Pool) -> np.ndarray:
        return np.concatenate(pool.map(self.score, genomes, starts, least=self.least_batch, most=self.most_batch))


def best_of(scores: np.ndarray, rng: np.random.Generator) -> int:
    """The index of the best score. Ties are drawn at random: under `survive` thousands tie."""
    tied = np.flatnonzero(scores == scores.max())
    return int(tied[rng.integers(len(tied))])


def as_genomes(proposed: np.ndarray, problem: Problem) -> np.ndarray:
    """What a search proposed, as it is scored and stored."""
    genomes = np.ascontiguousarray(proposed, np.float32)
    return genomes.clip(*problem.gene_range) if problem.bounded else genomes
