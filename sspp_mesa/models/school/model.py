"""The Mesa model."""

import math
from typing import Any

import numpy as np

from sspp_mesa.brains.protocol import Brain
from sspp_mesa.errors import InputError
from sspp_mesa.geometry.angles import resultant_length
from sspp_mesa.models.compiling import one_lane
from sspp_mesa.models.mesa_base.collector import Collector, Reporters
from sspp_mesa.models.mesa_base.model import RANDOM, SmartModel
from sspp_mesa.models.mesa_base.space import OPEN, OpenSpace, Space
from sspp_mesa.models.school.agents import Fish
from sspp_mesa.models.school.kernels.body import AT, Group
from sspp_mesa.models.school.kernels.recorder import COLUMNS
from sspp_mesa.models.school.kernels.stages import build_stages
from sspp_mesa.models.school.kernels.state import Variant, controller, pack_world
from sspp_mesa.models.school.motion import DEPTH, World
from sspp_mesa.models.school.objectives import score_lives
from sspp_mesa.models.school.settings import MOST_FISH, SAMPLE_EVERY, SchoolExperiment
from sspp_mesa.models.school.starts import checked_starts, draw_starts
from sspp_mesa.models.school.track import Track


class SchoolModel(SmartModel):
    """A group of fish between the bed and the surface.

    Args:
        experiment: an experiment or a preset's name.
        genome: the genes that all share, (fish, genes), "hand-written" for that controller, or "random" for each
            fish its own. The default is the shipped champion that suits the settings. `genomes` means the same.
        fish: how many, in place of the experiment's `fish`. It may be none. `n_agents` means the same.
        starts: (fish, 4) as x, y, z and heading (radians). The default is random.
        rng: seeds every random draw. With neither this nor `seed`, each model differs.
        agent_class: your own subclass of `Fish`.
        agent_reporters, model_reporters: more for the DataCollector to record, as Mesa takes them.
        **kwargs: any setting, such as `blind=True`.
    """

    EXPERIMENT, AGENT, USUAL = SchoolExperiment, Fish, "travel"

    def __init__(
        self,
        experiment: SchoolExperiment | str = "travel",
        genome: Any = None,
        fish: int | None = None,
        starts: Any = None,
        rng: Any = None,
        agent_class: type[Fish] = Fish,
        agent_reporters: Reporters = None,
        model_reporters: Reporters = None,
        **kwargs: Any,
    ) -> None:
        fish = kwargs.pop("n_agents", None) if fish is None else fish
        genome = kwargs.pop("genomes", None) if genome is None else genome
        super().__init__(experiment, genome, rng, kwargs | ({"fish": fish} if fish else {}))
        starts, radius = self._starts(starts, fish), self.experiment.tank_radius
        across = (-radius, radius) if radius else OPEN
        self.space = (Space if radius else OpenSpace)([across, across, (0, DEPTH)], self.random, len(starts))

        # The fish run the compiled code that evolution runs.
        self.world, self.group = pack_world(self.experiment), Group()
        self.stages = one_lane(build_stages, World, self.variant)

        totals = {"polarisation": _polarisation, "spread": _spread}
        self._populate(
            agent_class,
            starts,
            Collector({name: name for name in COLUMNS}, agent_reporters, totals, model_reporters, {}),
        )
        self._samples: list[list[list[float]]] = []
        self._sample()

    def step(self) -> None:
        """Step every fish once. `run_model` stops at `max_steps`, and `step` can go on."""
        self._catch_up()
        with self.group.all_at_once():
            self.agents.do("step")
        if self.living:
            self.stages.follow(self.world, self.group.bodies, self.group.origin)
        self.datacollector.collect(self)
        self._sample()
        if not self.living or self.steps >= self.experiment.max_steps:
            self.running = False

    @property
    def brain(self) -> Brain:
        return self.variant.brain

    @property
    def genome(self) -> np.ndarray:
        """The genes that a new fish gets."""
        return self.default_genome()

    @property
    def blind(self) -> bool:
        """Whether the fish are cut off from each other. It can be set between steps."""
        return self.experiment.blind

    @blind.setter
    def blind(self, value: bool) -> None:
        self._experiment = self.experiment.replace(blind=value)
        self.world = pack_world(self.experiment)

    def scramble(self) -> None:
        """Point every fish in a random direction."""
        for fish in self.living:
            fish.heading = self.rng.uniform(-np.pi, np.pi)

    @property
    def track(self) -> Track | None:
        """What an objective sees of the life so far. None for ten steps after the start or a change in size."""
        if len(self._samples) < 2 or not self.living:
            return None
        return Track(*np.ascontiguousarray(np.transpose(self._samples))[:, None])

    @property
    def score(self) -> float:
        """The objective's value for the life so far, or NaN while there is no `track`."""
        return np.nan if (track := self.track) is None else float(score_lives(track, self.experiment)[0])

    def _sample(self) -> None:
        if self._samples and len(self._samples[0]) != len(self.living):
            self._samples.clear()
        if self.steps % SAMPLE_EVERY == 0 and len(self._samples) < self.experiment.samples:
            self._samples.append([[getattr(fish, name) for name in Track._fields] for fish in self.living])

    def _checked(self, genomes: Any) -> Any:
        self.variant = Variant.of(self.experiment, genomes)
        if isinstance(genomes, str) and genomes != RANDOM:
            _, genomes = controller(self.experiment, genomes)
        return super()._checked(genomes)

    def _starts(self, given: Any, fish: int | None) -> np.ndarray:
        if given is None:
            count = self._count(None, fish, self.experiment.fish, MOST_FISH)
            return draw_starts(self.experiment, self.rng, 1, count)[0] if count else np.empty((0, 4))
        starts = checked_starts(self.experiment, given)
        if starts.ndim != 2 or self._count(starts, fish, len(starts), MOST_FISH) != len(starts):
            raise InputError(f"starts has shape {starts.shape}. It should be (fish, 4), with a row for each fish.")
        return starts


def _polarisation(model: SchoolModel) -> float:
    """The length of the mean unit heading, from 0 to 1."""
    east, north = model.group.bodies[:, AT.cos].tolist(), model.group.bodies[:, AT.sin].tolist()
    return float(resultant_length(sum(east), sum(north), len(east))) if east else math.nan


def _spread(model: SchoolModel) -> float:
    """The mean distance to the centroid, in bodies."""
    places = model.group.bodies[:, : AT.z + 1].tolist()  # lists are quicker than NumPy for a few fish
    centroid = [sum(axis) / len(places) for axis in zip(*places, strict=True)]
    return sum(math.dist(place, centroid) for place in places) / len(places) if places else math.nan
