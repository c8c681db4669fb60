"""The closest wall to many points at once: a stage for the models' kernels, and the same for any array of points."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
import shapely

from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.geometry.arenas import Arena
from sspp_mesa.geometry.grid import packed_grid
from sspp_mesa.geometry.grid_finding import grid_finder
from sspp_mesa.geometry.walls import (
    EDGE_SIZE,
    Edge,
    Walls,
    closest_in_box,
    closest_in_circle,
    least_side,
    leaves_through,
    normal_of,
    sighting,
    wall_angle,
    walls_of,
)
from sspp_mesa.numerics.compile import Compiled, kernel, scalar
from sspp_mesa.numerics.lookups import fetcher
from sspp_mesa.numerics.maths import TAU, F, either, larger_size, smaller_size
from sspp_mesa.numerics.memory import aligned_zeros
from sspp_mesa.numerics.rows import offsets, pack, reader, row_count, scratch

NOWHERE = F(np.nan)  # as where a move began, it crosses no wall
_LANES = 64
_MOST_WITHOUT_GRID = 14  # walls: up to here, it is as quick to test them all


class Place(NamedTuple):
    """The rows with which a state begins, if it is to find walls. Lengths are in px and angles in turns."""

    x: int
    y: int
    heading: int
    from_x: int  # where the last move began, or NOWHERE
    from_y: int
    distance: int  # to the closest wall; negative once a move has left the arena
    angle: int  # heading relative to that wall's outward normal, in [0, 1]
    closest: int  # this and the next are a polygon's working: which wall that is, and whether the last move left
    crossed: int
    idle: int  # the rest are for one with a grid. 1 where no answer is needed, as one far outside is slow to give
    last_x: int  # the point of the last answer
    last_y: int
    last_room: int  # no wall is nearer to it than this


PLACE_ROWS = row_count(Place)


@cache
def _convex(closest: Compiled, lanes: int) -> Compiled:
    at = offsets(Place, lanes)

    @scalar
    def find_wall(walls: Walls, s: np.ndarray) -> None:
        for i in range(lanes):
            distance, normal = closest(s[at.x + i], s[at.y + i], walls)
            s[at.distance + i], s[at.angle + i] = distance, wall_angle(s[at.heading + i], normal)

    return find_wall


@cache
def _polygon(lanes: int) -> Compiled:
    at, edge_at, edge_of_lane = offsets(Place, lanes), reader(Edge), reader(Edge, lanes)
    new_edges, fetch_edges = scratch(EDGE_SIZE * lanes), fetcher(EDGE_SIZE, lanes)

    @scalar
    def find_wall(walls: Walls, s: np.ndarray) -> None:
        for i in range(lanes):
            s[at.distance + i], s[at.closest + i], s[at.crossed + i] = np.inf, 0, 0
        for place in range(0, int(walls.edge_count) * EDGE_SIZE, EDGE_SIZE):  # lanes innermost, so that it vectorises
            edge = edge_at(walls.edges, place)
            least = least_side(edge)
            for i in range(lanes):
                x, y = s[at.x + i], s[at.y + i]
                squared = sighting(edge, x, y).squared
                # Later walls have larger places, so a maximum does the work of a slow masked store.
                s[at.closest + i] = larger_size(F(place) if squared < s[at.distance + i] else F(0), s[at.closest + i])
                s[at.distance + i] = smaller_size(squared, s[at.distance + i])
                s[at.crossed + i] += F(leaves_through(edge, least, s[at.from_x + i], s[at.from_y + i], x, y))
        edges = new_edges()
        fetch_edges(walls.edges, s, at.closest, edges)
        for i in range(lanes):
            s[at.distance + i] = distance = either(s[at.crossed + i] > F(0), F(-1), np.sqrt(s[at.distance + i]))
            normal = normal_of(sighting(edge_of_lane(edges, i), s[at.x + i], s[at.y + i]), distance)
            s[at.angle + i] = wall_angle(s[at.heading + i], normal)

    return find_wall


@cache
def _gridded(lanes: int) -> Compiled:
    return grid_finder(offsets(Place, lanes), lanes) if lanes > 1 else _polygon(lanes)


# For each kind of arena: lanes -> `find_wall(walls, s)`, which fills the rows `distance` and `angle`.
WALL_FINDERS: dict[str, Callable[[int], Compiled]] = {
    "box": partial(_convex, closest_in_box),
    "circle": partial(_convex, closest_in_circle),
    "polygon": _polygon,
    "gridded": _gridded,  # a polygon again, with the same answers. It needs `walls_for`
}


def finder_for(arena: Arena) -> str:
    """Which of the `WALL_FINDERS` is the quickest for agents in this arena."""
    has_grid = arena.kind == "polygon" and sum(len(ring) - 1 for ring in arena.rings) > _MOST_WITHOUT_GRID
    return "gridded" if has_grid else arena.kind


@lru_cache(maxsize=16)
def walls_for(arena: Arena) -> Walls:
    """Its walls, with the grid if `finder_for` needs one. That takes up to half a second, and a megabyte."""
    walls = walls_of(arena)
    if finder_for(arena) != "gridded":
        return walls
    edges = walls.edges[: int(walls.edge_count) * EDGE_SIZE].reshape(-1, EDGE_SIZE)
    return walls._replace(edges=np.append(edges, packed_grid(edges, arena.width, arena.height)))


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
