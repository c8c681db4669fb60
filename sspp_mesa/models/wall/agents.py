"""The Mesa agent."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from mesa.experimental.continuous_space import ContinuousSpaceAgent

from sspp_mesa.models.wall.columns import signed_radians
from sspp_mesa.models.wall.kernels.stages import Variant, build_stages
from sspp_mesa.models.wall.kernels.state import Row, unpack_world
from sspp_mesa.models.wall.starts import kernel_starts
from sspp_mesa.numerics.compile import Compiled, kernel
from sspp_mesa.numerics.maths import TAU, falling_sigmoid

if TYPE_CHECKING:
    from sspp_mesa.models.wall.model import ArenaModel


class Body(NamedTuple):
    """The fast path's own stages, compiled for one agent. So it lives the very life that was scored."""

    begin: Compiled
    move: Compiled
    decide: Compiled
    activations: Compiled


@lru_cache(maxsize=256)
def build_body(variant: Variant) -> Body:
    stages = build_stages(variant, 1)
    place, look, think, intent, act = stages
    first_unit, hidden = variant.network.hidden_row, variant.network.hidden

    def begin(s: np.ndarray, genome: np.ndarray, start: np.ndarray, world: np.ndarray) -> None:
        place(s, 0, genome, start, unpack_world(world))
        look(s, unpack_world(world))

    def move(s: np.ndarray, world: np.ndarray) -> None:
        act(s, unpack_world(world))

    def decide(s: np.ndarray, world: np.ndarray) -> tuple[float, float]:
        think(s, unpack_world(world))
        return intent(s, 0, unpack_world(world))

    def activations(s: np.ndarray, into: np.ndarray) -> None:
        for unit in range(hidden):
            into[unit] = falling_sigmoid(s[first_unit + unit])

    return Body(*(kernel(function, variant.cache_key) for function in (begin, move, decide, activations)))


class SmartParticle(ContinuousSpaceAgent):
    """A self-propelled particle that a small neural network steers. Lengths are in px and angles in radians.

    Attributes:
        x, y: its last position inside the arena, y up.
        heading: counter-clockwise from +x, in [-π, π].
        wall_distance: to the closest wall.
        wall_angle: heading relative to that wall, in [-π, π). 0 faces it; positive has it on the right.
        turn, speed: what it has chosen for its next move. A positive turn is to the left.
        visited: the numbers of the cells that it has landed in.
        alive: False once a move has left the arena.
    """

    model: "ArenaModel"

    def __init__(self, model: "ArenaModel", genome: np.ndarray, start: np.ndarray) -> None:
        super().__init__(model.space, model)
        self.genome, self.alive = genome, True
        self.visited: set[int] = set()
        self._state = np.zeros(model.variant.network.end_row, np.float32)
        model.body.begin(self._state, genome, kernel_starts(start), model.world)
        self.sense_wall()
        self.decide()

    def step(self) -> None:
        """Make the chosen move and, if it stayed inside, choose the next."""
        self.turn_and_advance()
        if self.alive:
            self.sense_wall()
            self.decide()
        else:
            self.remove()

    def turn_and_advance(self) -> None:
        """Turn by `turn`, then move `speed` along the new heading."""
        self.model.body.move(self._state, self.model.world)
        self.alive = self._state.item(Row.SCORED) > 0

    def sense_wall(self) -> None:
        """Take in where it has landed, and the closest wall from there."""
        row = self._state.tolist()
        self.position = self.x, self.y = row[Row.X], row[Row.Y]
        self.heading = row[Row.HEADING] * TAU
        self.wall_distance, self.wall_angle = row[Row.DISTANCE], signed_radians(row[Row.ANGLE])
        self.visited.add(int(row[Row.CELL]))

    def decide(self) -> None:
        """Put the senses through the network."""
        turn, self.speed = self.model.body.decide(self._state, self.model.world)
        self.turn = turn * TAU

    @property
    def cells(self) -> int:
        """How many cells it has visited."""
        return len(self.visited)

    @property
    def tallies(self) -> np.ndarray:
        """Its life so far, as `score_rounds` takes it."""
        return np.array([self.cells, *self._state[Row.STEPS : Row.REWARD + 1]], np.float32)

    @property
    def activations(self) -> np.ndarray:
        """Every neuron's value at the last decision, float32: the inputs, the hidden units, then the outputs."""
        network = self.model.variant.network
        values = self._state[network.input_row : network.gene_row].copy()
        self.model.body.activations(self._state, values[network.inputs :])
        return values
