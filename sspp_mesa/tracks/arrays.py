"""Trackers that save arrays: DeepLabCut and SLEAP H5, idtracker.ai, TRex, and plain NumPy files."""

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
from sspp_mesa.tracks.columns import Choices, Layout, Point, best_keypoint, deeplabcut_layout, find_layout, listed
from sspp_mesa.tracks.pickles import load_plain, unwrap
from sspp_mesa.tracks.positions import gather

TREX_SUFFIX = re.compile(r"_(?:fish|id)(\d+)$")  # TRex writes a file for each animal


def read_npy(path: Path, choices: Choices) -> pd.DataFrame:
    with path.open("rb") as file:
        content = _load_array(file)
    if isinstance(content, np.ndarray):
        if content.dtype.names:
            return _named_arrays(list(content.dtype.names), content.__getitem__, choices)
        return _stack(content, choices, "array")
    saved = content[0] if isinstance(content, list) and len(content) == 1 else None
    if not isinstance(saved, dict) or "trajectories" not in saved:
        raise InputError('it holds objects, but no "trajectories" as idtracker.ai saves them. Export it as CSV.')
    tracks = _stack(unwrap(saved["trajectories"]), choices, "idtracker.ai", saved.get("frames_per_second"))
    border = np.asarray(unwrap((saved.get("setup_points") or {}).get("border", [])), float)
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
            return _stack(load("trajectories" if len(names) > 1 else names[0]), choices, "array")
        # TRex's "id" is one number, not a column.
        return _named_arrays([name for name in names if name != "id" or load(name).size > 1], load, choices)


def read_hdf5(path: Path, choices: Choices) -> pd.DataFrame:
    import h5py

    with path.open("rb") as raw, h5py.File(raw) as file:
        names = [name for name in file if isinstance(file.get(name, getlink=True), h5py.HardLink)]
        if {"tracks", "node_names"} <= set(names):
            return _sleap(file, choices)
        if "trajectories" in names:
            rate = file.attrs.get("frames_per_second")
            return _stack(_dataset(file, "trajectories")[()], choices, "idtracker.ai", rate)
        for name in names:
            if "pandas_type" in file[name].attrs:
                return _deeplabcut(file[name], choices)
        if "pred_points" in names:
            raise InputError('it is a SLEAP project. In SLEAP, choose "Export Analysis HDF5" and give that file.')
        return _named_arrays(names, lambda name: _dataset(file, name)[()], choices)


def _load_array(file: IO[bytes]) -> Any:
    version = np.lib.format.read_magic(file)
    read_header = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    shape, fortran, dtype = read_header(file)
    if dtype.hasobject:
        return unwrap(load_plain(file.read()))
    limits.check(math.prod(shape), limits.ARRAY_VALUES, "values")
    return np.frombuffer(file.read(), dtype).reshape(shape, order="F" if fortran else "C")


def _dataset(group: Any, name: str) -> Any:
    import h5py

    inside = isinstance(group.get(name, getlink=True), h5py.HardLink) and isinstance(group[name], h5py.Dataset)
    if not inside or group[name].external or group[name].is_virtual:
        raise InputError(f'"{name}" is missing from it, or is kept in another file. Export the tracks again.')
    dataset = group[name]
    limits.check(dataset.size * max(dataset.dtype.itemsize // 8, 1), limits.ARRAY_VALUES, f'values in "{name}"')
    return dataset


def _texts(group: Any, name: str) -> list[str]:
    dataset = _dataset(group, name)
    limits.check(dataset.size, limits.INDIVIDUALS, f'names in "{name}"')
    return list(dataset.asstr("utf-8", "backslashreplace")[()]) if dataset.size else []


def _sleap(file: Any, choices: Choices) -> pd.DataFrame:
    nodes = _texts(file, "node_names")
    keypoint = best_keypoint(nodes, choices.keypoint)
    tracks, node = _dataset(file, "tracks"), nodes.index(keypoint)
    if tracks.ndim != 4 or tracks.shape[1:3] != (2, len(nodes)):
        raise InputError(f'its "tracks" have shape {tracks.shape}, not (tracks, 2, nodes, frames). Export it again.')
    limits.check(tracks.shape[0] * tracks.shape[3], limits.POSITIONS, "positions")
    limits.check(tracks.shape[0], limits.INDIVIDUALS, "tracks")
    xy = tracks[:, :, node]
    scores = _dataset(file, "point_scores")[:, node] if "point_scores" in file else np.full_like(xy[:, 0], np.nan)
    names = ("track_names" in file and _texts(file, "track_names")) or [str(i + 1) for i in range(len(xy))]
    columns = [column for i in range(len(xy)) for column in (*xy[i], scores[i])]
    points = [Point(3 * i, 3 * i + 1, 3 * i + 2, names[i], keypoint) for i in range(len(xy))]
    return gather(dict(enumerate(columns)), Layout(points, source="SLEAP"), choices)


def _deeplabcut(group: Any, choices: Choices) -> pd.DataFrame:
    """A pandas frame, in its "table" or "fixed" layout. `pandas.read_hdf` would run the pickles in it."""
    if "table" in group:
        table = _dataset(group, "table")
        labels = load_plain(bytes(table.attrs["values_block_0_kind"]))
        frames, values = table["index"], table["values_block_0"]
    else:
        levels = [
            np.array(_texts(group, f"block0_items_level{i}"))[_dataset(group, f"block0_items_label{i}")[()]]
            for i in range(min(int(group.attrs["block0_items_nlevels"]), 4))
        ]
        labels = list(zip(*levels, strict=True))
        frames, values = _dataset(group, "axis1")[()], _dataset(group, "block0_values")[()]
    if any(not isinstance(label, tuple) or len(label) not in (3, 4) for label in labels):
        raise InputError("it holds a pandas table that is not DeepLabCut's. Save it as CSV.")
    columns = [(str(label[1]) if len(label) == 4 else "", str(label[-2]), str(label[-1])) for label in labels]
    return gather(
        {-1: frames, **dict(enumerate(values.T))}, deeplabcut_layout(columns, choices, {"frame": -1}), choices
    )


def _named_arrays(names: list[str], load: Callable[[str], Any], choices: Choices) -> pd.DataFrame:
    layout = find_layout(names, choices)
    if layout is None:
        raise InputError(f"no arrays in it say x and y; found {listed(names)}. Name them with --x and --y.")
    columns = {i: load(names[i]) for i in layout.columns}
    if len({np.shape(column) for column in columns.values()}) > 1 or np.ndim(columns[layout.points[0].x]) != 1:
        raise InputError(f"{listed([names[i] for i in columns])} must be flat arrays of one length. Save them so.")
    return gather(columns, layout, choices)


def _stack(array: Any, choices: Choices, source: str, rate: Any = None) -> pd.DataFrame:
    """An array of (frames, 2) or (frames, individuals, 2); `rate` is in frames a second."""
    array = np.asarray(array)
    if array.ndim == 2 and choices.x is not None:
        limits.check(array.shape[1], limits.COLUMNS, "columns", "Frames go along the first axis.")
        numbered = {f"column {i}": column for i, column in enumerate(array.T, 1)}
        return _named_arrays(list(numbered), numbered.__getitem__, choices)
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
    return tracks
