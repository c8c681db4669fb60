"""A tracker's file as a frame of positions."""

import stat
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.formats import arrays, hdf5, tables, workbooks
from sspp_mesa.tracks.formats.columns import Choices

READERS = {
    ".h5": hdf5.read_hdf5,
    ".hdf5": hdf5.read_hdf5,
    ".slp": hdf5.read_hdf5,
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
) -> pd.DataFrame:
    """A row for each position: `frame`, `individual`, `x`, `y`, in the file's own units and axes.

    `time`, `likelihood` and `arena` follow where the file has them. Only positions that the file marks as lost
    are dropped. `attrs` holds their count (`dropped`), the `format`, the `keypoint` used, and `y_down`.

    `x`, `y`, `frame`, `time` and `individual` name columns, or number them from 1, where the header does not say.
    `keypoint` picks a body part, by default the most central. `decimal` is "." or ",".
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
            return read(path, Choices(x, y, frame, time, individual, keypoint, decimal))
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
