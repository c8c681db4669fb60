"""One step of life, written once. The Mesa agent runs it on one lane, and the fast path on many."""

from typing import NamedTuple

import numpy as np

from sspp_mesa.brains.zaera import Brain, build_brain
from sspp_mesa.models.school import senses
from sspp_mesa.models.school.kernels.state import Row, World
from sspp_mesa.models.school.motion import HIGHEST, LOWEST, climb, outward, swim, turn, within_tank
from sspp_mesa.models.school.settings import INPUTS, OUTPUTS, SchoolExperiment
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import F, cos_sin, fma, greater

# The origin moves in strides of this, so that float32 places are as fine after a million steps as after ten.
# No tank is this wide, so in a tank it never moves.
STRIDE = 1024.0
SCRATCH = 6  # rows after the brain's own, for one neighbour at a time


@scalar
def strides(place: float) -> float:
    """The part of x or y that goes into the origin."""
    return np.trunc(place / STRIDE) * STRIDE


class Variant(NamedTuple):
    """The settings that change the machine code. All others, and the size of the group, do not."""

    senses: str
    brain: Brain

    @classmethod
    def of(cls, experiment: SchoolExperiment) -> "Variant":
        return cls(experiment.senses, Brain(experiment.inputs, experiment.hidden))

    @property
    def brain_rows(self) -> int:
        return self.brain.end_row + SCRATCH


HAND_WRITTEN = Variant("perfect", Brain(INPUTS["perfect"], 0))


class Stages(NamedTuple):
    """The compiled stages. `s` is a brain, `group` the bodies, and `me` the line of one fish among them."""

    load: Compiled  # (s, lane, genome)
    place: Compiled  # (group, me, lane, x, y, z, heading)
    sense: Compiled  # (s, group, me, world): bodies -> inputs
    decide: Compiled  # (s, group, me): inputs -> outputs
    move: Compiled  # (group, me, world), once every fish has decided
    follow: Compiled  # (group, origin), once every fish has moved


def build_stages(variant: Variant, lanes: int) -> Stages:
    """The stages of one step, over `lanes` groups."""
    X, Y, Z, HEADING, COS, SIN, SPIN, VX, VY, VZ, VERTICAL, FORWARD, YAW = (row * lanes for row in Row)
    OUTPUT = variant.brain.inputs * lanes
    load, think = build_brain(variant.brain, lanes)
    sense = _perfect_information(lanes) if variant.senses == "perfect" else _line_and_retina(variant, lanes)

    @scalar
    def place(group: np.ndarray, me: int, i: int, x: float, y: float, z: float, heading: float) -> None:
        group[me, X + i], group[me, Y + i], group[me, Z + i], group[me, HEADING + i] = x, y, z, heading
        group[me, COS + i], group[me, SIN + i] = cos_sin(F(heading))

    @scalar
    def decide(s: np.ndarray, group: np.ndarray, me: int) -> None:
        think(s)
        for i in range(OUTPUTS * lanes):
            group[me, VERTICAL + i] = s[OUTPUT + i]

    @scalar
    def move(group: np.ndarray, me: int, world: World) -> None:
        b = group[me]
        for i in range(lanes):
            b[HEADING + i], b[SPIN + i] = turn(b[HEADING + i], b[SPIN + i], b[YAW + i])
            b[COS + i], b[SIN + i] = cos_sin(b[HEADING + i])
            b[X + i], b[VX + i] = swim(b[X + i], b[VX + i], b[COS + i], b[FORWARD + i], world)
            b[Y + i], b[VY + i] = swim(b[Y + i], b[VY + i], b[SIN + i], b[FORWARD + i], world)
            b[Z + i], b[VZ + i] = climb(b[Z + i], b[VZ + i], b[VERTICAL + i])
        if world.reach:
            for i in range(lanes):
                b[X + i], b[Y + i], b[VX + i], b[VY + i] = within_tank(b[X + i], b[Y + i], b[VX + i], b[VY + i], world)

    @scalar
    def follow(group: np.ndarray, origin: np.ndarray) -> None:
        far = False
        for i in range(2 * lanes):  # the first fish's x, then its y
            far |= abs(group[0, i]) >= F(STRIDE)
        if far:
            for i in range(2 * lanes):
                shift = strides(group[0, i])
                origin[i] += shift
                for me in range(len(group)):
                    group[me, i] -= shift

    return Stages(load, place, sense, decide, move, follow)


def _way_between(lanes: int) -> Compiled:
    X, Y, Z, COS, SIN = (row * lanes for row in (Row.X, Row.Y, Row.Z, Row.COS, Row.SIN))

    @scalar
    def way_between(group: np.ndarray, me: int, other: int, i: int) -> tuple[float, float, float, float]:
        dx, dy = group[other, X + i] - group[me, X + i], group[other, Y + i] - group[me, Y + i]
        up = group[other, Z + i] - group[me, Z + i]
        forward, left = senses.in_own_frame(dx, dy, group[me, COS + i], group[me, SIN + i])
        return forward, left, up, senses.distance(dx, dy, up)

    return way_between


def _line_and_retina(variant: Variant, lanes: int) -> Compiled:
    X, Y, Z, COS, SIN = (row * lanes for row in (Row.X, Row.Y, Row.Z, Row.COS, Row.SIN))
    TOP, BOTTOM, FRONT, REAR, END = (row * lanes for row in (4, 5, 6, 15, variant.brain.inputs))
    AHEAD, LEFT, UP, DISTANCE, PRESSURE, SEEN = ((variant.brain.end_row + row) * lanes for row in range(SCRATCH))
    way_between = _way_between(lanes)
    behind = senses.rear_grid if variant.senses == "rear-grid" else senses.rear_patch

    @scalar
    def sense(s: np.ndarray, group: np.ndarray, me: int, world: World) -> None:
        for i in range(END):
            s[i] = 0
        for i in range(lanes):
            z = group[me, Z + i]
            s[TOP + i], s[BOTTOM + i] = F(1) / senses.damping(HIGHEST - z), F(1) / senses.damping(z - LOWEST)
        if world.reach:
            for i in range(lanes):
                radius, nx, ny = outward(group[me, X + i], group[me, Y + i])
                forward, left = senses.in_own_frame(nx, ny, group[me, COS + i], group[me, SIN + i])
                sides = senses.facing(forward, left, F(0))
                pressure = F(1) / senses.damping(greater(world.reach - radius, F(0)))
                for k in range(4):
                    s[k * lanes + i] = sides[k] * pressure
        for other in range(0 if world.blind else len(group)):
            if other == me:
                continue
            # Three short loops keep more independent work in flight than one long one.
            for i in range(lanes):
                s[AHEAD + i], s[LEFT + i], s[UP + i], s[DISTANCE + i] = way_between(group, me, other, i)
            for i in range(lanes):
                d = s[DISTANCE + i]
                s[PRESSURE + i] = F(1) / (senses.damping(senses.water_between(d)) * d)
                s[SEEN + i] = senses.brightness(d)
            for i in range(lanes):
                forward, left, up, pressure, seen = s[AHEAD + i], s[LEFT + i], s[UP + i], s[PRESSURE + i], s[SEEN + i]
                sides = senses.facing(forward, left, up)
                for k in range(6):
                    s[k * lanes + i] = fma(sides[k], pressure, s[k * lanes + i])
                rows, columns = senses.front_patch(forward, left, up, s[DISTANCE + i], seen)
                for k in range(9):
                    s[FRONT + k * lanes + i] = fma(rows[k // 3], columns[k % 3], s[FRONT + k * lanes + i])
                patches = behind(left, up, F(0) if forward > F(0) else seen)
                for k in range(len(patches)):
                    s[REAR + k * lanes + i] += patches[k]

    return sense


def _perfect_information(lanes: int) -> Compiled:
    COS, SIN, VZ = (row * lanes for row in (Row.COS, Row.SIN, Row.VZ))
    inputs, way_between = INPUTS["perfect"], _way_between(lanes)

    @scalar
    def sense(s: np.ndarray, group: np.ndarray, me: int, world: World) -> None:
        for i in range(inputs * lanes):
            s[i] = 0
        share = F(4) / F(len(group) - 1)
        for other in range(0 if world.blind else len(group)):
            if other == me:
                continue
            for i in range(lanes):
                forward, left, up, d = way_between(group, me, other, i)
                cos, sin = group[me, COS + i], group[me, SIN + i]
                along, across = senses.in_own_frame(group[other, COS + i], group[other, SIN + i], cos, sin)
                motion = along, across, group[other, VZ + i] - group[me, VZ + i]
                parts = senses.perfect((forward, left, up), d, motion, share)
                for k in range(inputs):
                    s[k * lanes + i] += parts[k]

    return sense
