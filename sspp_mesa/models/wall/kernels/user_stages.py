"""The stages that call users' senses and objectives."""

import numpy as np

from sspp_mesa.models.user_code import UserCode
from sspp_mesa.models.wall.columns import signed
from sspp_mesa.models.wall.kernels.state import BRAIN_ROW, Variant, World, rows_of
from sspp_mesa.models.wall.settings import ARGUMENTS
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import TAU, F

_signed = scalar(signed)


@scalar
def _nothing(world: World, s: np.ndarray) -> None:
    pass


def objective_stage(variant: Variant, lanes: int) -> Compiled:
    """Adds the objective's points for the move just made."""
    if variant.objective is None:
        return _nothing
    _, life = rows_of(lanes)
    points = _of_lane(variant.objective, lanes, life.turn, life.speed)

    @scalar
    def reward(world: World, s: np.ndarray) -> None:
        for i in range(lanes):
            s[life.reward + i] += points(s, i, s[life.scored + i] > F(0))

    return reward


def senses_stage(variant: Variant, lanes: int) -> Compiled:
    """Fills the last input rows, one for each sense."""
    stage = _nothing
    for row, code in enumerate(variant.senses, BRAIN_ROW + variant.brain.inputs - len(variant.senses)):
        stage = _then_sense(stage, code, row * lanes, lanes)
    return stage


def _then_sense(earlier: Compiled, code: UserCode, INPUT: int, lanes: int) -> Compiled:
    _, life = rows_of(lanes)
    sense = _of_lane(code, lanes, life.last_turn, life.last_speed)

    @scalar
    def senses(world: World, s: np.ndarray) -> None:
        earlier(world, s)
        for i in range(lanes):
            s[INPUT + i] = value = sense(s, i, s[life.live + i] + s[life.scored + i] > F(0))
            s[life.reward + i] += value * F(0) if s[life.live + i] > F(0) else F(0)  # the brain would hide a NaN

    return senses


def _of_lane(code: UserCode, lanes: int, TURN: int, SPEED: int) -> Compiled:
    """The user's function of one lane's state, in public units. It is not asked about a lane that is outside."""
    function, (at, life) = code.compiled(ARGUMENTS), rows_of(lanes)

    @scalar
    def of_lane(s: np.ndarray, i: int, is_inside: bool) -> float:
        x, y, heading = s[at.x + i], s[at.y + i], s[at.heading + i] * F(TAU)
        distance, angle = s[at.distance + i], F(_signed(s[at.angle + i])) * F(TAU)
        turn, speed, age = s[TURN + i] * F(TAU), s[SPEED + i], s[life.steps + i]
        return F(function(x, y, heading, distance, angle, turn, speed, age)) if is_inside else F(0)

    return of_lane
