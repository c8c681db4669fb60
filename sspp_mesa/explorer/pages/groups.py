"""The Groups page: one or two tanks of the group model, and the evolution of the brains in them."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt

from sspp_mesa import gallery
from sspp_mesa.analysis.chance import chance_order
from sspp_mesa.errors import InputError
from sspp_mesa.evolution.loop import advance
from sspp_mesa.evolution.pool import Pool
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.explorer import library, turns
from sspp_mesa.explorer.controls import headless_command
from sspp_mesa.explorer.group import worlds
from sspp_mesa.explorer.group.history import stretches
from sspp_mesa.explorer.group.maps import turn_maps
from sspp_mesa.explorer.group.tank import Aim, Tank
from sspp_mesa.explorer.group.worlds import Brain, Settings
from sspp_mesa.explorer.visitor import Visitor, call
from sspp_mesa.models.group.presets import PRESETS
from sspp_mesa.models.group.problem import GroupProblem
from sspp_mesa.models.group.settings import GroupExperiment

MOST_AGENTS = 200
MOST_AT_ONCE = 100  # steps

Side = Literal["a", "b"]


@call
def options(visitor: Visitor) -> dict[str, Any]:
    offered = {"presets": PRESETS, "champions": gallery.names("group"), "runs": runs(visitor)}
    return offered | {"groups": worlds.control_groups(), "mostAgents": MOST_AGENTS}


@call
def runs(visitor: Visitor) -> list[str]:
    return library.names("group")


@call
def check(visitor: Visitor, settings: Settings) -> Settings:
    """The settings as a link holds them, if they describe a world."""
    return worlds.settings_view(worlds.experiment_of(settings))


@call
def check_brain(visitor: Visitor, brain: Brain) -> dict[str, Any]:
    """A link's `Brain`, if its genome fits its settings."""
    return worlds.brain_view(*worlds.housed(brain.settings, brain))


@call
def choose(visitor: Visitor, name: str) -> dict[str, Any]:
    """A shipped champion's `Brain`."""
    return worlds.from_gallery(name)


@call
def load(visitor: Visitor, name: str, data: bytes) -> dict[str, Any]:
    """The `Brain` in a genome file."""
    champion = gallery.Champion.from_json(data, name[:100])
    try:
        return worlds.from_file(champion)
    except InputError as error:
        raise InputError(f"{name[:100]}: {error}") from None


@call
def genome_file(visitor: Visitor, brain: Brain) -> str:
    experiment, genome = worlds.housed(brain.settings, brain)
    return gallery.Champion(experiment.settings(), genome).to_json()


@call
def evolve(visitor: Visitor, settings: Settings, pool: Pool) -> Iterator[dict[str, Any]]:
    """Trial 0 of these settings: what is to come, then its `stretches`."""
    experiment = worlds.small_enough(worlds.experiment_of(settings)).replace(trials=1)
    states = advance(experiment, GroupProblem(experiment), TrialState(0), pool)
    yield _heading(experiment, experiment.generations) | {"command": headless_command(experiment)}
    yield from stretches(experiment, (state.champions[-1] for state in states), experiment.generations)


@call
def reopen(visitor: Visitor, name: str, trial: NonNegativeInt = 0) -> Iterator[dict[str, Any]]:
    """A saved run's trial, as `evolve` would have given it."""
    run = library.load(name)
    experiment, champions = GroupExperiment.require(run.experiment), run.champions(trial)
    champions[-1] = run.champion(trial)
    yield _heading(experiment, len(champions)) | {"trials": run.trials}
    yield from stretches(experiment, champions, len(champions))


@call
def begin(
    visitor: Visitor,
    side: Side,
    settings: Settings,
    brain: Brain,
    agents: Annotated[int, Field(ge=1, le=MOST_AGENTS)],
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0,
    steered: bool = False,
) -> dict[str, Any]:
    """Scatter the brain's clones in that world. Gives its setting, and steps 0 and 1."""
    tank = visitor.state[f"groups {side}"] = Tank(*worlds.housed(settings, brain), agents, seed, steered)
    return {"setting": tank.setting(), **tank.opening}


@call
def more(
    visitor: Visitor,
    side: Side,
    steps: Annotated[int, Field(ge=1, le=MOST_AT_ONCE)],
    genome: list[float] | None = None,
    aim: Aim = None,
) -> dict[str, Any]:
    """The next steps of the tank that `begin` made, perhaps with another genome of the same shape."""
    if (tank := visitor.state.get(f"groups {side}")) is None:
        raise InputError("The server no longer has this tank. Press New start.")
    if genome is not None:
        tank.give(worlds.checked_genome(tank.experiment, genome))
    return tank.take(steps, aim)


@call
def maps(visitor: Visitor, settings: Settings, brain: Brain) -> Iterator[dict[str, Any]]:
    yield turn_maps(*worlds.housed(settings, brain))


def warm_up() -> None:
    visitor, brain = Visitor(), Brain(**worlds.from_gallery("hunter"))
    begin(visitor, "a", brain.settings, brain, 2, steered=True)
    more(visitor, "a", 1, [0.0] * len(brain.genome), (0, 0))
    list(evolve(visitor, {"preset": "hunter", "generations": 1}, turns.scoring_pool()))
    list(maps(visitor, brain.settings, brain))


def _heading(experiment: GroupExperiment, generations: int) -> dict[str, Any]:
    chance = chance_order(min(experiment.group_size, worlds.MOST_MEMBERS))["chance_polarisation"].iloc[0]
    return {"settings": worlds.settings_view(experiment), "count": generations, "chance": chance}
