"""A point mass with drag: outputs in [-1, 1] set the speeds that it tends to."""

from typing import NamedTuple

import numpy as np

from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import TAU, F, clamp, fma, greater, wrap

DEPTH = 20.0  # the bed is at z = 0 and the surface here
TOP_SPEED = 0.2
BODY_RADIUS = 0.5
LOWEST, HIGHEST = F(BODY_RADIUS), F(DEPTH - BODY_RADIUS)
_TOP_SPIN = F(0.15 / TAU)
_TOP_CLIMB = F(0.1)
_SPIN_DRAG, _DRAG = F(0.2), F(0.1)


class Outputs(NamedTuple):
    """What a fish has decided, each within [-1, 1]. Positive is up, faster, and to the left."""

    vertical: float
    forward: float
    yaw: float


class World(NamedTuple):
    """The settings that change without a recompile."""

    mid_thrust: float  # the speed that an output of 0 tends to
    thrust_range: float  # what an output of 1 adds to it
    reach: float  # how far a fish's centre can be from the tank's axis; 0 in open water
    blind: float  # 1 or 0


@scalar
def _tend(value: float, scale: float, output: float, drag: float) -> float:
    return fma(drag, fma(scale, output, -value), value)


@scalar
def turn(heading: float, spin: float, output: float) -> tuple[float, float]:
    """The new heading, within [-0.5, 0.5] turns, and spin. A positive output turns to the left."""
    spin = _tend(spin, _TOP_SPIN, output, _SPIN_DRAG)
    return wrap(heading + spin), spin


def next_spin(spin: float, yaw: float) -> float:
    """The turn that a fish with this spin is about to make, in turns."""
    return spin + float(_SPIN_DRAG) * (float(_TOP_SPIN) * yaw - spin)


def yaw_for(spin: float, wanted: float) -> float:
    """The inverse of `next_spin`. It may be beyond what a brain can ask."""
    return (spin + (wanted - spin) / float(_SPIN_DRAG)) / float(_TOP_SPIN)


@scalar
def swim(place: float, velocity: float, facing: float, output: float, world: World) -> tuple[float, float]:
    """The new place and velocity along one horizontal axis. `facing` is the heading's part along it."""
    velocity = _tend(velocity, fma(world.thrust_range, output, world.mid_thrust), facing, _DRAG)
    return place + velocity, velocity


@scalar
def climb(z: float, velocity: float, output: float) -> tuple[float, float]:
    """The new height and vertical velocity. Touching the surface or the bed stops the climb."""
    velocity = _tend(velocity, _TOP_CLIMB, output, _DRAG)
    held = clamp(z + velocity, LOWEST, HIGHEST)
    return held, velocity if held == z + velocity else F(0)


@scalar
def outward(x: float, y: float) -> tuple[float, float, float]:
    """The distance from the tank's axis, and the unit vector away from it, which on the axis is zero."""
    radius = np.sqrt(fma(x, x, y * y))
    per_radius = F(1) / greater(radius, F(1e-6))
    return radius, x * per_radius, y * per_radius


@scalar
def within_tank(x: float, y: float, vx: float, vy: float, world: World) -> tuple[float, float, float, float]:
    """A fish that has passed the wall is put back on it, and keeps only its velocity along it."""
    radius, nx, ny = outward(x, y)
    beyond = greater(radius - world.reach, F(0))
    into = greater(fma(vx, nx, vy * ny), F(0)) if beyond > F(0) else F(0)
    return fma(-beyond, nx, x), fma(-beyond, ny, y), fma(-into, nx, vx), fma(-into, ny, vy)
