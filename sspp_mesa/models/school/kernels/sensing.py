"""The stage that fills one fish's inputs from all the bodies of its group."""

import numpy as np

from sspp_mesa.models.school import senses
from sspp_mesa.models.school.kernels.state import Neighbour, Rows, Variant
from sspp_mesa.models.school.motion import HIGHEST, LOWEST, World, outward
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import F, fma, greater, in_own_frame
from sspp_mesa.numerics.rows import offsets


def sense_stage(variant: Variant, lanes: int) -> Compiled:
    return (_perfect_information if variant.senses == "perfect" else _line_and_retina)(variant, lanes)


def _way_between(lanes: int) -> Compiled:
    at = offsets(Rows, lanes)

    @scalar
    def way_between(group: np.ndarray, me: int, other: int, i: int) -> tuple[float, float, float, float]:
        dx, dy = group[other, at.x + i] - group[me, at.x + i], group[other, at.y + i] - group[me, at.y + i]
        up = group[other, at.z + i] - group[me, at.z + i]
        forward, left = in_own_frame(dx, dy, group[me, at.cos + i], group[me, at.sin + i])
        return forward, left, up, senses.distance(dx, dy, up)

    return way_between


def _line_and_retina(variant: Variant, lanes: int) -> Compiled:
    at, near = offsets(Rows, lanes), offsets(Neighbour, lanes, variant.brain.rows)
    sensors, patches, END = len(senses.LATERAL_LINE), len(senses.FRONT_PATCHES), variant.brain.inputs * lanes
    level_sensors = senses.LATERAL_LINE.index("top")
    TOP, BOTTOM = (senses.LATERAL_LINE.index(name) * lanes for name in ("top", "bottom"))
    FRONT, REAR = sensors * lanes, (sensors + patches) * lanes
    way_between = _way_between(lanes)
    behind = senses.rear_grid if variant.senses == "rear-grid" else senses.rear_patch

    @scalar
    def sense(world: World, s: np.ndarray, group: np.ndarray, me: int) -> None:
        for i in range(END):
            s[i] = 0
        for i in range(lanes):
            z = group[me, at.z + i]
            s[TOP + i], s[BOTTOM + i] = F(1) / senses.damping(HIGHEST - z), F(1) / senses.damping(z - LOWEST)
        if world.reach:
            for i in range(lanes):
                radius, nx, ny = outward(group[me, at.x + i], group[me, at.y + i])
                forward, left = in_own_frame(nx, ny, group[me, at.cos + i], group[me, at.sin + i])
                sides = senses.facing(forward, left, F(0))
                pressure = F(1) / senses.damping(greater(world.reach - radius, F(0)))
                for k in range(level_sensors):
                    s[k * lanes + i] = sides[k] * pressure
        for other in range(0 if world.blind else len(group)):
            if other == me:
                continue
            # Three short loops keep more independent work in flight than one long one.
            for i in range(lanes):
                way = way_between(group, me, other, i)
                s[near.ahead + i], s[near.left + i], s[near.up + i], s[near.distance + i] = way
            for i in range(lanes):
                d = s[near.distance + i]
                s[near.pressure + i] = F(1) / (senses.damping(senses.water_between(d)) * d)
                s[near.seen + i] = senses.brightness(d)
            for i in range(lanes):
                forward, left, up = s[near.ahead + i], s[near.left + i], s[near.up + i]
                sides, pressure, seen = senses.facing(forward, left, up), s[near.pressure + i], s[near.seen + i]
                for k in range(sensors):
                    s[k * lanes + i] = fma(sides[k], pressure, s[k * lanes + i])
                rows, columns = senses.front_patch(forward, left, up, s[near.distance + i], seen)
                for k in range(patches):
                    s[FRONT + k * lanes + i] = fma(rows[k // 3], columns[k % 3], s[FRONT + k * lanes + i])
                rear = behind(left, up, F(0) if forward > F(0) else seen)
                for k in range(len(rear)):
                    s[REAR + k * lanes + i] += rear[k]

    return sense


def _perfect_information(variant: Variant, lanes: int) -> Compiled:
    at, inputs, way_between = offsets(Rows, lanes), variant.brain.inputs, _way_between(lanes)

    @scalar
    def sense(world: World, s: np.ndarray, group: np.ndarray, me: int) -> None:
        for i in range(inputs * lanes):
            s[i] = 0
        share = F(4) / F(len(group) - 1)
        for other in range(0 if world.blind else len(group)):
            if other == me:
                continue
            for i in range(lanes):
                forward, left, up, d = way_between(group, me, other, i)
                cos, sin = group[me, at.cos + i], group[me, at.sin + i]
                along, across = in_own_frame(group[other, at.cos + i], group[other, at.sin + i], cos, sin)
                motion = along, across, group[other, at.vz + i] - group[me, at.vz + i]
                parts = senses.perfect((forward, left, up), d, motion, share)
                for k in range(inputs):
                    s[k * lanes + i] += parts[k]

    return sense
