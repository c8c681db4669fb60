"""A real arena, in a file's own units, and its place in the model's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
import shapely.affinity

from sspp_mesa.errors import InputError, suggest
from sspp_mesa.geometry.arenas import LARGEST_SIDE, MOST_CORNERS, Arena, build_arena
from sspp_mesa.geometry.finding import closest_wall
from sspp_mesa.tracks import limits

RADIUS = 300.0  # px: every tank is scaled so that its R is that of the paper's arena
NEAR_WALL = 0.2  # of R
FORMS = {
    "circle": "circle:CX,CY,R",
    "rectangle": "rectangle:X0,Y0,X1,Y1",
    "ellipse": "ellipse:CX,CY,A,B",
    "ring": "ring:CX,CY,INNER,OUTER",
    "polygon": "polygon:X1,Y1,X2,Y2,X3,Y3,...",
}
_COUNTS = {
    "circle": (3,),
    "rectangle": (4, 5),
    "ellipse": (4, 5),
    "ring": (4,),
    "polygon": range(6, 2 * MOST_CORNERS + 1, 2),
}
_QUARTER = 32  # sides, of the polygon that stands for an ellipse or a ring: it is within 0.03% of the curve


@dataclass(frozen=True)
class Tank:
    """`measures` are as in `FORMS`. An ellipse's A and B are its half-axes along x and y.

    A rectangle or an ellipse may have a fifth: the degrees by which it is then turned about its centre, from +x
    towards +y.
    """

    shape: str
    measures: tuple[float, ...]
    source: str = "given"  # or "fitted", or "file"

    def __post_init__(self) -> None:
        if len(self.measures) not in _COUNTS[self.shape] or not all(abs(v) < limits.MAGNITUDE for v in self.measures):
            raise InputError(f'the arena "{self}" does not have the form {FORMS[self.shape]}, in the file\'s units.')
        if not (self.outline.is_valid and self.outline.area > 0):
            raise InputError(f'the arena "{self}" encloses nothing, or crosses itself. Give {FORMS[self.shape]}.')
        if self.shape in ("ellipse", "ring") and self._size.max() * RADIUS > LARGEST_SIDE * self.radius:
            raise InputError(f'the arena "{self}" is too narrow: its width must be a twentieth of its length or more.')

    def __str__(self) -> str:
        """As `--arena` takes it."""
        return f"{self.shape}:" + ",".join(f"{value:.7g}" for value in self.measures)

    @cached_property
    def outline(self) -> shapely.Polygon:
        return shapely.affinity.rotate(self._upright, self._tilt, use_radians=True) if self._tilt else self._upright

    @cached_property
    def radius(self) -> float:
        """R, the furthest that a point can be from every wall: a radius, or half the shorter side or a ring's width."""
        if self.shape == "circle":
            return self.measures[2]
        if self.shape == "ring":
            return (self.measures[3] - self.measures[2]) / 2
        if self.shape == "polygon":
            return shapely.maximum_inscribed_circle(self.outline, self._size.max() / 1e4).length
        return float(self._size.min()) / 2

    @cached_property
    def open_water(self) -> shapely.Geometry:
        """All that is not near the wall, as `Scene.depth` has it."""
        if self.shape == "ellipse":
            return shapely.affinity.scale(self.outline, 1 - NEAR_WALL, 1 - NEAR_WALL)
        return self.outline.buffer(-NEAR_WALL * self.radius)

    def moved_to(self, box: Sequence[float], y_down: bool) -> "Tank":
        """This shape, given, where it fills `box`: left, bottom, right and top in this tank's model px."""
        low, high = np.reshape(box, (2, 2)) * (self.radius / RADIUS)
        (width, height), (east, north) = high - low, (low + high - self._size) / 2
        old = complex(*self._upright.envelope.centroid.coords[0])
        centre = old + complex(east, -north if y_down else north) * np.exp(1j * self._tilt)
        x, y, stretch = centre.real, centre.imag, (high - low) / self._size
        if self.shape == "polygon":
            measures = np.ravel((np.reshape(self.measures, (-1, 2)) - [old.real, old.imag]) * stretch + [x, y])
        elif self.shape == "rectangle":
            measures = np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2, *self.measures[4:]])
        elif self.shape == "ellipse":
            measures = np.array([x, y, width / 2, height / 2, *self.measures[4:]])
        else:
            measures = np.array([x, y, *stretch[0] * np.array(self.measures[2:])])
        return Tank(self.shape, tuple(measures.round(3 - math.floor(math.log10(self._size.max()))).tolist()))

    def to_model(self, x: np.ndarray, y: np.ndarray, y_down: bool) -> tuple[np.ndarray, np.ndarray]:
        """Positions in model px: upright, y up as seen on the video, and the lower left at the origin."""
        left, bottom, right, top = self._upright.bounds
        x, y = x - (left + right) / 2, y - (bottom + top) / 2
        if self._tilt:
            cos, sin = math.cos(self._tilt), math.sin(self._tilt)
            x, y = cos * x + sin * y, cos * y - sin * x
        width, height = self._size
        scale = RADIUS / self.radius
        return (width / 2 + x) * scale, (height / 2 + (-y if y_down else y)) * scale

    def from_model(self, x: np.ndarray, y: np.ndarray, y_down: bool) -> tuple[np.ndarray, np.ndarray]:
        """Positions in model px, in the file's own units again."""
        east, north = (np.array([x, y]).T * (self.radius / RADIUS) - self._size / 2).T
        centre = complex(*self._upright.envelope.centroid.coords[0])
        points = centre + (east + 1j * (-north if y_down else north)) * np.exp(1j * self._tilt)
        return points.real, points.imag

    def settings(self, y_down: bool) -> dict[str, Any]:
        """The wall model's settings for an arena of this shape."""
        width, height = (self._size * (RADIUS / self.radius)).round(6).tolist()
        if self.shape == "circle":
            return {"arena": "circle"}
        if self.shape == "rectangle":
            return {"arena": "square"} if width == height else {"arena": "rectangle", "width": width, "height": height}
        outline, *holes = (
            np.abs(np.transpose(self.to_model(x[:-1], y[:-1], y_down)).round(2)).tolist()
            for x, y in (np.array(ring.xy) for ring in shapely.get_rings(self.outline))
        )
        return {"arena": "polygon", "outline": outline} | ({"obstacles": holes} if holes else {})

    def in_model(self, y_down: bool) -> "Tank":
        """This tank as `to_model` places it."""
        width, height = (self._size * (RADIUS / self.radius)).round(6).tolist()
        if self.shape == "polygon":
            return Tank("polygon", tuple(np.ravel(self.settings(y_down)["outline"]).tolist()))
        measures = {
            "circle": (RADIUS, RADIUS, RADIUS),
            "rectangle": (0.0, 0.0, width, height),
            "ellipse": (width / 2, height / 2, width / 2, height / 2),
            "ring": (width / 2, width / 2, width / 2 - 2 * RADIUS, width / 2),
        }
        return Tank(self.shape, measures[self.shape])

    @property
    def model_arena(self) -> Arena:
        """The wall model's arena, for a tank that is in model px."""
        if self.shape in ("circle", "rectangle"):
            return build_arena(self.shape, *self.measures[2:])
        outline, *holes = (tuple(ring.coords[:-1]) for ring in shapely.get_rings(self.outline))
        return build_arena("polygon", outline, tuple(holes))

    def closest_wall(self, x: np.ndarray, y: np.ndarray, y_down: bool) -> tuple[np.ndarray, np.ndarray]:
        """For positions in model px: the distance (px, negative outside) and the wall's outward normal (radians)."""
        return closest_wall(self._model_arenas[y_down], x, y)

    @cached_property
    def _model_arenas(self) -> list[Arena]:
        return [self.in_model(y_down).model_arena for y_down in (False, True)]

    @cached_property
    def _upright(self) -> shapely.Polygon:
        if self.shape == "rectangle":
            return shapely.box(*self.measures[:4])
        if self.shape == "polygon":
            return shapely.Polygon(np.reshape(self.measures, (-1, 2)))
        x, y, first, *others = self.measures
        if self.shape == "circle":
            return shapely.Point(x, y).buffer(first, quad_segs=64)
        if min(first, others[0]) <= 0:
            return shapely.Polygon()
        unit = shapely.get_coordinates(shapely.Point(0, 0).buffer(1, quad_segs=_QUARTER))
        if self.shape == "ellipse":
            return shapely.Polygon(unit * [first, others[0]] + [x, y])
        return shapely.Polygon(unit * others[0] + [x, y], [unit * first + [x, y]])

    @property
    def _size(self) -> np.ndarray:
        return np.ptp(np.reshape(self._upright.bounds, (2, 2)), axis=0)

    @property
    def _tilt(self) -> float:
        return math.radians(self.measures[4]) if len(self.measures) == 5 else 0.0


def parse_arena(text: str) -> Tank | str:
    """The tank that `text` measures, or else the shape to fit: auto, or one of `FORMS`."""
    shape, colon, numbers = (part.strip() for part in text.lower().partition(":"))
    shape = {"rect": "rectangle", "square": "rectangle", "oval": "ellipse", "annulus": "ring"}.get(shape, shape)
    if shape not in FORMS and (colon or shape != "auto"):
        raise InputError(f'the arena "{text[:60]}" has no known shape. {suggest(shape, FORMS)}')
    if not colon:
        return shape
    try:
        measures = tuple(map(float, numbers.split(",")))
    except ValueError:
        raise InputError(f'the arena "{text[:60]}" needs numbers, as in {FORMS[shape]}.') from None
    return Tank(shape, measures)
