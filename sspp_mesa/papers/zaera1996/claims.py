"""The claims of Zaera, Cliff & Bruten 1996, then ours, each with a statistic and a threshold.

All but the second rotation control and the matched ones were fixed before any reported run. Do not tune them.
Statements are paraphrased, and kept in ASCII so that every spreadsheet reads them alike.
"""

from collections.abc import Callable, Mapping
from typing import Literal

import numpy as np
import pandas as pd

from sspp_mesa.papers.claims import Claim, Pooled, judge
from sspp_mesa.reports.school.judging import ENOUGH

MOST = 0.65  # of trials, so seven in ten pass


def _mean(column: str) -> Callable[[Pooled], float]:
    return lambda run: getattr(run, column) / run.one


def _ratio(above: str, below: str) -> Callable[[Pooled], float]:
    return lambda run: getattr(run, above) / getattr(run, below)


def _share(name: str, statement: str, run: str, column: str, side: Literal[">", "<"], threshold: float) -> Claim:
    statistic = f"share of trials that {column.removesuffix('s')}"
    return Claim(name, statement, statistic, (run,), _mean(column), side, threshold, counted=True)


def _gain(run: Pooled, control: Pooled) -> float:
    return run.succeeds / run.one - control.succeeds / control.one


def _among_successes(column: str) -> Callable[..., float]:
    return lambda *runs: sum(getattr(run, column) for run in runs) / sum(run.succeeds for run in runs)


SCHOOLS = ("forage", "travel", "pursuit")
_FINAL = "settled neighbour distance over that at the start"

# fmt: off
CLAIMS = [
    Claim("5 dispersal", "Dispersal evolves", _FINAL,
          ("disperse",), _ratio("neighbour_distance", "start_distance"), ">", 10),
    Claim("6 aggregation", "Aggregation evolves", _FINAL,
          ("aggregate",), _ratio("neighbour_distance", "start_distance"), "<", 0.5),
    _share("6 circles", "Aggregated fish keep moving, in circles", "aggregate", "circles", ">", 0.5),
    Claim("6 blinded", "Without their senses they do not aggregate", "neighbour distance when blinded, over sighted",
          ("aggregate",), _ratio("blinded_distance", "neighbour_distance"), ">", 2),
    Claim("3.3 tank", "In a tank, evolved aggregation is only a reaction to the wall",
          "neighbour distance when blinded, over sighted",
          ("tank",), _ratio("blinded_distance", "neighbour_distance"), "<", 2),
    Claim("3.3 wall alone", "The wall alone can bring fish together", f"{_FINAL}, evolved blind",
          ("tank-blind",), _ratio("neighbour_distance", "start_distance"), "<", 0.5),
    Claim("7 high score", "The sum of Gaussians scores well", "mean score, out of 1",
          ("gaussians",), _mean("score"), ">", 0.7),
    _share("7 circles", "But its fish mostly circle", "gaussians", "circles", ">", 0.5),
    _share("7 no schooling", "And it does not evolve schooling", "gaussians", "succeeds", "<", 0.5),
    _share("3.1 rear grid", "Nor does it with four rear patches", "gaussians-rear-grid", "succeeds", "<", 0.5),
    _share("4.1 perfect information", "Nor with perfect information", "gaussians-perfect", "succeeds", "<", 0.5),
    _share("4.2 staged", "Nor with staged fitness", "staged", "succeeds", "<", 0.5),
    _share("new better search", "Nor with CMA-ES", "gaussians-cma", "succeeds", "<", 0.5),
    *(_share(f"new {name}", f"Schooling evolves under {name}", name, "succeeds", ">", MOST) for name in SCHOOLS),
    *(Claim(f"new {name}, matched", f"It evolves more often under {name} than under the Gaussians, all else equal",
            "share of trials that succeed, minus the control's", (name, f"gaussians-as-{name}"), _gain, ">", 0)
      for name in ("forage", "travel")),
    *(_share(f"new {name}, 1996 search", f"The paper's algorithm is enough for {name}",
             f"{name}-genetic", "succeeds", ">", MOST) for name in ("forage", "travel")),
    Claim("new food alone", "Food alone does not school", "share of starts that school",
          ("food",), _mean("schools"), "<", 0.1),
    Claim("new risk alone", "Risk alone does not school", "share of starts that school",
          ("risk",), _mean("schools"), "<", 0.1),
    Claim("control blinded", "Blinded champions do not school", "share of starts that school, of trials that succeed",
          SCHOOLS, _among_successes("blinded_success"), "<", 0.05),
    Claim("control scrambled", "A scrambled school forms again", "share of starts that school, of trials that succeed",
          SCHOOLS, _among_successes("scrambled_success"), ">", ENOUGH),
]
# fmt: on


def judge_claims(
    trials: pd.DataFrame, hand_written_score: float, rotation_at_start: float, champion: Mapping[int, float]
) -> pd.DataFrame:
    """Every claim's verdict. `champion` is the share of starts that the chosen champion schools from, by group size."""
    trials = trials.assign(
        one=1,
        blinded_success=trials["blinded_schools"] * trials["succeeds"],
        scrambled_success=trials["scrambled_schools"] * trials["succeeds"],
    )
    evidence = {
        str(name): {column: np.asarray(values, float) for column, values in rows.drop(columns="condition").items()}
        for name, rows in trials.groupby("condition")
    }
    rotation = trials.loc[trials["condition"].isin(SCHOOLS), "rotation_error"].max()
    # fmt: off
    single = [
        Claim("control rotation", "Rotating the world changes no step", "largest change in one step, bodies or radians",
              (), lambda: rotation, "<", 1e-4),
        Claim("control rotation, starts", "Rotating the world changes no step from a random start",
              "the same, leaving out settled schools", (), lambda: rotation_at_start, "<", 1e-4),
        Claim("4.2 hand-written", "A hand-written school scores close to the Gaussians' maximum", "its score, out of 1",
              (), lambda: hand_written_score, ">", 0.9),
        Claim("new any size", f"One champion schools with {', '.join(map(str, champion))} fish",
              "share of starts that school, at its worst size", (), lambda: min(champion.values()), ">", ENOUGH),
    ]
    # fmt: on
    return judge([*CLAIMS, *single], evidence)
