"""The Evolve page: one trial, a generation a turn, with enough kept of each to replay it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from threading import Lock
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeInt

from sspp_mesa.analysis.rules import rule_of
from sspp_mesa.errors import InputError
from sspp_mesa.evolution.loop import advance, generation_starts
from sspp_mesa.evolution.pool import Pool
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.explorer import library, turns
from sspp_mesa.explorer.controls import changed_settings, headless_command, require_at_most
from sspp_mesa.explorer.visitor import Visitor, call
from sspp_mesa.explorer.wall import brains, views
from sspp_mesa.explorer.wall.controls import GROUPS, control_groups, with_change
from sspp_mesa.models.wall.presets import PRESETS
from sspp_mesa.models.wall.problem import WallProblem
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.runs.run import Run

SIZES = {"class": {"population": 2000, "generations": 60}, "paper": {"population": 20_000, "generations": 150}}
SWARM = 500
MOST_GENERATIONS = 500
MOST_KEPT_GENES = 20_000  # generations × genes; a swarm of each generation is kept, so this is 40 MB
MOST_WORK = 4  # times a generation of the paper's
MOST_CMA_AGENTS = 200
MOST_SAVES = 20  # for each visitor
_QUANTILES = np.linspace(0, 1, 401)

Settings = dict[str, Any]


@dataclass(frozen=True)
class Generation:
    """What is kept to show a generation again. The swarm's first agent is the champion."""

    quantiles: np.ndarray
    genomes: np.ndarray
    starts: np.ndarray


@dataclass
class Evolution:
    experiment: WallExperiment
    state: TrialState = field(default_factory=lambda: TrialState(0))
    generations: list[Generation] = field(default_factory=list)
    turn: Lock = field(default_factory=Lock)  # a cancelled job may still be in its last turn

    def keep(self, state: TrialState, problem: WallProblem) -> None:
        """Take in the state after one more generation. Agents come in random order, so the last are a fair sample."""
        scores, number = state.scores[-1], len(self.generations)
        champion = np.flatnonzero((state.population == state.champions[-1]).all(axis=1))[0]
        agents = np.append(champion, np.delete(np.arange(len(scores)), champion)[1 - SWARM :])
        starts = generation_starts(self.experiment, problem, 0, number)
        starts = starts[agents, np.arange(len(agents)) % starts.shape[1]]  # each plays one of its scored rounds
        self.generations.append(Generation(np.quantile(scores, _QUANTILES), state.population[agents], starts))
        self.state = state

    def report(self, number: int) -> dict[str, Any]:
        kept = self.generations[number]
        rule = views.rule_view(self.experiment, rule_of(self.experiment, kept.genomes[0]))
        scores = {name: self.state.history[name][number] for name in ("best", "median")}
        brain = brains.brain_view(self.experiment, kept.genomes[0])
        return {"number": number, **scores, "quantiles": kept.quantiles, "rule": rule, "brain": brain}


@call
def options(visitor: Visitor) -> dict[str, Any]:
    return {"presets": PRESETS, "sizes": SIZES, "groups": control_groups(*GROUPS)}


@call
def plan(visitor: Visitor, settings: Settings, change: Settings | None = None) -> dict[str, Any]:
    """Check settings, after any change. Runs with the same `identity` are the same but for their length."""
    experiment = _experiment(with_change(settings, change or {}))
    return {
        "settings": changed_settings(experiment),
        "generations": experiment.generations,
        "identity": experiment.digest(),
        "command": headless_command(experiment),
        "arena": views.arena_view(experiment),
    }


@call
def run(visitor: Visitor, settings: Settings, known: NonNegativeInt, pool: Pool) -> Iterator[dict[str, Any]]:
    """Each generation after the `known` that the page has. With none known, a new run begins."""
    experiment = _experiment(settings)
    if not known:
        visitor.state["evolve"] = Evolution(experiment)
    evolution = _evolution(visitor)
    if evolution.experiment.digest() != experiment.digest() or known > len(evolution.generations):
        raise InputError("These are not the settings of the run so far. Cancel it, and start again.")
    problem = WallProblem(experiment)
    with evolution.turn:
        evolution.experiment = experiment
        steps = advance(experiment, problem, evolution.state, pool)
    for number in range(known, experiment.generations):
        with evolution.turn:
            if number == len(evolution.generations):
                evolution.keep(next(steps), problem)
        yield evolution.report(number)


@call
def swarm(visitor: Visitor, number: NonNegativeInt) -> dict[str, Any]:
    """The opening of the lives on which a sample of that generation was scored."""
    evolution = _evolution(visitor)
    if number >= len(evolution.generations):
        raise InputError(f"Generation {number} has not been scored yet.")
    kept = evolution.generations[number]
    return views.swarm_view(evolution.experiment, kept.genomes, kept.starts)


@call
def save(visitor: Visitor, name: Annotated[str, Field(max_length=200)]) -> str:
    """Store the run so far in the runs folder, where `sspp evolve` can go on with it. Returns the name that it got."""
    evolution, saves = _evolution(visitor), visitor.state.get("saves", 0)
    if not evolution.generations:
        raise InputError("There is nothing to save yet. Let a generation finish.")
    if saves >= MOST_SAVES:
        raise InputError(f"You have saved {MOST_SAVES} runs, which is the most for one visit.")
    visitor.state["saves"] = saves + 1
    return library.save(Run(evolution.experiment, [evolution.state]), name.strip() or evolution.experiment.name)


def warm_up() -> None:
    visitor = Visitor()
    list(run(visitor, {"population": 8, "generations": 1}, 0, turns.scoring_pool()))
    swarm(visitor, 0)


def _evolution(visitor: Visitor) -> Evolution:
    if "evolve" not in visitor.state:
        raise InputError("Nothing has been evolved yet. Press Start.")
    return visitor.state["evolve"]


def _experiment(settings: Settings) -> WallExperiment:
    """The visitor's experiment, if it is small enough for a shared server."""
    experiment, paper = brains.wall_experiment(settings), WallExperiment()
    generations = min(MOST_GENERATIONS, MOST_KEPT_GENES // experiment.genes)
    largest = MOST_CMA_AGENTS if experiment.search == "cmaes" else paper.population
    largest = min(largest, int(MOST_WORK * paper.population * _cost(paper) / _cost(experiment)))
    require_at_most(experiment, trials=1, population=largest, generations=generations)
    return experiment


def _cost(experiment: WallExperiment) -> float:
    """What one agent costs at worst: its steps, times its weights and walls."""
    corners = len(experiment.outline) + sum(map(len, experiment.obstacles))
    return experiment.max_steps * (experiment.genes + 3 * max(4, corners))
