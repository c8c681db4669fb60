"""The Compare page: two brains from one start, and a run's equally good individuals beside their mean rule."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, NonNegativeInt

from sspp_mesa.analysis.individuals import TOLERANCE, equally_good, resemblance
from sspp_mesa.analysis.rules import mean_rule, rule_of
from sspp_mesa.explorer import brains, views
from sspp_mesa.explorer.visitor import Visitor, call
from sspp_mesa.store.run import Run
from sspp_mesa.wall.settings import WallExperiment
from sspp_mesa.wall.starts import centre_start, random_starts

SHOWN = 4
MOST_CANDIDATES = 60


class Side(BaseModel):
    """A source's champion or, with a `genome`, the visitor's own brain."""

    source: str = "gallery:reference"
    trial: NonNegativeInt = 0
    settings: dict[str, Any] = {}
    genome: list[float] | None = None

    def brain(self) -> tuple[WallExperiment, np.ndarray, list[int]]:
        if self.genome is None:
            return brains.brain_of(self.source, self.trial)
        experiment = brains.wall_experiment(self.settings)
        return experiment, brains.checked_genome(experiment, self.genome), []


@call
def pair(visitor: Visitor, sides: tuple[Side, Side], seed: Any = 0) -> list[dict[str, Any]]:
    """Both lives, each under its own settings."""
    chosen = [side.brain() for side in sides]
    starts = _shared_start([experiment for experiment, *_ in chosen], seed)
    return [
        {**_individual(experiment, genome, start), "trials": trials}
        for (experiment, genome, trials), start in zip(chosen, starts, strict=True)
    ]


@call
def individuals(visitor: Visitor, source: str, seed: Any = 0) -> Iterator[dict[str, Any]]:
    """The best few of a run's equally good champions, and the mean rule of them all."""
    run = brains.run_of(source)
    experiment = brains.as_shown(run.experiment)
    labels, genomes = _candidates(run)
    rounds = views.play(experiment, genomes, views.standard_starts(experiment))
    scores = (rounds.score if np.isfinite(rounds.score).all() else rounds.cells).mean(axis=1)
    good = equally_good(pd.DataFrame({"score": scores})).index.to_numpy()
    rules = rule_of(experiment, genomes[good])
    mean = mean_rule(rules)
    differences = resemblance(rules, mean)["difference"]
    (start,) = _shared_start([experiment], seed)
    shown = [
        {**_individual(experiment, genomes[index], start), "label": labels[index], "difference": differences[rank]}
        for rank, index in enumerate(good[:SHOWN])
    ]
    counts = {"candidates": len(genomes), "good": len(good), "tolerance": TOLERANCE}
    yield {"shown": shown, "mean": views.rule_view(experiment, mean), **counts}


def _candidates(run: Run) -> tuple[list[str], np.ndarray]:
    """Each trial's champion. A run of few trials has few of those, so it offers champions from along the way."""
    if len(run.trials) >= SHOWN:
        trials = run.trials[:MOST_CANDIDATES]
        return [f"Trial {trial}" for trial in trials], np.array([run.champion(trial) for trial in trials])
    run.champion(0)  # raises if it has not begun
    found = {
        f"Trial {trial}, generation {generation}" if len(run.trials) > 1 else f"Generation {generation}": genome
        for trial in run.trials
        for generation, genome in enumerate(run.champions(trial))
    }
    labels = list(found)[:: -(-len(found) // MOST_CANDIDATES)]
    return labels, np.array([found[label] for label in labels])


def _shared_start(experiments: list[WallExperiment], seed: Any) -> list[np.ndarray]:
    """The seed's first start that is inside every arena; if they hardly overlap, each one's centre."""
    rng = np.random.default_rng(brains.wall_experiment({"seed": seed}).seed)
    starts = random_starts(experiments[0], rng, 200)
    inside = np.all([experiment.geometry.contains(*starts.T[:2]) for experiment in experiments], axis=0)
    return [starts[inside][0] if inside.any() else centre_start(experiment) for experiment in experiments]


def _individual(experiment: WallExperiment, genome: np.ndarray, start: np.ndarray) -> dict[str, Any]:
    rounds = views.play(experiment, genome[None], views.standard_starts(experiment))
    return {
        "arena": views.arena_view(experiment),
        "rows": views.life_view(experiment, genome, start),
        "rule": views.rule_view(experiment, rule_of(experiment, genome, views.FINE_BINS)),
        "average": {name: getattr(rounds, name).mean() for name in ("score", "cells", "steps")},
        "brain": brains.brain_view(experiment, genome),
    }
