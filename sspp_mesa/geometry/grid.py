"""A grid over a polygon with many walls, which says for each square which few of them can matter.

It only ever rules walls out, with a margin for rounding, so the answer has the same bits as testing every wall.
Where it cannot rule out enough, every wall is tested.
"""

from typing import Any, NamedTuple

import numpy as np

from sspp_mesa.geometry.walls import EDGE_SIZE, Edge, least_side
from sspp_mesa.numerics.rows import pack

CANDIDATES = 4  # for the closest wall, in one square
CROWDED = -1  # as a square's shortlist: it needs more
BLOCK = 64  # walls that are tested at once
BEARINGS = 8192  # in half a turn
_SQUARES = 90_000


class Square(NamedTuple):
    """What holds for every point in one square. Lengths are in px."""

    shortlist: float  # where its candidates begin in `tables`, or CROWDED
    safe: float  # no wall that faces away is nearer than this, and a move leaves only through such a wall


class Grid(NamedTuple):
    """The squares have a border, which stands for all that is further out. Places are counted in `tables`."""

    per_side: float
    columns: float
    rows: float
    squares: float  # the place of one `Square` after another
    shortlists: float  # of CANDIDATES `Edge`s each, in the walls' order. The first are of one wall each
    blocks: float  # of each `BLOCK` of walls, as lanes: the rows of an `Edge`, then its `least_side`
    tables: np.ndarray  # they begin with the margin for each of the BEARINGS


def packed_grid(edges: np.ndarray, width: float, height: float) -> np.ndarray:
    """The `Grid` of a polygon's walls, (walls, Edge), in float32."""
    side = max(np.sqrt(width * height / _SQUARES), max(width, height) / 1000)
    x, y = ((np.arange(int(extent / side) + 3) - 0.5) * side for extent in (width, height))
    rounding = 4e-6 * max(width, height, 1)  # px: several times what float32 can lose
    walls = Edge(*edges.T.astype(float))  # of arrays
    candidates, safe = _survey(walls, x, y[:, None], side / 2 + rounding, rounding)
    border = np.pad(np.zeros((len(y) - 2, len(x) - 2), bool), 1, constant_values=True).ravel()
    is_crowded = border | (candidates[:, 0] == CROWDED)
    singles = np.arange(len(edges)).repeat(CANDIDATES).reshape(-1, CANDIDATES)
    shape = (len(edges),) * CANDIDATES
    codes, numbers = np.unique(np.ravel_multi_index(tuple(candidates[~is_crowded].T), shape), return_inverse=True)
    shortlists = edges[np.vstack([singles, np.column_stack(np.unravel_index(codes, shape))])]

    least = least_side.py_func(Edge(*edges.T))  # type: ignore[attr-defined]
    padded = np.pad(np.column_stack([edges, least]), [(0, -len(edges) % BLOCK), (0, 0)], "edge")
    blocks = padded.reshape(-1, BLOCK, EDGE_SIZE + 1).swapaxes(1, 2)
    squares = np.column_stack([np.full(len(border), CROWDED), np.where(border, 0, safe)])
    first_shortlist = BEARINGS + squares.size
    squares[~is_crowded, 0] = first_shortlist + (len(edges) + numbers) * shortlists[0].size
    tables = pack((_margins(walls, least, rounding), squares, shortlists, blocks))
    return pack(Grid(1 / side, len(x), len(y), BEARINGS, first_shortlist, first_shortlist + shortlists.size, tables))


def _survey(walls: Any, x: np.ndarray, y: np.ndarray, half: float, rounding: float) -> tuple[np.ndarray, ...]:
    """The candidates and `safe` of squares that reach `half` px from their centres."""
    each, radius = [Edge(*wall) for wall in zip(*walls, strict=True)], half * 2**0.5 + rounding
    least, safe = np.full((2, y.size, x.size), np.inf)
    nearest = np.zeros(least.shape, int)
    for number, wall in enumerate(each):
        squared, dx, dy = _squared(*_from_wall(wall, x, y)), wall.bx - wall.ax, wall.by - wall.ay
        np.putmask(nearest, squared < least, number)
        np.minimum(least, squared, out=least)
        faces_away = dx * (y - wall.ay) < dy * (x - wall.ax) + (half + rounding) * (abs(dx) + abs(dy))
        np.minimum(safe, squared, out=safe, where=faces_away)
    least, nearest = np.sqrt(least), nearest.ravel()

    # A wall is out if the centre's closest one beats it in the whole square. Distance from a wall is convex, and so
    # above its tangent plane. It is therefore enough to compare that plane with the other wall at the four corners.
    centre_x, centre_y = (part.ravel() for part in np.meshgrid(x, y))
    corner_x, corner_y = half * np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])[..., None]
    best = Edge(*(part[nearest] for part in walls))
    to_beat = np.sqrt(_squared(*_from_wall(best, centre_x + corner_x, centre_y + corner_y))) + rounding
    candidates, counts = np.empty((least.size, CANDIDATES + 1), int), np.zeros(least.size, int)
    within = (least + 2 * radius) ** 2
    for number, wall in enumerate(each):
        near = np.flatnonzero(_squared(*_from_wall(wall, x, y)) <= within)
        east, north = _from_wall(wall, centre_x[near], centre_y[near])
        distance = np.sqrt(_squared(east, north))
        plane = distance + (east * corner_x + north * corner_y) / np.maximum(distance, 1e-9)
        near = near[(plane <= to_beat[:, near]).any(axis=0)]
        candidates[near, np.minimum(counts[near], CANDIDATES)] = number
        counts[near] += 1
    repeated = np.take_along_axis(candidates, np.minimum(np.arange(CANDIDATES), counts[:, None] - 1), 1)
    repeated[counts > CANDIDATES] = CROWDED
    return repeated, np.maximum(np.sqrt(safe) - radius, 0).ravel()


def _from_wall(wall: Any, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The way from a wall's closest point to each of many points: `sighting` reversed, and in float64."""
    dx, dy, east, north = wall.bx - wall.ax, wall.by - wall.ay, x - wall.ax, y - wall.ay
    per_length_squared = 1 / np.maximum(_squared(dx, dy), 1e-100)
    along = np.clip(east * (dx * per_length_squared) + north * (dy * per_length_squared), 0, 1)
    return east - along * dx, north - along * dy


def _squared(east: np.ndarray, north: np.ndarray) -> np.ndarray:
    return east * east + north * north


def _margins(walls: Any, least: np.ndarray, rounding: float) -> np.ndarray:
    """For a move on each bearing, twice the furthest that a wall can be from it and yet be left through.

    `leaves_through` lets a move begin just behind a wall's line. If it is almost parallel, that reaches a long way.
    """
    dx, dy = walls.bx - walls.ax, walls.by - walls.ay
    lengths = np.hypot(dx, dy)
    behind = np.max(-least[lengths > 0] / lengths[lengths > 0], initial=0) + rounding
    parallel = np.append(np.arctan2(dy, dx) % np.pi, 0)  # a move of no length has bearing 0, and is parallel to all
    parallel, step = np.sort(np.append(parallel, np.pi)), np.pi / BEARINGS
    middles = (np.arange(BEARINGS) + 0.5) * step
    after = np.searchsorted(parallel, middles)
    gaps = np.minimum(parallel[after] - middles, middles - parallel[after - 1]) - 0.55 * step
    return 2 * behind / np.maximum(np.sin(gaps), 1e-20)
