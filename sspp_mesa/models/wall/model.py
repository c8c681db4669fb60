"""The Mesa model."""

from typing import Any

import numpy as np
import pandas as pd
from mesa import DataCollector, Model
from mesa.experimental.continuous_space import ContinuousSpace

from sspp_mesa import gallery
from sspp_mesa.errors import InputError
from sspp_mesa.models.wall.agents import SmartParticle, build_body
from sspp_mesa.models.wall.columns import attrs_of, columns_of
from sspp_mesa.models.wall.kernels.stages import Variant
from sspp_mesa.models.wall.kernels.state import pack_world
from sspp_mesa.models.wall.objectives import Rounds, score_rounds
from sspp_mesa.models.wall.presets import PRESETS
from sspp_mesa.models.wall.problem import WallProblem
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import checked_starts, random_starts
from sspp_mesa.numerics.arrays import finite_array, genome_array

MOST_AGENTS = 100_000
_MARGIN = 0.01  # px: a point on a wall may round to just outside, where the space would raise


class ArenaModel(Model):
    """Smart particles in one arena. They do not sense each other, so each lives as if alone.

    Args:
        experiment: an experiment or a preset's name.
        genomes: (agents, genes), or one genome for all. The default is the preset's evolved champion,
            or random brains if no champion has this many genes.
        starts: (agents, 3) as x, y (px) and heading (radians), or one start for all. The default is random.
        n_agents: how many agents, where neither array says.
        rng: seeds the random defaults, in place of the experiment's `seed`.
        **kwargs: any setting, such as `speed=5`.
    """

    running: bool

    def __init__(
        self,
        experiment: WallExperiment | str = "reference",
        genomes: Any = None,
        starts: Any = None,
        n_agents: int = 1,
        rng: Any = None,
        **kwargs: Any,
    ) -> None:
        self.experiment = experiment = WallExperiment.for_mesa(experiment, PRESETS, kwargs)
        seed = experiment.seed if rng is None else rng
        super().__init__(rng=int(seed) if isinstance(seed, np.integer) else seed)
        genomes, starts = self._cast(genomes, starts, n_agents)
        self.variant, self.world = Variant.of(experiment), pack_world(experiment)
        self.body = build_body(self.variant)
        arena = experiment.geometry
        bounds = [[-_MARGIN, arena.width + _MARGIN], [-_MARGIN, arena.height + _MARGIN]]
        self.space = ContinuousSpace(bounds, torus=False, random=self.random, n_agents=len(starts))
        # Unlike `agents`, this keeps those that have died.
        self.particles = [SmartParticle(self, genome, start) for genome, start in zip(genomes, starts, strict=True)]
        self.datacollector = _ArenaCollector(experiment)
        self.datacollector.collect(self)

    def step(self) -> None:
        """Move every living agent once. The model stops when none is left, or at `max_steps`."""
        if self.running:
            self.agents.do("step")
            self.datacollector.collect(self)
            self.running = len(self.agents) > 0 and self.steps < self.experiment.max_steps

    @property
    def rounds(self) -> Rounds:
        """Every agent's round so far, with arrays of shape (agents,)."""
        return score_rounds(self.experiment, np.array([particle.tallies for particle in self.particles]))

    def _cast(self, genomes: Any, starts: Any, n_agents: int) -> tuple[np.ndarray, np.ndarray]:
        """A genome and a start for each agent."""
        experiment = self.experiment
        genomes = None if genomes is None else genome_array(genomes, experiment.genes)
        starts = None if starts is None else np.atleast_2d(finite_array(starts, "starts"))
        count = next((len(given) for given in (genomes, starts) if given is not None and len(given) != 1), n_agents)
        if not isinstance(count, int | np.integer) or not 1 <= count <= MOST_AGENTS:
            raise InputError(f"{count!r} agents: the Mesa model takes 1 to {MOST_AGENTS:,}. For more, use sspp.record.")
        if starts is None:
            starts = random_starts(experiment, self.rng, count)
        if genomes is None:
            genomes = gallery.load(experiment.name if experiment.name in PRESETS else "reference").genome
            if len(genomes) != experiment.genes:
                genomes = self.rng.uniform(*WallProblem.gene_range, (count, experiment.genes))
        genomes = np.broadcast_to(genomes, (count, experiment.genes)).astype(np.float32, order="C")
        return genomes, checked_starts(experiment, starts, (count, 3), "(agents, 3)")


class _ArenaCollector(DataCollector):
    """Mesa's collector, whose agents' frame also says which arena it comes from."""

    def __init__(self, experiment: WallExperiment) -> None:
        super().__init__(
            model_reporters={"alive": _alive, "mean_cells": _mean_cells},
            agent_reporters={column: column for column in columns_of(experiment)},
        )
        self._experiment = experiment

    def get_agent_vars_dataframe(self) -> pd.DataFrame:
        frame = super().get_agent_vars_dataframe()
        frame.attrs = attrs_of(self._experiment)
        return frame


def _alive(model: ArenaModel) -> int:
    return len(model.agents)


def _mean_cells(model: ArenaModel) -> float:
    return sum(particle.cells for particle in model.particles) / len(model.particles)
