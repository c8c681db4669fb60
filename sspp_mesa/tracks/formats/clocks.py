"""Put positions in order of animal and time, and number their frames."""

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits

DAY = 86_400.0  # seconds


def across_days(seconds: np.ndarray, dates: pd.Categorical | None, who: pd.Categorical | None) -> np.ndarray:
    """Times of day as one rising clock: by their dates, or else by starting a day where the clock falls back."""
    if np.nanmax(seconds) >= DAY:  # time since the start, or a mistake that `_check_strays` will find
        return seconds
    if dates is not None and len((dates := dates.remove_unused_categories()).categories) > 1:
        return seconds + DAY * np.append(_days(dates.categories.astype(str)), np.nan)[dates.codes]
    animal = np.zeros(len(seconds), int) if who is None else who.codes
    clock = pd.Series(seconds).groupby(animal).ffill().groupby(animal)
    falls = clock.diff() < -0.9 * DAY
    if not falls.any() or (clock.diff() < 0).mean() > 0.25:  # rows in no order tell nothing
        return seconds
    late = clock.transform("first") < pd.Series(seconds).dropna().iloc[0] - DAY / 2  # first seen after midnight
    return seconds + DAY * (falls.groupby(animal).cumsum() + late).to_numpy()


def _days(dates: pd.Index) -> np.ndarray:
    """Days since the first. Where 01/02 could be read two ways, a recording spans the shorter time."""
    if dates.str.fullmatch(r"\d{5}").all():  # as a spreadsheet counts them
        return dates.to_numpy(float) - dates.to_numpy(float).min()
    tidy = dates.str.strip().str.removesuffix(" 00:00:00").str.replace(r"[./, ]+", "-", regex=True)
    forms = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%Y", "%b-%d-%Y", "%Y%m%d")
    readings = [days for form in forms if (days := pd.to_datetime(tidy, format=form, errors="coerce")).notna().all()]
    if not readings:
        raise InputError(f'its dates, such as "{dates[0][:40]}", cannot all be read. Write them as 2024-12-31.')
    days = min(readings, key=lambda days: days.max() - days.min())
    return (days - days.min()).days.to_numpy(float)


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
    _check_strays(who, when, clock)
    twice = np.flatnonzero((np.diff(who[order]) == 0) & (np.diff(when[order]) == 0))
    first, second = (table[["x", "y"]].iloc[order[rows]].to_numpy() for rows in (twice, twice + 1))
    if (differ := ~np.isclose(first, second, 0, 0, equal_nan=True).all(axis=1)).any():
        raise InputError(
            f"it has two positions at {clock} {when[order[twice[differ][0]]]:.12g} and no identities that tell them "
            "apart. Fill in a column of identities, or name it with --individual."
        )
    return table.iloc[np.delete(order, twice)]


def _check_strays(who: np.ndarray, when: np.ndarray, clock: str) -> None:
    """Refuse a time that breaks the order of the rows and is far from every other time, as a slip of the pen is."""
    order = np.argsort(who, kind="stable")
    when, same = when[order], np.diff(who[order]) == 0
    waits = np.diff(when)
    falls = np.flatnonzero(same & (waits < 0))
    if not len(falls) or len(falls) > 0.1 * same.sum() or not (rising := same & (waits > 0)).any():
        return
    known = np.unique(when)
    apart = np.diff(known, prepend=-np.inf, append=np.inf) > 100 * np.median(waits[rising])
    suspects = np.append(falls, falls + 1)
    if len(strays := suspects[np.isin(when[suspects], known[apart[:-1] & apart[1:]])]):
        raise InputError(
            f"the {clock} of position {order[strays[0]] + 1:,} ({when[strays[0]]:.12g}) is out of order, and far from "
            "every other. Correct or delete that row."
        )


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
