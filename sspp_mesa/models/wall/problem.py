"""The wall model as the evolution loop sees it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sspp_mesa.brains.protocol import checked_genomes
from sspp_mesa.models.problem import ModelProblem, in_batches, paired
from sspp_mesa.models.wall.kernels.lanes import LANES, rounds_kernel
from sspp_mesa.models.wall.kernels.sensing import variant_of
from sspp_mesa.models.wall.kernels.state import pack_world
from sspp_mesa.models.wall.objectives import TALLIES, Rounds, points_per_cell, score_rounds, scores_of
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import (
    HEADINGS,
    centre_start,
    checked_starts,
    draw_starts,
    kernel_starts,
    keyed_lives,
    with_keys,
)

_STEPS_PER_BATCH = 6e7  # at the paper's brain size
_CENTRE_SAMPLE = 20  # one agent in this many plays the centre round


class WallProblem(ModelProblem):
    """Four rounds for each agent, from random places."""

    least_batch = LANES // len(HEADINGS)

    def __init__(self, experiment: WallExperiment) -> None:
        super().__init__(experiment)
        self.variant, self.world = variant_of(experiment), pack_world(experiment)
        self.kernel()
        walls = len(experiment.outline) + sum(map(len, experiment.obstacles))
        cost = (self.genes + 10 + min(6 * walls, 80 + walls)) / 23  # against the paper's; many walls get a grid
        self.most_batch = int(_STEPS_PER_BATCH / (cost * len(HEADINGS) * max(experiment.max_steps, 100))) + 1

    def draw_starts(self, rng: np.random.Generator, agents: int) -> np.ndarray:
        sets, rounds = agents if self.experiment.own_starts else 1, len(HEADINGS)
        starts = draw_starts(self.experiment, rng, sets * rounds).reshape(sets, rounds, 3)
        return np.broadcast_to(starts, (agents, rounds, 3))

    def score(self, genomes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        tallies = self.play(genomes, starts, count_cells=points_per_cell(self.experiment) != 0)
        return scores_of(self.experiment, tallies).sum(axis=1)

    def observe(self, champion: np.ndarray, genomes: np.ndarray) -> dict[str, float]:
        """The centre round. Agents come in random order, so the last few are a fair sample."""
        players = np.vstack([champion, genomes[-max(LANES - 1, len(genomes) // _CENTRE_SAMPLE) :]])
        starts = np.broadcast_to(centre_start(self.experiment), (len(players), 1, 3))
        scores = self.score(players, starts)
        return {"centre": scores[0], "centre_mean": scores[1:].mean()}

    def judge(self, genome: np.ndarray, rng: np.random.Generator, draws: int = 256) -> dict[str, np.ndarray]:
        """Evolution uses four headings only, and a champion may rely on them. `any_heading` is its score from all."""
        starts = draw_starts(self.experiment, rng, draws * len(HEADINGS)).reshape(draws, -1, 3)
        turned = np.dstack([starts[..., :2], rng.uniform(-np.pi, np.pi, starts.shape[:2])])
        genomes = np.tile(genome, (draws, 1))
        rounds = score_rounds(self.experiment, self.play(genomes, starts))
        return {
            "champion_score": rounds.score.sum(axis=1),
            "any_heading": self.score(genomes, turned),
            "coverage": rounds.coverage.mean(axis=1),
            "lifetime": rounds.steps.mean(axis=1) / self.experiment.max_steps,
        }

    def play(self, genomes: np.ndarray, starts: np.ndarray, count_cells: bool = True) -> np.ndarray:
        """The tallies, (agents, rounds, TALLIES), of checked genomes and starts."""
        tallies = np.empty((*starts.shape[:2], TALLIES), np.float32)
        # Arrays from a cluster arrive read-only, which to Numba is another type to compile for.
        genomes, world = (np.require(array, np.float32, ["C", "W"]) for array in (genomes, self.world))
        if tallies.size:
            self.kernel()(genomes, kernel_starts(with_keys(self.experiment, starts)), world, count_cells, tallies)
        return tallies

    def kernel(self) -> Callable[..., None]:
        """What plays the rounds; see `rounds_kernel`."""
        return rounds_kernel(self.variant)

    def evaluate(self, genomes: Any, starts: Any, workers: int | None = None) -> Rounds:
        """Check a user's genomes and starts, and play each genome from each start."""
        genomes, starts = checked_genomes(self.experiment.brain, genomes), checked_starts(self.experiment, starts)
        genomes, starts = paired(genomes, starts, "agents", "rounds", "3")
        starts = keyed_lives(self.experiment, genomes, starts)
        lives = self.least_batch * len(HEADINGS), self.most_batch * len(HEADINGS)
        return score_rounds(self.experiment, in_batches(self.play, genomes, starts, lives, workers))


def evaluate(experiment: WallExperiment, genomes: Any, starts: Any, workers: int | None = None) -> Rounds:
    """Play every genome from every start on the CPU. See `WallProblem.evaluate`."""
    return WallProblem(WallExperiment.require(experiment)).evaluate(genomes, starts, workers)
