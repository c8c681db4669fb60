"""What the study sets out to show, each with its test. `reports.group.measures.is_school` says what a school is.

All were fixed before the reported runs were made. Do not tune them to a result.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sspp_mesa.papers.claims import LEAST_TRIALS, Claim, Pooled, chance_interval, judge
from sspp_mesa.papers.groups.plan import MATCHES, SELFISH, SELFLESS

MOST, FEW = 0.9, 0.1  # of trials: at least 18 of 20, and at most 2
NO_ADVANTAGE = 1.0  # points a round; a catch costs 60
_VERDICTS = {"reproduced": "holds", "not reproduced": "does not hold"}


@dataclass(frozen=True)
class Count:
    """A claim that `MOST` trials of a condition school, or that `FEW` do. The count itself is judged."""

    statement: str
    condition: str
    schools: bool


COUNTS = [
    Count("Under a hunter, schools evolve", "hunter", True),
    Count("The same brains school in groups of 50", "hunter, 50 agents", True),
    Count("With no hunter, they do not evolve", "safe", False),
    Count("Nor with food in its place", "graze", False),
    Count("Nor under a hunter, in agents blind to each other", "hunter-blind", False),
    Count("Nor in blind agents with no hunter", "safe-blind", False),
    Count("Nor in blind agents with food", "graze-blind", False),
    Count("Champions that are then blinded do not school", "hunter, blinded", False),
    Count("Brains of generation 0 do not school", "hunter, generation 0", False),
]


def pairing(mutant: str, resident: str) -> str:
    return f"{mutant} among {resident}"


def _catch_ratio(selfish: Pooled, selfless: Pooled) -> float:
    return (selfish.catches / selfish.one) / (selfless.catches / selfless.one)


def _advantage(then: Callable[[float], float] = float) -> Callable[[Pooled], float]:
    return lambda pairs: then(pairs.advantage / pairs.one)


_RATIO, _GAIN = "catches, over those under group selection", "a lone mutant's advantage, in points"
# fmt: off
CLAIMS = [
    *(Claim(match, f"Individual selection is caught more ({match})", _RATIO, runs, _catch_ratio, ">", 1)
      for match, runs in MATCHES.items()),
    Claim("selfish invades", "A selfish mutant invades group-selected residents", _GAIN,
          (pairing(SELFISH, SELFLESS),), _advantage(), ">", 0),
    Claim("selfish resists", "A group-selected mutant cannot invade the selfish herd", _GAIN,
          (pairing(SELFLESS, SELFISH),), _advantage(), "<", 0),
    *(Claim(f"{run} control", f"A resident has no advantage among its own ({run})", f"the size of {_GAIN}",
            (pairing(run, run),), _advantage(abs), "<", NO_ADVANTAGE) for run in (SELFISH, SELFLESS)),
]
# fmt: on


def judge_counts(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each of `COUNTS`. `low` to `high` is the exact 95% interval of the chance that a trial schools."""
    rows: list[dict[str, Any]] = []
    for claim in COUNTS:
        schools = trials.loc[trials["condition"] == claim.condition, "schools"]
        school, count = int(schools.sum()), len(schools)
        passes = school / count >= MOST if claim.schools else school / count <= FEW
        verdict = "inconclusive" if count < LEAST_TRIALS else "holds" if passes else "does not hold"
        row = {"statement": claim.statement, "condition": claim.condition, "school": school, "trials": count}
        row |= {"passes_if": f"at least {MOST:.0%}" if claim.schools else f"at most {FEW:.0%}"}
        rows.append(row | chance_interval(school, count) | {"verdict": verdict})
    return pd.DataFrame(rows)


def judge_claims(trials: pd.DataFrame, invasions: pd.DataFrame) -> pd.DataFrame:
    """A row for each of `CLAIMS`, which holds if the whole of its bootstrap interval over trials passes."""
    needed = {run for claim in CLAIMS for run in claim.runs}
    evidence = {
        str(name): {column: rows.assign(one=1)[column].to_numpy(float) for column in ("one", measure)}
        for table, measure in ((trials, "catches"), (invasions, "advantage"))
        for name, rows in table.groupby("condition")
        if name in needed
    }
    return judge(CLAIMS, evidence).replace({"verdict": _VERDICTS})
