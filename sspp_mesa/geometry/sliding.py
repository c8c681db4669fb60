"""Sliding along a wall: the closest heading on which a step stays inside. Lengths are in px and angles in turns."""

import numpy as np

from sspp_mesa.geometry.walls import EDGE_SIZE, Edge, Walls, least_side, leaves_through, side
from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import F, clamp, cos_sin, direction, fma, greater, wrap
from sspp_mesa.numerics.rows import reader

_edge_at = reader(Edge)
_PAST_A_CORNER = F(0.0005)


@scalar
def _inset(walls: Walls) -> float:
    """How far inside a wall to aim, so that rounding does not land outside it."""
    return fma(greater(walls.width, walls.height), F(1e-6), F(0.002))


@scalar
def _arc_cosine(cosine: float) -> float:
    cosine = clamp(cosine, F(-1), F(1))
    return direction(cosine, np.sqrt(fma(-cosine, cosine, F(1))))


@scalar
def slide_in_circle(walls: Walls, x: float, y: float, heading: float, length: float) -> float:
    east, north, inner = x - walls.clearance, y - walls.clearance, walls.clearance - _inset(walls)
    squared, outward = fma(east, east, north * north), direction(east, north)
    least = _arc_cosine(
        (fma(inner, inner, -squared) - length * length) / greater(F(2) * np.sqrt(squared) * length, F(1e-20))
    )
    return wrap(outward + (least if wrap(heading - outward) >= F(0) else -least))


@scalar
def _stays_inside(walls: Walls, x: float, y: float, heading: float, length: float) -> bool:
    cos, sin = cos_sin(heading)
    for number in range(int(walls.edge_count)):
        edge = _edge_at(walls.edges, number * EDGE_SIZE)
        if leaves_through(edge, least_side(edge), x, y, fma(length, cos, x), fma(length, sin, y)):
            return False
    return True


@scalar
def slide_among_edges(walls: Walls, x: float, y: float, heading: float, length: float) -> float:
    """The closest free heading either ends on a wall or just clears a corner, so those are tried."""
    best, least = heading, F(1)
    for number in range(int(walls.edge_count)):
        edge = _edge_at(walls.edges, number * EDGE_SIZE)
        gap = fma(side(edge.ax, edge.ay, edge.bx, edge.by, x, y), np.sqrt(edge.per_length_squared), -_inset(walls))
        if abs(gap) > length + _inset(walls):
            continue
        to_wall, corner = _arc_cosine(gap / greater(length, F(1e-20))), direction(edge.ax - x, edge.ay - y)
        for option in (edge.normal + to_wall, edge.normal - to_wall, corner + _PAST_A_CORNER, corner - _PAST_A_CORNER):
            change = abs(wrap(option - heading))
            if change < least and _stays_inside(walls, x, y, wrap(option), length):
                best, least = wrap(option), change
    return best
