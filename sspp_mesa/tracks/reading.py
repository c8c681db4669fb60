"""A tracker's file as a frame of positions."""

import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.formats import arrays, hdf5, matlab, tables, workbooks
from sspp_mesa.tracks.formats.columns import Choices, best_keypoint
from sspp_mesa.tracks.formats.positions import NoPositions

READERS = {
    ".h5": hdf5.read_hdf5,
    ".hdf5": hdf5.read_hdf5,
    ".slp": hdf5.read_hdf5,
    ".mat": matlab.read_mat,
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".xlsx": workbooks.read_workbook,
    ".xlsm": workbooks.read_workbook,
}


def read_tracks(
    path: str | PathLike[str],
    *,
    x: str | int | None = None,
    y: str | int | None = None,
    frame: str | int | None = None,
    time: str | int | None = None,
    individual: str | int | None = None,
    keypoint: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A row for each position: `frame`, `individual`, `x`, `y`, in the file's own units and axes.

    `time`, `likelihood`, `arena` and `treatment` follow where the file has them. Only positions that the file marks
    as lost are dropped. `attrs` holds their count (`dropped`), the `format`, the `keypoint` used, `y_down`, `notes`
    on what was assumed, and the `seconds` and `centimetres` in the file's units, where it states them.

    `x`, `y`, `frame`, `time` and `individual` name columns, or number them from 1, where the header does not say.
    `keypoint` picks a body part, by default the most central that moves. `decimal` is "." or ",". `encoding` is
    that of a text file that is not UTF-8, such as "cp1252" or "utf-16".
    """
    path = Path(path)
    try:
        if (x is None) != (y is None) or (x is not None and x == y):
            raise InputError("x and y need a column each. Name both, or neither.")
        if decimal not in (None, ".", ","):
            raise InputError(f'the decimal mark cannot be "{decimal}". Give "." or ",".')
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("it is not a file. Name the tracker's output file itself.")
        limits.check(status.st_size, limits.FILE_BYTES, "bytes")
        read = READERS.get(path.suffix.lower(), tables.read_text)
        with np.errstate(all="ignore"):
            return _moving_keypoint(
                partial(read, path), Choices(x, y, frame, time, individual, keypoint, decimal, encoding)
            )
    except NoPositions as error:
        raise NoPositions(f"{path}: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}. Check the file's name, and that you may read it.") from None
    except Exception as error:
        if path.suffix.lower() not in READERS:
            raise
        # h5py, zipfile, calamine and pickle answer a damaged file with almost any exception.
        raise InputError(
            f"{path}: it is damaged, or is not a {path.suffix} file ({str(error)[:120]}). Export the tracks again."
        ) from error


def _moving_keypoint(read: Callable[[Choices], pd.DataFrame], choices: Choices) -> pd.DataFrame:
    """A landmark may have the most central name. If the chosen point stays put, follow the next one that does not."""
    tracks = read(choices)
    chosen = tracks.attrs["keypoint"]
    others = [name for name in tracks.attrs["keypoints"] if name and name != chosen]
    if choices.keypoint is not None or not others:
        return tracks
    still = _range(tracks)
    jitter = tracks[["x", "y"]].head(1000).diff().abs().median().sum()
    if still > max(5 * jitter, 0.03 * tracks[["x", "y"]].head(1000).abs().median().max()):
        return tracks
    while others:
        others.remove(name := best_keypoint(others, None))
        with suppress(NoPositions):
            if _range(other := read(replace(choices, keypoint=name))) > 20 * still:
                other.attrs["notes"].append(f'"{chosen}" does not move, so it is taken to be a landmark.')
                return other
    return tracks


def _range(tracks: pd.DataFrame) -> float:
    """How far the animal that goes furthest ranges, leaving out its outermost positions."""
    sample = tracks.iloc[:: len(tracks) // 20_000 + 1].groupby("individual", observed=True)[["x", "y"]]
    return float((sample.quantile(0.95) - sample.quantile(0.05)).max(axis=None))
