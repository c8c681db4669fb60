"""The closest wall to one point, for each kind of arena. Lengths are in px and angles in turns."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sspp_mesa.geometry.arenas import Arena
from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.lookups import FETCHED
from sspp_mesa.numerics.maths import TAU, F, clamp, direction, either, floor, fma, lesser
from sspp_mesa.numerics.rows import row_count

_ON_THE_WALL = F(0.002)  # px: a point on a slanting wall may round to this far behind it


class Edge(NamedTuple):
    """One wall of a polygon, from corner a to corner b, with free space on its left."""

    ax: float
    ay: float
    bx: float
    by: float
    per_length_squared: float
    normal: float  # outward


EDGE_SIZE = row_count(Edge)


class Sighting(NamedTuple):
    """A wall as seen from a point."""

    squared: float  # the distance to its closest point, squared
    east: float  # the way there
    north: float
    at_corner: bool  # whether that point is one of its corners
    normal: float


class Walls(NamedTuple):
    """An arena as compiled code knows it."""

    width: float
    height: float
    clearance: float
    edge_count: float
    edges: np.ndarray  # one `Edge` after another, then any `Grid`; a circle has none


def walls_of(arena: Arena) -> Walls:
    edges = []
    for ring in arena.rings if arena.kind != "circle" else ():
        for a, b in pairwise(ring):
            dx, dy = b - a
            edges.append(Edge(a[0], a[1], b[0], b[1], 1 / max(dx * dx + dy * dy, 1e-12), math.atan2(-dx, dy) / TAU))
    numbers = np.append(edges, np.zeros(FETCHED)).astype(np.float32)
    return Walls(arena.width, arena.height, arena.clearance, len(edges), numbers)


@scalar
def closest_in_box(x: float, y: float, walls: Walls) -> tuple[float, float]:
    """Distance to the closest wall (px, negative outside) and its outward normal (turns).

    Ties go south, east, north, west.
    """
    south, east, north, west = y, walls.width - x, walls.height - y, x
    first, first_normal = lesser(east, south), F(0) if east < south else F(-0.25)
    second, second_normal = lesser(west, north), F(0.5) if west < north else F(0.25)
    return lesser(second, first), second_normal if second < first else first_normal


@scalar
def closest_in_circle(x: float, y: float, walls: Walls) -> tuple[float, float]:
    """As `closest_in_box`. From the very centre, the wall is taken to be east."""
    east, north = x - walls.clearance, y - walls.clearance
    return walls.clearance - np.sqrt(fma(east, east, north * north)), direction(east, north)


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
def sighting(edge: Edge, x: float, y: float) -> Sighting:
    ax, ay, bx, by, per_length_squared, normal = edge
    along = clamp(fma(x - ax, bx - ax, (y - ay) * (by - ay)) * per_length_squared, F(0), F(1))
    east, north = fma(along, bx - ax, ax) - x, fma(along, by - ay, ay) - y
    return Sighting(fma(east, east, north * north), east, north, (along == F(0)) | (along == F(1)), normal)


@scalar
def normal_of(wall: Sighting, distance: float) -> float:
    """A corner has no normal of its own: the direction to it stands in."""
    return either(wall.at_corner & (distance > F(0)), direction(wall.east, wall.north), wall.normal)


@scalar
def least_side(edge: Edge) -> float:
    """The lowest `side` of a point that still counts as on the wall."""
    return -_ON_THE_WALL / np.sqrt(edge.per_length_squared)


@scalar
def leaves_through(edge: Edge, least: float, x0: float, y0: float, x: float, y: float) -> bool:
    """Whether a move from (x0, y0) to (x, y) goes out through a wall, whose `least_side` is `least`.

    Two walls compute the same number for the corner that they share, so no move slips between them.
    """
    ax, ay, bx, by, _, _ = edge
    before, after = side(ax, ay, bx, by, x0, y0), side(ax, ay, bx, by, x, y)
    meets = (side(x0, y0, x, y, ax, ay) <= F(0)) & (side(x0, y0, x, y, bx, by) >= F(0))
    return (before >= least) & (after < F(0)) & (after <= before) & meets
