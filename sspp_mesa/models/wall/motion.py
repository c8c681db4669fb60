"""Turning, moving, and the cell where a move lands. Angles are in turns: 0.25 is a right angle to the left."""

from sspp_mesa.geometry.arenas import CELL
from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import F, cos_sin, fma, greater, lesser, trunc

_PER_CELL = F(1 / CELL)


@scalar
def turn_for(output: float, max_turn: float) -> float:
    """The turn that an output in [0, 1] asks for. Positive is to the left."""
    return (output - F(0.5)) * max_turn


@scalar
def advance(x: float, y: float, heading: float, length: float) -> tuple[float, float]:
    """The point `length` px along a heading within [-0.5, 0.5] turns. `fma(a, b, c)` is a × b + c."""
    cos, sin = cos_sin(heading)
    return fma(length, cos, x), fma(length, sin, y)


@scalar
def cell_of(x: float, y: float, columns: float, rows: float) -> float:
    """The number of the 30 px cell at a point in the arena. A point on the far edge belongs to the last cell."""
    column = trunc(lesser(x * _PER_CELL, columns - F(1)))
    row = trunc(lesser(y * _PER_CELL, rows - F(1)))
    return greater(fma(row, columns, column), F(0))  # whatever the point, never an index outside the grid
