"""The school model's settings."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from sspp_mesa.evolution.settings import Experiment, restated, setting

MOST_FISH = 2000
MOST_STEPS = 1_000_000
SAMPLE_EVERY = 10  # steps between the states that an objective sees
INPUTS = {"retina": 16, "rear-grid": 19, "perfect": 9}
OUTPUTS = 3
_TRAVEL = {"objective": "travel"}

Objective = Literal["disperse", "aggregate", "gaussians", "staged", "travel", "forage", "pursuit", "food", "risk"]
GroupSize = Annotated[int, Field(ge=1, le=MOST_FISH, strict=True)]


class SchoolExperiment(Experiment):
    """An experiment with groups of cloned fish. The defaults are the 1996 paper's attempt at schooling."""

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

    objective: Objective = setting("gaussians", "What scores")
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
    def inputs(self) -> int:
        """Input neurons."""
        return INPUTS[self.senses]

    @property
    def genes(self) -> int:
        """The genome's length: two genes for each neuron, and one for each connection."""
        return 2 * (self.inputs + self.hidden + OUTPUTS) + self.hidden * (self.inputs + OUTPUTS)

    @property
    def samples(self) -> int:
        """States that an objective sees, counting the start."""
        return min(self.scored_steps or self.max_steps, self.max_steps) // SAMPLE_EVERY + 1

    @field_validator("extra_groups", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, int) else value
