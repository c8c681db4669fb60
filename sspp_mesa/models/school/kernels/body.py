"""A fish's attributes, as views of its rows, and the compiled stages that its `step` calls."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from sspp_mesa.errors import InputError, suggest
from sspp_mesa.models.mesa_base.agent import SmartAgent, finite_number
from sspp_mesa.models.school.kernels.state import STRIDE, Rows
from sspp_mesa.models.school.motion import Outputs, World, next_spin, yaw_for
from sspp_mesa.models.school.senses import INPUT_NAMES
from sspp_mesa.models.school.settings import MOST_FISH
from sspp_mesa.models.school.starts import checked_starts, draw_starts, kernel_starts
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.rows import offsets, row_count

if TYPE_CHECKING:
    from sspp_mesa.models.school.model import SchoolModel

AT = offsets(Rows)


class Group:
    """The bodies of some fish, a line each and oldest first, measured from an `origin` that follows them."""

    def __init__(self, bodies: np.ndarray | None = None, origin: Any = (0.0, 0.0)) -> None:
        self.bodies = np.zeros((0, row_count(Rows)), np.float32) if bodies is None else bodies
        self.origin = np.array(origin)
        self.before: np.ndarray | None = None  # during a step, the bodies as they were when it began

    @contextmanager
    def all_at_once(self) -> Iterator[None]:
        """Meanwhile each fish senses the others as they were, though some have moved."""
        self.before = self.bodies.copy()
        try:
            yield
        finally:
            self.before = None

    def add(self, x: float, y: float) -> int:
        if not len(self.bodies):
            self.origin = np.trunc(np.array([x, y]) / STRIDE) * STRIDE
        self._change(lambda lines: np.pad(lines, [(0, 1), (0, 0)]))
        return len(self.bodies) - 1

    def remove(self, line: int) -> "Group":
        """Take out one fish, as a group of its own."""
        alone = Group(self.bodies[[line]], self.origin)
        self._change(lambda lines: np.delete(lines, line, axis=0))
        return alone

    def _change(self, change: Any) -> None:
        self.bodies, self.before = change(self.bodies), None if self.before is None else change(self.before)


class Inputs(dict[str, float]):
    """A fish's inputs by name. A change reaches the fish."""

    def __init__(self, fish: "Body", values: Any) -> None:
        super().__init__(values)
        self._fish = fish

    def __setitem__(self, name: str, value: float) -> None:
        self.update({name: value})

    def update(self, *values: Any, **more: float) -> None:
        self._fish.inputs = changes = dict(*values, **more)
        super().update(changes)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class Body(SmartAgent):
    AXES = ("x", "y", "z")
    model: "SchoolModel"
    _speed: float | None  # as it was written, until the next move

    def __init__(self, model: "SchoolModel", genome: Any = None, start: Any = None) -> None:
        start = draw_starts(model.experiment, model.rng, 1)[0, 0] if start is None else start
        if len(model.living) >= MOST_FISH:
            raise InputError(f"A group holds up to {MOST_FISH:,} fish.")
        start = _kernel_start(model, start, "start")
        super().__init__(model, genome, model.variant.rows)
        self._stages, self._group = model.stages, model.group
        self._line = self._group.add(start[0], start[1])
        self._sensed = self._decided = False
        self._forget_writes()
        self._load()
        self._put(start)

    def feel(self) -> None:
        """Fill the brain's inputs."""
        self._fill_inputs()
        self._sensed = True

    def think(self) -> None:
        """Put the inputs through the brain, which sets `outputs`."""
        self._stages.decide(self.model.world, self._state, self._group.bodies, self._line)
        self._decided = True
        for row, value in self._held_outputs.items():
            self._group.bodies[self._line, row] = value

    def swim(self) -> None:
        """Make the chosen move."""
        if self._speed is not None:
            self._hold_speed(self._speed)
        self._stages.move(self.model.world, self._group.bodies, self._line)
        self._sensed = self._decided = False
        if self._is_written:
            self._forget_writes()
        self._show(self.x, self.y, self.z)

    def remove(self) -> None:
        """Leave the group, which senses it no more."""
        if self.alive:
            super().remove()
            for fish in self.model.living:
                fish._line -= fish._line > self._line
            self._group, self._line = self._group.remove(self._line), 0

    # These are read for every row of the record, so each is a single call.
    x = property(
        lambda self: self._group.origin.item(AT.x) + self._group.bodies.item(self._line, AT.x),
        lambda self, value: self._place(x=value),
    )
    y = property(
        lambda self: self._group.origin.item(AT.y) + self._group.bodies.item(self._line, AT.y),
        lambda self, value: self._place(y=value),
    )
    z = property(lambda self: self._group.bodies.item(self._line, AT.z), lambda self, value: self._place(z=value))
    heading = property(lambda self: self._row(AT.heading) * TAU, lambda self, value: self._place(heading=value))

    @property
    def speed(self) -> float:
        vx, vy = self._row(AT.vx), self._row(AT.vy)
        return math.sqrt(vx * vx + vy * vy) if self._speed is None else self._speed

    @speed.setter
    def speed(self, value: float) -> None:
        self._speed, self._is_written = finite_number("speed", value, least=0), True

    @property
    def turn(self) -> float:
        return next_spin(self._row(AT.spin), self._row(AT.yaw)) * TAU

    @turn.setter
    def turn(self, value: float) -> None:
        self._choose({AT.yaw: yaw_for(self._row(AT.spin), finite_number("turn", value) / TAU)})

    @property
    def inputs(self) -> dict[str, float]:
        if not (self._sensed and self._group.before is not None):
            self._fill_inputs()
        return Inputs(self, zip(INPUT_NAMES[self.model.variant.senses], self._state.tolist(), strict=False))

    @inputs.setter
    def inputs(self, values: Mapping[str, float]) -> None:
        names = INPUT_NAMES[self.model.variant.senses]
        for name, value in values.items():
            if name not in names:
                raise InputError(f'A fish has no input "{name}". {suggest(str(name), names)}')
            self._state[names.index(name)] = self._held_inputs[names.index(name)] = finite_number(name, value)
            self._is_written = True

    @property
    def outputs(self) -> Outputs:
        return Outputs(*self._group.bodies[self._line, AT.vertical :].tolist())

    @outputs.setter
    def outputs(self, values: Any) -> None:
        if np.shape(values) != (len(Outputs._fields),):
            raise InputError(f"outputs = {values!r:.60}: it should be vertical, forward and yaw.")
        named = zip(Outputs._fields, values, strict=True)
        self._choose({getattr(AT, name): finite_number(name, value, -1, 1) for name, value in named})

    def _row(self, row: int) -> float:
        return self._group.bodies.item(self._line, row)

    def _fill_inputs(self) -> None:
        group = self._group
        self._stages.sense(
            self.model.world, self._state, group.bodies if group.before is None else group.before, self._line
        )
        for row, value in self._held_inputs.items():
            self._state[row] = value

    def _choose(self, rows: dict[int, float]) -> None:
        for row, value in rows.items():
            self._group.bodies[self._line, row] = value
        if not (self._decided and self._group.before is not None):  # the brain has yet to be asked in this step
            self._held_outputs |= rows
        self._is_written = True

    def _forget_writes(self) -> None:
        self._held_inputs: dict[int, float] = {}
        self._held_outputs: dict[int, float] = {}
        self._speed = None
        self._is_written = False

    def _hold_speed(self, speed: float) -> None:
        """Already swim at that speed along the coming heading, and ask for no other."""
        world, heading, body = World(*self.model.world), self.heading + self.turn, self._group.bodies[self._line]
        if not world.thrust_range:
            raise InputError("With min_thrust = 1 a fish has only one speed, so `speed` cannot be set.")
        body[AT.vx], body[AT.vy] = speed * math.cos(heading), speed * math.sin(heading)
        body[AT.forward] = (speed - world.mid_thrust) / world.thrust_range

    def _load(self) -> None:
        self._stages.load(self.model.world, self._state, 0, self._genome)

    def _place(self, **changes: float) -> None:
        old = {"x": self.x, "y": self.y, "z": self.z, "heading": self.heading}
        new = old | {name: finite_number(name, value) for name, value in changes.items()}
        self._put(_kernel_start(self.model, list(new.values()), "position"))

    def _put(self, start: np.ndarray) -> None:
        group, (x, y, z, heading) = self._group, start
        self._stages.place(
            self.model.world, group.bodies, self._line, 0, x - group.origin[0], y - group.origin[1], z, heading
        )
        if group.before is not None and not self._sensed:
            group.before[self._line] = group.bodies[self._line]
        self._show(self.x, self.y, self.z)


def _kernel_start(model: "SchoolModel", start: Any, name: str) -> np.ndarray:
    if np.shape(start) != (4,):
        raise InputError(f"start = {start!r:.60}: it should be x, y, z and heading.")
    try:
        return kernel_starts(checked_starts(model.experiment, [start]))[0]
    except InputError as error:
        raise InputError(str(error).replace("starts", name, 1)) from None
