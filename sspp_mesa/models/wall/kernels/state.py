"""What compiled code knows: the fixed numbers of the world, and the changing state of each agent."""

import math
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.memory import pointer


class Row(IntEnum):
    """An agent's state is one float32 for each of these, then its brain. Lengths are in px and angles in turns.

    Many agents share one flat array, with row r of lane i at `r × lanes + i`. As the offsets are
    constants, the compiler can prove that rows do not overlap, and so puts each loop in SIMD.
    """

    X = 0
    Y = 1
    HEADING = 2
    FROM_X = 3  # where the last move began
    FROM_Y = 4
    DISTANCE = 5  # to the closest wall; negative once a move has left the arena
    ANGLE = 6  # heading relative to that wall's outward normal, in [0, 1]
    TURN = 7  # the last one made
    LIVE = 8  # 1 while the next move counts, else 0
    SCORED = 9  # 1 if the last move counted, else 0
    CELL = 10  # where the last move landed; one past the last cell if it did not count
    STEPS = 11
    TURN_COST = 12  # Σ turn²
    EFFORT = 13  # Σ (share of full speed)²
    REWARD = 14  # Σ the user's objective; NaN if any of the user's functions gave NaN
    SCRATCH = 15  # eight rows that a stage may use within itself
    BRAIN = 23


class World(NamedTuple):
    """Settings that change without a recompile. The measures are float32."""

    width: float
    height: float
    clearance: float
    per_clearance: float
    columns: float
    rows: float
    speed: float
    max_turn: float  # turns
    max_steps: float
    sense_range: float
    edge_count: int
    edges: Any  # a pointer to a polygon's walls; see `EDGE`


EDGE = 6  # numbers for each wall of a polygon: x and y of its start, then of its end, 1 / length², and its normal


def pack_world(experiment: WallExperiment) -> np.ndarray:
    """A `World` as one float32 array, which is far quicker than a tuple to pass from Python."""
    arena = experiment.geometry
    numbers = [arena.width, arena.height, arena.clearance, 1 / arena.clearance, *arena.grid]
    numbers += [experiment.speed, experiment.max_turn / TAU, experiment.max_steps, experiment.sense_range or np.inf]
    for ring in arena.rings if arena.kind == "polygon" else ():
        for start, end in pairwise(ring):
            dx, dy = end - start
            numbers += [*start, *end, 1 / max(dx * dx + dy * dy, 1e-12), math.atan2(-dx, dy) / TAU]
    return np.array(numbers, np.float32)


@scalar
def unpack_world(p: np.ndarray) -> World:
    """The inverse of `pack_world`. Read once, these stay in registers through every loop."""
    return World(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8], p[9], (len(p) - 10) // EDGE, pointer(p[10:]))
