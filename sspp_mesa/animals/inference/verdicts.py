"""Which rung explains an animal: the simplest that no other beats on turns that it has not seen.

Steps are cut wherever they happen to fall, so a slide or a bounce is spread over the turns on either side of it, where
it looks like foresight or a goal. An animal that mostly slides or bounces is therefore judged on its clear turns alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.animals.inference.rungs import EQUATION, GOAL, NO_SENSE, SURVIVE, fit_rungs
from sspp_mesa.animals.inference.situations import Situations

TWIN = "twin"
_TIERS = ([NO_SENSE], [EQUATION, SURVIVE], [GOAL])  # equally simple rungs, and the simplest first
_LEAST_GAIN = 4.0  # nats in all, beside two standard errors
_CUTTING = 0.025  # nats a turn near contact: what cutting gives a richer rung, even if the animal draws again
_LEAST_CLEAR = 20  # turns in each half


@dataclass(frozen=True)
class Verdict:
    rung: str
    ties: list[str]  # other rungs, as simple or doing better, that these turns cannot tell from it
    turns: int  # that it rests on
    all_turns: bool  # or only the clear ones


def held_out(folds: Sequence[Mapping[str, Any]], halves: Sequence[Situations]) -> pd.DataFrame:
    """The log-likelihood of each turn, under each model of the other half. It is indexed by block."""
    parts = [
        pd.DataFrame({name: model.log_likelihood(half) for name, model in models.items()}, half.steps["block"])
        for models, half in zip(folds, halves[::-1], strict=True)
    ]
    return pd.concat(parts)


def standard_errors(differences: pd.DataFrame) -> pd.Series:
    """Of each column's sum, over blocks."""
    sums = (differences - differences.mean()).groupby("block").sum()
    return sums.std() * np.sqrt(len(sums))


def verdict_of(folds: Sequence[Mapping[str, Any]], halves: Sequence[Situations], logs: pd.DataFrame) -> Verdict:
    """`folds` are the models of each of the `halves`, and `logs` is what `held_out` gives for them."""
    clear = [half.part(half.steps["clear"].to_numpy()) for half in halves]
    count, rungs = sum(map(len, clear)), [name for tier in _TIERS for name in tier]
    draws_again = np.mean([fold[NO_SENSE].policy.body.contacts[0] for fold in folds]) > 0.5
    if min(map(len, clear)) >= _LEAST_CLEAR:
        refitted = [fit_rungs(seen, fold) | {TWIN: fold[TWIN]} for seen, fold in zip(clear, folds, strict=True)]
        clear_logs = held_out(refitted, clear)
        # The twin can only slide, so it is always judged clear of the wall.
        if all(TWIN in _better(clear_logs, name) for name in rungs):
            return Verdict(TWIN, [], count, False)
        if not draws_again:
            return Verdict(*_simplest(clear_logs[rungs], 0), count, False)
    if not draws_again:
        return Verdict(NO_SENSE, rungs[1:], count, False)
    return Verdict(*_simplest(logs[rungs], _CUTTING * (len(logs) - count)), len(logs), True)


def _simplest(logs: pd.DataFrame, excuse: float) -> tuple[str, list[str]]:
    """No wall sense is not beaten by a gain of under `excuse` nats."""
    totals = logs.sum()
    for tier in _TIERS:
        rung = totals[tier].idxmax()
        if not _better(logs, rung, excuse * (rung == NO_SENSE)):
            break
    rivals = [name for name in logs if name in tier or totals[name] > totals[rung] + _LEAST_GAIN]
    return rung, [name for name in rivals if name != rung and rung not in _better(logs, name)]


def _better(logs: pd.DataFrame, rung: str, excuse: float = 0) -> list[str]:
    gains = logs.sub(logs[rung], axis=0)
    return list(logs.columns[gains.sum() > np.maximum(2 * standard_errors(gains), max(_LEAST_GAIN, excuse))])
