"""What real animals need beyond the agents' analysis: intervals, and fits judged on turns that they have not seen.

Successive turns are alike, so the unit of every interval and split is a block of them, never a single turn.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from sspp_mesa.analysis.angles import circular_mean
from sspp_mesa.analysis.fits import FishRule, Net, fit_fish_rule, fit_nets, r_squared
from sspp_mesa.analysis.geometry import reach_of
from sspp_mesa.analysis.tables import REACH, STATE, individuals, ratio
from sspp_mesa.geometry.angles import wrapped

_NEAR_SHARE = 0.2  # of the reach
NEAR = _NEAR_SHARE * REACH
LEAST_TO_FIT = 200  # turns
_MOST_FITTED = 200_000
_LEAST_BLOCK = 20


def blocks(who: np.ndarray) -> np.ndarray:
    """Number runs of successive rows from 0: √n long for an individual with n rows, and at least 20."""
    firsts = np.flatnonzero(np.diff(who, prepend=-1))
    counts = np.diff(firsts, append=len(who))
    place = np.arange(len(who)) - firsts.repeat(counts)
    return np.cumsum(place % np.maximum(np.sqrt(counts).astype(int), _LEAST_BLOCK).repeat(counts) == 0) - 1


def wall_turns(steps: pd.DataFrame, near: float | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The circular mean turn under `near` px from the wall, for each side that it is on: by individual, and pooled.

    Each has `wall` ("left" or "right"), `turns`, and `turn_deg` (positive to the left) with a 95% interval from
    `low_deg` to `high_deg`. With three or more animals, the pooled interval also allows for how they differ.
    By default `near` is a fifth of the greatest distance from a wall.
    """
    near = _NEAR_SHARE * reach_of(steps) if near is None else near
    who, names = individuals(steps)
    block, turn = blocks(who), steps["turn"].to_numpy()
    each, pooled = [], []
    for wall, sign in (("left", -1), ("right", 1)):
        rows = ((steps["wall_distance"] < near) & (steps["wall_angle"] * sign > 0)).to_numpy()
        each.append(_means(turn[rows], who[rows], len(names), block[rows]).assign(wall=wall, individual=names))
        units = [block[rows], who[rows]] if len(np.unique(who[rows])) >= 3 else [block[rows]]
        options = [_means(turn[rows], np.zeros(rows.sum(), int), 1, unit) for unit in units]
        pooled.append(max(options, key=lambda table: table["high_deg"][0]).assign(wall=wall))
    columns = ["wall", "turns", "turn_deg", "low_deg", "high_deg"]
    by_individual = pd.concat(each).sort_index(kind="stable")[["individual", *columns]]
    return by_individual.reset_index(drop=True), pd.concat(pooled, ignore_index=True)[columns]


def _means(turn: np.ndarray, group: np.ndarray, groups: int, unit: np.ndarray) -> pd.DataFrame:
    """Each group's circular mean, with a cluster-robust Student interval. A unit lies within one group."""
    sines, cosines, count = (np.bincount(group, weights, groups) for weights in (np.sin(turn), np.cos(turn), None))
    mean = np.where(count > 0, np.arctan2(sines, cosines), np.nan)
    _, first, member = np.unique(unit, return_index=True, return_inverse=True)
    pulls = np.bincount(member, np.sin(turn - mean[group]), len(first))
    units = np.bincount(group[first], minlength=groups)
    spread = np.sqrt(np.bincount(group[first], pulls**2, groups) * ratio(units, units - 1))
    half = np.minimum(stdtrit(np.maximum(units - 1, 1), 0.975) * ratio(spread, np.hypot(sines, cosines)), np.pi)
    turn_deg, low, high = np.degrees([mean, mean - half, mean + half])
    return pd.DataFrame({"turns": count, "turn_deg": turn_deg, "low_deg": low, "high_deg": high})


@dataclass(frozen=True)
class HeldOutFits:
    """Rules fitted on two blocks in three, and judged on the third."""

    table: pd.DataFrame  # a row a model: its held-out `r_squared`, the `se` of its gap to the best, `sufficient`
    fish: FishRule
    fish_interval: tuple[float, float]  # of its strength at the fitted length, radians
    nets: list[Net]
    hidden: int  # of the smallest sufficient net; 0 if one constant turn does as well


def held_out_fits(steps: pd.DataFrame, most: int = 6) -> HeldOutFits | None:
    """Equation 2.1, and nets of 1 to `most` hidden neurons. None with under 200 turns.

    Single turns are mostly noise, so no R² is high. A model is sufficient if it is within two standard errors of
    the best net on the held-out blocks.
    """
    block = blocks(individuals(steps)[0])
    if len(steps) < LEAST_TO_FIT:
        return None
    block, skipped = np.divmod(block, len(steps) // _MOST_FITTED + 1)
    samples, block = steps.loc[skipped == 0, [*STATE, "turn"]], block[skipped == 0]
    out = block % 3 == 2
    seen, unseen = samples[~out], samples[out]
    reach = reach_of(steps)
    fish, nets = fit_fish_rule(seen, reach), fit_nets(seen, most, reach, restarts=2)
    distance, angle, turn = unseen.to_numpy().T
    fits: list[Net | FishRule] = [*nets, fish]
    guesses = [circular_mean(seen["turn"].to_numpy()), *(fit.predict(distance, angle) for fit in fits)]
    errors = np.array([np.bincount(block[out] // 3, wrapped(turn - guess) ** 2) for guess in guesses])
    total = max(np.sum(wrapped(turn - circular_mean(turn)) ** 2), 1e-12)
    gaps = errors - errors[errors[:-1].sum(axis=1).argmin()]
    se = gaps.std(axis=1, ddof=1) * np.sqrt(gaps.shape[1])
    table = pd.DataFrame(
        {
            "model": ["constant turn", *(f"net of {net.hidden}" for net in nets), "equation 2.1"],
            "parameters": [1, *(len(net.genome) for net in nets), 2],
            "r_squared": 1 - errors.sum(axis=1) / total,
            "se": se / total,
            "sufficient": gaps.sum(axis=1) <= 2 * se + 0.001 * total,
        }
    )
    interval = _strength_interval(fish, seen, block[~out])
    return HeldOutFits(table, fish, interval, nets, int(table["sufficient"].argmax()))


def _strength_interval(fish: FishRule, steps: pd.DataFrame, block: np.ndarray) -> tuple[float, float]:
    """Cluster-robust, with the length held at its fit: a short length trades off against any strength."""
    distance, angle, turn = steps.to_numpy().T
    shape = FishRule(1.0, fish.length).predict(distance, angle)
    pulls = np.bincount(pd.factorize(block)[0], shape * wrapped(turn - fish.strength * shape))
    half = stdtrit(len(pulls) - 1, 0.975) * np.sqrt(len(pulls)) * pulls.std(ddof=1) / max(shape @ shape, 1e-12)
    return fish.strength - half, fish.strength + half


def fish_rule_of_each(steps: pd.DataFrame) -> pd.DataFrame:
    """Equation 2.1 for each individual with 200 turns or more, fitted and judged as in `held_out_fits`."""
    rows, reach = [], reach_of(steps)
    for name, own in steps.groupby("individual", observed=True):
        if len(own) >= LEAST_TO_FIT:
            out = blocks(np.zeros(len(own), int)) % 3 == 2
            fish = fit_fish_rule(own[~out], reach)
            rows.append((name, np.degrees(fish.strength), fish.length / reach, r_squared(fish, own[out])))
    return pd.DataFrame(rows, columns=["individual", "strength_deg", "length_r", "held_out_r_squared"])


def block_median(values: np.ndarray) -> tuple[float, float, float]:
    """The median of a series, and a 95% interval from how the medians of ten successive stretches differ."""
    values = values[np.isfinite(values)]
    if len(values) < 10:
        return (float(np.median(values)) if len(values) else np.nan), np.nan, np.nan
    half = stdtrit(9, 0.975) * np.std([np.median(part) for part in np.array_split(values, 10)], ddof=1) / np.sqrt(10)
    middle = float(np.median(values))
    return middle, middle - half, middle + half
