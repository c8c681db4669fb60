"""One step of life, written once. The Mesa agent runs it on one lane, and the fast path on many."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sspp_mesa.geometry.finding import NOWHERE, WALL_FINDERS
from sspp_mesa.models.wall.kernels.moving import stepping
from sspp_mesa.models.wall.kernels.sensing import sense_stage
from sspp_mesa.models.wall.kernels.state import BRAIN_ROW, Channel, Variant, World, rows_of
from sspp_mesa.models.wall.kernels.user_stages import objective_stage
from sspp_mesa.models.wall.motion import cell_of, turn_for
from sspp_mesa.models.wall.objectives import TALLY, value_of_place
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import F, exp, fma, greater, wrap
from sspp_mesa.numerics.noise import normal
from sspp_mesa.numerics.vectors import vectors

_TURN_CHANNEL, _TAILS_CHANNEL = int(Channel.TURN), int(Channel.TAILS)


class Stages(NamedTuple):
    """Each takes `(world, s)` and runs over every lane, unless it says otherwise. `i` is one lane."""

    place: Compiled  # (world, s, i, genome, start): a newborn agent; `look` must follow
    look: Compiled  # find the wall without having moved
    sense: Compiled  # cues -> inputs
    decide: Compiled  # inputs -> turn and speed
    next_turn: Compiled  # (world, s, i): that turn, with its noise
    move: Compiled  # turn, advance, and find the wall
    score: Compiled  # count that move, or end the round
    reward: Compiled  # add the user's objective
    tally: Compiled  # (world, s, i, cells, tallies): what a round has left


@lru_cache(maxsize=256)
def build_stages(variant: Variant, lanes: int, own_speeds: bool = False) -> Stages:
    """The stages of one step, over `lanes` agents. With `own_speeds`, even a fixed speed is read from its row."""
    (at, life), brain = rows_of(lanes), variant.brain
    STEERING = (BRAIN_ROW + brain.inputs) * lanes
    THROTTLE, NOISE_SHARE = STEERING + lanes, STEERING + (brain.outputs - 1) * lanes
    variable_speed, variable_noise, has_code = variant.variable_speed, variant.variable_noise, variant.has_code
    turn_noise, has_key = variant.turn_noise, variant.turn_noise or variant.sense_noise or has_code
    own_speeds, find_wall = own_speeds or variable_speed, WALL_FINDERS[variant.arena](lanes)
    turn_tails, values_place, skips_idle = variant.turn_tails, variant.values_place, variant.arena == "gridded"
    take_step = stepping(variant.arena, variant.slides, lanes, own_speeds)
    (load, reset, think, _, remember), (width, get, put, _) = brain.build(BRAIN_ROW, lanes), vectors(lanes)

    @scalar
    def place(world: World, s: np.ndarray, i: int, genome: np.ndarray, start: np.ndarray) -> None:
        load(s, i, genome)
        reset(s, i)
        s[at.x + i], s[at.y + i], s[at.heading + i] = start[0], start[1], start[2]
        s[life.cell + i], s[life.live + i] = cell_of(start[0], start[1], world.columns, world.rows), 1
        s[life.turn + i], s[life.speed + i], s[life.throttle + i] = 0, world.speed, 1
        s[life.last_turn + i], s[life.last_speed + i] = 0, F(0) if variable_speed else world.speed
        s[life.steps + i] = s[life.turn_cost + i] = s[life.effort + i] = s[life.reward + i] = s[life.contacts + i] = 0
        s[at.idle + i] = 0
        if has_key:
            s[life.key + i] = start[3]

    @scalar
    def look(world: World, s: np.ndarray) -> None:
        for i in range(lanes):
            s[at.from_x + i] = NOWHERE
        find_wall(world.walls, s)
        for i in range(lanes):  # a start on a curved wall may round to outside it
            s[at.distance + i] = greater(s[at.distance + i], F(0))

    @scalar
    def decide(world: World, s: np.ndarray) -> None:
        think(s)
        if lanes == 1:
            s[life.turn] = turn_for(s[STEERING], world.max_turn)
        else:  # the compiler would unroll so short a loop, and leave it out of SIMD
            for i in range(0, lanes, width):
                put(s, life.turn + i, turn_for(get(s, STEERING + i), world.max_turn))
        for i in range(lanes if own_speeds else 0):
            s[life.throttle + i] = throttle = s[THROTTLE + i] if variable_speed else F(1)
            s[life.speed + i] = world.speed * throttle

    @scalar
    def next_turn(world: World, s: np.ndarray, i: int) -> float:
        if not turn_noise:
            return s[life.turn + i]
        spread = world.turn_noise * s[NOISE_SHARE + i] if variable_noise else world.turn_noise
        if turn_tails:
            spread *= exp(world.turn_tails * normal(s[life.key + i], s[life.steps + i], _TAILS_CHANNEL))
        return fma(spread, normal(s[life.key + i], s[life.steps + i], _TURN_CHANNEL), s[life.turn + i])

    @scalar
    def move(world: World, s: np.ndarray) -> None:
        for i in range(lanes):
            turn = next_turn(world, s, i)
            s[at.heading + i] = wrap(s[at.heading + i] + turn)
            if has_code:
                s[life.last_turn + i], s[life.last_speed + i] = turn, s[life.speed + i]
        take_step(world.walls, s, world.speed)
        remember(s)

    @scalar
    def score(world: World, s: np.ndarray) -> None:
        for i in range(lanes):
            # A move that lands outside ends the round, and neither scores nor costs.
            live, turn = s[life.live + i], s[life.turn + i]
            s[life.scored + i] = scored = live if s[at.distance + i] >= F(0) else F(0)
            s[life.steps + i] = steps = s[life.steps + i] + scored
            s[life.live + i] = scored if steps < world.max_steps else F(0)
            if skips_idle:
                s[at.idle + i] = F(1) - scored
            s[life.turn_cost + i] = fma(turn * scored, turn, s[life.turn_cost + i])
            if own_speeds:
                s[life.effort + i] = fma(s[life.throttle + i] * scored, s[life.throttle + i], s[life.effort + i])
            if values_place:
                points = value_of_place(s[at.distance + i] * world.per_reach, world.place_values)
                s[life.reward + i] = fma(points, scored, s[life.reward + i])
            landed = cell_of(s[at.x + i], s[at.y + i], world.columns, world.rows)
            s[life.cell + i] = landed if scored > F(0) else world.columns * world.rows

    @scalar
    def tally(world: World, s: np.ndarray, i: int, cells: int, tallies: np.ndarray) -> None:
        tallies[TALLY.cells], tallies[TALLY.steps] = cells, s[life.steps + i]
        tallies[TALLY.turn_cost], tallies[TALLY.reward] = s[life.turn_cost + i], s[life.reward + i]
        tallies[TALLY.effort] = s[life.effort + i] if own_speeds else s[life.steps + i]
        tallies[TALLY.contacts] = s[life.contacts + i]

    sense, reward = sense_stage(variant, lanes), objective_stage(variant, lanes)
    return Stages(place, look, sense, decide, next_turn, move, score, reward, tally)
