"""A Mesa model that runs for as long as it is watched. Its brains can be changed, and its hunter steered."""

from threading import Lock
from typing import Any

import numpy as np
from mesa import DataCollector

from sspp_mesa.geometry.angles import resultant_length
from sspp_mesa.geometry.arenas import CELL
from sspp_mesa.models.group.model import GroupModel
from sspp_mesa.models.group.motion import hunters_turn
from sspp_mesa.models.group.senses import FAR, Inputs
from sspp_mesa.models.group.settings import GroupExperiment
from sspp_mesa.models.wall.agents import SmartParticle
from sspp_mesa.models.wall.kernels.state import BRAIN_ROW
from sspp_mesa.numerics.maths import TAU, F

STEPS = 100_000  # over an hour of watching
FULL_INPUT = 127  # inputs travel as bytes

_INPUTS = slice(BRAIN_ROW, BRAIN_ROW + len(Inputs._fields))
# Each Mesa step lets go of the GIL many times, so tanks stepped at once would spend their time handing it over.
_stepping = Lock()

Aim = tuple[float, float] | None


class _Shown(SmartParticle):
    def row(self) -> tuple[float, ...]:
        """Its pose, the turn that it is about to choose, its dangers so far, its neighbour's distance, its inputs."""
        cues, turn = self.cues, self.turn  # asking for the turn fills the inputs
        hits = cues.catches + cues.ambushes
        return self.x, self.y, self.heading, turn, hits, cues.catches, cues.neighbour_distance, *self._state[_INPUTS]


class Tank:
    """If `steered`, the hunter turns towards the visitor's aim and not towards the nearest agent, and no faster."""

    def __init__(self, experiment: GroupExperiment, genome: np.ndarray, agents: int, seed: int, steered: bool) -> None:
        self.experiment, self.genome, self.steered = experiment, genome, steered
        changes: dict[str, Any] = {"hunter": True, "hunter_turn": 0} if steered else {}
        self.model = GroupModel(
            experiment, genome, n_agents=agents, rng=seed, agent_class=_Shown, max_steps=STEPS, **changes
        )
        self.model.datacollector = DataCollector()  # its rows would cost five times as much as the steps
        first = self._frame()
        self._step(None)  # this may compile, which must not hold up other visitors' tanks
        self.opening = self._view([first, self._frame()])

    def setting(self) -> dict[str, Any]:
        """What the page needs to draw it."""
        experiment, arena = self.experiment, self.experiment.geometry
        shape = {"width": arena.width, "height": arena.height, "rings": [ring.tolist() for ring in arena.rings]}
        food = {"cell": CELL, "regrowth": experiment.regrowth} if experiment.food else None
        senses = {"inputs": Inputs._fields, "fullInput": FULL_INPUT}
        return {"arena": shape, "body": experiment.body, "food": food, "steps": STEPS, **senses}

    def give(self, genome: np.ndarray) -> None:
        """Every agent has this brain from the next step on."""
        if not np.array_equal(genome, self.genome):
            self.genome = genome
            for agent in self.model.particles:
                agent.genome = genome

    def take(self, steps: int, aim: Aim = None) -> dict[str, Any]:
        """The next steps, with a line for each in every array."""
        frames = []
        with _stepping:
            for _ in range(steps):
                self._step(aim)
                frames.append(self._frame())
        return self._view(frames)

    def _step(self, aim: Aim) -> None:
        if self.steered and aim and (hunter := self.model.hunter):
            way = hunter.heading / TAU, aim[0] - hunter.x, aim[1] - hunter.y, 0, self.experiment.hunter_turn / TAU
            hunter.heading += TAU * hunters_turn(*map(F, way))
        self.model.step()

    def _frame(self) -> tuple[list[Any], Any]:
        hunter = self.model.hunter
        return [agent.row() for agent in self.model.particles], hunter and (hunter.x, hunter.y, hunter.heading)

    def _view(self, frames: list[tuple[list[Any], Any]]) -> dict[str, Any]:
        rows = np.array([agents for agents, _ in frames])
        heading, catches, nearest = rows[..., 2], rows[..., 5], rows[..., 6]
        sensed = nearest < FAR
        with np.errstate(invalid="ignore"):  # NaN if none has a neighbour
            apart = (nearest * sensed).sum(axis=1) / sensed.sum(axis=1) / self.experiment.body
        return {
            "agents": rows[..., :5],
            "inputs": (rows[..., 7:].clip(-1, 1) * FULL_INPUT).round().astype(np.int8),
            "hunter": np.array([hunter for _, hunter in frames]) if self.model.hunter else None,
            "polarisation": resultant_length(np.cos(heading).sum(axis=1), np.sin(heading).sum(axis=1), rows.shape[1]),
            "nearest": apart,
            "catches": catches.sum(axis=1),
        }
