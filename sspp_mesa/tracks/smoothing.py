"""Optional changes to a cleaned path: filling its short gaps, and smoothing it."""

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.cleaning import in_order, piece_starts, usual_wait


def fill_gaps(tracks: pd.DataFrame, most: int) -> pd.DataFrame:
    """Bridge each gap of up to `most` frames with a straight line. `attrs["filled"]` counts the new positions.

    A gap that the animal could not have crossed in the time stays open: a swap of identities leaves one.
    """
    if most < 0:
        raise InputError(f"Gaps of {most} frames cannot be filled. Give 0 or more.")
    tracks = in_order(tracks)
    frame, same = tracks["frame"].to_numpy(), np.diff(pd.factorize(tracks["individual"])[0]) == 0
    if not same.any():
        return tracks
    waits = np.maximum(np.diff(frame), 1)
    usual = usual_wait(waits[same])
    speed = np.hypot(np.diff(tracks["x"]), np.diff(tracks["y"])) / waits
    fastest = 1.5 * np.quantile(speed[same & (waits <= 1.5 * usual)], 0.99)
    bridged = same & (waits > 1.5 * usual) & (waits - usual <= most) & (speed <= fastest)
    counts = np.append(np.where(bridged, np.rint(waits / usual), 1), 1).astype(np.int64)
    limits.check(int(counts.sum()), limits.POSITIONS, "positions once filled", "Fill shorter gaps.")
    rows = np.arange(len(tracks)).repeat(counts)
    place = rows + (np.arange(len(rows)) - (counts.cumsum() - counts)[rows]) / counts[rows]
    filled = tracks.iloc[rows].reset_index(drop=True)
    for name in tracks.columns.intersection(["frame", "x", "y", "time", "seconds"]):
        values = np.interp(place, np.arange(len(tracks)), tracks[name].to_numpy(float))
        filled[name] = np.rint(values).astype(np.int64) if name == "frame" else values
    filled.attrs = tracks.attrs | {"filled": len(filled) - len(tracks)}
    return filled


def smooth(tracks: pd.DataFrame, window: int) -> pd.DataFrame:
    """Each position as the mean of `window` around it. Near a gap the window shrinks, so that it stays centred."""
    if window < 1 or window % 2 == 0:
        raise InputError(f"A path cannot be smoothed over {window} positions. Give an odd number, such as 5.")
    tracks = in_order(tracks)
    starts, rows = piece_starts(tracks), np.arange(len(tracks))
    sizes = np.diff(starts, append=len(tracks))
    first = starts.repeat(sizes)
    half = np.minimum(np.minimum(rows - first, first + sizes.repeat(sizes) - 1 - rows), window // 2)

    def means(values: np.ndarray) -> np.ndarray:
        sums = np.append(0, np.cumsum(values - values.mean()))
        return values.mean() + (sums[rows + half + 1] - sums[rows - half]) / (2 * half + 1)

    return tracks.assign(**{axis: means(tracks[axis].to_numpy(float)) for axis in "xy"})
