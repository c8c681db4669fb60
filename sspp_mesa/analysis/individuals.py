"""How individuals differ from each other, and from their mean rule."""

import numpy as np
import pandas as pd

from sspp_mesa.analysis.geometry import far_of, near_of
from sspp_mesa.analysis.rules import mean_rule
from sspp_mesa.analysis.tables import STATE, column
from sspp_mesa.errors import InputError
from sspp_mesa.geometry.angles import wrapped

TOLERANCE = 0.05
ALIKE = np.radians(30)


def equally_good(scores: pd.DataFrame, tolerance: float = TOLERANCE) -> pd.DataFrame:
    """The rows whose `score` is within `tolerance` of the best, as a share of it, best first."""
    best = np.nanmax(column(scores, "score").astype(float), initial=-np.inf)
    return scores[scores["score"] >= best - tolerance * abs(best)].sort_values("score", ascending=False, kind="stable")


def zones(rule: pd.DataFrame, near: float | None = None, far: float | None = None) -> dict[str, np.ndarray]:
    """Which rows are "near" the wall, near it and "facing" it within 90°, where a wrong turn kills, and "far" away."""
    distance, angle = (column(rule, name) for name in STATE)
    near, far = near_of(rule, near), far_of(rule, far)
    return {"near": distance < near, "facing": (distance < near) & (np.abs(angle) < np.pi / 2), "far": distance > far}


def diversity(rules: pd.DataFrame, near: float | None = None, far: float | None = None) -> pd.DataFrame:
    """A row for each of the `zones`: the mean `spread` there of the rules, or of those behind a mean rule."""
    mean = mean_rule(rules)
    rows = [{"zone": zone, "spread": mean["spread"][at].mean()} for zone, at in zones(mean, near, far).items()]
    return pd.DataFrame(rows)


def resemblance(
    rules: pd.DataFrame,
    mean: pd.DataFrame | None = None,
    near: float | None = None,
    far: float | None = None,
    alike: float = ALIKE,
) -> pd.DataFrame:
    """A row for each `genome`: its mean absolute `difference` from a mean rule, in radians, and that in each zone.

    It `resembles` the mean if the difference is under `alike`, 30°; unrelated rules differ by 90°.
    `mean` is on the same grid, and by default is these rules' own.
    """
    mean = mean_rule(rules) if mean is None else mean
    at = pd.MultiIndex.from_frame(mean[STATE]).get_indexer(pd.MultiIndex.from_frame(rules[STATE]))
    if (at < 0).any():
        raise InputError("The mean rule is on another grid than the rules. Make both with the same arena and bins.")
    difference = np.abs(wrapped(column(rules, "turn") - column(mean, "turn")[at]))
    parts = {"difference": difference}
    parts |= {zone: np.where(rows, difference, np.nan) for zone, rows in zones(rules, near, far).items()}
    table = pd.DataFrame(parts).groupby(column(rules, "genome")).mean().rename_axis("genome").reset_index()
    return table.assign(resembles=table["difference"] < alike)
