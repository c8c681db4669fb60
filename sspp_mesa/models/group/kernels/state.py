"""What compiled code knows of a group. It is an array with a line for each agent: a particle's state, then its cues."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sspp_mesa.geometry.arenas import Arena
from sspp_mesa.models.group.senses import FAR, WALL_REACH, Cues, Inputs
from sspp_mesa.models.group.settings import GroupExperiment
from sspp_mesa.models.wall.kernels import state as particle
from sspp_mesa.models.wall.kernels.state import BRAIN_ROW, Variant, World, rows_of
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import TAU, F, cos_sin, fma, in_own_frame, wrap
from sspp_mesa.numerics.rows import offsets, reader, row_count

SPOTS = 2**14


class Scene(NamedTuple):
    """An agent's cues before it has turned them into its own frame, and the heading that the others see."""

    cos: int
    sin: int
    centre_x: int
    centre_y: int
    heading_x: int
    heading_y: int
    neighbour_nearness: int
    neighbour_x: int
    neighbour_y: int
    hunter_nearness: int
    hunter_x: int
    hunter_y: int


class Hunt(NamedTuple):
    """The hunter's rows, after those of a particle with no brain. Its `key` and `steps` are the whole group's."""

    rest: int  # steps until it can strike again
    prey: int  # the line of the agent nearest to it, or to an ambush
    prey_x: int  # the way there
    prey_y: int
    prey_squared: int


HUNTER_ROWS = BRAIN_ROW + row_count(Hunt)


def cue_rows(variant: Variant, lanes: int) -> tuple[Any, Scene]:
    return offsets(Cues, lanes, variant.cue_row), offsets(Scene, lanes, variant.cue_row + row_count(Cues))


class GroupWorld(NamedTuple):
    """The settings that change without a recompile. A yes or no is 1 or 0."""

    body: float
    reach: float  # of the senses
    sight: float  # of each other
    has_hunter: float
    hunter_speed: float  # px
    hunter_turn: float  # turns
    hunter_rest: float
    confusion: float
    has_ambush: float
    regrowth: float  # 0 if there is no food
    particle: World


read_world = reader(GroupWorld)


def world_of(experiment: GroupExperiment) -> GroupWorld:
    return GroupWorld(
        body=experiment.body,
        reach=experiment.sense_range or FAR / 2,
        sight=not experiment.blind,
        has_hunter=experiment.hunter,
        hunter_speed=experiment.hunter_speed * experiment.speed,
        hunter_turn=experiment.hunter_turn / TAU,
        hunter_rest=experiment.hunter_rest,
        confusion=experiment.confusion,
        has_ambush=experiment.ambush_cost > 0,
        regrowth=experiment.regrowth if experiment.food else 0,
        particle=particle.world_of(experiment)._replace(per_reach=1 / (WALL_REACH * experiment.body), max_steps=np.inf),
    )


@lru_cache(maxsize=16)
def spots_in(arena: Arena) -> np.ndarray:
    """Points all over the arena, (SPOTS, 2), to draw from quickly: a generation's starts, and each ambush."""
    return arena.draw_points(np.random.default_rng(0), SPOTS).astype(np.float32)


@scalar
def _negative(value: float) -> float:
    return -value


@dataclass(frozen=True)
class GroupCues:
    """The wall, and the `Scene` that the group's survey has left."""

    limited_range: bool
    rows, shown = row_count(Cues, Scene), Cues

    @property
    def mirrored(self) -> Compiled:
        return _negative

    def build(self, variant: Variant, lanes: int) -> Compiled:
        (at, _), (_, scene) = rows_of(lanes), cue_rows(variant, lanes)
        into: Any = offsets(Inputs, lanes, BRAIN_ROW)

        @scalar
        def feel(world: World, s: np.ndarray) -> None:
            for i in range(lanes):
                gap, (ahead, right) = s[at.distance + i] * world.per_reach, cos_sin(wrap(s[at.angle + i]))
                s[into.wall_nearness + i] = near = F(1) / fma(gap, gap, F(1))
                s[into.wall_ahead + i], s[into.wall_left + i] = near * ahead, -near * right
            for i in range(lanes):
                # A Mesa agent's heading may have been written since the survey.
                cos, sin = cos_sin(s[at.heading + i]) if lanes == 1 else (s[scene.cos + i], s[scene.sin + i])
                way = in_own_frame(s[scene.centre_x + i], s[scene.centre_y + i], cos, sin)
                s[into.centre_ahead + i], s[into.centre_left + i] = way
                way = in_own_frame(s[scene.heading_x + i], s[scene.heading_y + i], cos, sin)
                s[into.heading_ahead + i], s[into.heading_left + i] = way
                way = in_own_frame(s[scene.neighbour_x + i], s[scene.neighbour_y + i], cos, sin)
                s[into.neighbour_ahead + i], s[into.neighbour_left + i] = way
                way = in_own_frame(s[scene.hunter_x + i], s[scene.hunter_y + i], cos, sin)
                s[into.hunter_ahead + i], s[into.hunter_left + i] = way
                s[into.neighbour_nearness + i] = s[scene.neighbour_nearness + i]
                s[into.hunter_nearness + i] = s[scene.hunter_nearness + i]

        return feel


def variant_of(experiment: GroupExperiment) -> Variant:
    return Variant.sensing(GroupCues(experiment.sense_range is not None), experiment, slides=True)
