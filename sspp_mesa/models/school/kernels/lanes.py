"""The fast path: many groups at once, one to each SIMD lane."""

from functools import lru_cache

import numpy as np

from sspp_mesa.models.school.kernels.stages import Variant, build_stages, strides
from sspp_mesa.models.school.kernels.state import Row, unpack_world
from sspp_mesa.numerics.compile import Compiled, kernel
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.memory import aligned_zeros

LANES = 32  # the most whose brains fit in a 32 kB cache


@lru_cache(maxsize=64)
def lives_kernel(variant: Variant) -> Compiled:
    """`lives(genomes, starts, world, every, track)`, with a genome and a start, (fish, 4), for each life.

    It fills `track`, (5, lives, fish, samples), with x, y, z, heading and speed at steps 0, `every`, 2 × `every`...
    """
    load, place, sense, decide, move, follow = build_stages(variant, LANES)
    X, Y, Z, HEADING, VX, VY = (row * LANES for row in (Row.X, Row.Y, Row.Z, Row.HEADING, Row.VX, Row.VY))
    brain_size, body_size = variant.brain_rows * LANES, len(Row) * LANES

    def lives(genomes: np.ndarray, starts: np.ndarray, packed: np.ndarray, every: int, track: np.ndarray) -> None:
        world, fish = unpack_world(packed), starts.shape[1]
        for first in range(0, len(starts), LANES):
            s, group = aligned_zeros(brain_size), aligned_zeros(fish * body_size)
            group = group[: fish * body_size].reshape(fish, body_size)
            origin = np.zeros(2 * LANES)
            used = min(LANES, len(starts) - first)
            for i in range(used):
                load(s, i, genomes[first + i])
                start = starts[first + i]
                origin[X + i], origin[Y + i] = x, y = strides(start[0, 0]), strides(start[0, 1])
                for me in range(fish):
                    place(group, me, i, start[me, 0] - x, start[me, 1] - y, start[me, 2], start[me, 3])
            for sample in range(track.shape[3]):
                for _ in range(every if sample else 0):
                    for me in range(fish):
                        sense(s, group, me, world)
                        decide(s, group, me)
                    for me in range(fish):
                        move(group, me, world)
                    follow(group, origin)
                for i in range(used):
                    for me in range(fish):
                        vx, vy = np.float64(group[me, VX + i]), np.float64(group[me, VY + i])
                        track[0, first + i, me, sample] = origin[X + i] + group[me, X + i]
                        track[1, first + i, me, sample] = origin[Y + i] + group[me, Y + i]
                        track[2, first + i, me, sample] = group[me, Z + i]
                        track[3, first + i, me, sample] = group[me, HEADING + i] * TAU
                        track[4, first + i, me, sample] = np.sqrt(vx * vx + vy * vy)

    return kernel(lives, (variant, LANES))
