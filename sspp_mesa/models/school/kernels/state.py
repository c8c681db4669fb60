"""What compiled code knows: the fixed numbers of the world, and the changing state of each fish."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sspp_mesa.models.school.settings import SchoolExperiment
from sspp_mesa.numerics.compile import scalar

DEPTH = 20.0  # the bed is at z = 0 and the surface here
TOP_SPEED = 0.2
BODY_RADIUS = 0.5


class Row(IntEnum):
    """A fish's body is one float32 for each of these. Angles are in turns.

    A group is an array with a line for each fish. Many groups share it, with row r of lane i at `r × lanes + i`.
    """

    X = 0  # x and y are measured from an origin that follows the group
    Y = 1
    Z = 2
    HEADING = 3
    COS = 4  # of the heading
    SIN = 5
    SPIN = 6
    VX = 7
    VY = 8
    VZ = 9
    VERTICAL = 10  # the brain's three outputs, kept from when all sense until all move
    FORWARD = 11
    YAW = 12


class World(NamedTuple):
    """Settings that change without a recompile, as float32."""

    mid_thrust: float  # the speed that an output of 0 tends to
    thrust_range: float  # what an output of 1 adds to it
    reach: float  # how far a fish's centre can be from the tank's axis; 0 in open water
    blind: float  # 1 or 0


def pack_world(experiment: SchoolExperiment) -> np.ndarray:
    """A `World` as one float32 array, which is far quicker than a tuple to pass from Python."""
    thrust_range = TOP_SPEED * (1 - experiment.min_thrust) / 2
    reach = experiment.tank_radius - BODY_RADIUS if experiment.tank_radius else 0
    return np.array([TOP_SPEED - thrust_range, thrust_range, reach, experiment.blind], np.float32)


@scalar
def unpack_world(p: np.ndarray) -> World:
    """The inverse of `pack_world`."""
    return World(p[0], p[1], p[2], p[3])
