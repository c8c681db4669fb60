"""The closest wall to many points at once: a stage for the models' kernels, and the same for any array of points."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
import shapely

from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.geometry.arenas import Arena
from sspp_mesa.geometry.walls import (
    Edge,
    Walls,
    closest_in_box,
    closest_in_circle,
    leaves_through,
    wall_angle,
    walls_of,
    way_to,
)
from sspp_mesa.numerics.compile import Compiled, kernel, scalar
from sspp_mesa.numerics.maths import TAU, F, direction, fma, larger_size, smaller_size
from sspp_mesa.numerics.memory import aligned_zeros
from sspp_mesa.numerics.rows import offsets, pack, reader, row_count

NOWHERE = F(np.nan)  # as where a move began, it crosses no wall
_LANES = 64


class Place(NamedTuple):
    """The rows with which a state begins, if it is to find walls. Lengths are in px and angles in turns."""

    x: int
    y: int
    heading: int
    from_x: int  # where the last move began, or NOWHERE
    from_y: int
    distance: int  # to the closest wall; negative once a move has left the arena
    angle: int  # heading relative to that wall's outward normal, in [0, 1]
    closest: int  # in a polygon, the number of that wall
    crossed: int  # and how many walls the last move went out through


PLACE_ROWS = row_count(Place, Edge)


def _convex(closest: Compiled, lanes: int) -> Compiled:
    at = offsets(Place, lanes)

    @scalar
    def find_wall(walls: Walls, s: np.ndarray) -> None:
        for i in range(lanes):
            distance, normal = closest(s[at.x + i], s[at.y + i], walls)
            s[at.distance + i], s[at.angle + i] = distance, wall_angle(s[at.heading + i], normal)

    return find_wall


def _polygon(lanes: int) -> Compiled:
    at, numbers, EDGE = offsets(Place, lanes), row_count(Edge), row_count(Place) * lanes
    edge_at, edge_of_lane = reader(Edge), reader(Edge, lanes, row_count(Place))

    @scalar
    def find_wall(walls: Walls, s: np.ndarray) -> None:
        for i in range(lanes):
            s[at.distance + i], s[at.closest + i], s[at.crossed + i] = np.inf, 0, 0
        for number in range(int(walls.edge_count)):  # lanes innermost, so that any number of walls vectorises
            edge = edge_at(walls.edges, number * numbers)
            for i in range(lanes):
                x, y = s[at.x + i], s[at.y + i]
                east, north, _ = way_to(edge, x, y)
                squared = fma(east, east, north * north)
                # Later walls have larger numbers, so a maximum does the work of a slow masked store.
                s[at.closest + i] = larger_size(F(number) if squared < s[at.distance + i] else F(0), s[at.closest + i])
                s[at.distance + i] = smaller_size(squared, s[at.distance + i])
                s[at.crossed + i] += F(leaves_through(edge, s[at.from_x + i], s[at.from_y + i], x, y))
        for i in range(lanes):
            distance = np.sqrt(s[at.distance + i])
            s[at.distance + i] = F(-1) if s[at.crossed + i] > F(0) else distance
        for i in range(lanes):  # fetching each lane's own wall cannot be done in SIMD, so it has a loop to itself
            edge = edge_at(walls.edges, np.int32(s[at.closest + i]) * numbers)
            for k in range(numbers):
                s[EDGE + k * lanes + i] = edge[k]
        for i in range(lanes):
            edge = edge_of_lane(s, i)
            east, north, at_corner = way_to(edge, s[at.x + i], s[at.y + i])
            # A corner has no normal of its own: the direction to it stands in.
            towards = direction(east, north)
            normal = towards if at_corner & (s[at.distance + i] > F(0)) else edge.normal
            s[at.angle + i] = wall_angle(s[at.heading + i], normal)

    return find_wall


# For each kind of arena: lanes -> `find_wall(walls, s)`, which fills the rows `distance` and `angle`.
WALL_FINDERS: dict[str, Callable[[int], Compiled]] = {
    "box": partial(_convex, closest_in_box),
    "circle": partial(_convex, closest_in_circle),
    "polygon": _polygon,
}


def closest_wall(arena: Arena, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As agents sense them, for each point: the distance (px, negative outside) and the outward normal (radians)."""
    found = np.array([x, y], np.float32)
    _points_kernel(arena.kind)(packed_walls(arena), found)
    distance, normal = found[0].astype(float), wrapped(found[1].astype(float) * -TAU)
    if arena.kind == "polygon":  # agents are never outside one, so its finder does not ask
        outside = np.flatnonzero(~arena.contains(x, y))
        onward = x[outside] + 1j * y[outside] + distance[outside] * np.exp(1j * normal[outside])
        # From outside, the way to a corner points inwards.
        at_corner = shapely.dwithin(arena.shape, shapely.points(onward.real, onward.imag), distance[outside] / 100)
        distance[outside], normal[outside] = -distance[outside], wrapped(normal[outside] + np.pi * at_corner)
    return distance, normal


@lru_cache(maxsize=256)
def packed_walls(arena: Arena) -> np.ndarray:
    return pack(walls_of(arena))


@cache
def _points_kernel(kind: str) -> Compiled:
    at, find_wall, read_walls = offsets(Place, _LANES), WALL_FINDERS[kind](_LANES), reader(Walls)

    def points(packed: np.ndarray, found: np.ndarray) -> None:
        walls, s = read_walls(packed, 0), aligned_zeros(PLACE_ROWS * _LANES)
        s[at.from_x : at.from_x + _LANES] = NOWHERE
        for first in range(0, found.shape[1], _LANES):
            count = min(_LANES, found.shape[1] - first)
            for i in range(count):
                s[at.x + i], s[at.y + i] = found[0, first + i], found[1, first + i]
            find_wall(walls, s)
            for i in range(count):
                found[0, first + i], found[1, first + i] = s[at.distance + i], s[at.angle + i]

    return kernel(points, kind)
