"""The stages that call users' senses and objectives."""

import numpy as np

from sspp_mesa.brains.perceptron import Network
from sspp_mesa.models.user_code import UserCode
from sspp_mesa.models.wall.kernels.state import Row, World
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import TAU, F


@scalar
def _nothing(s: np.ndarray, world: World) -> None:
    pass


def objective_stage(code: UserCode | None, network: Network, lanes: int) -> Compiled:
    """Adds the objective's points for the move just made."""
    if code is None:
        return _nothing
    points, SCORED, REWARD = _of_lane(code, network, lanes), Row.SCORED * lanes, Row.REWARD * lanes

    @scalar
    def reward(s: np.ndarray, world: World) -> None:
        for i in range(lanes):
            s[REWARD + i] += points(s, i, world, s[SCORED + i] > F(0))

    return reward


def senses_stage(codes: tuple[UserCode, ...], network: Network, lanes: int) -> Compiled:
    """Fills the last input rows, one for each sense."""
    stage = _nothing
    for row, code in enumerate(codes, network.hidden_row - len(codes)):
        stage = _then_sense(stage, _of_lane(code, network, lanes), row * lanes, lanes)
    return stage


def _then_sense(earlier: Compiled, sense: Compiled, INPUT: int, lanes: int) -> Compiled:
    LIVE, SCORED, REWARD = Row.LIVE * lanes, Row.SCORED * lanes, Row.REWARD * lanes

    @scalar
    def senses(s: np.ndarray, world: World) -> None:
        earlier(s, world)
        for i in range(lanes):
            s[INPUT + i] = value = sense(s, i, world, s[LIVE + i] + s[SCORED + i] > F(0))
            s[REWARD + i] += value * F(0) if s[LIVE + i] > F(0) else F(0)  # the brain would hide a NaN

    return senses


def _of_lane(code: UserCode, network: Network, lanes: int) -> Compiled:
    """The user's function of one lane's state, in public units. It is not asked about a lane that is outside."""
    function, variable_speed = code.compiled(), network.outputs == 2
    X, Y, HEADING, DISTANCE, ANGLE, TURN, STEPS, THROTTLE = (
        row * lanes
        for row in (Row.X, Row.Y, Row.HEADING, Row.DISTANCE, Row.ANGLE, Row.TURN, Row.STEPS, network.output_row + 1)
    )

    @scalar
    def of_lane(s: np.ndarray, i: int, world: World, is_inside: bool) -> float:
        angle = s[ANGLE + i] - (F(1) if s[ANGLE + i] >= F(0.5) else F(0))
        speed = world.speed * s[THROTTLE + i] if variable_speed else world.speed
        heading, turn = s[HEADING + i] * F(TAU), s[TURN + i] * F(TAU)
        x, y, distance, age = s[X + i], s[Y + i], s[DISTANCE + i], s[STEPS + i]
        return F(function(x, y, heading, distance, angle * F(TAU), turn, speed, age)) if is_inside else F(0)

    return of_lane
