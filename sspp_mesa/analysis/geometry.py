"""The arena that a frame comes from: as the caller says, or else as its `attrs` do, or else the paper's.

A frame loses its `attrs` in a CSV. The paper's arena is then assumed only if the rows agree with it.
"""

import math

import numpy as np
import pandas as pd

from sspp_mesa.analysis.tables import FAR, NEAR, REACH, STATE, centres, column, complete
from sspp_mesa.errors import InputError

CELL = 30.0  # px: the side of the cells that the wall model counts
_SIDE = 2 * REACH
_SLACK = 0.01  # of the reach, for rounding: a polygon's reach is itself an estimate
_MEANINGS = {
    "reach": "the greatest distance from a wall, px",
    "near": "a sixth of the greatest distance from a wall, px",
    "far": "half the greatest distance from a wall, px",
    "edge": "half the greatest distance from a wall, px",
}


def reach_of(frame: pd.DataFrame, reach: float | None = None, argument: str = "reach") -> float:
    """The greatest distance from a wall in the frame's arena, px. An error asks for `argument`."""
    _, (distance,) = complete(frame, "wall_distance")
    furthest, mend = distance.max(initial=0), f"Give `{argument}`: {_MEANINGS[argument]}."
    if reach is None:
        reach = frame.attrs.get("reach") or _reach_of_grid(frame)
    if reach is None:
        # Steps cut from tracks, which have a `piece`, are scaled to the paper's reach in a tank of any shape.
        if furthest > REACH * (1 + _SLACK) or not ("piece" in frame or _in_square(frame) or _in_circle(frame)):
            raise InputError(f"The frame does not say its arena, and its rows do not fit the paper's 600 px. {mend}")
        return REACH
    if not 0 < reach < np.inf:
        raise InputError(f"reach = {reach!r}: it should be a positive number of px.")
    if furthest > reach * (1 + _SLACK):
        raise InputError(f"wall_distance goes up to {furthest:.4g} px, beyond the reach of {reach:.4g} px. {mend}")
    return float(reach)


def near_of(frame: pd.DataFrame, near: float | None) -> float:
    """Where the zone near the wall ends, px: by default a sixth of the reach."""
    return reach_of(frame, argument="near") * NEAR / REACH if near is None else near


def far_of(frame: pd.DataFrame, far: float | None, argument: str = "far") -> float:
    """Where the zone far from the wall starts, px: by default half the reach."""
    return reach_of(frame, argument=argument) * FAR / REACH if far is None else far


def reachable_of(frame: pd.DataFrame, cell: float) -> int:
    """How many cells of side `cell` px hold some free space."""
    if cell == CELL and "reachable_cells" in frame.attrs:
        return frame.attrs["reachable_cells"]
    reachable = math.ceil(_SIDE / cell) ** 2
    says_square = frame.attrs.get("reach", REACH) == REACH and frame.attrs.get("reachable_cells", 400) == 400
    if not (says_square and _in_square(frame)) or ("cells" in frame and frame["cells"].max() > reachable):
        raise InputError(
            f"The frame does not say how many cells of {cell:g} px its arena has, and it does not fit the paper's "
            "600 px square. Give `reachable`: for cells of 30 px, experiment.geometry.reachable_cells."
        )
    return reachable


def _has(frame: pd.DataFrame, *names: str) -> bool:
    return all(name in frame.columns or name in frame.index.names for name in names)


def _in_square(frame: pd.DataFrame) -> bool:
    """Whether every row could be from the paper's square."""
    slack, sensed = _SLACK * REACH, _has(frame, "wall_distance")
    distance = column(frame, "wall_distance").astype(float) if sensed else np.nan
    if not _has(frame, "x", "y"):
        return not np.any(distance > REACH + slack)
    inside = REACH - np.maximum(*_from_centre(frame))
    return not np.any((inside < -slack) | (np.abs(inside - distance) > slack))


def _in_circle(frame: pd.DataFrame) -> bool:
    """Whether every row could be from the circle within the paper's square."""
    if not _has(frame, "x", "y"):
        return False
    inside = REACH - np.hypot(*_from_centre(frame))
    return not np.any(np.abs(inside - column(frame, "wall_distance").astype(float)) > _SLACK * REACH)


def _from_centre(frame: pd.DataFrame) -> list[np.ndarray]:
    return [np.abs(column(frame, name).astype(float) - REACH) for name in "xy"]


def _reach_of_grid(frame: pd.DataFrame) -> float | None:
    """The reach of a whole `state_grid`, whose rows are the middles of its cells. None for any other frame."""
    if _has(frame, "x") or not _has(frame, *STATE):
        return None
    distance, angle = (np.sort(pd.unique(values)) for values in complete(frame, *STATE)[1])
    if min(len(distance), len(angle)) < 2 or len(distance) * len(angle) > len(frame) or distance[0] <= 0:
        return None
    reach = round(float(distance[0] + distance[-1]), 6)
    even = np.allclose(distance, centres(0, reach, len(distance)), rtol=1e-3)
    return reach if even and np.allclose(angle, centres(-np.pi, np.pi, len(angle)), atol=1e-3) else None
