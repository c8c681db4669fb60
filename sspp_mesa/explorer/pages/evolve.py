"""The Evolve page: one trial, a generation a turn, with enough kept of each to replay it."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, PositiveInt

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.loop import advance
from sspp_mesa.evolution.pool import Pool
from sspp_mesa.explorer import library, turns
from sspp_mesa.explorer.controls import changed_settings, headless_command, require_at_most
from sspp_mesa.explorer.visitor import Visitor, call
from sspp_mesa.explorer.wall import brains, views
from sspp_mesa.explorer.wall.controls import GROUPS, control_groups, with_change
from sspp_mesa.explorer.wall.evolutions import Evolution, recent
from sspp_mesa.models.wall.presets import PRESETS
from sspp_mesa.models.wall.problem import WallProblem
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.runs.run import Run

SIZES = {"class": {"population": 2000, "generations": 60}, "paper": {"population": 20_000, "generations": 150}}
MOST_GENERATIONS = 500
MOST_KEPT_GENES = 20_000  # generations × genes; a swarm of each generation is kept, so this is 40 MB
MOST_WORK = 4  # times a generation of the paper's
MOST_CMA_AGENTS = 200
MOST_SAVES = 20  # for each visitor
_RESTORED_AT_ONCE = 30  # generations

Settings = dict[str, Any]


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
def restore(visitor: Visitor, settings: Settings, done: PositiveInt, paused: bool) -> Iterator[list[dict[str, Any]]]:
    """Take a run up where a link left it, and give its generations in batches: none if the server no longer has it."""
    if (evolution := recent(_experiment(settings), done, exactly=paused)) is None:
        return
    visitor.state["evolve"], numbers = evolution, range(len(evolution.generations))
    for first in numbers[::_RESTORED_AT_ONCE]:
        yield [evolution.report(number) for number in numbers[first : first + _RESTORED_AT_ONCE]]


@call
def baseline(visitor: Visitor, settings: Settings, pool: Pool) -> Iterator[dict[str, Any]]:
    """The learning curve of another run, so far, until it is whole. The visitor's own run is left as it is."""
    experiment = _experiment(settings)
    evolution, problem = recent(experiment, experiment.generations) or Evolution(experiment), WallProblem(experiment)
    for state in advance(experiment, problem, evolution.state, pool):
        evolution.keep(state, problem)
        yield {name: state.history[name] for name in ("best", "median")}
    yield {name: evolution.state.history[name] for name in ("best", "median")}


@call
def swarm(visitor: Visitor, number: NonNegativeInt) -> dict[str, Any]:
    """The opening of the lives on which a sample of that generation was scored."""
    evolution = _evolution(visitor)
    if number >= len(evolution.generations):
        raise InputError(f"Generation {number} has not been scored yet.")
    kept = evolution.generations[number]
    return views.swarm_view(evolution.experiment, kept.genomes, kept.starts)


@call
def save(visitor: Visitor, name: Annotated[str, Field(max_length=200)], known: PositiveInt | None = None) -> str:
    """Store the `known` generations in the runs folder, where `sspp evolve` can go on. Returns the name that it got."""
    evolution, saves = _evolution(visitor), visitor.state.get("saves", 0)
    if not evolution.generations:
        raise InputError("There is nothing to save yet. Let a generation finish.")
    if saves >= MOST_SAVES:
        raise InputError(f"You have saved {MOST_SAVES} runs, which is the most for one visit.")
    visitor.state["saves"] = saves + 1
    so_far = Run(evolution.experiment, [evolution.state_after(known)])
    return library.save(so_far, name.strip() or evolution.experiment.name)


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
    return experiment.max_steps * (experiment.genes * (1 + experiment.mirror) + 3 * max(4, corners))
