"""Turning, moving, and the cell where a move lands."""

import numpy as np

from sspp_mesa.geometry.arenas import CELL
from sspp_mesa.models.wall.kernels.state import World
from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import F, cos_sin, fma, greater, lesser, trunc

_PER_CELL = F(1 / CELL)


@scalar
def turn_for(output: float, world: World) -> float:
    """The turn that an output in [0, 1] asks for, in turns. Positive is to the left."""
    return (output - F(0.5)) * world.max_turn


@scalar
def advance(x: float, y: float, heading: float, length: float) -> tuple[float, float]:
    """The point `length` px along a heading within [-0.5, 0.5] turns."""
    cos, sin = cos_sin(heading)
    return fma(length, cos, x), fma(length, sin, y)


@scalar
def cell_of(x: float, y: float, world: World) -> float:
    """The number of the 30 px cell at a point in the arena. A point on the far edge belongs to the last cell."""
    column = trunc(lesser(x * _PER_CELL, world.columns - F(1)))
    row = trunc(lesser(y * _PER_CELL, world.rows - F(1)))
    return greater(fma(row, world.columns, column), F(0))  # whatever the point, never an index outside the grid


@scalar
def word_and_bit(cell: float) -> tuple[int, int]:
    """Where a cell is in a bit set of 32-bit words."""
    number = np.uint32(np.int32(cell))
    return np.uint32(number >> 5), np.uint32(1 << (number & 31))  # type: ignore[return-value]
