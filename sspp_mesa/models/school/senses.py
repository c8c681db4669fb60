"""What one fish senses of one other thing. (f, l, u) is the way to it, forward, left and up, and d is its length."""

# ruff: noqa: E741

from typing import NamedTuple

import numpy as np

from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import F, fma, greater

LATERAL_LINE = ("front", "back", "left", "right", "top", "bottom")
FRONT_PATCHES = tuple(f"{row} {side}" for row in ("upper", "level", "lower") for side in ("left", "centre", "right"))
REAR_GRID = tuple(f"{row} {side} behind" for row in ("upper", "lower") for side in ("left", "right"))


class Perfect(NamedTuple):
    """The inputs of a fish with perfect information."""

    group_ahead: float
    group_left: float
    group_above: float
    their_heading_ahead: float
    their_heading_left: float
    their_climb: float
    close_ahead: float
    close_left: float
    close_above: float


INPUT_NAMES = {
    "retina": (*LATERAL_LINE, *FRONT_PATCHES, "behind"),
    "rear-grid": (*LATERAL_LINE, *FRONT_PATCHES, *REAR_GRID),
    "perfect": tuple(name.replace("_", " ") for name in Perfect._fields),
}

Triple = tuple[float, float, float]
_TAN_30 = F(3**-0.5)
# Two fish at one point have no way from one to the other. With this floor under d they feel no pressure,
# and each sees the other behind it.
_LEAST_SQUARE = F(1e-12)


@scalar
def distance(dx: float, dy: float, dz: float) -> float:
    """The length of a vector, and never quite 0."""
    return np.sqrt(fma(dx, dx, fma(dy, dy, fma(dz, dz, _LEAST_SQUARE))))


@scalar
def damping(gap: float) -> float:
    """Pressure from across a gap of open water is 1 over this: 1 at contact, 2 at two bodies."""
    return fma(gap * F(0.25), gap, F(1))


@scalar
def water_between(d: float) -> float:
    """The gap between two bodies whose centres are d apart. They pass through each other, where it stays 0."""
    return greater(d - F(1), F(0))


@scalar
def brightness(d: float) -> float:
    """How much a fish adds to its patch of the retina: 1 at no distance, 1/2 at ten bodies."""
    return F(1) / fma(d, F(0.1), F(1))


@scalar
def facing(f: float, l: float, u: float) -> tuple[float, ...]:
    """A vector's part along the normal of each sensor of the lateral line, or 0 where it lies behind the sensor."""
    front, left, top = greater(f, F(0)), greater(l, F(0)), greater(u, F(0))
    return front, front - f, left, left - l, top, top - u


@scalar
def _thirds(value: float, edge: float, amount: float) -> Triple:
    high, low = amount if value > edge else F(0), amount if value < -edge else F(0)
    return high, amount - high - low, low


@scalar
def front_patch(f: float, l: float, u: float, d: float, seen: float) -> tuple[Triple, Triple]:
    """The patch of the 3 × 3 grid, as rows and columns whose products are `seen` there and 0 elsewhere."""
    return _thirds(u, d * F(1 / 3), F(1)), _thirds(l, f * _TAN_30, seen if f > F(0) else F(0))


@scalar
def rear_patch(l: float, u: float, seen: float) -> tuple[float]:
    """One patch for the whole rear hemisphere."""
    return (seen,)


@scalar
def rear_grid(l: float, u: float, seen: float) -> tuple[float, float, float, float]:
    """`seen` in its quarter of the rear hemisphere, and 0 in the others."""
    upper = seen if u > F(0) else F(0)
    upper_left, lower_left = (upper, seen - upper) if l > F(0) else (F(0), F(0))
    return upper_left, upper - upper_left, lower_left, seen - upper - lower_left


@scalar
def perfect(way: Triple, d: float, motion: Triple, share: float) -> Perfect:
    """One neighbour's part of the nine sums. `motion` is its heading, forward and left, and its climb less mine."""
    weight = share * brightness(d)
    pull = F(0.1) * weight
    damped = damping(water_between(d))
    push = F(1) / (damped * damped * d)
    f, l, u = way
    ahead, left, climb = motion
    return Perfect(
        group_ahead=pull * f,
        group_left=pull * l,
        group_above=pull * u,
        their_heading_ahead=weight * ahead,
        their_heading_left=weight * left,
        their_climb=F(10) * weight * climb,
        close_ahead=push * f,
        close_left=push * l,
        close_above=push * u,
    )
