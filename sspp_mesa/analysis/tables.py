"""Reading a record's columns, and counting its rows into bins.

A record has a row for each turn: the DataCollector's frame, or a real animal's steps. Lengths are in px and
angles in radians. Every table of counts can be pooled, so a large study is analysed a chunk at a time.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.geometry.angles import wrapped

REACH = 300.0  # px: the furthest from a wall in the paper's arena
NEAR, FAR = 50.0, 150.0  # px: the paper's two zones
STATE = ["wall_distance", "wall_angle"]
Bins = tuple[int, int]  # of distance, and of angle


def column(frame: pd.DataFrame, name: str) -> np.ndarray:
    """A column or an index level."""
    if name in frame.columns:
        return frame[name].to_numpy()
    if name in frame.index.names:
        return frame.index.get_level_values(name).to_numpy()
    has = ", ".join(map(str, frame.columns[:20])) or "none"
    raise InputError(f'The frame has no column "{name}" (it has {has}). Pass an agents\' record, or rename the column.')


def complete(frame: pd.DataFrame, *names: str) -> tuple[np.ndarray | slice, list[np.ndarray]]:
    """Which rows have a finite value in all these columns, and those values. Angles are wrapped to ±π."""
    columns = [np.asarray(column(frame, name), float) for name in names]
    finite = np.logical_and.reduce([np.isfinite(values) for values in columns])
    rows = slice(None) if finite.all() else finite
    columns = [values[rows] for values in columns]
    for at, name in enumerate(names):
        if name in ("turn", "wall_angle") and max(columns[at].max(initial=0), -columns[at].min(initial=0)) > np.pi:
            columns[at] = wrapped(columns[at])
    return rows, columns


def individuals(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each row's individual as a number from 0, and their names: from `individual`, or else `AgentID`."""
    for name in ("individual", "AgentID"):
        if name in frame.columns or name in frame.index.names:
            return pd.factorize(column(frame, name), sort=True, use_na_sentinel=False)
    return np.zeros(len(frame), int), np.array([1])


def centres(low: float, high: float, count: int) -> np.ndarray:
    """The middles of `count` equal bins."""
    if not (isinstance(count, int | np.integer) and count > 0 and low < high < np.inf):
        raise InputError(f"Cannot cut {low:g} to {high:g} into {count!r} bins. Give a positive range and bin count.")
    return low + (np.arange(count) + 0.5) * ((high - low) / count)


def bin_of(values: np.ndarray, low: float, high: float, count: int) -> np.ndarray:
    """Each value's bin. Values beyond either end fall in the bin at that end."""
    return np.clip((values - low) * (count / (high - low)), 0, count - 1).astype(np.intp)


def state_grid(reach: float, bins: Bins) -> pd.DataFrame:
    """A row for the middle of each cell of distance (0 to `reach`) by angle (-π to π), the angle varying fastest."""
    distance, angle = centres(0, reach, bins[0]), centres(-np.pi, np.pi, bins[1])
    grid = pd.DataFrame({"wall_distance": distance.repeat(bins[1]), "wall_angle": np.tile(angle, bins[0])})
    grid.attrs["reach"] = float(reach)
    return grid


def in_arena_of(source: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The table, saying the same of its arena as `source` does."""
    table.attrs = dict(source.attrs)
    return table


def cell_of(distance: np.ndarray, angle: np.ndarray, reach: float, bins: Bins) -> np.ndarray:
    """Each state's row in `state_grid`."""
    return bin_of(distance, 0, reach, bins[0]) * bins[1] + bin_of(angle, -np.pi, np.pi, bins[1])


def ratio(part: np.ndarray | float, whole: np.ndarray | float) -> np.ndarray:
    """`part / whole`, and NaN where the whole is nothing."""
    return part / np.where(np.greater(whole, 0), whole, np.nan)


def histogram(name: str, values: np.ndarray, low: float, high: float, bins: int) -> pd.DataFrame:
    """A row a bin: its middle, its `count` and its `share` of all."""
    middles = centres(low, high, bins)
    count = np.bincount(bin_of(values, low, high, bins), minlength=bins)
    return pd.DataFrame({name: middles, "count": count, "share": ratio(count, count.sum())})


def tidy(tables: Mapping[Any, pd.DataFrame], key: str = "run") -> pd.DataFrame:
    """Tables as one, whose first column says which each row came from."""
    return pd.concat(tables, names=[key]).reset_index(key).reset_index(drop=True)


def pool_counts(table: pd.DataFrame, over: str | Sequence[str] = ()) -> pd.DataFrame:
    """Tables of counts, concatenated, as if their records had been one. `over` names the columns to pool away."""
    table = table.drop(columns=[over] if isinstance(over, str) else list(over))
    keys = [name for name in table.columns if name not in ("count", "share")]
    pooled = table.groupby(keys, sort=False, as_index=False)["count"].sum()
    total = pooled.groupby("zone")["count"].transform("sum") if "zone" in keys else pooled["count"].sum()
    return in_arena_of(table, pooled.assign(share=ratio(pooled["count"].to_numpy(), np.asarray(total))))
