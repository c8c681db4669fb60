"""The hunter of a Mesa model, whose attributes are views of its rows."""

from typing import Any

import numpy as np

from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.models.group.kernels.state import HUNTER_ROWS
from sspp_mesa.models.mesa_base.agent import Snapshot, finite_number
from sspp_mesa.models.wall.kernels.body import checked_start
from sspp_mesa.models.wall.kernels.single import AT
from sspp_mesa.numerics.maths import TAU


class Hunter:
    """Its `x`, `y`, `position` (px) and `heading` (radians) can be read, and written between steps."""

    __slots__ = ("_model", "state")

    def __init__(self, model: Any) -> None:
        self._model, self.state = model, np.zeros(HUNTER_ROWS, np.float32)

    def __repr__(self) -> str:
        return f"<Hunter at ({self.x:.4g}, {self.y:.4g})>"

    x = property(lambda self: self._row(AT.x), lambda self, value: setattr(self, "position", (value, self.y)))
    y = property(lambda self: self._row(AT.y), lambda self, value: setattr(self, "position", (self.x, value)))

    @property
    def position(self) -> np.ndarray:
        return Snapshot.of([self.x, self.y])

    @position.setter
    def position(self, value: Any) -> None:
        self._model.settle()
        self.state[[AT.x, AT.y]] = checked_start(self._model, [*value, 0], "position")[:2]
        self._model.disturb()

    @property
    def heading(self) -> float:
        return self._row(AT.heading) * TAU

    @heading.setter
    def heading(self, value: float) -> None:
        self._model.settle()
        self.state[AT.heading] = wrapped(finite_number("heading", value)) / TAU

    def _row(self, row: int) -> float:
        self._model.settle()
        return self.state.item(row)
