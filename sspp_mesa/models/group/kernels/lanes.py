"""The fast path: many groups at once, one to each SIMD lane. It scores, and records if it is given room to."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sspp_mesa.models.group.kernels.stages import build_stages
from sspp_mesa.models.group.kernels.state import HUNTER_ROWS, cue_rows, read_world
from sspp_mesa.models.wall.columns import signed
from sspp_mesa.models.wall.kernels import stages as particle
from sspp_mesa.models.wall.kernels.state import Variant, rows_of
from sspp_mesa.numerics.compile import Compiled, kernel, scalar
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.memory import aligned_zeros
from sspp_mesa.numerics.rows import offsets

LANES = 32
_LARGE = 100  # agents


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
    (at, life), (cues, _), column, LINE = (
        rows_of(lanes),
        cue_rows(variant, lanes),
        offsets(Columns),
        variant.rows * lanes,
    )
    signed_angle = scalar(signed)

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
        alone = world.particle
        for first in range(0, len(starts), lanes):
            used = min(lanes, len(starts) - first)
            group, hunter = (
                aligned_zeros(agents * LINE)[: agents * LINE].reshape(agents, LINE),
                aligned_zeros(HUNTER_ROWS * lanes),
            )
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
                for me in range(agents):
                    sense(alone, group[me])
                for me in range(agents):
                    decide(alone, group[me])
                for me in range(agents if values.size and step % every == 0 else 0):
                    s = group[me]
                    for i in range(used):
                        row = values[:, first + i, step // every, me]
                        row[column.x], row[column.y], row[column.heading] = (
                            s[at.x + i],
                            s[at.y + i],
                            s[at.heading + i] * TAU,
                        )
                        row[column.wall_distance], row[column.turn] = s[at.distance + i], next_turn(alone, s, i) * TAU
                        row[column.wall_angle] = signed_angle(np.float64(s[at.angle + i])) * TAU
                        row[column.neighbour_distance] = s[cues.neighbour_distance + i]
                        row[column.contacts], row[column.catches] = s[life.contacts + i], s[cues.catches + i]
                        row[column.food], row[column.ambushes] = s[cues.food + i], s[cues.ambushes + i]
                        row[column.hunter_x], row[column.hunter_y] = hunter[at.x + i], hunter[at.y + i]
                if step == steps:
                    break
                for me in range(agents):
                    move(alone, group[me])
                for me in range(agents):
                    score(alone, group[me])
                meet(world, group, hunter, grazed, spots)
            for me in range(agents):
                for i in range(used):
                    tally(world, group[me], i, tallies[first + i, me])

    return kernel(lives, (variant, lanes))
