"""Scoring many lives on the fast path."""

from functools import partial
from typing import Any

import numpy as np

from sspp_mesa.models.problem import ModelProblem, in_batches, paired
from sspp_mesa.models.school.kernels.lanes import LANES, swim
from sspp_mesa.models.school.kernels.state import Variant, controller
from sspp_mesa.models.school.objectives import score_lives
from sspp_mesa.models.school.settings import SAMPLE_EVERY, SchoolExperiment
from sspp_mesa.models.school.starts import checked_starts, draw_starts, kernel_starts

_MOST_LIVES = 1024  # in one worker's batch


def _scores(experiment: SchoolExperiment, variant: Variant, genomes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    tracks = swim(experiment, variant, genomes, starts, SAMPLE_EVERY, experiment.samples)
    return np.concatenate([[], *(score_lives(track, experiment) for track in tracks)]).reshape(starts.shape[:2])


def evaluate(experiment: SchoolExperiment, genomes: Any, starts: Any, workers: int | None = None) -> np.ndarray:
    """The score of each genome's group from each start, (agents, rounds), on all cores unless `workers` says otherwise.

    A start is (fish, 4), as x, y, z and heading in radians. Pass one, (rounds, fish, 4) or (agents, rounds, fish, 4).
    """
    variant, genomes = controller(experiment, genomes)
    starts = kernel_starts(checked_starts(experiment, starts))
    genomes, starts = paired(genomes, starts, "agents", "rounds", "fish", "4")
    return in_batches(partial(_scores, experiment, variant), genomes, starts, (LANES, _MOST_LIVES), workers)


class SchoolProblem(ModelProblem):
    """The school model as the evolution loop sees it. A genome's score is the mean over its groups."""

    least_batch = LANES

    def __init__(self, experiment: SchoolExperiment) -> None:
        super().__init__(experiment)
        self._groups = [(experiment.rounds, experiment.fish), *((1, fish) for fish in experiment.extra_groups)]
        step = sum(rounds * fish * (12 + 1.5 * fish) for rounds, fish in self._groups)  # ns
        self.most_batch = max(LANES, int(1e8 / (step * SAMPLE_EVERY * experiment.samples)))

    def draw_starts(self, rng: np.random.Generator, agents: int) -> np.ndarray:
        """(agents, fish, 4), shared by the generation, with the fish of all its groups one after another."""
        starts = np.concatenate([draw_starts(self.experiment, rng, *group).reshape(-1, 4) for group in self._groups])
        return np.broadcast_to(starts, (agents, *starts.shape))

    def score(self, genomes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        ends = np.cumsum([rounds * fish for rounds, fish in self._groups])
        parts = np.split(kernel_starts(starts), ends[:-1], axis=1)
        scores = [
            _scores(self.experiment, Variant.of(self.experiment), genomes, part.reshape(len(genomes), *group, 4))
            for part, group in zip(parts, self._groups, strict=True)
        ]
        return np.hstack(scores).mean(axis=1)

    def observe(self, champion: np.ndarray, genomes: np.ndarray) -> dict[str, float]:
        """The paper's measure of convergence: the mean distance in gene space to the best genome."""
        return {"diversity": float(np.linalg.norm(genomes - champion, axis=1).mean())}

    def evaluate(self, genomes: Any, starts: Any, workers: int | None) -> np.ndarray:
        return evaluate(self.experiment, genomes, starts, workers)
