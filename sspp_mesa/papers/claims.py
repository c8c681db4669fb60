"""Judging a claim: a statistic of pooled trials, its bootstrap interval over trials, and a verdict."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

RESAMPLES = 1000
LEAST_TRIALS = 3
Evidence = Mapping[str, Mapping[str, np.ndarray]]  # run -> name -> array with a row a trial, which can be summed


class Pooled:
    """One run's arrays as attributes, each summed over trials with these weights."""

    def __init__(self, arrays: Mapping[str, np.ndarray], weights: np.ndarray) -> None:
        self._arrays, self._weights = arrays, weights

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, total := np.tensordot(self._weights, self._arrays[name], 1))
        return total


@dataclass(frozen=True)
class Claim:
    """What a paper says, and the test of it."""

    name: str  # begins with the paper's figure
    statement: str
    statistic: str
    runs: tuple[str, ...]  # none, if it does not rest on evolution
    measure: Callable[..., float]  # of a `Pooled` for each of `runs`
    side: Literal[">", "<"]
    threshold: float


def judge(claims: Sequence[Claim], evidence: Evidence, resamples: int = RESAMPLES, seed: int = 0) -> pd.DataFrame:
    """A row a claim: its `value`, the 95% percentile interval `low` to `high`, and the `verdict`.

    Each run's trials are resampled on their own. A claim is "reproduced" if the whole interval passes, "not reproduced"
    if none of it does, and otherwise "inconclusive", as it is with under three trials or too few turns to measure.
    """
    rng = np.random.default_rng(seed)
    trials = {run: len(next(iter(arrays.values()))) for run, arrays in evidence.items()}
    values = np.empty((1 + resamples, len(claims)))
    with np.errstate(divide="ignore", invalid="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # an empty zone gives NaN, which is then inconclusive
        for draw in range(len(values)):
            weights = {run: rng.multinomial(n, np.ones(n) / n) if draw else np.ones(n) for run, n in trials.items()}
            pooled = {run: Pooled(arrays, weights[run].astype(float)) for run, arrays in evidence.items()}
            values[draw] = [claim.measure(*(pooled[run] for run in claim.runs)) for claim in claims]
        lows, highs = np.nanquantile(values[1:], [0.025, 0.975], axis=0, method="nearest")
    rows = []
    for claim, value, low, high in zip(claims, values[0], lows, highs, strict=True):
        count = min((trials[run] for run in claim.runs), default=0)
        if claim.runs and count < LEAST_TRIALS:
            low = high = np.nan
        row: dict[str, Any] = {"claim": claim.name, "statement": claim.statement, "statistic": claim.statistic}
        row |= {"passes_if": f"{claim.side} {claim.threshold:.3g}", "value": value, "low": low, "high": high}
        rows.append(row | {"trials": count, "verdict": _verdict(claim, low, high)})
    return pd.DataFrame(rows)


def _verdict(claim: Claim, low: float, high: float) -> str:
    if np.isnan(low) or np.isnan(high):
        return "inconclusive"
    passes = [end > claim.threshold if claim.side == ">" else end < claim.threshold for end in (low, high)]
    return "reproduced" if all(passes) else "inconclusive" if any(passes) else "not reproduced"
