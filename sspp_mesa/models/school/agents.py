"""The Mesa agent."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from mesa.experimental.continuous_space import ContinuousSpaceAgent

from sspp_mesa.models.school.kernels.stages import Stages, Variant, build_stages
from sspp_mesa.models.school.kernels.state import Row, unpack_world
from sspp_mesa.models.school.senses import INPUT_NAMES
from sspp_mesa.models.school.starts import start_array
from sspp_mesa.numerics.compile import Compiled, kernel
from sspp_mesa.numerics.maths import TAU

if TYPE_CHECKING:
    from sspp_mesa.models.school.model import SchoolModel


class Outputs(NamedTuple):
    """What a fish has decided, each within [-1, 1]. Positive is up, faster, and to the left."""

    vertical: float
    forward: float
    yaw: float


@lru_cache(maxsize=64)
def single_stages(variant: Variant) -> Stages:
    """The fast path's own stages, compiled for one group. So a fish lives the very life that was scored."""
    _load, _place, _sense, _decide, _move, _follow = build_stages(variant, 1)

    def load(s: np.ndarray, genome: np.ndarray) -> None:
        _load(s, 0, genome)

    def place(group: np.ndarray, me: int, x: float, y: float, z: float, heading: float) -> None:
        _place(group, me, 0, x, y, z, heading)

    def sense(s: np.ndarray, group: np.ndarray, me: int, world: np.ndarray) -> None:
        _sense(s, group, me, unpack_world(world))

    def decide(s: np.ndarray, group: np.ndarray, me: int) -> None:
        _decide(s, group, me)

    def move(group: np.ndarray, me: int, world: np.ndarray) -> None:
        _move(group, me, unpack_world(world))

    def follow(group: np.ndarray, origin: np.ndarray) -> None:
        _follow(group, origin)

    stages: list[Compiled] = [load, place, sense, decide, move, follow]
    return Stages(*(kernel(stage, variant) for stage in stages))


class Fish(ContinuousSpaceAgent):
    """A fish that a small neural network steers. Lengths are in body diameters, and z is up.

    `position` and `heading` (radians counter-clockwise from +x, in [-π, π]) can be set between steps.
    """

    model: "SchoolModel"

    def __init__(self, model: "SchoolModel", start: Any) -> None:
        super().__init__(model.space, model)
        self._brain = np.zeros(model.variant.brain_rows, np.float32)
        model.stages.load(self._brain, model.genome)
        self._line = len(model.bodies)
        model.bodies = np.vstack([model.bodies, np.zeros(len(Row), np.float32)])
        self._place(start)

    def step(self) -> None:
        """Sense and decide. No fish moves until all have."""
        self.sense()
        self.decide()

    def sense(self) -> None:
        """Take in the other fish, the surface and the bed."""
        model = self.model
        model.stages.sense(self._brain, model.bodies, self._line, model.world)

    def decide(self) -> None:
        """Put the senses through the network."""
        self.model.stages.decide(self._brain, self.model.bodies, self._line)

    def move(self) -> None:
        """Turn, swim and climb as decided."""
        model = self.model
        model.stages.move(model.bodies, self._line, model.world)
        self._show()

    def remove(self) -> None:
        """Leave the group, which senses it no more."""
        super().remove()
        self.model.bodies = np.delete(self.model.bodies, self._line, axis=0)
        for fish in self.model.agents:
            fish._line -= fish._line > self._line

    @property
    def position(self) -> np.ndarray:
        """x, y and z. Assign a whole new position: this is a copy."""
        return np.array([self.x, self.y, self.z])

    @position.setter
    def position(self, value: Any) -> None:
        self._place([*value, self.heading])

    @property
    def heading(self) -> float:
        return self.model.bodies.item(self._line, Row.HEADING) * TAU

    @heading.setter
    def heading(self, value: float) -> None:
        self._place([self.x, self.y, self.z, value])

    @property
    def speed(self) -> float:
        """Horizontal, in bodies a step."""
        vx, vy = self.model.bodies[self._line, Row.VX : Row.VZ].tolist()
        return math.sqrt(vx * vx + vy * vy)

    @property
    def inputs(self) -> dict[str, float]:
        """What it senses from where it is now, by the name of each sensor."""
        self.sense()
        return dict(zip(INPUT_NAMES[self.model.variant.senses], self._brain.tolist(), strict=False))

    @property
    def outputs(self) -> Outputs:
        """Its last decision."""
        return Outputs(*self.model.bodies[self._line, Row.VERTICAL :].tolist())

    def _place(self, start: Any) -> None:
        model = self.model
        x, y, z, heading = start_array([start], model.experiment, "one row")[0]
        model.stages.place(model.bodies, self._line, x - model.origin[0], y - model.origin[1], z, heading)
        self._show()

    def _show(self) -> None:
        (x, y, self.z), (east, north) = self.model.bodies[self._line, :3].tolist(), self.model.origin.tolist()
        self.x, self.y = east + x, north + y
        # The stages keep a fish in the water, so this writes to the space's own row and skips its bounds check.
        super().position[:] = self.x, self.y, self.z
