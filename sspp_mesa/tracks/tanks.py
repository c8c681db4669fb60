"""A real arena, in a file's own units, and its place in the model's."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
import shapely.affinity

from sspp_mesa.errors import InputError, suggest
from sspp_mesa.geometry.arenas import MOST_CORNERS, Arena, build_arena
from sspp_mesa.geometry.finding import closest_wall
from sspp_mesa.tracks import limits

RADIUS = 300.0  # px: every tank is scaled so that its R is that of the paper's arena
FORMS = {"circle": "circle:CX,CY,R", "rectangle": "rectangle:X0,Y0,X1,Y1", "polygon": "polygon:X1,Y1,X2,Y2,X3,Y3,..."}


@dataclass(frozen=True)
class Tank:
    """`measures` are a circle's centre and radius; a rectangle's opposite corners; or a polygon's corners.

    A rectangle may have a fifth: the degrees by which it is then turned about its centre, from +x towards +y.
    """

    shape: str
    measures: tuple[float, ...]
    source: str = "given"  # or "fitted", or "file"

    def __post_init__(self) -> None:
        count = len(self.measures)
        counts = {"circle": (3,), "rectangle": (4, 5), "polygon": range(6, 2 * MOST_CORNERS + 1, 2)}[self.shape]
        if count not in counts or not all(abs(value) < limits.MAGNITUDE for value in self.measures):
            raise InputError(f'the arena "{self}" does not have the form {FORMS[self.shape]}, in the file\'s units.')
        if not (self.outline.is_valid and self.outline.area > 0):
            raise InputError(f'the arena "{self}" encloses nothing, or crosses itself. Give {FORMS[self.shape]}.')

    def __str__(self) -> str:
        """As `--arena` takes it."""
        return f"{self.shape}:" + ",".join(f"{value:.7g}" for value in self.measures)

    @cached_property
    def outline(self) -> shapely.Polygon:
        if self.shape == "circle":
            return shapely.Point(self.measures[:2]).buffer(self.measures[2], quad_segs=64)
        if self.shape == "rectangle":
            return shapely.affinity.rotate(self._upright, self._tilt, use_radians=True)
        return self._upright

    @cached_property
    def radius(self) -> float:
        """R: the radius, half the shorter side, or the furthest that a point can be from every wall."""
        if self.shape == "circle":
            return self.measures[2]
        if self.shape == "rectangle":
            return float(self._size.min()) / 2
        return shapely.maximum_inscribed_circle(self.outline, self._size.max() / 1e4).length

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

    def settings(self, y_down: bool) -> dict[str, Any]:
        """The wall model's settings for an arena of this shape."""
        width, height = (self._size * (RADIUS / self.radius)).round(6).tolist()
        if self.shape == "circle":
            return {"arena": "circle"}
        if self.shape == "polygon":
            corners = self.to_model(np.array(self.measures[::2]), np.array(self.measures[1::2]), y_down)
            return {"arena": "polygon", "outline": np.abs(np.transpose(corners).round(2)).tolist()}
        return {"arena": "square"} if width == height else {"arena": "rectangle", "width": width, "height": height}

    def in_model(self, y_down: bool) -> "Tank":
        """This tank as `to_model` places it."""
        if self.shape == "circle":
            return Tank("circle", (RADIUS, RADIUS, RADIUS))
        if self.shape == "rectangle":
            return Tank("rectangle", (0.0, 0.0, *(self._size * (RADIUS / self.radius)).round(6).tolist()))
        return Tank("polygon", tuple(np.ravel(self.settings(y_down)["outline"]).tolist()))

    @property
    def model_arena(self) -> Arena:
        """The wall model's arena, for a tank that is in model px."""
        if self.shape == "polygon":
            return build_arena("polygon", tuple(zip(self.measures[::2], self.measures[1::2], strict=True)), ())
        return build_arena(self.shape, *self.measures[2:])

    def closest_wall(self, x: np.ndarray, y: np.ndarray, y_down: bool) -> tuple[np.ndarray, np.ndarray]:
        """For positions in model px: the distance (px, negative outside) and the wall's outward normal (radians)."""
        return closest_wall(self._model_arenas[y_down], x, y)

    @cached_property
    def _model_arenas(self) -> list[Arena]:
        return [self.in_model(y_down).model_arena for y_down in (False, True)]

    @cached_property
    def _upright(self) -> shapely.Polygon:
        if self.shape == "circle":
            return self.outline
        if self.shape == "rectangle":
            return shapely.box(*self.measures[:4])
        return shapely.Polygon(np.reshape(self.measures, (-1, 2)))

    @property
    def _size(self) -> np.ndarray:
        return np.ptp(np.reshape(self._upright.bounds, (2, 2)), axis=0)

    @property
    def _tilt(self) -> float:
        return math.radians(self.measures[4]) if self.shape == "rectangle" and len(self.measures) == 5 else 0.0


def parse_arena(text: str) -> Tank | str:
    """The tank that `text` measures, or else the shape to fit: auto, circle, rectangle or polygon."""
    shape, colon, numbers = (part.strip() for part in text.lower().partition(":"))
    shape = {"rect": "rectangle", "square": "rectangle"}.get(shape, shape)
    if shape not in FORMS and (colon or shape != "auto"):
        raise InputError(f'the arena "{text[:60]}" has no known shape. {suggest(shape, FORMS)}')
    if not colon:
        return shape
    try:
        measures = tuple(map(float, numbers.split(",")))
    except ValueError:
        raise InputError(f'the arena "{text[:60]}" needs numbers, as in {FORMS[shape]}.') from None
    return Tank(shape, measures)
