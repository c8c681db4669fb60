"""The Compare page: two brains from one start, and a run's equally good individuals beside their mean rule."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from pydantic import BaseModel, NonNegativeInt

from sspp_mesa.analysis.individuals import TOLERANCE, resemblance
from sspp_mesa.analysis.rules import mean_rule_of, rule_of
from sspp_mesa.explorer.visitor import Visitor, call
from sspp_mesa.explorer.wall import brains, views
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import centre_start, draw_starts
from sspp_mesa.reports.wall.measures import Measures
from sspp_mesa.runs.run import Run

SHOWN = 4
MOST_TRIALS = 100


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
def pair(
    visitor: Visitor, sides: tuple[Side, Side], seed: Any = None, start: tuple[float, float, float] | None = None
) -> list[dict[str, Any]]:
    """Both lives. A champion is put in the world of a visitor's own brain; otherwise each keeps its own settings."""
    chosen = [side.brain() for side in sides]
    for own, other in (0, 1), (1, 0):
        if sides[own].genome is not None and sides[other].genome is None:
            chosen[other] = brains.in_world_of(chosen[own][0], chosen[other][0]), *chosen[other][1:]
    starts = _shared_start([experiment for experiment, *_ in chosen], seed, start)
    return [
        {**_individual(experiment, genome, start), "trials": trials}
        for (experiment, genome, trials), start in zip(chosen, starts, strict=True)
    ]


@call
def individuals(visitor: Visitor, source: str, seed: Any = None) -> Iterator[dict[str, Any]]:
    """A few of a run's equally good late champions, and the mean rule of the champions of all its generations."""
    run = brains.run_of(source)
    experiment = brains.as_shown(run.experiment)
    chosen, genomes, summary = _equally_good(run)
    (start,) = _shared_start([experiment], seed)
    shown = [who | _individual(experiment, genome, start) for who, genome in zip(chosen, genomes, strict=True)]
    yield {"shown": shown, **summary}


@lru_cache(maxsize=8)  # a whole class asks for the same run
def _equally_good(run: Run) -> tuple[list[dict[str, Any]], np.ndarray, dict[str, Any]]:
    run.champion(0)  # raises if it has not begun
    experiment, trials = brains.as_shown(run.experiment), run.trials[:MOST_TRIALS]
    measures = Measures(Run(experiment, [run.state(trial, whole=False) for trial in trials]))
    genomes, good = measures.genomes, measures.equally_good
    # The best of each trial first: champions of one trial are close kin.
    rows = good.groupby("trial").cumcount().sort_values(kind="stable").index[:SHOWN]
    mean = mean_rule_of(experiment, np.concatenate([run.champions(trial) for trial in trials]))
    differences = resemblance(rule_of(experiment, genomes[rows]), mean)["difference"]
    chosen = good.loc[rows, ["trial", "generation"]].assign(difference=differences.to_numpy()).to_dict("records")
    counts = {"trials": len(trials), "candidates": len(genomes), "good": len(good), "tolerance": TOLERANCE}
    return chosen, genomes[rows], {"mean": views.rule_view(experiment, mean), "allTrials": len(run.trials), **counts}


def _shared_start(experiments: list[WallExperiment], seed: Any, given: Any = None) -> list[np.ndarray]:
    """The seed's first start that is inside every arena; with no seed, the first that is of `given` and their centres.

    If the arenas hardly overlap, each agent starts from its own centre.
    """
    starts = np.array([given] * (given is not None) + [centre_start(experiment) for experiment in experiments])
    if seed is not None:
        starts = draw_starts(experiments[0], np.random.default_rng(brains.wall_experiment({"seed": seed}).seed), 200)
    inside = np.all([experiment.geometry.contains(*starts.T[:2]) for experiment in experiments], axis=0)
    return [starts[inside][0] if inside.any() else centre_start(experiment) for experiment in experiments]


def _individual(experiment: WallExperiment, genome: np.ndarray, start: np.ndarray) -> dict[str, Any]:
    rounds = views.play(experiment, genome[None], views.standard_starts(experiment))
    return {
        "arena": views.arena_view(experiment),
        "rows": views.life_view(experiment, genome, start),
        "rule": views.rule_view(experiment, rule_of(experiment, genome, views.FINE_BINS)),
        "average": {name: getattr(rounds, name).mean() for name in ("score", "cells", "steps")},
        "brain": {**brains.brain_view(experiment, genome), "start": start.tolist()},
    }
