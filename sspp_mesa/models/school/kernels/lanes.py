"""The fast path: many groups at once, one to each SIMD lane."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from sspp_mesa.models.school.kernels.stages import build_stages
from sspp_mesa.models.school.kernels.state import Rows, Variant, pack_world, read_world, strides
from sspp_mesa.models.school.settings import SchoolExperiment
from sspp_mesa.models.school.track import Track
from sspp_mesa.numerics.compile import Compiled, kernel
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.memory import aligned_zeros, require_memory
from sspp_mesa.numerics.rows import offsets, row_count

LANES = 32  # the most whose brains fit in a 32 kB cache
_CHUNK = 2**16  # fish-samples scored at once, few enough to stay in the cache


def swim(
    experiment: SchoolExperiment, variant: Variant, genomes: np.ndarray, starts: np.ndarray, every: int, samples: int
) -> Iterator[Track]:
    """Every genome from each of its `kernel_starts`, (agents, rounds, fish, 4), in chunks of lives."""
    agents, rounds, fish, _ = starts.shape
    chunk, world = LANES * max(1, _CHUNK // (LANES * fish * samples)), pack_world(experiment)
    size = min(chunk, agents * rounds) * fish * samples * 100.0
    require_memory(size, f"Following {fish:,} fish for {(samples - 1) * every:,} steps", "Lower `fish` or `max_steps`.")
    for first in range(0, agents * rounds, chunk):
        agent, turn = np.divmod(np.arange(first, min(first + chunk, agents * rounds)), rounds)
        track = Track(*np.empty((len(Track._fields), len(agent), fish, samples)))
        # Any other order in memory would compile the kernel again.
        chosen = map(np.ascontiguousarray, (genomes[agent], starts[agent, turn]))
        lives_kernel(variant)(*chosen, world, every, track)
        yield track


@lru_cache(maxsize=64)
def lives_kernel(variant: Variant) -> Compiled:
    """`lives(genomes, starts, world, every, track)`, with a genome and a start, (fish, 4), for each life.

    It fills the `Track` at steps 0, `every`, 2 × `every`...
    """
    load, place, sense, decide, move, follow = build_stages(variant, LANES)
    at, brain_size, body_size = offsets(Rows, LANES), variant.rows * LANES, row_count(Rows) * LANES

    def lives(genomes: np.ndarray, starts: np.ndarray, packed: np.ndarray, every: int, track: Track) -> None:
        world, fish = read_world(packed, 0), starts.shape[1]
        for first in range(0, len(starts), LANES):
            s, group = aligned_zeros(brain_size), aligned_zeros(fish * body_size)
            group = group[: fish * body_size].reshape(fish, body_size)
            origin = np.zeros(2 * LANES)
            used = min(LANES, len(starts) - first)
            for i in range(used):
                load(world, s, i, genomes[first + i])
                start = starts[first + i]
                origin[at.x + i], origin[at.y + i] = x, y = strides(start[0, 0]), strides(start[0, 1])
                for me in range(fish):
                    place(world, group, me, i, start[me, 0] - x, start[me, 1] - y, start[me, 2], start[me, 3])
            for sample in range(track.x.shape[2]):
                for _ in range(every if sample else 0):
                    for me in range(fish):
                        sense(world, s, group, me)
                        decide(world, s, group, me)
                    for me in range(fish):
                        move(world, group, me)
                    follow(world, group, origin)
                for i in range(used):
                    for me in range(fish):
                        vx, vy = np.float64(group[me, at.vx + i]), np.float64(group[me, at.vy + i])
                        track.x[first + i, me, sample] = origin[at.x + i] + group[me, at.x + i]
                        track.y[first + i, me, sample] = origin[at.y + i] + group[me, at.y + i]
                        track.z[first + i, me, sample] = group[me, at.z + i]
                        track.heading[first + i, me, sample] = group[me, at.heading + i] * TAU
                        track.speed[first + i, me, sample] = np.sqrt(vx * vx + vy * vy)

    return kernel(lives, variant)
