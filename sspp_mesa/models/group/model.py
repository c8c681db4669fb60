"""The Mesa model. Its agents are the wall model's `SmartParticle`, with more to sense."""

import math
from typing import Any

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.geometry.angles import resultant_length
from sspp_mesa.models.compiling import one_lane
from sspp_mesa.models.group.columns import columns_of
from sspp_mesa.models.group.kernels.hunter import Hunter
from sspp_mesa.models.group.kernels.stages import build_stages
from sspp_mesa.models.group.kernels.state import GroupWorld, spots_in, variant_of, world_of
from sspp_mesa.models.group.objectives import TALLIES, GroupRounds, score_rounds
from sspp_mesa.models.group.settings import MOST_MEMBERS, GroupExperiment
from sspp_mesa.models.group.starts import draw_starts
from sspp_mesa.models.mesa_base.collector import Reporters
from sspp_mesa.models.wall.agents import SmartParticle
from sspp_mesa.models.wall.kernels.single import AT
from sspp_mesa.models.wall.kernels.state import Variant, World
from sspp_mesa.models.wall.model import ArenaModel
from sspp_mesa.models.wall.starts import checked_starts
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.rows import pack


class GroupModel(ArenaModel):
    """Smart particles that sense each other, in one arena, perhaps with food or a hunter.

    It takes what `ArenaModel` takes. `n_agents` is by default the experiment's `group_size`, and `genomes` may give
    each agent its own. An agent senses the others as they were when the step began; `agent.cues` says what it knows.
    `hunter` is None in a world without one.
    """

    EXPERIMENT, USUAL = GroupExperiment, "hunter"

    def __init__(
        self,
        experiment: GroupExperiment | str = "hunter",
        genomes: Any = None,
        starts: Any = None,
        n_agents: int | None = None,
        rng: Any = None,
        agent_class: type[SmartParticle] = SmartParticle,
        agent_reporters: Reporters = None,
        model_reporters: Reporters = None,
        **kwargs: Any,
    ) -> None:
        self._hunter = Hunter(self)
        self._poses: np.ndarray = np.empty((0, 3))
        self._is_settled = self._is_stepping = self._has_begun = False
        arguments: Any = experiment, genomes, starts, n_agents, rng, agent_class, agent_reporters, model_reporters
        super().__init__(*arguments, **kwargs)

    @property
    def hunter(self) -> Hunter | None:
        return self._hunter if self.experiment.hunter else None

    @property
    def rounds(self) -> GroupRounds:  # type: ignore[override]
        """The round so far of every agent in `particles`, living or not, with arrays of shape (agents,)."""
        tallies = np.empty((len(self.particles), TALLIES), np.float32)
        for agent, own in zip(self.particles, tallies, strict=True):
            self._together.tally(self._shared_world, agent._state, 0, own)
        return score_rounds(self.experiment, tallies)

    def others_of(self, agent: SmartParticle) -> tuple[np.ndarray, np.ndarray]:
        """For a rule of your own: the way to each other agent, (others, 2) in px, and its heading in radians.

        They are as they were when this step began. Those out of `sense_range` are left out, and all if it is blind.
        """
        self.settle()
        ways, settings = self._poses[:, :2] - (agent.x, agent.y), self.experiment
        seen = (self._seen != agent.unique_id) & (np.hypot(*ways.T) < (settings.sense_range or math.inf))
        seen &= not settings.blind
        return ways[seen], self._poses[seen, 2]

    def random_start(self) -> np.ndarray:
        return draw_starts(self.experiment, self.rng, 1, 1)[0, 0]

    def disturb(self) -> None:
        for agent in self.living if self._is_settled and not self._is_stepping else ():
            agent.reconsider(is_recorded=False)
        self._is_settled = False

    def settle(self) -> None:
        if not (self._is_settled or self._is_stepping):
            self._run(self._together.look)

    def deregister_agent(self, agent: Any) -> None:
        super().deregister_agent(agent)
        self.disturb()

    def _step_agents(self) -> None:
        """All sense, decide and move. Then they eat, and the hunter strikes and moves."""
        self._is_stepping = True
        try:
            super()._step_agents()
        finally:
            self._is_stepping = False
        self._is_settled = True  # no row of the record holds what they would have done
        self._run(self._together.meet, self._grazed, spots_in(self.experiment.geometry))

    def _run(self, stage: Any, *more: np.ndarray) -> None:
        """A stage of the whole group, which takes their states as one array."""
        agents, is_recorded = list(self.living), self._has_begun and not self._is_settled
        self._is_settled = True
        group = np.array([agent._state for agent in agents], np.float32).reshape(-1, self.variant.rows)
        if agents and not self._has_begun:
            self._together.release(self._shared_world, group, self._hunter.state, 0, spots_in(self.experiment.geometry))
            self._has_begun = True
        if agents:
            stage(self._shared_world, group, self._hunter.state, *more)
        for agent, state in zip(agents, group, strict=True):
            agent._state[:] = state
            agent.reconsider(is_recorded)
        self._poses = group[:, [AT.x, AT.y, AT.heading]] * (1, 1, TAU)
        self._seen = np.array([agent.unique_id for agent in agents])

    def _compile(self) -> tuple[Variant, World]:
        variant, world = variant_of(self.experiment), world_of(self.experiment)
        self._shared_world, self._together = pack(world), one_lane(build_stages, GroupWorld, variant)
        self._grazed = np.zeros((1, math.prod(self.experiment.geometry.grid) + 1), np.float32)
        return variant, world.particle

    def _reporters(self) -> tuple[dict[str, str], dict[str, Any]]:
        return columns_of(self.experiment), {"polarisation": _polarisation, "spread": _spread}

    def _starts(self, given: Any, n_agents: int | None) -> np.ndarray:
        if given is None:
            count = self._count(None, n_agents, self.experiment.group_size, MOST_MEMBERS)
            return draw_starts(self.experiment, self.rng, 1, count)[0]
        if (shape := checked_starts(self.experiment, given).shape)[:-2] == (1,):  # as sspp.draw_starts gives one group
            given = given[0]
        elif len(shape) > 2:
            raise InputError(f"starts has shape {shape}. A model holds one group: pass (agents, 3).")
        return super()._starts(given, n_agents)


def _polarisation(model: GroupModel) -> float:
    """The length of the mean unit heading, from 0 to 1."""
    model.settle()
    headings = model._poses[:, 2]
    return float(resultant_length(np.cos(headings).sum(), np.sin(headings).sum(), len(headings) or math.nan))


def _spread(model: GroupModel) -> float:
    """The mean distance to the centroid, in px."""
    model.settle()
    places = model._poses[:, :2]
    return float(np.hypot(*(places - places.mean(axis=0)).T).mean()) if len(places) else math.nan
