"""Finding the closest wall, for each kind of arena."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sspp_mesa.models.wall.kernels.state import EDGE, Row, World
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import F, clamp, direction, floor, fma, larger_size, lesser, smaller_size

Edge = tuple[float, float, float, float, float, float]
_ON_THE_WALL = F(0.002)  # px: a point on a slanting wall may round to this far behind it


@scalar
def closest_in_box(x: float, y: float, world: World) -> tuple[float, float]:
    """Distance to the closest wall (px, negative outside) and its outward normal (turns).

    Ties go south, east, north, west.
    """
    south, east, north, west = y, world.width - x, world.height - y, x
    first, first_normal = lesser(east, south), F(0) if east < south else F(-0.25)
    second, second_normal = lesser(west, north), F(0.5) if west < north else F(0.25)
    return lesser(second, first), second_normal if second < first else first_normal


@scalar
def closest_in_circle(x: float, y: float, world: World) -> tuple[float, float]:
    """As `closest_in_box`. From the very centre, the wall is taken to be east."""
    east, north = x - world.clearance, y - world.clearance
    return world.clearance - np.sqrt(fma(east, east, north * north)), direction(east, north)


@scalar
def wall_angle(heading: float, normal: float) -> float:
    """Heading relative to the wall's outward normal, in turns, in [0, 1].

    0 faces the wall; 0.25 has the wall on the right.
    """
    angle = heading - normal
    return angle - floor(angle)


@scalar
def side(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> float:
    """Positive if (x, y) is left of the line from a to b, negative if it is right."""
    return (bx - ax) * (y - ay) - (by - ay) * (x - ax)


@scalar
def edge_at(world: World, number: int) -> Edge:
    """One wall of a polygon."""
    edges, at = world.edges, number * EDGE
    return edges[at], edges[at + 1], edges[at + 2], edges[at + 3], edges[at + 4], edges[at + 5]


@scalar
def way_to(edge: Edge, x: float, y: float) -> tuple[float, float, bool]:
    """The vector from (x, y) to the wall's closest point, and whether that point is one of its corners."""
    ax, ay, bx, by, per_length_squared, _ = edge
    along = clamp(fma(x - ax, bx - ax, (y - ay) * (by - ay)) * per_length_squared, F(0), F(1))
    return fma(along, bx - ax, ax) - x, fma(along, by - ay, ay) - y, (along == F(0)) | (along == F(1))


@scalar
def leaves_through(edge: Edge, x0: float, y0: float, x: float, y: float) -> bool:
    """Whether a move from (x0, y0) to (x, y) goes out through a wall, which has free space on its left.

    Two walls compute the same number for the corner that they share, so no move slips between them.
    """
    ax, ay, bx, by, per_length_squared, _ = edge
    before, after = side(ax, ay, bx, by, x0, y0), side(ax, ay, bx, by, x, y)
    began_inside = before >= -_ON_THE_WALL / np.sqrt(per_length_squared)
    meets = (side(x0, y0, x, y, ax, ay) <= F(0)) & (side(x0, y0, x, y, bx, by) >= F(0))
    return began_inside & (after < F(0)) & (after <= before) & meets


def _convex(closest: Compiled, lanes: int) -> Compiled:
    X, Y, HEADING, DISTANCE, ANGLE = (row * lanes for row in (Row.X, Row.Y, Row.HEADING, Row.DISTANCE, Row.ANGLE))

    @scalar
    def find_wall(s: np.ndarray, world: World) -> None:
        for i in range(lanes):
            distance, normal = closest(s[X + i], s[Y + i], world)
            s[DISTANCE + i], s[ANGLE + i] = distance, wall_angle(s[HEADING + i], normal)

    return find_wall


def _polygon(lanes: int) -> Compiled:
    X, Y, HEADING, FROM_X, FROM_Y, DISTANCE, ANGLE = (row * lanes for row in range(Row.X, Row.ANGLE + 1))
    CLOSEST, CROSSED, WALL = ((Row.SCRATCH + k) * lanes for k in range(3))

    @scalar
    def find_wall(s: np.ndarray, world: World) -> None:
        for i in range(lanes):
            s[DISTANCE + i], s[CLOSEST + i], s[CROSSED + i] = np.inf, 0, 0
        for number in range(world.edge_count):  # lanes innermost, so that any number of walls vectorises
            edge = edge_at(world, number)
            for i in range(lanes):
                east, north, _ = way_to(edge, s[X + i], s[Y + i])
                squared = fma(east, east, north * north)
                # Later walls have larger numbers, so a maximum does the work of a slow masked store.
                s[CLOSEST + i] = larger_size(F(number) if squared < s[DISTANCE + i] else F(0), s[CLOSEST + i])
                s[DISTANCE + i] = smaller_size(squared, s[DISTANCE + i])
                s[CROSSED + i] += F(leaves_through(edge, s[FROM_X + i], s[FROM_Y + i], s[X + i], s[Y + i]))
        for i in range(lanes):
            distance = np.sqrt(s[DISTANCE + i])
            s[DISTANCE + i] = F(-1) if s[CROSSED + i] > F(0) else distance
        for i in range(lanes):  # fetching each lane's own wall cannot be done in SIMD, so it has a loop to itself
            edge = edge_at(world, np.int32(s[CLOSEST + i]))
            for k in range(EDGE):
                s[WALL + k * lanes + i] = edge[k]
        for i in range(lanes):
            at = WALL + i
            edge = s[at], s[at + lanes], s[at + 2 * lanes], s[at + 3 * lanes], s[at + 4 * lanes], s[at + 5 * lanes]
            east, north, at_corner = way_to(edge, s[X + i], s[Y + i])
            # A corner has no normal of its own: the direction to it stands in.
            towards = direction(east, north)
            normal = towards if at_corner & (s[DISTANCE + i] > F(0)) else edge[5]
            s[ANGLE + i] = wall_angle(s[HEADING + i], normal)

    return find_wall


# For each kind of arena: lanes -> the stage that fills the DISTANCE and ANGLE rows.
WALL_FINDERS: dict[str, Callable[[int], Compiled]] = {
    "box": partial(_convex, closest_in_box),
    "circle": partial(_convex, closest_in_circle),
    "polygon": _polygon,
}
