"""What an agent senses of the others, the hunter and the wall. Lengths are in px.

Each cue is a vector, no longer than 1. Their number does not depend on the group's size, so a brain works in any
group. `madd(a, b, c)` is a × b + c, and `if_less(a, b, x, y)` is x if a < b, else y.
"""

from typing import NamedTuple

from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import F
from sspp_mesa.numerics.vectors import Vector, if_less, madd, root

CROWD = 4  # bodies
WALL_REACH = 50 / 9  # bodies, at which a wall's nearness is a half
FAR = F(1e6)  # the distance to what is not there, or is out of range
_TINY = F(1e-20)


class Inputs(NamedTuple):
    """The brain's inputs: each cue's part ahead, three nearnesses from 0 to 1, and each cue's part to the left."""

    wall_ahead: float
    centre_ahead: float  # of the others, weighted by nearness
    heading_ahead: float  # their mean heading, likewise
    neighbour_ahead: float  # the nearest of them
    hunter_ahead: float
    wall_nearness: float
    neighbour_nearness: float
    hunter_nearness: float
    wall_left: float
    centre_left: float
    heading_left: float
    neighbour_left: float
    hunter_left: float


class Cues(NamedTuple):
    """What `agent.cues` gives, and what a user's objective or sense may take."""

    neighbour_distance: float  # to the nearest other; a million if there is none in range
    crowd: float  # others within four bodies
    hunter_distance: float  # likewise a million
    caught: float  # in the last step: 1, or less if the hunter was confused, or else 0
    eaten: float  # in the last step, as a share of a full cell
    catches: float  # the rest are sums over its life
    food: float
    ambushes: float
    overlap: float  # a step on top of a neighbour adds 1


class Sums(NamedTuple):
    """What an agent has noticed of the others so far."""

    weight: Vector
    centre_x: Vector
    centre_y: Vector
    heading_x: Vector
    heading_y: Vector
    crowd: Vector
    nearest_squared: Vector
    nearest_x: Vector
    nearest_y: Vector


@scalar
def nearness(squared: Vector, half_at_squared: float) -> Vector:
    """1 at no distance, and a half where the squared distance is `half_at_squared`."""
    return half_at_squared / (squared + half_at_squared)


@scalar
def notice(sums: Sums, dx: Vector, dy: Vector, cos: Vector, sin: Vector, body: float, reach: float | None) -> Sums:
    """The sums with one more agent, (dx, dy) away and heading along (cos, sin)."""
    squared = madd(dx, dx, dy * dy)
    near = nearness(squared, F(25) * body * body)
    weight = near * near if reach is None else if_less(squared, reach * reach, near * near, F(0))
    return Sums(
        weight=sums.weight + weight,
        centre_x=madd(weight, dx, sums.centre_x),
        centre_y=madd(weight, dy, sums.centre_y),
        heading_x=madd(weight, cos, sums.heading_x),
        heading_y=madd(weight, sin, sums.heading_y),
        crowd=if_less(squared, F(CROWD * CROWD) * body * body, sums.crowd + F(1), sums.crowd),
        nearest_squared=if_less(squared, sums.nearest_squared, squared, sums.nearest_squared),
        nearest_x=if_less(squared, sums.nearest_squared, dx, sums.nearest_x),
        nearest_y=if_less(squared, sums.nearest_squared, dy, sums.nearest_y),
    )


@scalar
def group_cues(sums: Sums, body: float, sight: float) -> tuple[Vector, Vector, Vector, Vector]:
    """The way to the others' centre, which shrinks within two bodies of it, and their mean heading."""
    share = sight / (sums.weight + _TINY)
    x, y = sums.centre_x * share, sums.centre_y * share
    scale = F(1) / root(madd(x, x, madd(y, y, F(4) * body * body)))
    return x * scale, y * scale, sums.heading_x * share, sums.heading_y * share


@scalar
def point_cue(
    dx: Vector, dy: Vector, squared: Vector, half_at: float, reach: float, sight: float
) -> tuple[Vector, ...]:
    """For one neighbour or the hunter: its distance, its nearness, and the way to it, which is that long."""
    distance = if_less(squared, reach * reach, root(squared), FAR)
    scale = if_less(distance, FAR, sight * half_at * half_at, F(0)) / (
        (squared + half_at * half_at) * (distance + F(1e-4))
    )
    return distance, scale * (distance + F(1e-4)), dx * scale, dy * scale
