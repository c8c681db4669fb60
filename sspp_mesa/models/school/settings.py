"""The school model's settings."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field, field_validator

from sspp_mesa.brains.protocol import Brain
from sspp_mesa.brains.zaera import ZaeraNet
from sspp_mesa.evolution.experiment import restated
from sspp_mesa.evolution.settings import setting
from sspp_mesa.models.school.motion import Outputs
from sspp_mesa.models.school.presets import PRESETS
from sspp_mesa.models.school.senses import INPUT_NAMES
from sspp_mesa.models.settings import ModelExperiment
from sspp_mesa.models.user_code import UserCode, as_setting

MOST_FISH = 2000
MOST_STEPS = 1_000_000
SAMPLE_EVERY = 10  # steps between the states that an objective sees
# What a user's objective may ask about one fish at one sample.
ARGUMENTS = (
    *("x", "y", "z", "heading", "speed", "age"),
    *("neighbour_distance", "neighbour_angle", "company", "centre_distance", "polarisation"),
)
_TRAVEL = {"objective": "travel"}

Objective = Literal["disperse", "aggregate", "gaussians", "staged", "travel", "forage", "pursuit", "food", "risk"]
GroupSize = Annotated[int, Field(ge=1, le=MOST_FISH, strict=True)]


class SchoolExperiment(ModelExperiment):
    """An experiment with groups of cloned fish. The defaults are the 1996 paper's attempt at schooling."""

    PRESETS = PRESETS
    BRAIN = ("hidden", "senses")

    model: Literal["school"] = setting("school", "Which model is evolved")
    population: int = restated("population", 128)
    generations: int = restated("generations", 100)
    sampling: Literal["hypercube", "uniform"] = restated("sampling", "uniform")
    selection: Literal["roulette", "literal", "rank", "tournament"] = restated("selection", "rank")
    elites: int = restated("elites", 1)
    crossover_rate: float = restated("crossover_rate", 0.7)
    mutation_rate: float = restated("mutation_rate", 1 / 143)
    mutation_size: float = restated("mutation_size", 0.1)
    large_mutation_rate: float = restated("large_mutation_rate", 0.0)

    objective: Objective | UserCode = setting("gaussians", "What scores: one of these, or your own")
    surface_penalty: float = setting(0.0, "Share of the score lost by a life at the surface or the bed", ge=0, le=1)
    crowding: float = setting(
        2.0, "Under `travel`, the power of the share of fish that touch no other", needs=_TRAVEL, ge=0, le=64
    )
    roundness: float = setting(
        0.0, "Under `travel`, the share of the score lost by swimming in a line", needs=_TRAVEL, ge=0, le=1
    )

    fish: int = setting(5, "Clones in a group", "fish", ge=1, le=MOST_FISH)
    rounds: int = setting(1, "Starts on which each genome's group is scored", "starts", ge=1, le=1000)
    extra_groups: tuple[GroupSize, ...] = setting((), "Sizes of further groups, a start each", "fish", max_length=100)
    max_steps: int = setting(2000, "Length of a life", "steps", ge=SAMPLE_EVERY, le=MOST_STEPS)
    scored_steps: int | None = setting(
        None, "How much of a life is scored, from its start; unset is all", "steps", ge=SAMPLE_EVERY, le=MOST_STEPS
    )

    senses: Literal["retina", "rear-grid", "perfect"] = setting(
        "retina", "Lateral line and retina with one rear patch; the same with 2 × 2 behind; or perfect information"
    )
    blind: bool = setting(False, "Sense no other fish: only the surface, the bed and the tank's wall")
    hidden: int = setting(5, "Hidden neurons", "neurons", ge=1, le=32)
    min_thrust: float = setting(0.0, "Least forward thrust", "share of top speed", ge=0, le=1)
    tank_radius: float | None = setting(None, "Radius of an upright tank; unset is open water", "bodies", ge=2, le=1000)

    @property
    def brain(self) -> Brain:
        return ZaeraNet(len(INPUT_NAMES[self.senses]), self.hidden, len(Outputs._fields))

    @property
    def samples(self) -> int:
        """States that an objective sees, counting the start."""
        return min(self.scored_steps or self.max_steps, self.max_steps) // SAMPLE_EVERY + 1

    @field_validator("objective", mode="before")
    @classmethod
    def _known_objective(cls, value: Any) -> Any:
        return as_setting(value, "objective", ARGUMENTS, get_args(Objective))

    @field_validator("extra_groups", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, int) else value
