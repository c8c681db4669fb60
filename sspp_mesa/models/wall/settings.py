"""The wall model's own settings. Those that it shares with the group model are in `particle_settings`."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, field_validator

from sspp_mesa.brains.network import Network
from sspp_mesa.brains.perceptron import Perceptron
from sspp_mesa.brains.protocol import Brain
from sspp_mesa.evolution.settings import ABOVE_ZERO, setting, shown
from sspp_mesa.models.user_code import UserCode, as_setting
from sspp_mesa.models.wall.particle_settings import ParticleExperiment
from sspp_mesa.models.wall.presets import PRESETS
from sspp_mesa.models.wall.senses import SIDED_INPUT

OBJECTIVES = ("explore", "survive")
PLACES = (0.0, 0.03, 0.07, 0.12, 0.2, 0.4, 1.0)  # from the wall, in R: the furthest that one can be from every wall


class WallExperiment(ParticleExperiment):
    """An experiment with single agents that sense the closest wall. The defaults are the paper's reference."""

    PRESETS = PRESETS
    BRAIN = ("hidden", "angle_input", "senses", "variable_speed", "variable_noise", "mirror", "memory")

    model: Literal["wall"] = setting("wall", "Which model is evolved")
    objective: str | UserCode = setting("explore", "What scores: `explore` (cells), `survive` (steps) or your own")
    own_starts: bool = setting(False, "Give each agent its own starts, not its generation's")
    wall: Literal["fatal", "slide"] = setting(
        "fatal", "A step that would leave ends the life, or slides along the wall"
    )
    contact_cost: float = setting(0.0, "Cost of a step that slides", "points", {"wall": "slide"}, ge=0, le=1e6)
    place_values: tuple[Annotated[float, Field(ge=-1e6, le=1e6)], ...] = setting(
        (), f"What a step adds to the score at each of {shown(PLACES)} R from the wall", "points"
    )
    turn_tails: float = setting(
        0.0,
        "Spread of the log of the noise's width from step to step, which gives rare large turns",
        needs={"turn_noise": ABOVE_ZERO},
        ge=0,
        le=2,
    )

    variable_speed: bool = setting(False, "Add a second output, which sets the share of `speed` used")
    energy_cost: float = setting(0.0, "Cost of a full-speed step; it falls with speed squared", "points", ge=0, le=1e6)
    angle_input: Literal["front", "behind", "sincos"] = setting(
        "front", "The angle input jumps in front of the agent, jumps behind it, or is a sine and a cosine"
    )
    sense_range: float | None = setting(None, "Furthest wall that is sensed; unset is unlimited", "px", gt=0, le=1e6)

    @property
    def brain(self) -> Brain:
        """Its inputs are distance, the angle (one or two), then each of `senses`. Its outputs are the turn, then any
        speed, then any share of noise.
        """
        built_in, outputs = 3 if self.angle_input == "sincos" else 2, 1 + self.variable_speed + self.variable_noise
        inputs = built_in + len(self.senses)
        if not (self.mirror or self.memory or outputs > 2):
            return Perceptron(inputs, self.hidden, outputs)
        sided = (SIDED_INPUT, *range(built_in, inputs)) if self.mirror else ()
        return Network(inputs, self.hidden, outputs, sided, self.memory)

    @field_validator("place_values", mode="before")
    @classmethod
    def _a_value_for_each_place(cls, values: Any) -> Any:
        if not isinstance(values, list | tuple | np.ndarray) or len(values) not in (0, len(PLACES)):
            raise ValueError(f"it should have {len(PLACES)} numbers in brackets, for {shown(PLACES)} R from the wall")
        return values

    @field_validator("objective", mode="before")
    @classmethod
    def _known_objective(cls, value: Any) -> Any:
        return as_setting(value, "objective", cls.ARGUMENTS, OBJECTIVES)
