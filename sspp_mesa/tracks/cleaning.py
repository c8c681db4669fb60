"""Drop the positions that a tracker got wrong, and find the unbroken pieces of path that remain."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter
from scipy.spatial import KDTree

from sspp_mesa.errors import InputError
from sspp_mesa.tracks.formats.clocks import is_sorted
from sspp_mesa.tracks.formats.positions import MIN_LIKELIHOOD

EXCURSION = 30  # the most positions that a tracker is taken to spend on a reflection before it comes back


def clean_tracks(
    tracks: pd.DataFrame, *, min_likelihood: float | None = None, max_jump: float | None = None
) -> pd.DataFrame:
    """The frame without low likelihoods, wild jumps and swaps. Their counts are added to `attrs["dropped"]`.

    `min_likelihood` is by default 0.6 for a likelihood such as DeepLabCut's, and 0 for a score such as SLEAP's.
    Where two animals jump to each other's places, both paths are cut, and `attrs["swaps"]` counts it.

    A jump is wild if it is longer than `max_jump`, in the file's units a frame. By default it must be over 10 times
    the animal's median move, 5 times the moves around it, and a tenth of its range; 3 times is enough if the next
    frame jumps back. A short excursion is dropped whole. Any other jump loses one position, which leaves a gap.
    """
    if min_likelihood is None:
        min_likelihood = tracks.attrs.get("min_likelihood", MIN_LIKELIHOOD)
    if not 0 <= min_likelihood <= 1:
        raise InputError(f"min_likelihood is {min_likelihood}. Give a number from 0 to 1.")
    if max_jump is not None and not max_jump > 0:
        raise InputError(f"max_jump is {max_jump}. Give a distance above 0, in the file's units.")
    tracks = in_order(tracks)
    doubtful = (tracks["likelihood"] < min_likelihood).to_numpy() if "likelihood" in tracks else np.zeros(0, bool)
    sure = tracks[~doubtful] if doubtful.any() else tracks
    frame, x, y = (sure[name].to_numpy() for name in ("frame", "x", "y"))
    wild = np.zeros(len(sure), bool)
    view = _extent(x, y) if len(x) else 0  # the only scale for an animal that hardly moved
    for rows in (animals := individual_rows(sure)):
        wild[rows] = wild_positions(frame[rows], x[rows], y[rows], max_jump, view / 50)
    swapped = _swapped(frame, x + 1j * y, animals)
    cleaned = (sure[~bad] if (bad := wild | swapped).any() else sure).reset_index(drop=True)
    dropped = dict(tracks.attrs.get("dropped", {}))
    for why, mask in (("low likelihood", doubtful), ("wild jump", wild & ~swapped), ("identity swap", swapped)):
        dropped[why] = dropped.get(why, 0) + int(mask.sum())
    cleaned.attrs = tracks.attrs | {"dropped": dropped, "swaps": dropped["identity swap"] // 2}
    return cleaned


def in_order(tracks: pd.DataFrame) -> pd.DataFrame:
    """Finite positions by individual and frame, as `read_tracks` gives them, from a frame made any other way."""
    if missing := [name for name in ("frame", "individual", "x", "y") if name not in tracks]:
        raise InputError(f"the tracks have no column {', '.join(missing)}. Add it, or use read_tracks.")
    found = np.isfinite(tracks["x"].to_numpy(float)) & np.isfinite(tracks["y"].to_numpy(float))
    tracks = tracks if found.all() else tracks[found]
    who, frame = pd.factorize(tracks["individual"])[0], tracks["frame"].to_numpy()
    return tracks if is_sorted(who, frame) else tracks.iloc[np.lexsort((frame, who))]


def piece_starts(tracks: pd.DataFrame) -> np.ndarray:
    """The row at which each unbroken piece of path starts. A file saved every nth frame has no gaps for that."""
    new = np.zeros(len(tracks), bool)
    new[[rows.start for rows in individual_rows(tracks)]] = True
    waits = np.diff(tracks["frame"].to_numpy())
    if len(within := waits[~new[1:]]):
        new[1:] |= waits > 1.5 * usual_wait(within)
    return np.flatnonzero(new)


def usual_wait(waits: np.ndarray) -> float:
    """The frames from one position to the next, where none was lost."""
    return np.quantile(waits, 0.1, method="lower")


def individual_rows(tracks: pd.DataFrame) -> list[slice]:
    """The rows of each individual, in tracks that are in order."""
    edges = np.flatnonzero(np.diff(pd.factorize(tracks["individual"])[0], prepend=-2, append=-2))
    return [slice(a, b) for a, b in pairwise(edges)]


def wild_positions(
    frame: np.ndarray, x: np.ndarray, y: np.ndarray, max_jump: float | None = None, least: float = 0
) -> np.ndarray:
    """Which of one animal's positions `clean_tracks` drops. By default, no jump under `least` is wild."""
    wild = np.zeros(len(x), bool)
    distance = np.hypot(np.diff(x), np.diff(y))
    moves = distance / np.maximum(np.diff(frame), 1)
    if not moves.any():
        return wild
    if max_jump is not None:
        jumps = np.flatnonzero(moves > max_jump)
    else:
        usual = np.quantile(moves[moves > 0], 0.5, method="lower")
        around = median_filter(moves, 9, mode="mirror")
        sudden = (moves > 3 * np.maximum(usual, around)) & (distance > max(_extent(x, y) / 10, least))
        spike = sudden[:-1] & sudden[1:] & (np.hypot(x[2:] - x[:-2], y[2:] - y[:-2]) < distance[1:] * 0.7)
        spike = np.append(spike, False) | np.append(False, spike)
        jumps = np.flatnonzero(spike | (sudden & (moves > 10 * usual) & (moves > 5 * around)))
    back = -1
    for i, out in enumerate(jumps):
        if out == back:
            continue
        back = jumps[i + 1] if i + 1 < len(jumps) else -1
        if 0 < back - out <= EXCURSION and np.hypot(x[back + 1] - x[out], y[back + 1] - y[out]) < distance[out] * 0.7:
            wild[out + 1 : back + 1] = True
        else:
            wild[out + (out > 0)], back = True, -1
    return wild


def _swapped(frame: np.ndarray, path: np.ndarray, animals: list[slice]) -> np.ndarray:
    """The positions at which two animals have each jumped to where the other just was."""
    swapped = np.zeros(len(path), bool)
    if len(animals) < 2 or len(path) < 4:
        return swapped
    moves = np.abs(np.diff(path))
    moves[[rows.stop - 1 for rows in animals[:-1]]] = np.nan
    usual = np.median(np.nan_to_num(moves[:: len(moves) // 100_000 + 1]))
    long = np.flatnonzero(moves > 3 * usual)
    jumps = long[moves[long] > 3 * np.fmin(moves[np.maximum(long - 1, 0)], moves[np.minimum(long + 1, len(moves) - 1)])]
    if len(jumps) > 1:
        when, before, after = (
            frame[jumps + 1] * moves[jumps].max(),
            path[jumps],
            path[jumps + 1],
        )  # frames lie far apart
        tree = KDTree(np.column_stack([when, before.real, before.imag, after.real, after.imag]))
        miss, other = tree.query(np.column_stack([when, after.real, after.imag, before.real, before.imag]))
        swapped[jumps[(miss < moves[jumps] / 2) & (other[other] == np.arange(len(jumps)))] + 1] = True
        swapped[jumps + 1] &= swapped[jumps[other] + 1]
    return swapped


def _extent(x: np.ndarray, y: np.ndarray) -> float:
    """The diagonal of the box that holds the middle nine tenths of the positions."""
    return np.hypot(*(np.ptp(np.quantile(axis[:: len(x) // 100_000 + 1], [0.05, 0.95])) for axis in (x, y)))
