"""What compiled code knows: the fixed numbers of the world, and the changing state of each fish."""

from typing import Any, NamedTuple

import numpy as np

from sspp_mesa.brains.protocol import Brain, checked_genomes
from sspp_mesa.errors import InputError
from sspp_mesa.models.school.hand_written import HAND_WRITTEN, HandWritten
from sspp_mesa.models.school.motion import BODY_RADIUS, TOP_SPEED, World
from sspp_mesa.models.school.settings import SchoolExperiment
from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.rows import pack, reader, row_count

# The origin moves in strides of this, so that float32 places are as fine after a million steps as after ten.
# No tank is this wide, so in a tank it never moves.
STRIDE = 1024.0


class Rows(NamedTuple):
    """A fish's body. A group is an array with a line of these rows for each fish. Angles are in turns."""

    x: int  # x and y are measured from an origin that follows the group
    y: int
    z: int
    heading: int
    cos: int  # of the heading
    sin: int
    spin: int
    vx: int
    vy: int
    vz: int
    vertical: int  # the brain's three outputs, kept from when all sense until all move
    forward: int
    yaw: int


class Neighbour(NamedTuple):
    """Rows after the brain's own, for one other fish at a time."""

    ahead: int
    left: int
    up: int
    distance: int
    pressure: int
    seen: int


read_world = reader(World)


def pack_world(experiment: SchoolExperiment) -> np.ndarray:
    thrust_range = TOP_SPEED * (1 - experiment.min_thrust) / 2
    reach = experiment.tank_radius - BODY_RADIUS if experiment.tank_radius else 0
    return pack(World(TOP_SPEED - thrust_range, thrust_range, reach, experiment.blind))


class Variant(NamedTuple):
    """The settings that change the machine code. The size of the group does not."""

    senses: str
    brain: Brain

    @classmethod
    def of(cls, experiment: SchoolExperiment, genomes: Any = None) -> "Variant":
        is_hand_written = isinstance(genomes, str) and genomes == HAND_WRITTEN
        return cls("perfect", HandWritten()) if is_hand_written else cls(experiment.senses, experiment.brain)

    @property
    def rows(self) -> int:
        return self.brain.rows + row_count(Neighbour)


def controller(experiment: SchoolExperiment, genomes: Any) -> tuple[Variant, np.ndarray]:
    """What compiles for a user's `genomes`, which may be "hand-written", and those as (agents, genes)."""
    variant = Variant.of(SchoolExperiment.require(experiment), genomes)
    if isinstance(genomes, str) and genomes != HAND_WRITTEN:
        raise InputError(f'genome = "{genomes[:60]}": pass {experiment.genes} genes, or "{HAND_WRITTEN}".')
    return variant, checked_genomes(variant.brain, [] if isinstance(genomes, str) else genomes)


@scalar
def strides(place: float) -> float:
    """The part of x or y that goes into the origin."""
    return np.trunc(place / STRIDE) * STRIDE
