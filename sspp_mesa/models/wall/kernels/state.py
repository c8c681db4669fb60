"""What compiled code knows: the fixed numbers of the world, and the changing state of each agent.

An agent's state is the rows of its `Place`, then those of its `Life`, then its brain's.
"""

from typing import Any, NamedTuple

import numpy as np

from sspp_mesa.brains.protocol import Brain
from sspp_mesa.geometry.finding import PLACE_ROWS, Place
from sspp_mesa.geometry.walls import Walls, walls_of
from sspp_mesa.models.user_code import UserCode
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.rows import offsets, pack, reader, row_count


class Life(NamedTuple):
    """Lengths are in px and angles in turns."""

    turn: int  # chosen for the next move
    speed: int  # likewise; where it cannot vary, only a Mesa agent uses this row and the next
    throttle: int  # that speed, as a share of the world's
    last_turn: int  # of the last move, which is kept only for users' senses
    last_speed: int
    live: int  # 1 while the next move counts, else 0
    scored: int  # 1 if the last move counted, else 0
    cell: int  # where the last move landed; one past the last cell if it did not count
    steps: int  # this and the rest are as in `Tallies`
    turn_cost: int
    effort: int
    reward: int


BRAIN_ROW = PLACE_ROWS + row_count(Life)


def rows_of(lanes: int) -> tuple[Place, Life]:
    return offsets(Place, lanes), offsets(Life, lanes, PLACE_ROWS)


class World(NamedTuple):
    """The settings that change without a recompile."""

    per_clearance: float
    columns: float
    rows: float
    speed: float
    max_turn: float  # turns
    max_steps: float
    sense_range: float
    walls: Walls


read_world = reader(World)  # read once, its numbers stay in registers through every loop


def pack_world(experiment: WallExperiment, **changes: Any) -> np.ndarray:
    arena, (columns, rows) = experiment.geometry, experiment.geometry.grid
    world = World(
        per_clearance=1 / arena.clearance,
        columns=columns,
        rows=rows,
        speed=experiment.speed,
        max_turn=experiment.max_turn / TAU,
        max_steps=experiment.max_steps,
        sense_range=experiment.sense_range or np.inf,
        walls=walls_of(arena),
    )
    return pack(world._replace(**changes))


class Variant(NamedTuple):
    """The settings that change the machine code."""

    arena: str
    angle_input: str
    limited_range: bool
    variable_speed: bool
    brain: Brain
    senses: tuple[UserCode, ...]
    objective: UserCode | None

    @classmethod
    def of(cls, experiment: WallExperiment) -> "Variant":
        objective = experiment.objective
        return cls(
            arena=experiment.geometry.kind,
            angle_input=experiment.angle_input,
            limited_range=experiment.sense_range is not None,
            variable_speed=experiment.variable_speed,
            brain=experiment.brain,
            senses=experiment.senses,
            # An objective does not steer, so a stored run can be watched where its code is absent.
            objective=objective if isinstance(objective, UserCode) and objective.is_loaded else None,
        )

    @property
    def rows(self) -> int:
        return BRAIN_ROW + self.brain.rows


@scalar
def word_and_bit(cell: float) -> tuple[int, int]:
    """Where a cell is in a bit set of 32-bit words."""
    number = np.uint32(np.int32(cell))
    return np.uint32(number >> 5), np.uint32(1 << (number & 31))  # type: ignore[return-value]
