"""NumPy files: idtracker.ai's, TRex's, and plain arrays."""

import math
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.formats.columns import Choices, Layout, Point, listed
from sspp_mesa.tracks.formats.pickles import load_plain, unwrap
from sspp_mesa.tracks.formats.positions import gather
from sspp_mesa.tracks.formats.trackers import header_layout

TREX_SUFFIX = re.compile(r"_(?:fish|id)(\d+)$")  # TRex writes a file for each animal


def read_npy(path: Path, choices: Choices) -> pd.DataFrame:
    with path.open("rb") as file:
        content = _load_array(file)
    if isinstance(content, np.ndarray):
        if content.dtype.names:
            return named_arrays(list(content.dtype.names), content.__getitem__, choices)
        return stack(content, choices, "array")
    saved = content[0] if isinstance(content, list) and len(content) == 1 else None
    if not isinstance(saved, dict) or "trajectories" not in saved:
        raise InputError('it holds objects, but no "trajectories" as idtracker.ai saves them. Export it as CSV.')
    tracks = stack(unwrap(saved["trajectories"]), choices, "idtracker.ai", saved.get("frames_per_second"))
    return with_border(tracks, unwrap((saved.get("setup_points") or {}).get("border", [])))


def with_border(tracks: pd.DataFrame, points: Any) -> pd.DataFrame:
    """Keep the points that a user of idtracker.ai clicked along the wall."""
    border = np.asarray(points, float)
    if border.ndim == 2 and border.shape[1] == 2 and np.isfinite(border).all():
        tracks.attrs["border"] = border.tolist()
    return tracks


def read_npz(path: Path, choices: Choices) -> pd.DataFrame:
    with zipfile.ZipFile(path) as archive:
        limits.check(sum(part.file_size for part in archive.infolist()), limits.FILE_BYTES, "bytes when unzipped")
        names = [name.removesuffix(".npy") for name in archive.namelist()]

        def load(name: str) -> Any:
            with archive.open(f"{name}.npy") as file:
                return _load_array(file)

        if len(names) == 1 or "trajectories" in names:
            return stack(load("trajectories" if len(names) > 1 else names[0]), choices, "array")
        # TRex's "id" is one number, not a column.
        return named_arrays([name for name in names if name != "id" or load(name).size > 1], load, choices)


def _load_array(file: IO[bytes]) -> Any:
    version = np.lib.format.read_magic(file)
    read_header = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    shape, fortran, dtype = read_header(file)
    if dtype.hasobject:
        return unwrap(load_plain(file.read()))
    limits.check(math.prod(shape), limits.ARRAY_VALUES, "values")
    return np.frombuffer(file.read(), dtype).reshape(shape, order="F" if fortran else "C")


def named_arrays(names: list[str], load: Callable[[str], Any], choices: Choices) -> pd.DataFrame:
    """Flat arrays whose names are read as a table's header is. Only those that are needed are loaded."""
    layout = header_layout(names, choices)
    if layout is None:
        raise InputError(f"no arrays in it say x and y; found {listed(names)}. Name them with --x and --y.")
    columns = {i: load(names[i]) for i in layout.columns}
    if len({np.shape(column) for column in columns.values()}) > 1 or np.ndim(columns[layout.points[0].x]) != 1:
        raise InputError(f"{listed([names[i] for i in columns])} must be flat arrays of one length. Save them so.")
    return gather(columns, layout, choices)


def stack(array: Any, choices: Choices, source: str, rate: Any = None) -> pd.DataFrame:
    """An array of (frames, 2) or (frames, individuals, 2); `rate` is in frames a second."""
    array = np.asarray(array)
    if array.ndim == 2 and choices.x is not None:
        limits.check(array.shape[1], limits.COLUMNS, "columns", "Frames go along the first axis.")
        numbered = {f"column {i}": column for i, column in enumerate(array.T, 1)}
        return named_arrays(list(numbered), numbered.__getitem__, choices)
    if array.ndim not in (2, 3) or array.shape[-1] != 2 or array.dtype.kind not in "fiu":
        raise InputError(
            f"it holds {array.dtype} of shape {array.shape}. Save numbers as (frames, 2) or (frames, individuals, 2), "
            "or number the columns with --x and --y."
        )
    array = array[:, None] if array.ndim == 2 else array
    limits.check(array.shape[1], limits.INDIVIDUALS, "individuals", "Frames go along the first axis.")
    points = [Point(2 * i, 2 * i + 1, individual=str(i + 1)) for i in range(array.shape[1])]
    columns = {2 * i + axis: array[:, i, axis] for i in range(array.shape[1]) for axis in (0, 1)}
    tracks = gather(columns, Layout(points, source=source), choices)
    if isinstance(rate, int | float | np.number) and 0 < rate < math.inf:
        tracks["time"] = tracks["frame"] / float(rate)
        tracks.attrs |= {"seconds": 1.0, "first": {"frame": 0.0, "time": 0.0}}
    return tracks
