"""How far and how fast an animal went, how long it kept still, and how long it spent near the wall."""

import numpy as np
import pandas as pd

STILL_WINDOW = 1.0  # seconds; jitter from frame to frame gets nowhere in that long


def activity_rows(
    path: np.ndarray, clock: np.ndarray, starts: np.ndarray, near: np.ndarray, still: float | None
) -> pd.DataFrame:
    """A row for each position, whose sums over any stretch are that stretch's measures.

    `path` is x + iy, `starts` the first row of each unbroken piece, and `near` 1 near the wall, else 0. A row has the
    `distance` and `time` to the next position, which are 0 before a gap, and that time if it was `time_still`, slower
    than `still`, or `time_near`. `near` and `positions` count positions. What cannot be known is NaN.
    """
    linked = np.ones(len(path), bool)
    linked[starts - 1] = False  # the last row of each piece, and so of the whole
    time = np.where(linked, np.diff(clock, append=0), 0)
    rows = {
        "positions": np.ones(len(path)),
        "distance": np.where(linked, np.abs(np.diff(path, append=0)), 0),
        "time": time,
        "time_still": time * (np.nan if still is None else _net_speed(path, time, starts) < still),
        "near": near,
        "time_near": time * near,
    }
    return pd.DataFrame(rows, copy=False)


def _net_speed(path: np.ndarray, time: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Net displacement a second, over the window around each move. No window spans a gap."""
    waits = time.copy()
    waits[starts - 1] = STILL_WINDOW
    clock = np.cumsum(waits) - waits
    sizes = np.diff(starts, append=len(path))
    middle = clock + time / 2
    first = np.maximum(middle - STILL_WINDOW / 2, clock[starts].repeat(sizes))
    last = np.minimum(middle + STILL_WINDOW / 2, clock[starts + sizes - 1].repeat(sizes))
    return np.abs(np.interp(last, clock, path) - np.interp(first, clock, path)) / np.maximum(last - first, 1e-12)
