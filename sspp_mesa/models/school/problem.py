"""Scoring many lives on the fast path."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.pool import Pool
from sspp_mesa.models.school.kernels.lanes import LANES, lives_kernel
from sspp_mesa.models.school.kernels.stages import HAND_WRITTEN, Variant
from sspp_mesa.models.school.kernels.state import pack_world
from sspp_mesa.models.school.objectives import score_lives
from sspp_mesa.models.school.settings import SAMPLE_EVERY, SchoolExperiment
from sspp_mesa.models.school.starts import draw_starts, start_array
from sspp_mesa.models.school.track import Track
from sspp_mesa.numerics.arrays import genome_array
from sspp_mesa.numerics.maths import to_turns
from sspp_mesa.numerics.memory import require_memory

HAND_WRITTEN_NAME = "hand-written"
_CHUNK = 2**16  # fish-samples scored at once, few enough to stay in the cache
_FRESH_DRAWS = 64
_MOST_LIVES = 1024  # in one worker's batch


def controller(experiment: SchoolExperiment, genomes: Any) -> tuple[Variant, np.ndarray]:
    """What compiles for `genomes`, and those as (agents, genes). "hand-written" stands for that controller."""
    SchoolExperiment.require(experiment)
    if isinstance(genomes, str):
        if genomes != HAND_WRITTEN_NAME:
            raise InputError(f'genome = "{genomes[:60]}": pass {experiment.genes} genes, or "{HAND_WRITTEN_NAME}".')
        return HAND_WRITTEN, np.zeros((1, 0), np.float32)
    array = genome_array(genomes, experiment.genes)
    if array.min(initial=0) < 0 or array.max(initial=0) > 1:
        raise InputError("genomes holds a gene outside 0 to 1. A fish's weight w is stored as the gene w / 4 + 0.5.")
    return Variant.of(experiment), array


def swim(
    experiment: SchoolExperiment, variant: Variant, genomes: np.ndarray, starts: np.ndarray, every: int, samples: int
) -> Iterator[Track]:
    """Every genome from each of its checked starts, (agents, rounds, fish, 4), in chunks of lives."""
    agents, rounds, fish, _ = starts.shape
    chunk = LANES * max(1, _CHUNK // (LANES * fish * samples))
    size = min(chunk, agents * rounds) * fish * samples * 100.0
    require_memory(size, f"Following {fish:,} fish for {(samples - 1) * every:,} steps", "Lower `fish` or `max_steps`.")
    for first in range(0, agents * rounds, chunk):
        agent, turn = np.divmod(np.arange(first, min(first + chunk, agents * rounds)), rounds)
        track = np.empty((len(Track._fields), len(agent), fish, samples))
        # Any other order in memory would compile the kernel again.
        chosen = map(np.ascontiguousarray, (genomes[agent], starts[agent, turn]))
        lives_kernel(variant)(*chosen, pack_world(experiment), every, track)
        yield Track(*track)


def _scores(experiment: SchoolExperiment, variant: Variant, genomes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    tracks = swim(experiment, variant, genomes, starts, SAMPLE_EVERY, experiment.samples)
    return np.concatenate([[], *(score_lives(track, experiment) for track in tracks)]).reshape(starts.shape[:2])


def evaluate(experiment: SchoolExperiment, genomes: Any, starts: Any, workers: int | None = None) -> np.ndarray:
    """The score of each genome's group from each start, (agents, rounds), on all cores unless `workers` says otherwise.

    A start is (fish, 4), as x, y, z and heading in radians. Pass one, (rounds, fish, 4) or (agents, rounds, fish, 4).
    """
    variant, genomes = controller(experiment, genomes)
    starts = start_array(starts, experiment, "(fish, 4)", "(rounds, fish, 4)", "(agents, rounds, fish, 4)")
    starts = np.array(starts, copy=False, ndmin=4)
    if len(starts) not in (1, len(genomes)):
        raise InputError(f"There are starts for {len(starts)} agents, but {len(genomes)} genomes. Make them match.")
    agents, rounds = len(genomes), starts.shape[1]
    require_memory(24.0 * agents * rounds, f"{agents:,} agents × {rounds:,} rounds", "Pass fewer at once.")
    starts = np.broadcast_to(starts, (agents, *starts.shape[1:]))
    least, most = (max(1, lives // max(rounds, 1)) for lives in (LANES, _MOST_LIVES))
    with Pool(workers) as pool:
        batches = pool.map(partial(_scores, experiment, variant), genomes, starts, least=least, most=most)
    return np.concatenate([np.empty((0, rounds)), *batches])


@dataclass(frozen=True)
class SchoolProblem:
    """The school model as the evolution loop sees it. A genome's score is the mean over its groups."""

    experiment: SchoolExperiment
    gene_range = (0.0, float(np.nextafter(np.float32(1), np.float32(0))))
    bounded = True
    least_batch = LANES

    @property
    def genes(self) -> int:
        return self.experiment.genes

    @property
    def most_batch(self) -> int:
        step = sum(rounds * fish * (12 + 1.5 * fish) for rounds, fish in self._groups)  # ns
        return max(LANES, int(1e8 / (step * SAMPLE_EVERY * self.experiment.samples)))

    @property
    def _groups(self) -> list[tuple[int, int]]:
        return [(self.experiment.rounds, self.experiment.fish), *((1, fish) for fish in self.experiment.extra_groups)]

    def draw_starts(self, rng: np.random.Generator, agents: int) -> np.ndarray:
        """(agents, fish, 4), shared by the generation, with the fish of all its groups one after another."""
        starts = np.concatenate([draw_starts(self.experiment, rng, *group).reshape(-1, 4) for group in self._groups])
        return np.broadcast_to(starts, (agents, *starts.shape))

    def score(self, genomes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        starts = np.dstack([starts[..., :3], to_turns(starts[..., 3])])
        parts = np.split(starts, np.cumsum([rounds * fish for rounds, fish in self._groups])[:-1], axis=1)
        scores = [
            _scores(self.experiment, Variant.of(self.experiment), genomes, part.reshape(len(genomes), *group, 4))
            for part, group in zip(parts, self._groups, strict=True)
        ]
        return np.hstack(scores).mean(axis=1)

    def observe(self, champion: np.ndarray, genomes: np.ndarray) -> dict[str, float]:
        """The paper's measure of convergence: the mean distance in gene space to the best genome."""
        return {"diversity": float(np.linalg.norm(genomes - champion, axis=1).mean())}

    def judge(self, genome: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
        starts = np.concatenate([self.draw_starts(rng, 1) for _ in range(_FRESH_DRAWS)])
        return {"champion_score": self.score(np.tile(genome, (_FRESH_DRAWS, 1)), starts)}

    def evaluate(self, genomes: Any, starts: Any, workers: int | None) -> np.ndarray:
        return evaluate(self.experiment, genomes, starts, workers)
