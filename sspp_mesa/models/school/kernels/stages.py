"""One step of life, written once. The Mesa agent runs it on one lane, and the fast path on many."""

from typing import NamedTuple

import numpy as np

from sspp_mesa.models.school.kernels.sensing import sense_stage
from sspp_mesa.models.school.kernels.state import STRIDE, Rows, Variant, strides
from sspp_mesa.models.school.motion import World, climb, swim, turn, within_tank
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import F, cos_sin
from sspp_mesa.numerics.rows import offsets


class Stages(NamedTuple):
    """`s` is a brain, `group` the bodies, `me` the line of one fish among them, and `i` one lane."""

    load: Compiled  # (world, s, i, genome)
    place: Compiled  # (world, group, me, i, x, y, z, heading)
    sense: Compiled  # (world, s, group, me): bodies -> inputs
    decide: Compiled  # (world, s, group, me): inputs -> outputs
    move: Compiled  # (world, group, me), once every fish has sensed
    follow: Compiled  # (world, group, origin), once every fish has moved


def build_stages(variant: Variant, lanes: int = 1) -> Stages:
    """The stages of one step, over `lanes` groups."""
    at, OUTPUT, outputs = offsets(Rows, lanes), variant.brain.inputs * lanes, variant.brain.outputs
    load_genes, reset, think, *_ = variant.brain.build(0, lanes)

    @scalar
    def load(world: World, s: np.ndarray, i: int, genome: np.ndarray) -> None:
        load_genes(s, i, genome)
        reset(s, i)

    @scalar
    def place(world: World, group: np.ndarray, me: int, i: int, x: float, y: float, z: float, heading: float) -> None:
        b = group[me]
        b[at.x + i], b[at.y + i], b[at.z + i], b[at.heading + i] = x, y, z, heading
        b[at.cos + i], b[at.sin + i] = cos_sin(F(heading))

    @scalar
    def decide(world: World, s: np.ndarray, group: np.ndarray, me: int) -> None:
        think(s)
        for i in range(outputs * lanes):
            group[me, at.vertical + i] = s[OUTPUT + i]

    @scalar
    def move(world: World, group: np.ndarray, me: int) -> None:
        b = group[me]
        for i in range(lanes):
            b[at.heading + i], b[at.spin + i] = turn(b[at.heading + i], b[at.spin + i], b[at.yaw + i])
            b[at.cos + i], b[at.sin + i] = cos, sin = cos_sin(b[at.heading + i])
            b[at.x + i], b[at.vx + i] = swim(b[at.x + i], b[at.vx + i], cos, b[at.forward + i], world)
            b[at.y + i], b[at.vy + i] = swim(b[at.y + i], b[at.vy + i], sin, b[at.forward + i], world)
            b[at.z + i], b[at.vz + i] = climb(b[at.z + i], b[at.vz + i], b[at.vertical + i])
        if world.reach:
            for i in range(lanes):
                held = within_tank(b[at.x + i], b[at.y + i], b[at.vx + i], b[at.vy + i], world)
                b[at.x + i], b[at.y + i], b[at.vx + i], b[at.vy + i] = held

    @scalar
    def follow(world: World, group: np.ndarray, origin: np.ndarray) -> None:
        far = False
        for i in range(at.x, at.z):  # the first fish's x, then its y
            far |= abs(group[0, i]) >= F(STRIDE)
        if far:
            for i in range(at.x, at.z):
                shift = strides(group[0, i])
                origin[i] += shift
                for me in range(len(group)):
                    group[me, i] -= shift

    return Stages(load, place, sense_stage(variant, lanes), decide, move, follow)
