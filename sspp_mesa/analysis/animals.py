"""What real animals need beyond the agents' analysis: intervals that count only what is independent.

Successive turns are alike, and so are animals that share a tank. So the unit of an interval is a stretch of time, an
animal or a tank, whichever gives the widest, and never a single turn. Steps may say which is which in the columns
`frame`, `individual`, `recording` and `tank`; a tank may have several recordings.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from sspp_mesa.analysis.geometry import reach_of
from sspp_mesa.analysis.tables import REACH, individuals, ratio

_NEAR_SHARE = 0.2  # of the reach
NEAR = _NEAR_SHARE * REACH
TOO_FEW = "too few"
LEAST = 10  # turns or frames, for a mean of them
LEAST_REPLICATES = 3  # animals or tanks, for an interval over them
_LEAST_BLOCK = 20


def blocks(steps: pd.DataFrame) -> np.ndarray:
    """Number stretches of time from 0, each shared by all the animals of a `recording`.

    A stretch holds √n of each animal's n turns, and at least 20.
    """
    who = _numbered(steps, "individual")
    if "recording" not in steps:
        return _runs(who)
    place, order, block = _numbered(steps, "recording"), in_time(steps), np.empty(len(steps), int)
    block[order] = _runs(place[order], np.bincount(place[np.unique(who, return_index=True)[1]]))
    return block


def in_time(steps: pd.DataFrame) -> np.ndarray:
    """The rows in order of `recording`, and then of `frame`."""
    return np.lexsort((steps["frame"].to_numpy(), _numbered(steps, "recording")))


def replicates(steps: pd.DataFrame) -> list[np.ndarray]:
    """Each way of numbering the rows' independent units: `blocks`, and with three or more, animals and tanks."""
    return [blocks(steps), *_wholes(steps)]


def half_width(pulls: np.ndarray) -> float:
    """Half a 95% Student interval, from how far each independent unit pulls the estimate. NaN with only one."""
    return float(_half_widths(pulls @ pulls, len(pulls)))


def wall_turns(steps: pd.DataFrame, near: float | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The circular mean turn under `near` px from the wall, for each side that it is on: by individual, and pooled.

    Each has `wall` ("left" or "right"), `turns`, and `turn_deg` (positive to the left) with a 95% interval from
    `low_deg` to `high_deg`. Under ten turns, or with an interval of a whole circle, `note` says "too few" in their
    place. Three or more tanks count equally. By default `near` is a fifth of the greatest distance from a wall.
    """
    near = _NEAR_SHARE * reach_of(steps) if near is None else near
    who, names = individuals(steps)
    own, block, turn = _runs(who), blocks(steps), steps["turn"].to_numpy()
    each, pooled = [], []
    for wall, sign in (("left", -1), ("right", 1)):
        rows = ((steps["wall_distance"] < near) & (steps["wall_angle"] * sign > 0)).to_numpy()
        each.append(_means(turn[rows], who[rows], len(names), [own[rows]]).assign(wall=wall, individual=names))
        units = [block[rows], *_wholes(steps[rows])]
        weight = _tanks_alike(turn[rows], _numbered(steps[rows], "tank"))
        pooled.append(_means(turn[rows], np.zeros(rows.sum(), int), 1, units, weight).assign(wall=wall))
    columns = ["wall", "turns", "turn_deg", "low_deg", "high_deg", "note"]
    by_individual = pd.concat(each).sort_index(kind="stable")[["individual", *columns]]
    return by_individual.reset_index(drop=True), pd.concat(pooled, ignore_index=True)[columns]


def block_median(values: np.ndarray) -> tuple[float, float, float]:
    """The median of a series, and a 95% interval from how the medians of ten successive stretches differ."""
    values = values[np.isfinite(values)]
    if len(values) < LEAST:
        return np.nan, np.nan, np.nan
    parts = np.array([np.median(part) for part in np.array_split(values, 10)])
    middle, half = float(np.median(values)), half_width((parts - parts.mean()) / len(parts))
    return middle, middle - half, middle + half


def _numbered(steps: pd.DataFrame, name: str) -> np.ndarray:
    return pd.factorize(steps[name])[0] if name in steps else np.zeros(len(steps), int)


def _wholes(steps: pd.DataFrame) -> list[np.ndarray]:
    units = (_numbered(steps, name) for name in ("individual", "tank"))
    return [unit for unit in units if unit.max(initial=0) + 1 >= LEAST_REPLICATES]


def _runs(who: np.ndarray, animals: np.ndarray | int = 1) -> np.ndarray:
    firsts = np.flatnonzero(np.diff(who, prepend=-1))
    counts = np.diff(firsts, append=len(who))
    length = animals * np.maximum(np.sqrt(counts / animals).astype(int), _LEAST_BLOCK)
    return np.cumsum((np.arange(len(who)) - firsts.repeat(counts)) % length.repeat(counts) == 0) - 1


def _half_widths(squared_pulls: np.ndarray, units: np.ndarray | int) -> np.ndarray:
    return stdtrit(np.maximum(units - 1, 1), 0.975) * np.sqrt(squared_pulls * ratio(units, units - 1))


def _tanks_alike(turn: np.ndarray, tank: np.ndarray) -> np.ndarray | float:
    """Weights that make each tank's turns sum to a unit vector, unless they are too few to have a direction."""
    lengths = np.hypot(np.bincount(tank, np.sin(turn)), np.bincount(tank, np.cos(turn)))
    return 1 / np.maximum(lengths, LEAST)[tank] if len(lengths) >= LEAST_REPLICATES else 1.0


def _means(
    turn: np.ndarray, group: np.ndarray, groups: int, units: list[np.ndarray], weight: np.ndarray | float = 1.0
) -> pd.DataFrame:
    """Each group's circular mean, with the widest of the cluster-robust intervals. A unit lies within one group."""
    sines, cosines = (np.bincount(group, weight * part(turn), groups) for part in (np.sin, np.cos))
    count = np.bincount(group, minlength=groups)
    mean, half = np.arctan2(sines, cosines), np.full(groups, np.nan)
    pull = weight * np.sin(turn - mean[group]) / np.maximum(np.hypot(sines, cosines), 1e-12)[group]
    for unit in units:
        _, first, member = np.unique(unit, return_index=True, return_inverse=True)
        squared = np.bincount(group[first], np.bincount(member, pull, len(first)) ** 2, groups)
        half = np.fmax(half, _half_widths(squared, np.bincount(group[first], minlength=groups)))
    few = (count < LEAST) | (half >= np.pi)
    turn_deg, low, high = np.degrees(np.where(few, np.nan, [mean, mean - half, mean + half]))
    note = np.select([few, np.isnan(half)], [TOO_FEW, f"{TOO_FEW} for an interval"], "")
    return pd.DataFrame({"turns": count, "turn_deg": turn_deg, "low_deg": low, "high_deg": high, "note": note})
