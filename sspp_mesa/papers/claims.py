"""Judging a claim: a statistic of pooled trials, its bootstrap interval over trials, and a verdict."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy

RESAMPLES = 1000
LEAST_TRIALS = 3
_TAIL = 0.025
_AT_ONCE = 50  # resamples that one matrix product sums
Evidence = Mapping[str, Mapping[str, np.ndarray]]  # run -> name -> array with a row a trial, which can be summed


class Pooled:
    """One run's arrays as attributes, each summed over the trials of one resample."""

    def __init__(self, sums: Callable[[str], np.ndarray], resample: int) -> None:
        self._sums, self._resample = sums, resample

    @classmethod
    def whole(cls, arrays: Mapping[str, np.ndarray]) -> "Pooled":
        """With every trial once."""
        return cls(lambda name: arrays[name].sum(axis=0, keepdims=True), 0)

    def __getattr__(self, name: str) -> Any:
        return self._sums(name)[self._resample]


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
    counted: bool = False  # it is a share of one run's trials, whose interval is then exact


@dataclass(frozen=True)
class Remark:
    """A figure to read beside a claim's verdict. It has no threshold."""

    claim: str
    words: str  # with {} for each run's figure
    runs: tuple[str, ...]
    measure: Callable[[Pooled], float]  # a share

    def text(self, evidence: Evidence) -> str | None:
        """None if there is nothing to measure."""
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = [self.measure(Pooled.whole(evidence[run])) for run in self.runs]
        return self.words.format(*(f"{share:.0%}" for share in shares)) if np.isfinite(shares).all() else None


def judge(claims: Sequence[Claim], evidence: Evidence, resamples: int = RESAMPLES, seed: int = 0) -> pd.DataFrame:
    """A row a claim: its `value`, the 95% interval `low` to `high`, and the `verdict`.

    Each run's trials are resampled on their own. A claim is "reproduced" if the whole interval passes, "not reproduced"
    if none of it does, and otherwise "inconclusive", as it is with under three trials or too little to measure.
    """
    rng = np.random.default_rng(seed)
    trials = {run: len(next(iter(arrays.values()))) for run, arrays in evidence.items()}
    weights = {run: np.ones((1 + resamples, n)) for run, n in trials.items()}  # the first row is the trials as they are
    for draw, (run, n) in product(range(1, 1 + resamples), trials.items()):
        weights[run][draw] = rng.multinomial(n, np.ones(n) / n)
    pools = {run: _pools(arrays, weights[run]) for run, arrays in evidence.items()}
    values = np.empty((1 + resamples, len(claims)))
    with np.errstate(divide="ignore", invalid="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # an empty zone gives NaN, which is then inconclusive
        for draw in range(len(values)):
            pooled = {run: next(each) for run, each in pools.items()}
            values[draw] = [claim.measure(*(pooled[run] for run in claim.runs)) for claim in claims]
        ends = np.nanquantile(values[1:], [_TAIL, 1 - _TAIL], axis=0, method="nearest")
    # What only one or two trials can measure is missing from many resamples, and the rest would agree falsely well.
    lows, highs = np.where(np.isnan(values[1:]).mean(axis=0) > _TAIL, np.nan, ends)
    rows = []
    for claim, value, low, high in zip(claims, values[0], lows, highs, strict=True):
        count = min((trials[run] for run in claim.runs), default=0)
        if claim.runs and count < LEAST_TRIALS:
            low = high = np.nan
        elif claim.counted:  # a bootstrap would take 0 of 10 for certainty
            low, high = chance_interval(round(value * count), count).values()
        row: dict[str, Any] = {"claim": claim.name, "statement": claim.statement, "statistic": claim.statistic}
        row |= {"passes_if": f"{claim.side} {claim.threshold:.3g}", "value": value, "low": low, "high": high}
        rows.append(row | {"trials": count, "verdict": _verdict(claim, low, high)})
    return pd.DataFrame(rows)


def chance_interval(successes: int, trials: int) -> dict[str, float]:
    """`low` and `high`: the exact (Clopper-Pearson) 95% interval of the chance that a trial succeeds."""
    return scipy.stats.binomtest(int(successes), int(trials)).proportion_ci()._asdict()


def with_intervals(table: pd.DataFrame, successes: str, trials: str = "trials") -> pd.DataFrame:
    """The table with the `chance_interval` of each row's count, as `low` and `high` just after that count."""
    ends = pd.DataFrame(map(chance_interval, table[successes], table[trials]), table.index)
    after = list(table).index(successes) + 1
    return pd.concat([table.iloc[:, :after], ends, table.iloc[:, after:]], axis=1)


def _pools(arrays: Mapping[str, np.ndarray], weights: np.ndarray) -> Iterator[Pooled]:
    """One for each row of `weights`."""
    for some in np.split(weights, range(_AT_ONCE, len(weights), _AT_ONCE)):
        sums = cache(lambda name, some=some: np.tensordot(some, arrays[name], 1))
        yield from (Pooled(sums, row) for row in range(len(some)))


def _verdict(claim: Claim, low: float, high: float) -> str:
    if np.isnan(low) or np.isnan(high):
        return "inconclusive"
    passes = [end > claim.threshold if claim.side == ">" else end < claim.threshold for end in (low, high)]
    return "reproduced" if all(passes) else "inconclusive" if any(passes) else "not reproduced"
