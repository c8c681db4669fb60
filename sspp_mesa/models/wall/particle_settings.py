"""The settings of a smart particle and its arena, whether it is alone or in a group."""

from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import field_validator, model_validator

from sspp_mesa.evolution.settings import ABOVE_ZERO, setting, shown
from sspp_mesa.geometry.arenas import LARGEST_SIDE, Arena, Ring, build_arena
from sspp_mesa.models.settings import ModelExperiment
from sspp_mesa.models.user_code import UserCode, as_setting

_LEAST_SPACINGS = 100  # of float32, in a step or the range of a turn: rounding then moves it by under 1%
_SIDE: dict[str, Any] = {"ge": 1, "le": LARGEST_SIDE}

# The settings that give each kind of arena its shape.
ARENA_SETTINGS = {
    "square": ("size",),
    "rectangle": ("width", "height"),
    "circle": ("radius",),
    "polygon": ("outline", "obstacles"),
}


class ParticleExperiment(ModelExperiment):
    # What a user's function may take.
    ARGUMENTS: ClassVar[tuple[str, ...]] = (
        "x",
        "y",
        "heading",
        "wall_distance",
        "wall_angle",
        "turn",
        "speed",
        "age",
        "noise",
    )

    speed: float = setting(50.0, "Length of a step; with `variable_speed`, the longest", "px", gt=0, le=LARGEST_SIDE)
    turn_penalty: float = setting(0.0, "Cost of turning", "points per rad²", ge=0, le=1e6)
    max_turn: float = setting(6.28, "Range of a turn, half of it each way", "rad", ge=0, le=6.2832)
    max_steps: int = setting(5000, "Longest life", "steps", ge=1, le=1_000_000)
    turn_noise: float = setting(0.0, "Standard deviation of the noise added to each turn", "rad", ge=0, le=10)
    sense_noise: float = setting(0.0, "Standard deviation of the noise added to each input", ge=0, le=10)

    hidden: int = setting(3, "Hidden neurons", "neurons", ge=1, le=32)
    mirror: bool = setting(False, "Treat left and right alike, by also judging the mirrored scene")
    memory: bool = setting(False, "Let each hidden neuron hear them all as they were a step before")
    variable_noise: bool = setting(
        False, "Add an output, which sets the share of `turn_noise` used", needs={"turn_noise": ABOVE_ZERO}
    )
    senses: tuple[UserCode, ...] = setting((), "Further inputs of your own", max_length=8)

    arena: Literal["square", "rectangle", "circle", "polygon"] = setting("square", "The arena's shape")
    size: float = setting(600.0, "Side of the square", "px", {"arena": "square"}, **_SIDE)
    width: float = setting(900.0, "Width of the rectangle", "px", {"arena": "rectangle"}, **_SIDE)
    height: float = setting(600.0, "Height of the rectangle", "px", {"arena": "rectangle"}, **_SIDE)
    radius: float = setting(300.0, "Radius of the circle", "px", {"arena": "circle"}, ge=0.5, le=LARGEST_SIDE / 2)
    outline: Ring = setting((), "Corners of the polygon, as [x, y] pairs in order", "px", {"arena": "polygon"})
    obstacles: tuple[Ring, ...] = setting(
        (), "Polygons inside the outline, which count as walls", "px", {"arena": "polygon"}
    )

    @property
    def geometry(self) -> Arena:
        """The arena that these settings describe."""
        return build_arena(self.arena, *(getattr(self, name) for name in ARENA_SETTINGS[self.arena]))

    @property
    def is_noisy(self) -> bool:
        """Whether a life may draw random numbers."""
        return bool(self.turn_noise or self.sense_noise or self.user_code)

    def faults(self) -> list[str]:
        """Also a step or a turn so small that float32 would round much of it away."""
        faults, side = super().faults(), max(self.geometry.width, self.geometry.height)
        for name, largest, where in ("speed", side, f" in an arena {side:g} px wide"), ("max_turn", np.pi, ""):
            least = float(f"{_LEAST_SPACINGS * np.spacing(np.float32(largest)):.1g}")
            if 0 < getattr(self, name) < least:
                value = shown(getattr(self, name))
                faults.append(
                    f"{name} = {value} is too small for float32{where}, which would round it. Use {least:g} or more."
                )
        return faults

    @field_validator("senses", mode="before")
    @classmethod
    def _known_senses(cls, value: Any) -> Any:
        senses = value if isinstance(value, list | tuple) else [value]
        return [as_setting(sense, "sense", cls.ARGUMENTS) for sense in senses]

    @model_validator(mode="after")
    def _arena_is_usable(self) -> Self:
        if self.speed > (across := 2 * self.geometry.clearance):
            raise ValueError(
                f"the arena is smaller than one step: it is {across:g} px across, and speed = {self.speed:g}. "
                "Enlarge the arena or lower the speed"
            )
        return self
