"""The fast path: many groups at once, one to each SIMD lane. It scores, and records if it is given room to."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sspp_mesa.models.group.kernels.stages import build_stages
from sspp_mesa.models.group.kernels.state import HUNTER_ROWS, cue_rows, read_world
from sspp_mesa.models.wall.columns import signed
from sspp_mesa.models.wall.kernels import stages as particle
from sspp_mesa.models.wall.kernels.state import Variant, World, rows_of
from sspp_mesa.numerics.compile import Compiled, kernel, scalar
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.memory import aligned_zeros, borrowed, prefetch
from sspp_mesa.numerics.rows import offsets

LANES = 32
_LARGE = 100  # agents
_CACHE_LINE = 16  # float32s


class Columns(NamedTuple):
    """All that can be recorded."""

    x: int
    y: int
    heading: int
    wall_distance: int
    wall_angle: int
    turn: int
    neighbour_distance: int
    contacts: int
    catches: int
    food: int
    ambushes: int
    hunter_x: int
    hunter_y: int


def lanes_for(variant: Variant, groups: int, agents: int) -> int:
    """A few large groups would leave most lanes idle, and only one lane can look for neighbours in a grid."""
    has_grid = getattr(variant.cues, "limited_range", False) and agents > 3 * _LARGE
    return 1 if agents >= _LARGE and (groups <= 2 or has_grid) else LANES


@lru_cache(maxsize=64)
def lives_kernel(variant: Variant, lanes: int) -> Compiled:
    """`lives(genomes, starts, world, spots, steps, every, tallies, values)`, for arrays that begin (groups, agents).

    `values` is (Columns, groups, samples, agents), at steps 0, `every`, 2 × `every`... It may have no samples.
    """
    place, find_wall, sense, decide, next_turn, move, score, *_ = particle.build_stages(variant, lanes)
    release, look, meet, tally = build_stages(variant, lanes)
    (at, life), (cues, _), column = rows_of(lanes), cue_rows(variant, lanes), offsets(Columns)
    LINE, signed_angle = variant.rows * lanes, scalar(signed)
    NEXT_GENES, NEXT_CUES = LINE + (variant.cue_row - variant.brain.genes) * lanes, LINE + variant.cue_row * lanes

    @scalar
    def write(world: World, s: np.ndarray, hunter: np.ndarray, i: int, row: np.ndarray) -> None:
        row[column.x], row[column.y], row[column.heading] = s[at.x + i], s[at.y + i], s[at.heading + i] * TAU
        row[column.wall_distance], row[column.turn] = s[at.distance + i], next_turn(world, s, i) * TAU
        row[column.wall_angle] = signed_angle(np.float64(s[at.angle + i])) * TAU
        row[column.neighbour_distance] = s[cues.neighbour_distance + i]
        row[column.contacts], row[column.catches] = s[life.contacts + i], s[cues.catches + i]
        row[column.food], row[column.ambushes] = s[cues.food + i], s[cues.ambushes + i]
        row[column.hunter_x], row[column.hunter_y] = hunter[at.x + i], hunter[at.y + i]

    def lives(
        genomes: np.ndarray,
        starts: np.ndarray,
        packed: np.ndarray,
        spots: np.ndarray,
        steps: int,
        every: int,
        tallies: np.ndarray,
        values: np.ndarray,
    ) -> None:
        world, agents = read_world(packed, 0), starts.shape[1]
        alone, memory = world.particle, aligned_zeros(agents * LINE + HUNTER_ROWS * lanes)
        for first in range(0, len(starts), lanes):
            used = min(lanes, len(starts) - first)
            if first:
                memory[:] = 0
            group, hunter = borrowed(memory[: agents * LINE].reshape(agents, LINE)), borrowed(memory[agents * LINE :])
            grazed = np.zeros((lanes, int(alone.columns * alone.rows) + 1 if world.regrowth else 0), np.float32)
            for me in range(agents):
                s = group[me]
                for i in range(lanes):  # spare lanes copy the first, as nonsense would keep sliding along walls
                    place(alone, s, i, genomes[first + i % used, me], starts[first + i % used, me])
                find_wall(alone, s)
            for i in range(lanes):
                release(world, group, hunter, i, spots)
            look(world, group, hunter)
            for step in range(steps + 1):
                is_recorded = values.size > 0 and step % every == 0
                for me in range(agents):  # one may move before the next decides, as the survey is already made
                    s = group[me]
                    sense(alone, s)
                    decide(alone, s)
                    for i in range(used if is_recorded else 0):
                        write(alone, s, hunter, i, values[:, first + i, step // every, me])
                    if step < steps:
                        for gene in range(NEXT_GENES, NEXT_CUES, _CACHE_LINE):  # they arrive while this one moves
                            prefetch(s, gene)
                        move(alone, s)
                        score(alone, s)
                if step < steps:
                    meet(world, group, hunter, grazed, spots)
            for me in range(agents):
                for i in range(used):
                    tally(world, group[me], i, tallies[first + i, me])

    return kernel(lives, (variant, lanes))
