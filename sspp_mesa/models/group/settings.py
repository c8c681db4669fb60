"""The group model's settings."""

from functools import partial
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from sspp_mesa.brains.network import Network
from sspp_mesa.brains.protocol import Brain
from sspp_mesa.evolution.experiment import restated
from sspp_mesa.evolution.settings import ABOVE_ZERO, setting
from sspp_mesa.models.group.presets import PRESETS
from sspp_mesa.models.group.senses import CROWD, Cues, Inputs
from sspp_mesa.models.user_code import UserCode, as_setting
from sspp_mesa.models.wall.particle_settings import ParticleExperiment

MOST_MEMBERS = 20_000
_HUNTED = {"hunter": True}
_POINTS: dict[str, Any] = {"ge": 0, "le": 1e6}
_own = partial(restated, of=ParticleExperiment)


class GroupExperiment(ParticleExperiment):
    """An experiment with groups of smart particles. The defaults are a world with neither food nor danger."""

    PRESETS = PRESETS
    BRAIN = ("hidden", "senses", "variable_noise", "mirror", "memory")
    ARGUMENTS = (*ParticleExperiment.ARGUMENTS, *Cues._fields)

    model: Literal["group"] = setting("group", "Which model is evolved")
    population: int = _own("population", 192)
    generations: int = _own("generations", 300)
    sampling: Literal["hypercube", "uniform"] = _own("sampling", "uniform")
    selection: Literal["roulette", "literal", "rank", "tournament"] = _own("selection", "tournament")
    mutation_rate: float = _own("mutation_rate", 1.0)
    mutation_size: float = _own("mutation_size", 0.15)
    large_mutation_rate: float = _own("large_mutation_rate", 0.0)

    speed: float = _own("speed", 9.0)
    turn_penalty: float = _own("turn_penalty", 0.5)
    max_turn: float = _own("max_turn", 3.0)
    max_steps: int = _own("max_steps", 250)
    turn_noise: float = _own("turn_noise", 0.12)
    hidden: int = _own("hidden", 4)
    mirror: bool = _own("mirror", True)
    arena: Literal["square", "rectangle", "circle", "polygon"] = _own("arena", "circle")

    level: Literal["individual", "group"] = setting(
        "individual", "Who is selected: each agent in a mixed group, or each group of clones"
    )
    group_size: int = setting(12, "Agents in a group", "agents", ge=1, le=MOST_MEMBERS)
    rounds: int = setting(2, "Groups in which each genome is scored", "groups", ge=1, le=1000)
    body: float = setting(10.8, "Length of a body, by which the others are sensed", "px", ge=0.1, le=1000)
    sense_range: float | None = setting(
        None, "Furthest agent or hunter that is sensed; unset is unlimited", "px", gt=0, le=1e5
    )
    blind: bool = setting(False, "Sense no other agent: only the wall and the hunter")

    objective: UserCode | None = setting(None, "Points of your own, beside those below")
    contact_cost: float = setting(0.5, "Cost of a step that slides along the wall", "points", **_POINTS)
    overlap_cost: float = setting(
        2.0, "Cost of a step on top of a neighbour; none at a body apart", "points", **_POINTS
    )
    food: float = setting(0.0, "Worth of a cell that has fully grown", "points", **_POINTS)
    regrowth: int = setting(100, "Time that a cell takes to grow", "steps", {"food": ABOVE_ZERO}, ge=1, le=1_000_000)
    ambush_cost: float = setting(0.0, "Cost of being the nearest to each step's random point", "points", **_POINTS)

    hunter: bool = setting(False, "Add a hunter, which chases the nearest agent")
    catch_cost: float = setting(60.0, "Cost of being caught; the agent lives on", "points", _HUNTED, **_POINTS)
    confusion: float = setting(
        0.0, "A catch counts 1 / (1 + this × others within four bodies)", needs=_HUNTED, ge=0, le=1000
    )
    hunter_speed: float = setting(1.4, "The hunter's step", "agents' steps", _HUNTED, ge=0, le=10)
    hunter_turn: float = setting(0.3, "The hunter's largest turn", "rad", _HUNTED, ge=0, le=3.1416)
    hunter_rest: int = setting(15, "Time that it goes straight after a strike", "steps", _HUNTED, ge=0, le=1_000_000)

    @property
    def brain(self) -> Brain:
        """Its inputs are `Inputs`, then each of `senses`. Its outputs are the turn, then any share of noise."""
        inputs = len(Inputs._fields) + len(self.senses)
        sided = tuple(range(Inputs._fields.index("wall_left"), inputs)) if self.mirror else ()
        return Network(inputs, self.hidden, 1 + self.variable_noise, sided, self.memory, "softsign")

    @property
    def is_noisy(self) -> bool:
        """Even with no noise, the agents' keys place the hunter and the ambushes."""
        return True

    @field_validator("objective", mode="before")
    @classmethod
    def _known_objective(cls, value: Any) -> Any:
        code = None if value is None else as_setting(value, "objective", cls.ARGUMENTS)
        if getattr(code, "cells", 0):
            raise ValueError("in a group, cells are food. Leave out `cells`, and set `food`")
        return code

    @model_validator(mode="after")
    def _range_reaches_a_crowd(self) -> Self:
        if self.sense_range is not None and self.sense_range < (least := CROWD * self.body):
            raise ValueError(
                f"sense_range = {self.sense_range:g} is under four bodies, within which catches and overlaps are "
                f"judged. Use {least:g} or more, or blind = true"
            )
        return self
