"""Maps of where the nearest neighbour sits, and of how an animal then turns (Katz et al. 2011).

They take the frame from `neighbour_pairs`. Lengths are in bodies and angles in radians, positive to the left.
A neighbour beyond `reach` is left out; by default that is one in twenty.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sspp_mesa.analysis.responses import PARTS, neighbour_reach, part_of_turns, with_null
from sspp_mesa.analysis.tables import bin_of, centres, column, ratio
from sspp_mesa.errors import InputError, suggest

AXES = ("left", "ahead", "bearing", "relative_heading", "distance")
ANGLES = ("bearing", "relative_heading")
_SIDED = ("left", *ANGLES)  # a mirror changes their sign
_PLACE = ("left", "ahead")


def neighbour_turns(
    pairs: pd.DataFrame,
    null: pd.DataFrame | None = None,
    over: Sequence[str] = _PLACE,
    part: str = "all",
    reach: float | None = None,
    bins: int = 20,
) -> pd.DataFrame:
    """The mean `turn` and its `count` in each cell of a grid `over` two columns of the pairs. NaN in an empty cell.

    `part` is "all" of the turn, or only its "attraction" or "alignment". A part is averaged with its mirror image,
    whose turns it also counts. With `null`, shuffled pairs, there are also `null_turn` and `null_count`.
    """
    if part not in ("all", *PARTS):
        raise InputError(f'A turn has no part "{part}". {suggest(str(part), ("all", *PARTS))}')
    reach = neighbour_reach(pairs, reach)
    grid = _grid(over, reach, bins)
    furthest = reach if "distance" in over or set(over) <= set(ANGLES) else reach * np.sqrt(2)  # a square's corners
    for prefix, source in with_null(pairs, null).items():
        turn = column(source, "turn") if part == "all" else part_of_turns(source, part, furthest)
        inside, cell = _cells(source, over, reach, bins, np.isfinite(turn))
        total, count = (np.bincount(cell, weights, len(grid)).reshape(bins, bins) for weights in (turn[inside], None))
        if part != "all":
            sided = tuple(at for at, name in enumerate(over) if name in _SIDED)
            total, count = total - np.flip(total, sided), count + np.flip(count, sided)
        grid[f"{prefix}count"], grid[f"{prefix}turn"] = count.ravel(), ratio(total, count).ravel()
    return grid


def neighbour_density(
    pairs: pd.DataFrame, null: pd.DataFrame | None = None, reach: float | None = None, bins: int = 20
) -> pd.DataFrame:
    """The `count` of nearest neighbours in each cell of `left` and `ahead`, and their `density`.

    That is the share of all of them, in or beyond the map, for each square body. With `null`, shuffled pairs, there
    are also `null_count` and `null_density`.
    """
    reach = neighbour_reach(pairs, reach)
    grid = _grid(_PLACE, reach, bins)
    for prefix, source in with_null(pairs, null).items():
        count = np.bincount(_cells(source, _PLACE, reach, bins)[1], minlength=len(grid))
        grid[f"{prefix}count"], grid[f"{prefix}density"] = count, ratio(count, len(source) * (2 * reach / bins) ** 2)
    return grid


def _span(name: str, reach: float) -> tuple[float, float]:
    return (-np.pi, np.pi) if name in ANGLES else (0 if name == "distance" else -reach, reach)


def _grid(over: Sequence[str], reach: float, bins: int) -> pd.DataFrame:
    """A row for the middle of each cell, the second axis varying fastest."""
    if len(over) != 2 or len(set(over) & set(AXES)) != 2:
        raise InputError(f"over is {over!r}. Give two of {', '.join(AXES)}.")
    first, second = (centres(*_span(name, reach), bins) for name in over)
    return pd.DataFrame({over[0]: first.repeat(bins), over[1]: np.tile(second, bins)})


def _cells(
    pairs: pd.DataFrame, over: Sequence[str], reach: float, bins: int, wanted: np.ndarray | bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Which of the wanted pairs are on the grid, and the row of the grid for each of those."""
    axes = [(column(pairs, name), *_span(name, reach)) for name in over]
    inside = wanted & np.logical_and.reduce([(low <= values) & (values <= high) for values, low, high in axes])
    if set(over) <= set(ANGLES):
        inside &= column(pairs, "distance") <= reach
    first, second = (bin_of(values[inside], low, high, bins) for values, low, high in axes)
    return inside, first * bins + second
