"""The stages in which each agent takes in all the others, and the hunter."""

from typing import Any

import numpy as np

from sspp_mesa.models.group.kernels.state import GroupWorld, cue_rows
from sspp_mesa.models.group.senses import FAR, Sums, group_cues, notice, point_cue
from sspp_mesa.models.wall.kernels.state import Variant, rows_of
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import F, cos_sin
from sspp_mesa.numerics.vectors import madd, vectors


def survey_stage(variant: Any, lanes: int) -> Compiled:
    """`survey(world, group)`, which fills the rows on the others. One lane with a sensing range looks only nearby.

    Either way the others are added in the order of their lines, so the sums have the same bits.
    """
    (at, _), (cues, scene), (width, get, put, filled) = rows_of(lanes), cue_rows(variant, lanes), vectors(lanes)
    LINE, limited_range = variant.rows * lanes, variant.cues.limited_range
    uses_grid = limited_range and lanes == 1

    @scalar
    def take_in(world: GroupWorld, group: np.ndarray, me: int, i: int, others: Any) -> None:
        own, nothing, body = me * LINE + i, filled(0), world.body
        x, y = get(group, own + at.x), get(group, own + at.y)
        sums = Sums(nothing, nothing, nothing, nothing, nothing, nothing, filled(FAR * FAR), nothing, nothing)
        for other in others:
            if other != me:
                line = other * LINE + i
                dx, dy = get(group, line + at.x) - x, get(group, line + at.y) - y
                cos, sin = get(group, line + scene.cos), get(group, line + scene.sin)
                if limited_range:
                    sums = notice(sums, dx, dy, cos, sin, body, world.reach)
                else:
                    sums = notice(sums, dx, dy, cos, sin, body, None)
        centre_x, centre_y, heading_x, heading_y = group_cues(sums, body, world.sight)
        distance, near, way_x, way_y = point_cue(
            sums.nearest_x, sums.nearest_y, sums.nearest_squared, F(2**0.5) * body, world.reach, world.sight
        )
        put(group, own + scene.centre_x, centre_x)
        put(group, own + scene.centre_y, centre_y)
        put(group, own + scene.heading_x, heading_x)
        put(group, own + scene.heading_y, heading_y)
        put(group, own + scene.neighbour_nearness, near)
        put(group, own + scene.neighbour_x, way_x)
        put(group, own + scene.neighbour_y, way_y)
        put(group, own + cues.neighbour_distance, distance)
        put(group, own + cues.crowd, sums.crowd)

    @scalar
    def survey(world: GroupWorld, group: np.ndarray) -> None:
        for me in range(len(group)):
            for i in range(lanes):
                group[me, scene.cos + i], group[me, scene.sin + i] = cos_sin(group[me, at.heading + i])
        if uses_grid:
            nearby, (order, firsts, columns, side) = np.empty(len(group), np.int64), _binned(world, group, at.x, at.y)
            for me in order:  # neighbours then share the processor's cache
                count = _within_reach(world, group, me, at.x, at.y, order, firsts, columns, side, nearby)
                take_in(world, group, me, 0, nearby[:count])
        else:
            for me in range(len(group)):
                for i in range(0, lanes, width):
                    take_in(world, group, me, i, range(len(group)))

    return survey


def spot_hunter_stage(variant: Variant, lanes: int) -> Compiled:
    """`spot_hunter(world, group, hunter)`, which fills the rows on the hunter."""
    (at, _), (cues, scene), (width, get, put, _) = rows_of(lanes), cue_rows(variant, lanes), vectors(lanes)
    LINE = variant.rows * lanes

    @scalar
    def spot_hunter(world: GroupWorld, group: np.ndarray, hunter: np.ndarray) -> None:
        for me in range(len(group)):
            for i in range(0, lanes, width):
                own = me * LINE + i
                dx, dy = get(hunter, at.x + i) - get(group, own + at.x), get(hunter, at.y + i) - get(group, own + at.y)
                reach = world.reach * world.has_hunter
                distance, near, x, y = point_cue(dx, dy, madd(dx, dx, dy * dy), F(6) * world.body, reach, F(1))
                put(group, own + cues.hunter_distance, distance)
                put(group, own + scene.hunter_nearness, near)
                put(group, own + scene.hunter_x, x)
                put(group, own + scene.hunter_y, y)

    return spot_hunter


@scalar
def _square_of(x: float, y: float, columns: int, side: float) -> int:
    """The grid has a border of empty squares."""
    return (int(y / side) + 1) * columns + int(x / side) + 1


@scalar
def _binned(world: GroupWorld, group: np.ndarray, X: int, Y: int) -> tuple[np.ndarray, np.ndarray, int, float]:
    """The agents' lines, square by square of a grid; where each square's begin; its columns; and a square's side."""
    width, height = world.particle.walls.width, world.particle.walls.height
    side = max(1.001 * world.reach, np.sqrt(width * height / (len(group) + 1)))
    columns = int(width / side + 1e-3) + 3
    firsts, order = np.zeros(columns * (int(height / side + 1e-3) + 3) + 2, np.int64), np.empty(len(group), np.int64)
    for me in range(len(group)):
        firsts[_square_of(group[me, X], group[me, Y], columns, side) + 2] += 1
    for square in range(1, len(firsts)):
        firsts[square] += firsts[square - 1]
    for me in range(len(group)):
        square = _square_of(group[me, X], group[me, Y], columns, side) + 1
        order[firsts[square]] = me
        firsts[square] += 1
    return order, firsts, columns, side


@scalar
def _within_reach(
    world: GroupWorld,
    group: np.ndarray,
    me: int,
    X: int,
    Y: int,
    order: np.ndarray,
    firsts: np.ndarray,
    columns: int,
    side: float,
    nearby: np.ndarray,
) -> int:
    """Put in `nearby`, in order, the lines of all that are in range and perhaps a few more. Returns how many."""
    x, y, count = group[me, X], group[me, Y], 0
    own = _square_of(x, y, columns, side)
    for middle in (own - columns, own, own + columns):
        for place in range(firsts[middle - 1], firsts[middle + 2]):
            other = order[place]
            if (group[other, X] - x) ** 2 + (group[other, Y] - y) ** 2 < 1.001 * world.reach**2:
                nearby[count] = other
                count += 1
    _sort(nearby, count)
    return count


@scalar
def _sort(values: np.ndarray, count: int) -> None:
    """Shell's sort of the first `count`. NumPy's takes seconds to compile, and allocates."""
    gap = count // 3 + 1
    while gap:
        for last in range(gap, count):
            value, place = values[last], last
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value
        gap = 0 if gap == 1 else gap // 3 + 1
