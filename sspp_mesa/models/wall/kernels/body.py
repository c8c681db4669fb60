"""A smart particle's attributes, as views of its rows, and the compiled stages that its `step` calls."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.models.mesa_base.agent import SmartAgent, Snapshot, finite_number
from sspp_mesa.models.wall.columns import signed
from sspp_mesa.models.wall.kernels.single import AT, LIFE
from sspp_mesa.models.wall.kernels.state import BRAIN_ROW
from sspp_mesa.models.wall.objectives import TALLIES
from sspp_mesa.models.wall.starts import checked_starts, kernel_starts
from sspp_mesa.numerics.maths import TAU

if TYPE_CHECKING:
    from sspp_mesa.models.wall.model import ArenaModel

_METHODS = ("step", "sense", "decide", "move", "feel_wall", "think", "turn_and_advance")


class Body(SmartAgent):
    """Row t of the record holds the turn that leads to row t + 1, which a step has not yet decided when that row is
    taken. If the class overrides nothing, the brain is asked ahead. Otherwise the row is amended after the move.
    """

    model: "ArenaModel"

    def __init__(self, model: "ArenaModel", genome: Any = None, start: Any = None) -> None:
        if start is None:
            start = model.random_start()
        start = checked_start(model, start)
        super().__init__(model, genome, model.variant.rows)
        self._stages, self._world = model.stages, model.world
        self.visited: set[int] = set()
        self._held: dict[int, float] = {}  # rows that were written before the brain was asked, and outrank it
        self._decided = False
        self._plain = not _overrides(type(self), model.AGENT)
        self._stale = self._plain  # whether the brain must be asked ahead before its choice is read
        self._jump = [0.0, 0.0]  # the turn and the distance that writes have added since the last move
        self._amended = False
        if not self._plain:
            self._amend_rows()
        self._stages.place(self._world, self._state, 0, self._genome, kernel_starts(model.keyed(self._genome, start)))
        self._land()

    def feel_wall(self) -> None:
        """Fill the brain's inputs."""
        self._stages.sense(self._world, self._state)

    def think(self) -> None:
        """Put the inputs through the brain, which sets `turn` and `speed`."""
        self._ask_brain()
        self._decided = True

    def turn_and_advance(self) -> bool:
        """Make the chosen move, if it stays inside the arena. Returns whether it did."""
        if self._stale:
            self._ask_ahead()
        if self._amended:
            self._end_move(self.next_turn + self._jump[0], self.speed)
        inside, x, y, cell = self._stages.move(self._world, self._state)
        self._decided, self._stale = False, self._plain and inside
        if inside:
            self._show(x, y)
            self.visited.add(cell)
        return inside

    def stay(self) -> None:
        """Count a step in which it made no ordinary move: it rested, or had its position or heading written."""
        rows, (turn, length) = [LIFE.turn, LIFE.speed, LIFE.throttle], self._jump
        chosen = self._state[rows]
        self._state[rows] = turn / TAU, length, length / self.model.experiment.speed
        self._state[[LIFE.last_turn, LIFE.last_speed]] = turn / TAU, length
        self._stages.stay(self._world, self._state)
        self._state[rows], self._decided = chosen, False
        self._end_move(turn, length)

    def reconsider(self, is_recorded: bool) -> None:
        """Others have moved, so what its brain said before no longer holds."""
        self._stale = self._plain
        if is_recorded:
            self._amend_rows()

    def take_jump(self) -> float:
        """The turn that writes have added since the last move, which a new row of the record is about to show."""
        (turn, _), self._jump = self._jump, [0.0, 0.0]
        return turn

    x = property(lambda self: self._state.item(AT.x), lambda self, value: self._place(x=value))
    y = property(lambda self: self._state.item(AT.y), lambda self, value: self._place(y=value))
    heading = property(lambda self: self._state.item(AT.heading) * TAU, lambda self, value: self._place(heading=value))

    @property
    def wall_distance(self) -> float:
        return self._state.item(AT.distance)

    @wall_distance.setter
    def wall_distance(self, value: float) -> None:
        self._mislead(AT.distance, finite_number("wall_distance", value, least=0))

    @property
    def wall_angle(self) -> float:
        return signed(self._state.item(AT.angle)) * TAU

    @wall_angle.setter
    def wall_angle(self, value: float) -> None:
        self._mislead(AT.angle, finite_number("wall_angle", value) / TAU % 1)

    @property
    def turn(self) -> float:
        if self._stale:
            self._ask_ahead()
        return self._state.item(LIFE.turn) * TAU

    @turn.setter
    def turn(self, value: float) -> None:
        self._choose({LIFE.turn: finite_number("turn", value) / TAU})

    @property
    def next_turn(self) -> float:
        """`turn`, with the noise that the next move will add to it."""
        turn = self.turn
        return self._stages.next_turn(self._world, self._state, 0) * TAU if self.model.variant.turn_noise else turn

    @property
    def contacts(self) -> int:
        """How many of its steps have slid along a wall."""
        return int(self._state.item(LIFE.contacts))

    @property
    def cues(self) -> Any:
        """In a group, what it knows of the others and of the hunter, as a NamedTuple."""
        self.model.settle()
        shown, first = self.model.variant.cues.shown, self.model.variant.cue_row
        return shown(*self._state[first : first + len(shown._fields)].tolist())

    @property
    def speed(self) -> float:
        if self._stale:
            self._ask_ahead()
        return self._state.item(LIFE.speed)

    @speed.setter
    def speed(self, value: float) -> None:
        length = finite_number("speed", value, least=0)
        self._choose({LIFE.speed: length, LIFE.throttle: length / self.model.experiment.speed})

    @property
    def cells(self) -> int:
        """How many cells it has visited."""
        return len(self.visited)

    @property
    def tallies(self) -> np.ndarray:
        """Its life so far, as `score_rounds` takes it."""
        self._stages.tally(self._world, self._state, 0, self.cells, tallies := np.empty(TALLIES, np.float32))
        return tallies

    @property
    def activations(self) -> np.ndarray:
        """Every neuron's value behind `turn`, as float32: the inputs, the hidden units, then the outputs."""
        if self._stale:
            self._ask_ahead()
        brain = self.model.variant.brain
        inputs, outputs, _ = np.split(self._state[BRAIN_ROW:], np.cumsum([brain.inputs, brain.outputs]))
        self._stages.read(self._world, self._state, hidden := np.empty(brain.hidden, np.float32))
        return Snapshot.of(np.concatenate([inputs, hidden, outputs]))

    def _ask_ahead(self) -> None:
        self.model.settle()
        self._stages.sense(self._world, self._state)
        self._ask_brain()

    def _ask_brain(self) -> None:
        self._stages.decide(self._world, self._state)
        self._stale = False
        for row, value in self._held.items():
            self._state[row] = value

    def _choose(self, rows: dict[int, float]) -> None:
        for row, value in rows.items():
            self._state[row] = value
        if not self._decided:
            self._held |= rows
        self._amend_rows()

    def _end_move(self, turn: float, length: float) -> None:
        made = self.model.moves.get(self.unique_id, (0.0, 0.0))
        self.model.moves[self.unique_id] = made[0] + turn, made[1] + length
        self._jump = [0.0, 0.0]
        self._held.pop(LIFE.turn, None)
        if self.model.variant.variable_speed:  # or else it is the agent's own speed from now on
            self._held.clear()

    def _mislead(self, row: int, value: float) -> None:
        self._state[row] = value
        self.feel_wall()
        self._changed()

    def _load(self) -> None:
        self._stages.load(self._world, self._state, self._genome)
        self._changed()

    def _place(self, **changes: float) -> None:
        old = {"x": self.x, "y": self.y, "heading": self.heading}
        new = old | {name: finite_number(name, value) for name, value in changes.items()}
        if changes.keys() == {"heading"}:  # its own place may have rounded to just outside a curved wall
            self._state[AT.heading] = wrapped(new["heading"]) / TAU
        else:
            self._state[[AT.x, AT.y, AT.heading]] = kernel_starts(
                checked_start(self.model, list(new.values()), "position")
            )
        self._jump[0] += float(wrapped(self.heading - old["heading"]))
        self._jump[1] += math.hypot(self.x - old["x"], self.y - old["y"])
        self._land()
        self.feel_wall()
        self._changed()

    def _land(self) -> None:
        self.visited.add(self._stages.look(self._world, self._state))
        self._show(self.x, self.y)
        self.model.disturb()

    def _changed(self) -> None:
        self._stale = self._plain and not self._decided
        self._amend_rows()

    def _amend_rows(self) -> None:
        self._amended = True
        self.model.unforeseen[self] = not self._plain


def _overrides(kind: type, usual: type) -> bool:
    return any(getattr(kind, name) is not getattr(usual, name) for name in _METHODS)


def checked_start(model: "ArenaModel", start: Any, name: str = "start") -> np.ndarray:
    try:
        checked = checked_starts(model.experiment, start)
    except InputError as error:
        raise InputError(str(error).replace("starts", name, 1)) from None
    if checked.ndim != 1:
        raise InputError(f"start has shape {checked.shape}. An agent has one start: x, y and heading.")
    return checked
