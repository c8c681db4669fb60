"""The stage that takes a step along the heading, and finds the wall from where it lands."""

import numpy as np

from sspp_mesa.geometry.finding import NOWHERE, WALL_FINDERS
from sspp_mesa.geometry.sliding import slide_among_edges, slide_in_circle
from sspp_mesa.geometry.walls import Walls
from sspp_mesa.models.wall.kernels.state import rows_of
from sspp_mesa.models.wall.motion import advance
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.lookups import signs
from sspp_mesa.numerics.maths import F, greater, wrap


def stepping(arena: str, slides: bool, lanes: int, own_speeds: bool) -> Compiled:
    """`take_step(walls, s, speed)`. With `own_speeds`, each lane's speed comes from its row instead."""
    (at, life), find_wall = rows_of(lanes), WALL_FINDERS[arena](lanes)
    keeps_origin = slides or arena in ("polygon", "gridded")  # only there can a move leave the arena and land inside it
    is_circle = arena == "circle"

    @scalar
    def go(walls: Walls, s: np.ndarray, speed: float) -> None:
        for i in range(lanes):
            if keeps_origin:
                s[at.from_x + i], s[at.from_y + i] = s[at.x + i], s[at.y + i]
            length = s[life.speed + i] if own_speeds else speed
            s[at.x + i], s[at.y + i] = advance(s[at.x + i], s[at.y + i], s[at.heading + i], length)
        find_wall(walls, s)

    if not slides:
        return go

    width, negatives = signs(lanes)

    @scalar
    def any_outside(s: np.ndarray) -> bool:
        outside = np.uint64(0)
        for first in range(0, lanes, width):
            outside |= negatives(s, at.distance + first)
        return bool(outside)

    @scalar
    def go_or_slide(walls: Walls, s: np.ndarray, speed: float) -> None:
        go(walls, s, speed)
        if not any_outside(s):
            return
        for i in range(lanes):  # the others take the same step again
            x, y, heading = s[at.from_x + i], s[at.from_y + i], s[at.heading + i]
            length, is_outside = s[life.speed + i] if own_speeds else speed, s[at.distance + i] < F(0)
            if is_circle:  # in SIMD, where every lane works it out
                along = slide_in_circle(walls, x, y, heading, length)
                heading = wrap(along if is_outside else heading)
            elif is_outside:
                heading = slide_among_edges(walls, x, y, heading, length)
            s[life.contacts + i] += s[life.live + i] if is_outside else F(0)
            s[at.x + i], s[at.y + i], s[at.heading + i] = x, y, heading
        go(walls, s, speed)
        if any_outside(s):  # in a nook too small for a step, it stays and turns round
            for i in range(lanes):
                if s[at.distance + i] < F(0):
                    s[at.x + i], s[at.y + i], s[at.from_x + i] = s[at.from_x + i], s[at.from_y + i], NOWHERE
                    s[at.heading + i] = wrap(s[at.heading + i] + F(0.5))
            find_wall(walls, s)
            for i in range(lanes):
                s[at.distance + i] = greater(s[at.distance + i], F(0))

    return go_or_slide
