"""Distributions of turns. Angles are in radians, and rows with a missing value are left out.

By default `near` is a sixth of the greatest distance from a wall in the frame's arena, and `far` is half of it.
"""

import numpy as np
import pandas as pd

from sspp_mesa.analysis.geometry import far_of, near_of
from sspp_mesa.analysis.tables import (
    STATE,
    bin_of,
    centres,
    column,
    complete,
    histogram,
    individuals,
    ratio,
    tidy,
)

SMALL = np.pi / 3  # the paper's bound on a small turn
SMALL_BINS = 60
CLOSE_FIT, BALANCED = 0.05, 0.1  # the most `gap`, and `left_share` off a half, in what looks like noise
LEAST_TO_JUDGE, _LEAST_TO_FIT = 200, 20  # turns
_PRECISIONS = 0.01, 1e5  # the bounds on (half the range / SD)²


def turn_sizes(frame: pd.DataFrame, bins: int = 36) -> pd.DataFrame:
    """The `count` and `share` of turns of each `size`, from 0 to π."""
    _, (turn,) = complete(frame, "turn")
    return histogram("size", np.abs(turn), 0, np.pi, bins)


def signed_turns(
    frame: pd.DataFrame, near: float | None = None, far: float | None = None, bins: int = 72
) -> pd.DataFrame:
    """The `count` and `share` of each `signed_turn`, turn × sign(wall angle), which is positive away from the wall.

    `zone` is "near" under `near` px from the wall, and "far" over `far` px. Shares sum to 1 in each.
    A wall that is dead ahead or dead behind has no side, so those steps are left out.
    """
    _, (distance, angle, turn) = complete(frame, *STATE, "turn")
    zones = {"near": distance < near_of(frame, near), "far": distance > far_of(frame, far)}
    tables = {
        zone: histogram("signed_turn", _signed(angle[rows], turn[rows])[1], -np.pi, np.pi, bins)
        for zone, rows in zones.items()
    }
    return tidy(tables, "zone")


def small_turns(frame: pd.DataFrame, far: float | None = None, limit: float = SMALL) -> pd.DataFrame:
    """The `count` and `share` of each `signed_turn` under `limit` in size, over `far` px from the wall."""
    _, (distance, angle, turn) = complete(frame, *STATE, "turn")
    rows = (distance > far_of(frame, far)) & (np.abs(turn) < limit)
    return histogram("signed_turn", _signed(angle[rows], turn[rows])[1], -limit, limit, SMALL_BINS)


def gaussian_fit(small: pd.DataFrame) -> pd.DataFrame:
    """One row: the Gaussian most likely to give the table from `small_turns`, allowing for its cut tails.

    It has the `count`, the Gaussian's `mean` and `sd`, and `gap`: the largest difference between the two cumulative
    shares (Kolmogorov's distance), from 0 to 1. All are NaN with under 20 turns, and `mean` and `sd` also where the
    table has no bell: the fit peaks outside it, is wider than it, or is narrower than a bin.
    """
    return pd.DataFrame([fit_counts(column(small, "signed_turn"), column(small, "count"))])


def gaussian_shares(middles: np.ndarray, mean: float, sd: float) -> np.ndarray:
    """A Gaussian's share in each of these equal bins, with its tails beyond them cut off."""
    exponent = -0.5 * ((middles - mean) / sd) ** 2
    density = np.exp(exponent - exponent.max())
    return density / density.sum()


def far_field_noise(frame: pd.DataFrame, far: float | None = None, limit: float = SMALL) -> pd.DataFrame:
    """Whether each individual's own small turns, over `far` px from the wall, look like noise.

    A row for each, with the columns of `gaussian_fit` and `left_share`, the share of those turns that go left.
    Noise has a small `gap` and a `left_share` near a half. Compare with `gaussian_fit(small_turns(frame))`.
    """
    who, names = individuals(frame)
    rows, (distance, angle, turn) = complete(frame, *STATE, "turn")
    small = (distance > far_of(frame, far)) & (np.abs(turn) < limit)
    sided, signed = _signed(angle[small], turn[small])
    who, turn = who[rows][small][sided], turn[small][sided]
    cell = who * SMALL_BINS + bin_of(signed, -limit, limit, SMALL_BINS)
    counts = np.bincount(cell, minlength=len(names) * SMALL_BINS).reshape(-1, SMALL_BINS)
    middles = centres(-limit, limit, SMALL_BINS)
    fits = pd.DataFrame([fit_counts(middles, count) for count in counts], columns=["count", "mean", "sd", "gap"])
    fits.insert(0, "individual", names)
    left = np.bincount(who, (np.sign(turn) + 1) / 2, len(names))
    return fits.assign(left_share=ratio(left, counts.sum(axis=1)))


def looks_like_noise(fits: pd.DataFrame) -> pd.Series:
    """For each row of `far_field_noise` with 200 turns or more: whether they form a bell within a `gap` of 0.05 of its
    Gaussian, and 40 to 60% go left. Of true Gaussian noise, 200 turns pass about nine times in ten.
    """
    fits = fits[fits["count"] >= LEAST_TO_JUDGE]
    return fits["sd"].notna() & (fits["gap"] < CLOSE_FIT) & ((fits["left_share"] - 0.5).abs() < BALANCED)


def _signed(angle: np.ndarray, turn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sided = (angle != 0) & (np.abs(angle) != np.pi)
    return sided, (turn * np.sign(angle))[sided]


def fit_counts(middles: np.ndarray, count: np.ndarray) -> dict[str, float]:
    """`gaussian_fit`, of the `count` in each of these equal bins."""
    total = count.sum()
    if total < _LEAST_TO_FIT:
        return {"count": total, "mean": np.nan, "sd": np.nan, "gap": np.nan}
    share, scale = count / total, np.abs(middles).max()
    slope, precision = _natural_parameters(middles / scale, share)
    mean, sd = scale * slope / precision, scale / np.sqrt(precision)
    gap = np.abs(np.cumsum(share - gaussian_shares(middles, mean, sd))).max()
    width = middles[1] - middles[0]
    bell = abs(mean) < scale + width and width < sd < 2 * scale
    return {"count": total, "mean": mean if bell else np.nan, "sd": sd if bell else np.nan, "gap": gap}


def _natural_parameters(places: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The likeliest mean / variance and 1 / variance. The likelihood is concave in these, so Newton's method serves."""
    powers = np.array([places, -0.5 * places**2])
    observed = powers @ share

    def loss(natural: np.ndarray) -> tuple[float, np.ndarray]:
        exponent = natural @ powers
        density = np.exp(exponent - exponent.max())
        return np.log(density.sum()) + exponent.max() - natural @ observed, density / density.sum()

    natural = np.array([observed[0], 1]) / (-2 * observed[1] - observed[0] ** 2 + 1e-4)
    cost, fitted = loss(natural)
    for _ in range(100):
        expected = powers @ fitted
        centred, downhill = powers - expected[:, None], observed - expected
        curvature = (centred * fitted) @ centred.T + 1e-14 * np.eye(2)
        change = np.clip(natural[1] + np.linalg.solve(curvature, downhill)[1], *_PRECISIONS) - natural[1]
        step = np.array([(downhill[0] - curvature[0, 1] * change) / curvature[0, 0], change])
        while (gain := step @ downhill) > 1e-12 and (tried := loss(natural + step))[0] > cost - 0.1 * gain:
            step /= 2
        if not gain > 1e-12:
            break
        natural, (cost, fitted) = natural + step, tried
    return natural
