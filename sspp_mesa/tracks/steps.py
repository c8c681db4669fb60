"""Cut paths into the steps of a fixed length that agents take, or into an animal's own kicks."""

import warnings
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.numerics.compile import kernel
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.tanks import RADIUS

Cuts = tuple[np.ndarray, np.ndarray]  # each vertex's place along the rows (3.5 is between two), and its piece


def _chords(x: np.ndarray, y: np.ndarray, starts: np.ndarray, length: float, at: np.ndarray) -> int:
    count = 0
    for piece in range(len(starts)):
        first, end = starts[piece], starts[piece + 1] if piece + 1 < len(starts) else len(x)
        from_x, from_y = x[first], y[first]
        at[count] = first
        count += 1
        for i in range(first + 1, end):
            # The allowance keeps a path whose moves are exactly one step long from losing them to rounding.
            while (x[i] - from_x) ** 2 + (y[i] - from_y) ** 2 >= length**2 * (1 - 1e-9):
                dx, dy, ox, oy = x[i] - x[i - 1], y[i] - y[i - 1], x[i - 1] - from_x, y[i - 1] - from_y
                a, b, c = dx * dx + dy * dy, dx * ox + dy * oy, ox * ox + oy * oy - length**2
                share = min((np.sqrt(max(b * b - a * c, 0.0)) - b) / a, 1.0)  # where the move leaves the circle
                from_x, from_y = x[i - 1] + share * dx, y[i - 1] + share * dy
                if count + len(starts) - piece > len(at):
                    return count
                at[count] = i - 1 + share
                count += 1
    return count


_compiled_chords = kernel(_chords, "chords")


def cut_chords(x: np.ndarray, y: np.ndarray, starts: np.ndarray, length: float) -> Cuts:
    """Vertices exactly `length` apart: each is where the path first gets that far from the one before.

    `starts` holds the first row of each unbroken piece. Standing still, or jitter below `length`, adds nothing.
    """
    moves = np.hypot(np.diff(x), np.diff(y))
    moves[starts[1:] - 1] = 0
    most = int(moves.sum() / length * 1.001)
    limits.check(most, limits.STEPS, "steps' worth of path", "Check the arena's units, or choose a longer --step.")
    at = np.empty(most + len(starts) + 1)
    arrays = (np.require(values, kind, ["C", "W"]) for values, kind in ((x, float), (y, float), (starts, np.int64)))
    at = at[: _compiled_chords(*arrays, float(length), at)]
    return at, np.searchsorted(starts, at, side="right") - 1


def cut_kicks(x: np.ndarray, y: np.ndarray, starts: np.ndarray, shortest: float) -> Cuts:
    """Vertices at the minima of speed, where a burst-and-coast swimmer turns and pushes off again.

    Speed is smoothed over about three frames, and there is one vertex between each burst and the next. A burst is
    judged against the speed at which the animals swim, not the median, which a long rest would pull down to its drift.
    Kicks under `shortest` are jitter, and are merged.
    """
    from scipy.signal import find_peaks  # slow to import, and fixed steps do not need it

    speed = np.hypot(np.diff(x), np.diff(y))
    pieces = [(first, end) for first, end in zip(starts, [*starts[1:], len(x)], strict=True) if end - first > 5]
    smoothed = [gaussian_filter1d(speed[first : end - 1], 1.0) for first, end in pieces]
    swimming = _swimming_speed(np.concatenate([[0.0], *smoothed]))
    at: list[int] = []
    for (first, _), smooth in zip(pieces, smoothed, strict=True):
        with warnings.catch_warnings(action="ignore"):  # a glide longer than the window has no prominence
            bursts = find_peaks(np.pad(smooth, 1), height=swimming / 5, prominence=swimming / 8 + 1e-9, wlen=101)[0] - 1
        at += [first + burst + smooth[burst:following].argmin() + 1 for burst, following in pairwise(bursts)]
    kept: list[int] = []
    rows = np.array(at, int)
    last = complex(np.inf)
    for row, here in zip(rows.tolist(), (x[rows] + 1j * y[rows]).tolist(), strict=True):
        if abs(here - last) >= shortest:
            kept.append(row)
            last = here
    return np.array(kept, float), np.searchsorted(starts, kept, side="right") - 1


def _swimming_speed(speed: np.ndarray) -> float:
    """The median when each frame counts by its squared speed. The fastest few, which may be errors, count no more."""
    speed = np.sort(speed)
    weight = np.cumsum(np.minimum(speed, np.quantile(speed, 0.995)) ** 2)
    return float(speed[np.searchsorted(weight, weight[-1] / 2)])


def along(values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The values at places along the rows, by linear interpolation."""
    row = at.astype(np.int64)
    return values[row] + (at - row) * (values[np.minimum(row + 1, len(values) - 1)] - values[row])


def turns(x: np.ndarray, y: np.ndarray, cuts: Cuts) -> pd.DataFrame:
    """A row for each vertex between two steps of one piece, of a path in model px.

    `heading` is that of the step that arrived, `turn` (radians, positive to the left with y up) leads into the
    next, and `length` is the next one's. `at` is the place along the rows.
    """
    at, piece = cuts
    x, y = along(x, at), along(y, at)
    dx, dy = np.diff(x), np.diff(y)
    heading = np.arctan2(dy, dx)
    inner = np.flatnonzero(piece[:-2] == piece[2:]) + 1
    steps = pd.DataFrame(
        {
            "piece": piece[inner],
            "at": at[inner],
            "x": x[inner],
            "y": y[inner],
            "heading": heading[inner - 1],
            "turn": wrapped(heading[inner] - heading[inner - 1]),
            "length": np.hypot(dx[inner], dy[inner]),
        },
        copy=False,
    )
    steps.attrs["reach"] = RADIUS
    return steps
