"""One step of life, written once. The Mesa agent runs it on one lane, and the fast path on many."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sspp_mesa.brains.perceptron import Network, build_network
from sspp_mesa.geometry.walls import WALL_FINDERS
from sspp_mesa.models.user_code import UserCode
from sspp_mesa.models.wall.kernels.state import Row, World
from sspp_mesa.models.wall.kernels.user_stages import objective_stage, senses_stage
from sspp_mesa.models.wall.motion import advance, cell_of, turn_for
from sspp_mesa.models.wall.senses import ANGLE_INPUTS, within_range
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import F, fma, greater, wrap


class Variant(NamedTuple):
    """The settings that change the machine code. All others travel in the `World`."""

    arena: str
    angle_input: str
    limited_range: bool
    network: Network
    senses: tuple[UserCode, ...]
    objective: UserCode | None

    @classmethod
    def of(cls, experiment: WallExperiment) -> "Variant":
        objective = experiment.objective
        return cls(
            experiment.geometry.kind,
            experiment.angle_input,
            experiment.sense_range is not None,
            Network(experiment.inputs, experiment.hidden, experiment.outputs, int(Row.BRAIN)),
            experiment.senses,
            # An objective does not steer, so a stored run can be watched where its code is absent.
            objective if isinstance(objective, UserCode) and objective.is_loaded else None,
        )

    @property
    def cache_key(self) -> "Variant | None":
        """What names this variant's kernels on disk. Users' code is never kept there."""
        return None if self.senses or self.objective else self


class Stages(NamedTuple):
    """The compiled stages, each `(s, world)` over every lane unless it says otherwise."""

    place: Compiled  # (s, lane, genome, start, world): a newborn agent; `look` must follow
    look: Compiled  # find the wall without having moved
    decide: Compiled  # wall -> inputs -> outputs
    intent: Compiled  # (s, lane, world) -> the turn (turns) and step length (px) that the outputs ask for
    act: Compiled  # turn, move, find the wall, score


@lru_cache(maxsize=256)
def build_stages(variant: Variant, lanes: int) -> Stages:
    """The stages of one step, over `lanes` agents."""
    X, Y, HEADING, FROM_X, FROM_Y, DISTANCE, ANGLE, TURN, LIVE, SCORED, CELL, STEPS, TURN_COST, EFFORT, REWARD = (
        row * lanes for row in range(Row.SCRATCH)
    )
    network = variant.network
    INPUT, STEERING, THROTTLE = network.input_row * lanes, network.output_row * lanes, (network.output_row + 1) * lanes
    limited_range, variable_speed = variant.limited_range, network.outputs == 2
    has_corners = variant.arena == "polygon"
    angle_inputs = ANGLE_INPUTS[variant.angle_input]
    find_wall = WALL_FINDERS[variant.arena](lanes)
    load, think = build_network(network, lanes)
    users_senses = senses_stage(variant.senses, network, lanes)
    users_objective = objective_stage(variant.objective, network, lanes)

    @scalar
    def place(s: np.ndarray, i: int, genome: np.ndarray, start: np.ndarray, world: World) -> None:
        load(s, i, genome)
        s[X + i], s[Y + i], s[HEADING + i] = start[0], start[1], start[2]
        s[CELL + i], s[LIVE + i] = cell_of(start[0], start[1], world), 1
        s[TURN + i] = s[STEPS + i] = s[TURN_COST + i] = s[EFFORT + i] = s[REWARD + i] = 0
        if variable_speed:
            s[THROTTLE + i] = 0

    @scalar
    def look(s: np.ndarray, world: World) -> None:
        for i in range(lanes):
            s[FROM_X + i], s[FROM_Y + i] = s[X + i], s[Y + i]
        find_wall(s, world)
        for i in range(lanes):
            s[DISTANCE + i] = greater(s[DISTANCE + i], F(0))  # a start on a curved wall may round to outside it

    @scalar
    def decide(s: np.ndarray, world: World) -> None:
        for i in range(lanes):
            distance, angle = s[DISTANCE + i], s[ANGLE + i]
            if limited_range:
                distance, angle = within_range(distance, angle, world.sense_range)
            s[INPUT + i] = distance * world.per_clearance
            values = angle_inputs(angle)
            for k in range(len(values)):
                s[INPUT + (1 + k) * lanes + i] = values[k]
        users_senses(s, world)
        think(s)

    @scalar
    def intent(s: np.ndarray, i: int, world: World) -> tuple[float, float]:
        return turn_for(s[STEERING + i], world), world.speed * s[THROTTLE + i] if variable_speed else world.speed

    @scalar
    def act(s: np.ndarray, world: World) -> None:
        for i in range(lanes):
            s[TURN + i] = turn = intent(s, i, world)[0]
            s[HEADING + i] = wrap(s[HEADING + i] + turn)
        for i in range(lanes):
            if has_corners:  # only there can a move leave the arena and land inside it
                s[FROM_X + i], s[FROM_Y + i] = s[X + i], s[Y + i]
            s[X + i], s[Y + i] = advance(s[X + i], s[Y + i], s[HEADING + i], intent(s, i, world)[1])
        find_wall(s, world)
        for i in range(lanes):
            # A move that lands outside ends the round, and neither scores nor costs.
            live = s[LIVE + i]
            s[SCORED + i] = scored = live if s[DISTANCE + i] >= F(0) else F(0)
            s[STEPS + i] = steps = s[STEPS + i] + scored
            s[LIVE + i] = scored if steps < world.max_steps else F(0)
            s[TURN_COST + i] = fma(s[TURN + i] * scored, s[TURN + i], s[TURN_COST + i])
            if variable_speed:
                s[EFFORT + i] = fma(s[THROTTLE + i] * scored, s[THROTTLE + i], s[EFFORT + i])
            landed = cell_of(s[X + i], s[Y + i], world)
            s[CELL + i] = landed if scored > F(0) else world.columns * world.rows
        users_objective(s, world)

    return Stages(place, look, decide, intent, act)
