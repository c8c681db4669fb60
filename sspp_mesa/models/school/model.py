"""The Mesa model."""

import math
from typing import Any

import numpy as np
from mesa import DataCollector, Model
from mesa.experimental.continuous_space import ContinuousSpace

from sspp_mesa import gallery
from sspp_mesa.errors import InputError
from sspp_mesa.models.school.agents import Fish, single_stages
from sspp_mesa.models.school.kernels.recorder import COLUMNS
from sspp_mesa.models.school.kernels.stages import strides
from sspp_mesa.models.school.kernels.state import DEPTH, Row, pack_world
from sspp_mesa.models.school.objectives import score_lives
from sspp_mesa.models.school.presets import PRESETS
from sspp_mesa.models.school.problem import controller
from sspp_mesa.models.school.settings import SAMPLE_EVERY, SchoolExperiment
from sspp_mesa.models.school.starts import draw_starts, start_array
from sspp_mesa.models.school.track import Track

_OPEN = [-1e30, 1e30]  # Mesa warns of infinite bounds


class SchoolModel(Model):
    """A group of cloned fish between the bed and the surface.

    Args:
        experiment: an experiment or a preset's name.
        genome: the genes that all share, or "hand-written" for that controller. The default is the preset's
            evolved champion, or a random brain if no champion has these senses and this many genes.
        fish: how many, in place of the experiment's `fish`.
        starts: (fish, 4) as x, y, z and heading (radians). The default is random.
        rng: seeds the random defaults, in place of the experiment's `seed`.
        **kwargs: any setting, such as `blind=True`.
    """

    def __init__(
        self,
        experiment: SchoolExperiment | str = "travel",
        genome: Any = None,
        fish: int | None = None,
        starts: Any = None,
        rng: Any = None,
        **kwargs: Any,
    ) -> None:
        settings = kwargs if fish is None else kwargs | {"fish": fish}
        self.experiment = experiment = SchoolExperiment.for_mesa(experiment, PRESETS, settings)
        seed = experiment.seed if rng is None else rng
        super().__init__(rng=int(seed) if isinstance(seed, np.integer) else seed)
        starts = draw_starts(experiment, self.rng, 1)[0] if starts is None else starts
        checked = start_array(starts, experiment, "(fish, 4)")
        if fish not in (None, len(checked)):
            raise InputError(f"fish = {fish}, but starts has {len(checked)} rows. Leave `fish` out.")
        self.variant, genomes = controller(experiment, self._default_genome() if genome is None else genome)
        if len(genomes) != 1:
            raise InputError(f"A group is made of clones, so pass one genome and not {len(genomes)}.")
        self.genome = genomes[0]
        self.stages, self.world = single_stages(self.variant), pack_world(experiment)
        self.bodies = np.zeros((0, len(Row)), np.float32)  # a line for each fish, oldest first
        self.origin = strides.py_func(checked[0, :2])  # type: ignore[attr-defined]
        self.space = ContinuousSpace([_OPEN, _OPEN, [0, DEPTH]], torus=False, random=self.random, n_agents=len(checked))
        for start in np.asarray(starts, float):
            Fish(self, start)
        self.datacollector = DataCollector(
            model_reporters={"polarisation": _polarisation, "spread": _spread},
            agent_reporters={column: column for column in COLUMNS},
        )
        self._samples: list[list[list[float]]] = []
        self._collect()

    def step(self) -> None:
        """All sense and decide, then all move. `run_model` stops at `max_steps`, and `step` can go on."""
        self.agents.do("step")
        self.agents.do("move")
        if self.agents:
            self.stages.follow(self.bodies, self.origin)
        self._collect()
        self.running = self.steps < self.experiment.max_steps and len(self.agents) > 0

    @property
    def blind(self) -> bool:
        """Whether the fish are cut off from each other. It can be set between steps."""
        return self.experiment.blind

    @blind.setter
    def blind(self, value: bool) -> None:
        self.experiment = self.experiment.replace(blind=value)
        self.world = pack_world(self.experiment)

    def scramble(self) -> None:
        """Point every fish in a random direction."""
        for fish in self.agents:
            fish.heading = self.rng.uniform(-np.pi, np.pi)

    @property
    def track(self) -> Track | None:
        """What an objective sees of the life so far. None for ten steps after the start or a change in size."""
        if len(self._samples) < 2 or not self.agents:
            return None
        return Track(*np.ascontiguousarray(np.transpose(self._samples))[:, None])

    @property
    def score(self) -> float:
        """The objective's value for the life so far, or NaN while there is no `track`."""
        return np.nan if (track := self.track) is None else float(score_lives(track, self.experiment)[0])

    def _collect(self) -> None:
        self.datacollector.collect(self)
        if self._samples and len(self._samples[0]) != len(self.agents):
            self._samples.clear()
        if self.steps % SAMPLE_EVERY == 0 and len(self._samples) < self.experiment.samples:
            self._samples.append([[getattr(fish, name) for name in Track._fields] for fish in self.agents])

    def _default_genome(self) -> np.ndarray:
        name = self.experiment.name if self.experiment.name in gallery.names("school") else "travel"
        genome = gallery.load(name).genome
        fits = self.experiment.senses == "retina" and len(genome) == self.experiment.genes
        return genome if fits else self.rng.random(self.experiment.genes, np.float32)


def _polarisation(model: SchoolModel) -> float:
    """The length of the mean unit heading, from 0 to 1."""
    east, north = model.bodies[:, Row.COS].tolist(), model.bodies[:, Row.SIN].tolist()
    return math.hypot(sum(east), sum(north)) / len(east) if east else math.nan


def _spread(model: SchoolModel) -> float:
    """The mean distance to the centroid, in bodies."""
    places = model.bodies[:, : Row.Z + 1].tolist()  # lists are quicker than NumPy for a few fish
    centroid = [sum(axis) / len(places) for axis in zip(*places, strict=True)]
    return sum(math.dist(place, centroid) for place in places) / len(places) if places else math.nan
