"""HDF5 files: DeepLabCut's, SLEAP's, idtracker.ai's, and plain arrays."""

import json
import mmap
import re
import struct
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.formats.arrays import named_arrays, stack, with_border
from sspp_mesa.tracks.formats.columns import Choices, Layout, Point, best_keypoint
from sspp_mesa.tracks.formats.pickles import load_plain
from sspp_mesa.tracks.formats.positions import gather
from sspp_mesa.tracks.formats.trackers import deeplabcut_layout


def read_hdf5(path: Path, choices: Choices) -> pd.DataFrame:
    import h5py

    with path.open("rb") as raw, h5py.File(raw) as file:
        _check_heaps(raw)
        names = [name for name in file if isinstance(file.get(name, getlink=True), h5py.HardLink)]
        if {"tracks", "node_names"} <= set(names):
            return _sleap(file, choices)
        if "trajectories" in names:
            rate = file.attrs.get("frames_per_second")
            tracks = stack(_dataset(file, "trajectories")[()], choices, "idtracker.ai", rate)
            bordered = "setup_points" in names and "border" in file["setup_points"]
            return with_border(tracks, _dataset(file["setup_points"], "border")[()] if bordered else [])
        for name in names:
            if "pandas_type" in file[name].attrs:
                return _deeplabcut(file[name], choices)
        if "pred_points" in names:
            raise InputError('it is a SLEAP project. In SLEAP, choose "Export Analysis HDF5" and give that file.')
        return named_arrays(names, lambda name: _dataset(file, name)[()], choices)


def read_matlab_array(path: Path, name: str) -> np.ndarray:
    """MATLAB stores the axes in reverse."""
    import h5py

    with h5py.File(path) as file:
        return _dataset(file, name)[()].T


def _check_heaps(raw: IO[bytes]) -> None:
    """HDF5 keeps text in heaps. It loops for ever, deaf even to Ctrl-C, on a damaged entry that has no length."""
    with mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for start in [heap.start() for heap in re.finditer(rb"GCOL\x01\0\0\0", data)]:
            at, end = start + 16, min(start + int.from_bytes(data[start + 8 : start + 16], "little"), len(data))
            while at + 16 <= end:
                index, size = struct.unpack_from("<H6xQ", data, at)
                if not (length := (16 + (size + 7) // 8 * 8) % 2**64 if index else size):
                    raise InputError("the text in it is damaged. Export the tracks again.")
                at += length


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
    xy = _at_node(file, "tracks", ["track", "xy", "node", "frame"], nodes, keypoint)
    if "point_scores" in file:
        scores = _at_node(file, "point_scores", ["track", "node", "frame"], nodes, keypoint)
    else:
        scores = np.full_like(xy[:, 0], np.nan)
    names = ("track_names" in file and _texts(file, "track_names")) or [str(i + 1) for i in range(len(xy))]
    columns = [column for i in range(len(xy)) for column in (*xy[i], scores[i])]
    points = [Point(3 * i, 3 * i + 1, 3 * i + 2, names[i], keypoint) for i in range(len(xy))]
    return gather(dict(enumerate(columns)), Layout(points, source="SLEAP", keypoints=tuple(nodes)), choices)


def _at_node(file: Any, name: str, axes: list[str], nodes: list[str], node: str) -> np.ndarray:
    """One node of a SLEAP array, with the other `axes` in that order. Its `dims`, if any, say how it is stored."""
    dataset = _dataset(file, name)
    stored = dataset.attrs.get("dims", axes)
    stored = list(json.loads(stored) if isinstance(stored, str | bytes) else stored)
    sizes = dict(zip(stored, dataset.shape, strict=False))
    if (
        sorted(stored) != sorted(axes)
        or dataset.ndim != len(axes)
        or (sizes["node"], sizes.get("xy", 2)) != (len(nodes), 2)
    ):
        raise InputError(f'its "{name}" have shape {dataset.shape}, not ({", ".join(axes)}). Export it again.')
    limits.check(sizes["track"] * sizes["frame"], limits.POSITIONS, "positions")
    limits.check(sizes["track"], limits.INDIVIDUALS, "tracks")
    values = dataset[tuple(nodes.index(node) if axis == "node" else slice(None) for axis in stored)]
    stored.remove("node")
    return values.transpose([stored.index(axis) for axis in axes if axis != "node"])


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
