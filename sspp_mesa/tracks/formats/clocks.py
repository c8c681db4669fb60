"""Put positions in order of animal and time, and number their frames."""

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits


def clock_of(table: pd.DataFrame) -> str | None:
    """The column that says when: `frame`, or else `time`."""
    return next((role for role in ("frame", "time") if role in table), None)


def is_sorted(who: np.ndarray, when: np.ndarray) -> bool:
    """Whether rows go by animal and then by time, with no time twice."""
    return bool(((who[1:] > who[:-1]) | ((who[1:] == who[:-1]) & (when[1:] > when[:-1]))).all())


def by_frame(table: pd.DataFrame) -> pd.DataFrame:
    """The table by individual and then `frame`, which is counted from the times, or else the rows, if it is absent."""
    if (clock := clock_of(table)) is None:
        return _sorted(table.assign(frame=table.groupby("individual", observed=True).cumcount()), "frame")
    if not (sound := table[clock].abs() < (limits.MAGNITUDE if clock == "frame" else np.inf)).all():
        if untimed := int((~sound & table["x"].notna()).sum()):
            raise InputError(f"{untimed:,} of its positions have no usable {clock}. Fill in or delete them.")
        table = table[sound]
    table = _sorted(table, clock)
    when = table[clock].to_numpy()
    if clock == "time":
        return table.assign(frame=_frames_from_times(when, table["individual"].cat.codes.to_numpy()))
    if len(odd := when[when != np.rint(when)]):
        raise InputError(
            f"frame {odd[0]:.12g} is not a whole number. Remove any thousands marks, or call the column time."
        )
    return table.assign(frame=when.astype(np.int64))


def _sorted(table: pd.DataFrame, clock: str) -> pd.DataFrame:
    """A row that is there twice is kept once. An animal in two places at once is refused."""
    who, when = table["individual"].cat.codes.to_numpy(), table[clock].to_numpy()
    if is_sorted(who, when):
        return table
    order = np.lexsort((when, who))
    twice = np.flatnonzero((np.diff(who[order]) == 0) & (np.diff(when[order]) == 0))
    first, second = (table[["x", "y"]].iloc[order[rows]].to_numpy() for rows in (twice, twice + 1))
    if (differ := ~np.isclose(first, second, 0, 0, equal_nan=True).all(axis=1)).any():
        raise InputError(
            f"it has two positions at {clock} {when[order[twice[differ][0]]]:.12g} and no identities that tell them "
            "apart. Fill in a column of identities, or name it with --individual."
        )
    return table.iloc[np.delete(order, twice)]


def _frames_from_times(time: np.ndarray, who: np.ndarray) -> np.ndarray:
    """Count the ticks of the clock, and leave room where it jumps, so that missing rows become gaps."""
    same = who[1:] == who[:-1]
    if not same.any():
        return np.unique(time, return_inverse=True)[1]
    intervals = np.diff(time)[same]
    usual = np.quantile(intervals, 0.5, method="lower")
    regular = np.mean(np.abs(intervals / usual - np.rint(intervals / usual)) < 0.2) > 0.95

    def ticks(waits: np.ndarray) -> np.ndarray:
        waits = np.clip(waits / usual, 0, 1e7)
        return np.cumsum(np.where(waits > (1.7 if regular else 4), np.rint(waits), 1), dtype=np.int64)

    shared, index = np.unique(time, return_inverse=True)
    if np.median(np.diff(shared)) > 0.75 * usual:
        return np.append(0, ticks(np.diff(shared)))[index]
    frames = np.append(0, ticks(np.where(same, np.diff(time), 0)))  # each animal has a clock of its own
    first = np.maximum.accumulate(np.where(np.append(True, ~same), np.arange(len(time)), 0))
    return frames - frames[first] + np.rint(np.clip((time[first] - shared[0]) / usual, 0, 1e14)).astype(np.int64)
