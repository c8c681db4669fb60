"""Which rung explains an animal: the simplest that no other beats on turns that it has not seen.

Steps are cut wherever they happen to fall, so a slide or a bounce is spread over the turns on either side of it, where
it looks like foresight or a goal. So every rung is also fitted and judged on the turns that are clear of the wall. The
other turns count only if the animal seems to draw again, and then with an allowance for cutting.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.animals.inference.rungs import EQUATION, GOAL, NO_SENSE, RIM, SURVIVE, fit_rungs
from sspp_mesa.animals.inference.situations import Situations

TWIN = "twin"
_SIMPLEST_FIRST = (NO_SENSE, SURVIVE, EQUATION, GOAL, TWIN)  # by their number of values
_LEAST_GAIN, _ERRORS = 6.0, 1.0  # to beat a rung, in nats and in standard errors
# An animal that has a goal still acts by some rule. So a rule must add this share of its gain to displace a goal.
_RULES, _RULES_SHARE = (EQUATION, TWIN), 0.25
_CUTTING = 0.05  # nats a turn near contact: the most that cutting gives a rung over no wall sense
_LEAST_CLEAR = 20  # turns in each half


@dataclass(frozen=True)
class Verdict:
    rung: str
    ties: list[str]  # richer rungs that do better, but not by enough
    clear_turns: int
    all_turns: bool  # whether the others counted too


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


def verdict_of(folds: Sequence[Mapping[str, Any]], halves: Sequence[Situations], each: Callable = map) -> Verdict:
    """`folds` are the rungs that were fitted to each of the `halves`, with the draft of its twin."""
    logs = held_out(folds, halves)
    clear = [half.part(half.steps["clear"].to_numpy()) for half in halves]
    count, clear_logs = sum(map(len, clear)), None
    if min(map(len, clear)) >= _LEAST_CLEAR:
        refitted = each(lambda seen, fold: fit_rungs(seen, fold) | {TWIN: fold[TWIN]}, clear, folds)
        clear_logs = held_out(list(refitted), clear)
    draws_again = bool(np.mean([fold[NO_SENSE].policy.body.contacts[0] for fold in folds]) > 0.5)
    return Verdict(*_simplest(clear_logs, logs if draws_again else None, len(logs) - count), count, draws_again)


def _simplest(clear: pd.DataFrame | None, every: pd.DataFrame | None, near_contact: int) -> tuple[str, list[str]]:
    def beats(rival: str, rung: str, errors: float) -> bool:
        if clear is not None and _gains(clear, rival, rung, errors):
            return True
        if every is None or rival == TWIN:  # which can only slide
            return False
        allowance = _CUTTING * near_contact if errors and rung == NO_SENSE else 0
        return all(_gains(every, rival, other, errors, allowance) for other in [rung, *[RIM] * (rival == GOAL)])

    def rivals(rung: str, errors: float) -> list[str]:
        return [rival for rival in _SIMPLEST_FIRST[_SIMPLEST_FIRST.index(rung) + 1 :] if beats(rival, rung, errors)]

    rung = next(rung for rung in _SIMPLEST_FIRST if not rivals(rung, _ERRORS))
    return rung, rivals(rung, 0) if clear is not None or every is not None else list(_SIMPLEST_FIRST[1:])


def _gains(logs: pd.DataFrame, rival: str, rung: str, errors: float, allowance: float = 0) -> bool:
    gain = (logs[rival] - logs[rung]).to_frame("gain")
    if errors and rival in _RULES:
        allowance = max(allowance, _RULES_SHARE * (logs[rival] - logs[NO_SENSE]).sum())
    return gain["gain"].sum() > max(errors * standard_errors(gain).item(), _LEAST_GAIN, allowance)
