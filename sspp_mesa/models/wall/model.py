"""The Mesa model."""

import math
from collections import Counter
from typing import Any, ClassVar

import numpy as np

from sspp_mesa.models.compiling import one_lane
from sspp_mesa.models.mesa_base.collector import Collector, Reporters
from sspp_mesa.models.mesa_base.model import SmartModel
from sspp_mesa.models.mesa_base.space import Space
from sspp_mesa.models.problem import paired
from sspp_mesa.models.wall.agents import SmartParticle
from sspp_mesa.models.wall.columns import attrs_of, columns_of
from sspp_mesa.models.wall.kernels.sensing import variant_of
from sspp_mesa.models.wall.kernels.single import build_single
from sspp_mesa.models.wall.kernels.state import Variant, World, world_of
from sspp_mesa.models.wall.objectives import TALLIES, Rounds, score_rounds
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import HEADINGS, checked_starts, draw_starts, kernel_starts, with_keys
from sspp_mesa.numerics.rows import pack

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

    EXPERIMENT: ClassVar[Any] = WallExperiment
    AGENT, USUAL = SmartParticle, "reference"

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
        arena, starts = self.experiment.geometry, self._starts(starts, n_agents)
        bounds = [[-_MARGIN, arena.width + _MARGIN], [-_MARGIN, arena.height + _MARGIN]]
        self.space = Space(bounds, self.random, len(starts))
        self.unforeseen: dict[Any, bool] = {}  # agents that were changed, and whether by an override
        self.moves: dict[int, tuple[float, float]] = {}  # the turn and the length that those have made in this step
        self._lives: Counter[bytes] = Counter()

        # The agents run the compiled code that evolution runs. Here the model, and not that code, counts the steps.
        self.variant, world = self._compile()
        self.world = pack(world._replace(max_steps=math.inf))
        self.stages = one_lane(build_single, World, self.variant)

        columns, totals = self._reporters()
        columns |= {"turn": "next_turn"} if self.experiment.turn_noise else {}
        collector = Collector(columns, agent_reporters, totals, model_reporters, attrs_of(self.experiment))
        self._populate(agent_class, starts, collector)

    def step(self) -> None:
        """Step every living agent once, in the order of their birth. It stops when none is left, or at `max_steps`."""
        if not self.running:
            return
        self.settle()
        for agent in self._catch_up():
            agent.take_jump()
        self._step_agents()
        self.datacollector.collect(self)
        if not self.living or self.steps >= self.experiment.max_steps:
            self.running = False

    @property
    def rounds(self) -> Rounds:
        """The round so far of every agent in `particles`, living or not, with arrays of shape (agents,)."""
        return score_rounds(self.experiment, np.reshape([agent.tallies for agent in self.particles], (-1, TALLIES)))

    def random_start(self) -> np.ndarray:
        """For an agent that is given none."""
        return draw_starts(self.experiment, self.rng, len(HEADINGS))[len(self.particles) % len(HEADINGS)]

    def keyed(self, genome: np.ndarray, start: np.ndarray) -> np.ndarray:
        """A new agent's start, with the key that the fast path would give its noise."""
        if not self.experiment.is_noisy:
            return start
        life = (np.concatenate([genome, kernel_starts(start)]) + np.float32(0)).tobytes()
        self._lives[life] += 1
        return with_keys(self.experiment, start, self._lives[life] - 1)

    def disturb(self) -> None:
        """An agent has been put somewhere. Alone, that is nothing to the others."""

    def settle(self) -> None:
        """Bring up to date what agents know of each other."""

    def take_moves(self) -> dict[int, dict[str, float]]:
        for agent in self.unforeseen:
            if (jump := agent.take_jump()) and agent.unique_id in self.moves:  # its heading was written after its move
                turn, length = self.moves[agent.unique_id]
                self.moves[agent.unique_id] = turn + jump, length
        self.unforeseen = {agent: overrides for agent, overrides in self.unforeseen.items() if agent.alive}
        moves, self.moves = self.moves, {}
        return {agent: _as_attributes(*move) for agent, move in moves.items()}

    def undecided(self) -> dict[int, dict[str, float]]:
        overriding = (agent for agent, overrides in self.unforeseen.items() if overrides)
        return {agent.unique_id: _as_attributes(math.nan, math.nan) for agent in overriding}

    def _step_agents(self) -> None:
        self.moves, changed = {}, list(self.unforeseen)
        self.agents.do("step")
        for agent in changed:
            if agent.alive and agent.unique_id not in self.moves:
                agent.stay()

    def _compile(self) -> tuple[Variant, World]:
        return variant_of(self.experiment), world_of(self.experiment)

    def _reporters(self) -> tuple[dict[str, str], dict[str, Any]]:
        return {name: name for name in columns_of(self.experiment)}, {"alive": _alive, "mean_cells": _mean_cells}

    def _starts(self, given: Any, n_agents: int | None) -> np.ndarray:
        if given is None:
            return draw_starts(self.experiment, self.rng, self._count(None, n_agents, 1, MOST_AGENTS))
        _, starts = paired(np.empty((1, 0)), checked_starts(self.experiment, given), "agents", "3")
        return np.broadcast_to(starts, (self._count(starts, n_agents, 1, MOST_AGENTS), 3))


def _as_attributes(turn: float, length: float) -> dict[str, float]:
    return {"turn": turn, "next_turn": turn, "speed": length}


def _alive(model: ArenaModel) -> int:
    return len(model.living)


def _mean_cells(model: ArenaModel) -> float:
    return sum(len(agent.visited) for agent in model.particles) / len(model.particles) if model.particles else math.nan
