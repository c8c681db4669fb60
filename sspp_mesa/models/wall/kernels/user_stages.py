"""The stages that call users' senses and objectives."""

import numpy as np

from sspp_mesa.models.user_code import UserCode
from sspp_mesa.models.wall.columns import signed
from sspp_mesa.models.wall.kernels.state import BRAIN_ROW, Channel, Variant, World, rows_of
from sspp_mesa.models.wall.particle_settings import ParticleExperiment
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import TAU, F, fma
from sspp_mesa.numerics.noise import normal
from sspp_mesa.numerics.rows import reader

_signed = scalar(signed)


@scalar
def _nothing(world: World, s: np.ndarray) -> None:
    pass


def objective_stage(variant: Variant, lanes: int) -> Compiled:
    """Adds the objective's points for the move just made."""
    if variant.objective is None:
        return _nothing
    (_, life), points = rows_of(lanes), _of_lane(variant, variant.objective, lanes, int(Channel.OBJECTIVE))

    @scalar
    def reward(world: World, s: np.ndarray) -> None:
        for i in range(lanes):
            s[life.reward + i] += points(s, i, s[life.scored + i] > F(0), F(1))

    return reward


def senses_stage(variant: Variant, lanes: int, MIRRORED: int) -> Compiled:
    """Fills the last input rows, one for each sense. Unless `MIRRORED` is 0, it also fills the rows from there."""
    stage = _nothing
    for number in range(len(variant.senses)):
        stage = _then_sense(stage, variant, number, lanes, MIRRORED and MIRRORED + number * lanes)
    return stage


def _then_sense(earlier: Compiled, variant: Variant, number: int, lanes: int, MIRRORED: int) -> Compiled:
    (_, life), k = rows_of(lanes), variant.brain.inputs - len(variant.senses) + number
    sense = _of_lane(variant, variant.senses[number], lanes, Channel.OWN_SENSES + number)
    INPUT, is_noisy, CHANNEL = (BRAIN_ROW + k) * lanes, variant.sense_noise, Channel.INPUTS + k

    @scalar
    def blurred(world: World, s: np.ndarray, i: int, value: float) -> float:
        return fma(world.sense_noise, normal(s[life.key + i], s[life.steps + i], CHANNEL), value) if is_noisy else value

    @scalar
    def senses(world: World, s: np.ndarray) -> None:
        earlier(world, s)
        for i in range(lanes):
            is_inside = s[life.live + i] + s[life.scored + i] > F(0)
            s[INPUT + i] = value = blurred(world, s, i, sense(s, i, is_inside, F(1)))
            if MIRRORED:
                s[MIRRORED + i] = mirrored = blurred(world, s, i, sense(s, i, is_inside, F(-1)))
                value += mirrored
            s[life.reward + i] += value * F(0) if s[life.live + i] > F(0) else F(0)  # the brain would hide a NaN

    return senses


def _of_lane(variant: Variant, code: UserCode, lanes: int, CHANNEL: int) -> Compiled:
    """The user's function of one lane's state, in public units. It is not asked about a lane that is outside.

    A `side` of -1 swaps left and right, in `wall_angle` and `turn`.
    """
    function, (at, life) = code.compiled((*ParticleExperiment.ARGUMENTS, *variant.cues.shown._fields)), rows_of(lanes)
    read_cues = reader(variant.cues.shown, lanes, variant.cue_row)

    @scalar
    def of_lane(s: np.ndarray, i: int, is_inside: bool, side: float) -> float:
        x, y, heading = s[at.x + i], s[at.y + i], s[at.heading + i] * F(TAU)
        distance, angle = s[at.distance + i], side * F(_signed(s[at.angle + i])) * F(TAU)
        turn, speed, age = side * s[life.last_turn + i] * F(TAU), s[life.last_speed + i], s[life.steps + i]
        noise = normal(s[life.key + i], age, CHANNEL) if s[life.key + i] >= F(0) else F(0)
        cues = read_cues(s, i)[:]  # a plain tuple
        return F(function(x, y, heading, distance, angle, turn, speed, age, noise, *cues)) if is_inside else F(0)

    return of_lane
