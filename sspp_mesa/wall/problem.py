"""The wall model as the evolution loop sees it, and `evaluate`, its public face."""

from typing import Any

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.pool import Pool
from sspp_mesa.numerics.arrays import finite_array, genome_array
from sspp_mesa.numerics.memory import require_memory
from sspp_mesa.wall.lanes import LANES, rounds_kernel
from sspp_mesa.wall.objectives import TALLIES, Rounds, points_per_cell, score_rounds
from sspp_mesa.wall.settings import WallExperiment
from sspp_mesa.wall.starts import HEADINGS, centre_start, checked_starts, kernel_starts, random_starts
from sspp_mesa.wall.state import pack_world
from sspp_mesa.wall.step import Variant
from sspp_mesa.wall.user_code import UserCode

_STEPS_PER_BATCH = 6e7  # at the paper's brain size
_CENTRE_SAMPLE = 20  # one agent in this many plays the centre round


class WallProblem:
    """Four rounds for each agent, from random places."""

    gene_range = (-50.0, 50.0)
    bounded = False
    least_batch = LANES // len(HEADINGS)

    def __init__(self, experiment: WallExperiment) -> None:
        if isinstance(experiment.objective, UserCode):
            experiment.objective.compiled()  # raises if its code is absent
        self.experiment, self.genes = experiment, experiment.genes
        self.variant, self.world = Variant.of(experiment), pack_world(experiment)
        rounds_kernel(self.variant)
        cost = (self.genes + len(self.world)) / 23  # weights and walls, against the paper's
        self.most_batch = int(_STEPS_PER_BATCH / (cost * len(HEADINGS) * max(experiment.max_steps, 100))) + 1

    def draw_starts(self, rng: np.random.Generator, agents: int) -> np.ndarray:
        sets, rounds = agents if self.experiment.own_starts else 1, len(HEADINGS)
        starts = random_starts(self.experiment, rng, sets * rounds).reshape(sets, rounds, 3)
        return np.broadcast_to(starts, (agents, rounds, 3))

    def score(self, genomes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        tallies = self.play(genomes, starts, count_cells=points_per_cell(self.experiment) != 0)
        return score_rounds(self.experiment, tallies).score.sum(axis=1)

    def observe(self, champion: np.ndarray, genomes: np.ndarray) -> dict[str, float]:
        """The centre round. Agents come in random order, so the last few are a fair sample."""
        players = np.vstack([champion, genomes[-max(LANES - 1, len(genomes) // _CENTRE_SAMPLE) :]])
        starts = np.broadcast_to(centre_start(self.experiment), (len(players), 1, 3))
        scores = self.score(players, starts)
        return {"centre": scores[0], "centre_mean": scores[1:].mean()}

    def play(self, genomes: np.ndarray, starts: np.ndarray, count_cells: bool = True) -> np.ndarray:
        """The tallies, (agents, rounds, TALLIES), of checked genomes and starts."""
        tallies = np.empty((*starts.shape[:2], TALLIES), np.float32)
        # Arrays from a cluster arrive read-only, which to Numba is another type to compile for.
        genomes, world = (np.require(array, np.float32, ["C", "W"]) for array in (genomes, self.world))
        rounds_kernel(self.variant)(genomes, kernel_starts(starts), world, count_cells, tallies)
        return tallies


def evaluate(experiment: WallExperiment, genomes: Any, starts: Any, workers: int | None = None) -> Rounds:
    """Play every genome from every start on the fast path, on all cores unless `workers` says otherwise.

    `genomes` is (agents, genes). `starts` is (rounds, 3), or (agents, rounds, 3) to give each agent
    its own: x and y in px, and heading in radians counter-clockwise from +x.
    """
    problem = WallProblem(require_wall(experiment))
    genomes, starts = genome_array(genomes, experiment.genes), finite_array(starts, "starts")
    rounds = starts.shape[-2] if starts.ndim > 1 else 1
    starts = checked_starts(experiment, starts, (len(genomes), rounds, 3), "(rounds, 3) or (agents, rounds, 3)")
    require_memory(130.0 * len(genomes) * rounds, f"{len(genomes):,} agents × {rounds:,} rounds", "Pass fewer at once.")
    least, most = (max(1, n * len(HEADINGS) // max(rounds, 1)) for n in (problem.least_batch, problem.most_batch))
    with Pool(workers) as pool:
        batches = pool.map(problem.play, genomes, starts, least=least, most=most)
    return score_rounds(experiment, np.concatenate([np.empty((0, rounds, TALLIES), np.float32), *batches]))


def require_wall(experiment: Any) -> WallExperiment:
    """`experiment`, if it is one of this model's."""
    if not isinstance(experiment, WallExperiment):
        fish = " For fish, use sspp.SchoolModel, sspp_mesa.school.problem.evaluate or sspp_mesa.school.recorder.record."
        raise InputError(
            'This takes a wall experiment, such as sspp.preset("reference") or run.experiment, '
            f"not a {type(experiment).__name__}.{fish if getattr(experiment, 'model', '') == 'school' else ''}"
        )
    return experiment
