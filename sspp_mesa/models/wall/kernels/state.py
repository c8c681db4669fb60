"""What compiled code knows: the fixed numbers of the world, and the changing state of each agent.

An agent's state is the rows of its `Place`, then those of its `Life`, then its brain's, then any that its cues need.
"""

from collections.abc import Hashable
from enum import IntEnum
from typing import Any, NamedTuple, Protocol

import numpy as np

from sspp_mesa.brains.protocol import Brain
from sspp_mesa.geometry.finding import PLACE_ROWS, Place, finder_for, walls_for
from sspp_mesa.geometry.walls import Walls
from sspp_mesa.models.user_code import UserCode
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.rows import offsets, pack, reader, row_count


class Life(NamedTuple):
    """Lengths are in px and angles in turns."""

    turn: int  # chosen for the next move, before any noise
    speed: int  # likewise; where it cannot vary, only a Mesa agent uses this row and the next
    throttle: int  # that speed, as a share of the world's
    last_turn: int  # of the last move, which is kept only for users' functions
    last_speed: int
    live: int  # 1 while the next move counts, else 0
    scored: int  # 1 if the last move counted, else 0
    cell: int  # where the last move landed; one past the last cell if it did not count
    key: int  # to its noise; negative for none in users' functions
    steps: int  # this and the rest are as in `Tallies`
    turn_cost: int
    effort: int
    reward: int
    contacts: int


BRAIN_ROW = PLACE_ROWS + row_count(Life)


def rows_of(lanes: int) -> tuple[Place, Life]:
    return offsets(Place, lanes), offsets(Life, lanes, PLACE_ROWS)


class Channel(IntEnum):
    """What a draw of noise is for. The last two are the first of many."""

    TURN = 0
    OBJECTIVE = 1
    HUNTER = 2
    AMBUSH = 3
    TAILS = 4
    OWN_SENSES = 8
    INPUTS = 16


class PlaceValues(NamedTuple):
    """Points a step at each of `settings.PLACES`."""

    at_wall: float = 0
    first: float = 0
    second: float = 0
    third: float = 0
    fourth: float = 0
    fifth: float = 0
    furthest: float = 0


class World(NamedTuple):
    """The settings that change without a recompile."""

    per_reach: float  # what the distance to a wall is multiplied by, to be sensed
    columns: float
    rows: float
    speed: float
    max_turn: float  # turns
    max_steps: float
    sense_range: float
    turn_noise: float  # turns
    turn_tails: float
    sense_noise: float
    place_values: PlaceValues
    walls: Walls


read_world = reader(World)  # read once, its numbers stay in registers through every loop


def world_of(experiment: Any) -> World:
    arena, (columns, rows) = experiment.geometry, experiment.geometry.grid
    return World(
        per_reach=1 / arena.clearance,
        columns=columns,
        rows=rows,
        speed=experiment.speed,
        max_turn=experiment.max_turn / TAU,
        max_steps=experiment.max_steps,
        sense_range=experiment.sense_range or np.inf,
        turn_noise=experiment.turn_noise / TAU,
        turn_tails=getattr(experiment, "turn_tails", 0),
        sense_noise=experiment.sense_noise,
        place_values=PlaceValues(*getattr(experiment, "place_values", ())),
        walls=walls_for(arena),
    )


def pack_world(experiment: Any, **changes: Any) -> np.ndarray:
    return pack(world_of(experiment)._replace(**changes))


class Cues(Hashable, Protocol):
    """What a particle senses of itself: the wall alone, or its group as well."""

    @property
    def rows(self) -> int:
        """How many rows it takes, after the brain's."""

    @property
    def shown(self) -> Any:
        """The NamedTuple class of the first of those rows, which users' functions may take. It may be empty."""

    @property
    def mirrored(self) -> Compiled:
        """What a sided input would be in a mirror."""

    def build(self, variant: "Variant", lanes: int) -> Compiled:
        """The stage `(world, s)` that fills the built-in inputs."""


class Variant(NamedTuple):
    """The settings that change the machine code."""

    cues: Cues
    arena: str  # one of the `WALL_FINDERS`
    slides: bool
    brain: Brain
    variable_speed: bool
    variable_noise: bool
    turn_noise: bool
    sense_noise: bool
    senses: tuple[UserCode, ...]
    objective: UserCode | None
    turn_tails: bool = False
    values_place: bool = False

    @classmethod
    def sensing(cls, cues: Cues, experiment: Any, slides: bool, variable_speed: bool = False) -> "Variant":
        objective = experiment.objective
        return cls(
            cues=cues,
            arena=finder_for(experiment.geometry),
            slides=slides,
            brain=experiment.brain,
            variable_speed=variable_speed,
            variable_noise=experiment.variable_noise,
            turn_noise=experiment.turn_noise > 0,
            sense_noise=experiment.sense_noise > 0,
            senses=experiment.senses,
            # An objective does not steer, so a stored run can be watched where its code is absent.
            objective=objective if isinstance(objective, UserCode) and objective.is_loaded else None,
        )

    @property
    def has_code(self) -> bool:
        return bool(self.senses or self.objective)

    @property
    def cue_row(self) -> int:
        return BRAIN_ROW + self.brain.rows

    @property
    def rows(self) -> int:
        return self.cue_row + self.cues.rows


@scalar
def word_and_bit(cell: float) -> tuple[int, int]:
    """Where a cell is in a bit set of 32-bit words."""
    number = np.uint32(np.int32(cell))
    return np.uint32(number >> 5), np.uint32(1 << (number & 31))  # type: ignore[return-value]
