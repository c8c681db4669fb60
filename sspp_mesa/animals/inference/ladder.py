"""Every model of one animal, or of several pooled, fitted on half of its path and judged on the other half."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sspp_mesa.analysis.portraits import Portrait, distance_between, portrait
from sspp_mesa.animals.inference.evolved import Explorers, evolved, explorers
from sspp_mesa.animals.inference.goal import Terms, goal_experiment, terms_of
from sspp_mesa.animals.inference.particles import Particle
from sspp_mesa.animals.inference.rungs import GOAL, NO_SENSE, RIM, Walker, fit_rungs
from sspp_mesa.animals.inference.situations import Situations
from sspp_mesa.animals.inference.twin import draft_twin
from sspp_mesa.animals.inference.verdicts import TWIN, Verdict, held_out, standard_errors, verdict_of
from sspp_mesa.models.wall.settings import WallExperiment

EXPLORERS, EVOLVED = "evolved explorers", "evolved under the goal"
_STEPS = 40_000  # of a free run


@dataclass(frozen=True)
class Ladder:
    """`table` has a row a `candidate`, in the ladder's order.

    - `log_likelihood`, of a held-out turn; its `gain_nats` over no wall sense, and that gain's `se_nats`.
    - `distance`: of a free run from the held-out half. `whole_distance`: from the whole path, when fitted to it all.
    - `halves_distance`: between the animal's own halves, which is the mark to reach.
    - `gap_closed`: how far `distance` has come from no wall sense (0) to that mark (1).
    """

    table: pd.DataFrame
    verdict: Verdict
    terms: Terms
    steps: pd.DataFrame  # the animal's
    models: dict[str, Walker | Particle]  # fitted to the whole path
    portraits: dict[str, Portrait]  # of their free runs
    experiment: WallExperiment  # that rewards the goal


class _Fits(NamedTuple):
    rungs: dict[str, Any]  # by likelihood alone, for the verdict
    models: dict[str, Walker | Particle]
    portraits: dict[str, Portrait]


def climb(whole: Situations, world: WallExperiment, plan: Explorers, each: Callable = map) -> Ladder:
    """`world` has the arena and the step. `each` is a `map`, which may work on the halves and the whole at once."""
    parts, rivals = [whole, *whole.halves], explorers(world, whole, plan)
    rivals_runs = [_free_run(rival, world.seed) for rival in rivals]

    def fitted(seen: Situations) -> _Fits:
        walkers, draft, animal = fit_rungs(seen), draft_twin(seen, world), portrait(seen.steps)
        closest = int(np.argmin([distance_between(run, animal) for run in rivals_runs]))
        models = {name: walker for name, walker in walkers.items() if name != RIM} | {
            TWIN: draft.tuned(),
            EXPLORERS: rivals[closest],
            EVOLVED: evolved(goal_experiment(walkers[GOAL], world)),
        }
        runs = {
            name: rivals_runs[closest] if name == EXPLORERS else _free_run(model, world.seed)
            for name, model in models.items()
        }
        return _Fits(walkers | {TWIN: draft}, models, runs)

    (rungs, models, portraits), *folds = each(fitted, parts)
    logs = held_out([fold.models for fold in folds], whole.halves)
    verdict = verdict_of([fold.rungs for fold in folds], whole.halves, each)
    all_of_it, first, second = (portrait(part.steps) for part in parts)
    gains = logs.sub(logs[NO_SENSE], axis=0)
    table = pd.DataFrame(
        {
            "log_likelihood": logs.mean(),
            "gain_nats": gains.mean(),
            "se_nats": standard_errors(gains) / len(whole),
            "distance": (_distances(folds[0].portraits, second) + _distances(folds[1].portraits, first)) / 2,
            "whole_distance": _distances(portraits, all_of_it),
            "halves_distance": distance_between(first, second),
        }
    )
    table["gap_closed"] = gap_closed(table)
    table, goal = table.rename_axis("candidate").reset_index(), rungs[GOAL]
    return Ladder(table, verdict, terms_of(goal, whole), whole.steps, models, portraits, goal_experiment(goal, world))


def gap_closed(table: pd.DataFrame) -> pd.Series:
    """NaN if there is next to no gap, as when no wall sense is already as close as the animal's own halves."""
    gap = table["distance"].iloc[0] - table["halves_distance"].iloc[0]
    return (table["distance"].iloc[0] - table["distance"]) / (gap if gap > 0.02 else np.nan)


def _free_run(model: Walker | Particle, seed: int) -> Portrait:
    return portrait(model.simulate(_STEPS, np.random.default_rng(seed)))


def _distances(portraits: dict[str, Portrait], animal: Portrait) -> pd.Series:
    return pd.Series({name: distance_between(each, animal) for name, each in portraits.items()})
