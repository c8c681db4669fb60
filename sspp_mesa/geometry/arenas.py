"""Arenas as the host sees them: checked shapes, free space and the grid. `walls` holds their compiled side."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import shapely

from sspp_mesa.errors import InputError

CELL = 30.0
LARGEST_SIDE = 12_000
MOST_CORNERS = 500
_LEAST_FILL = 0.001

Ring = tuple[tuple[float, float], ...]


@dataclass(frozen=True, eq=False)
class Arena:
    """Free space within [0, width] × [0, height] px, y up. Its walls belong to it."""

    kind: str  # "box", "circle" or "polygon"
    width: float
    height: float
    clearance: float  # the furthest that a point can be from every wall, px
    centre: tuple[float, float]  # a point with that clearance
    shape: shapely.Polygon  # for a circle, a fine polygon that is used only to draw it

    @property
    def grid(self) -> tuple[int, int]:
        """Columns and rows of 30 px cells. Cell `row × columns + column` counts from the south-west corner."""
        return math.ceil(self.width / CELL), math.ceil(self.height / CELL)

    @property
    def rings(self) -> list[np.ndarray]:
        """The outline, then each obstacle, as closed (corners + 1, 2) arrays with free space on their left."""
        return [np.array(ring.coords) for ring in (self.shape.exterior, *self.shape.interiors)]

    @cached_property
    def reachable_cells(self) -> int:
        """How many cells hold some free space."""
        x, y = np.meshgrid(*(np.arange(count) * CELL for count in self.grid))
        if self.kind == "circle":
            gaps = [np.clip(self.clearance, low, low + CELL) - self.clearance for low in (x, y)]
            return int((np.hypot(*gaps) < self.clearance).sum())
        cells = shapely.box(x + 1e-6, y + 1e-6, x + CELL - 1e-6, y + CELL - 1e-6)  # a shared edge is not space
        return int(shapely.intersects(self.shape, cells).sum())

    def contains(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Whether each point is in free space or on a wall."""
        if self.kind == "box":
            return (x >= 0) & (x <= self.width) & (y >= 0) & (y <= self.height)
        if self.kind == "circle":
            # The allowance lets in a point on the wall that rounding has moved.
            return np.hypot(x - self.clearance, y - self.clearance) <= self.clearance * (1 + 2e-7)
        return shapely.intersects_xy(self.shape, x, y)

    def draw_points(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """`count` points, (count, 2), uniform over free space."""
        found = np.empty((0, 2))
        while len(found) < count:
            points = rng.random((count, 2)) * (self.width, self.height)
            points = points.astype(np.float32).astype(float)  # test the very point that a kernel will start from
            found = np.vstack([found, points[self.contains(*points.T)]])
        return found[:count]


@lru_cache(maxsize=256)
def build_arena(kind: str, *measures: Any) -> Arena:
    """The arena of that kind, from its settings in the order of `ARENA_SETTINGS`."""
    if kind == "polygon":
        return _polygon(*measures)
    if kind == "circle":
        (radius,) = measures
        shape = shapely.orient_polygons(shapely.Point(radius, radius).buffer(radius, quad_segs=64))
        return Arena("circle", 2 * radius, 2 * radius, radius, (radius, radius), shape)
    width, height = measures[0], measures[-1]
    return Arena(
        "box", width, height, min(width, height) / 2, (width / 2, height / 2), shapely.box(0, 0, width, height)
    )


def _polygon(outline: Ring, obstacles: tuple[Ring, ...]) -> Arena:
    if len(outline) + sum(map(len, obstacles)) > MOST_CORNERS:
        raise InputError(f"outline and obstacles have more than {MOST_CORNERS} corners in all. Simplify them")
    shape = _simple(outline, "outline")
    for number, ring in enumerate(obstacles, 1):
        obstacle = _simple(ring, f"obstacle {number}")
        if not shapely.Polygon(outline).intersection(obstacle).area:
            raise InputError(f"obstacle {number} lies outside the outline. Move it inside")
        shape = shape.difference(obstacle)
    if shape.is_empty or shape.geom_type != "Polygon":
        raise InputError("the obstacles fill the arena or cut it into separate parts. Leave a gap")
    shape = shapely.orient_polygons(shapely.remove_repeated_points(shape).normalize())
    shapely.prepare(shape)
    *_, width, height = shape.bounds
    if shape.area < _LEAST_FILL * width * height:
        raise InputError("outline is a sliver, or is far from the origin. Move its south-west corner near [0, 0]")
    # Rounded, so that the library's version does not show in the distance input.
    x, y = np.round(shapely.maximum_inscribed_circle(shape, 1e-3).coords[0], 2).tolist()
    return Arena("polygon", width, height, round(shape.boundary.distance(shapely.Point(x, y)), 1), (x, y), shape)


def _simple(ring: Ring, name: str) -> shapely.Polygon:
    if len(set(ring)) < 3:
        raise InputError(f"{name} needs at least three corners, such as [[0, 0], [600, 0], [300, 500]]")
    if not 0 <= np.min(ring) <= np.max(ring) <= LARGEST_SIDE:
        raise InputError(f"{name} has a corner outside 0 to {LARGEST_SIDE:,} px. Shift or scale it")
    polygon = shapely.Polygon(np.where(np.less(ring, 1e-30), 0, ring))  # shapely overflows on smaller numbers
    if not polygon.is_valid:
        where = shapely.is_valid_reason(polygon).partition("[")[2].rstrip("]").replace(" ", ", ")
        raise InputError(f"{name} crosses or touches itself at ({where}). List its corners in order along the wall")
    return polygon
