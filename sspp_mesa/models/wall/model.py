"""The Mesa model."""

import math
from typing import Any

import numpy as np

from sspp_mesa.models.compiling import one_lane
from sspp_mesa.models.mesa_base.collector import Collector, Reporters
from sspp_mesa.models.mesa_base.model import SmartModel
from sspp_mesa.models.mesa_base.space import Space
from sspp_mesa.models.problem import paired
from sspp_mesa.models.wall.agents import SmartParticle
from sspp_mesa.models.wall.columns import attrs_of, columns_of
from sspp_mesa.models.wall.kernels.single import build_single
from sspp_mesa.models.wall.kernels.state import Variant, World, pack_world
from sspp_mesa.models.wall.objectives import TALLIES, Rounds, score_rounds
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import checked_starts, draw_starts

MOST_AGENTS = 100_000
_MARGIN = 0.01  # px: a point on a wall may round to just outside, where the space would raise


class ArenaModel(SmartModel):
    """Smart particles in one arena. Unless you make them, they do not sense each other.

    Args:
        experiment: an experiment or a preset's name.
        genomes: (agents, genes), one genome for all, or "random". The default is the shipped champion that suits
            the settings.
        starts: (agents, 3) as x, y (px) and heading (radians), or one start for all. The default is random.
        n_agents: how many agents, where neither array says. The default is one, and it may be none.
        rng: seeds every random draw. With neither this nor `seed`, each model differs.
        agent_class: your own subclass of `SmartParticle`.
        agent_reporters, model_reporters: more for the DataCollector to record, as Mesa takes them.
        **kwargs: any setting, such as `speed=5`.
    """

    EXPERIMENT, AGENT, USUAL = WallExperiment, SmartParticle, "reference"

    def __init__(
        self,
        experiment: WallExperiment | str = "reference",
        genomes: Any = None,
        starts: Any = None,
        n_agents: int | None = None,
        rng: Any = None,
        agent_class: type[SmartParticle] = SmartParticle,
        agent_reporters: Reporters = None,
        model_reporters: Reporters = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(experiment, genomes, rng, kwargs)
        settings, arena = self.experiment, self.experiment.geometry
        starts = self._starts(starts, n_agents)
        bounds = [[-_MARGIN, arena.width + _MARGIN], [-_MARGIN, arena.height + _MARGIN]]
        self.space = Space(bounds, self.random, len(starts))

        # The agents run the compiled code that evolution runs. Here the model, and not that code, counts the steps.
        self.variant, self.world = Variant.of(settings), pack_world(settings, max_steps=math.inf)
        self.stages = one_lane(build_single, World, self.variant)
        self.unforeseen: dict[Any, bool] = {}  # agents that were changed, and whether by an override
        self.moves: dict[int, dict[str, float]] = {}  # what those have done in this step

        totals = {"alive": _alive, "mean_cells": _mean_cells}
        collector = Collector(columns_of(settings), agent_reporters, totals, model_reporters, attrs_of(settings))
        self._populate(agent_class, starts, collector)

    def step(self) -> None:
        """Step every living agent once, in the order of their birth. It stops when none is left, or at `max_steps`."""
        if not self.running:
            return
        for agent in self._catch_up():
            agent.take_jump()
        self.moves, changed = {}, list(self.unforeseen)
        self.agents.do("step")
        for agent in changed:
            if agent.alive and agent.unique_id not in self.moves:
                agent.stay()
        self.datacollector.collect(self)
        if not self.living or self.steps >= self.experiment.max_steps:
            self.running = False

    @property
    def rounds(self) -> Rounds:
        """The round so far of every agent in `particles`, living or not, with arrays of shape (agents,)."""
        return score_rounds(self.experiment, np.reshape([agent.tallies for agent in self.particles], (-1, TALLIES)))

    def take_moves(self) -> dict[int, dict[str, float]]:
        for agent in self.unforeseen:
            if (turn := agent.take_jump()) and agent.unique_id in self.moves:  # its heading was written after its move
                self.moves[agent.unique_id]["turn"] += turn
        self.unforeseen = {agent: overrides for agent, overrides in self.unforeseen.items() if agent.alive}
        moves, self.moves = self.moves, {}
        return moves

    def undecided(self) -> dict[int, dict[str, float]]:
        unknown = {"turn": math.nan, "speed": math.nan}
        return {agent.unique_id: unknown for agent, overrides in self.unforeseen.items() if overrides}

    def _starts(self, given: Any, n_agents: int | None) -> np.ndarray:
        if given is None:
            return draw_starts(self.experiment, self.rng, self._count(None, n_agents, 1, MOST_AGENTS))
        _, starts = paired(np.empty((1, 0)), checked_starts(self.experiment, given), "agents", "3")
        return np.broadcast_to(starts, (self._count(starts, n_agents, 1, MOST_AGENTS), 3))


def _alive(model: ArenaModel) -> int:
    return len(model.living)


def _mean_cells(model: ArenaModel) -> float:
    return sum(len(agent.visited) for agent in model.particles) / len(model.particles) if model.particles else math.nan
