"""What the brain is told about the closest wall. Each input is in [0, 1].

An angle is in turns, from 0 to 1. `@scalar` compiles a function, and `F` makes a number float32.
"""

from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import F, cos_sin, floor, fma, wrap

DISTANCE_INPUT = 0  # the angle follows, then any of the user's own
SIDED_INPUT = 1  # the only one of ours that changes in a mirror


@scalar
def within_range(distance: float, angle: float, reach: float) -> tuple[float, float]:
    """A wall beyond `reach` px is sensed as if it were at that distance, straight behind."""
    return (reach, F(0.5)) if distance > reach else (distance, angle)


@scalar
def jump_in_front(angle: float) -> tuple[float]:
    """0 facing the wall, 0.25 with the wall on the right, and nearly 1 just before facing it again."""
    return (angle,)


@scalar
def jump_behind(angle: float) -> tuple[float]:
    """0.5 facing the wall and 0.75 with the wall on the right."""
    shifted = angle + F(0.5)
    return (shifted - floor(shifted),)


@scalar
def sine_and_cosine(angle: float) -> tuple[float, float]:
    """Two inputs with no jump: (0.5, 1) facing the wall and (1, 0.5) with the wall on the right."""
    cos, sin = cos_sin(wrap(angle))
    return fma(sin, F(0.5), F(0.5)), fma(cos, F(0.5), F(0.5))


@scalar
def mirrored_angle(value: float) -> float:
    """What `jump_in_front` or `jump_behind` would give with left and right swapped."""
    return F(1) - value if value != F(0) else F(0)


@scalar
def mirrored_sine(value: float) -> float:
    return F(1) - value


ANGLE_INPUTS = {"front": jump_in_front, "behind": jump_behind, "sincos": sine_and_cosine}
