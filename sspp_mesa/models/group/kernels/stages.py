"""What a group does as a whole, written once. Each agent's own stages are the wall model's."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sspp_mesa.models.group.kernels.state import SPOTS, GroupWorld, Hunt, cue_rows
from sspp_mesa.models.group.kernels.survey import spot_hunter_stage, survey_stage
from sspp_mesa.models.group.motion import FIRST_REST, hunters_turn
from sspp_mesa.models.group.objectives import SHARED
from sspp_mesa.models.group.senses import FAR
from sspp_mesa.models.wall.kernels import stages as particle
from sspp_mesa.models.wall.kernels.moving import stepping
from sspp_mesa.models.wall.kernels.state import BRAIN_ROW, Channel, Variant, rows_of
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import F, fma, lesser, wrap
from sspp_mesa.numerics.noise import KEYS, uniform
from sspp_mesa.numerics.rows import offsets
from sspp_mesa.numerics.vectors import if_less, madd, vectors

_HUNTER, _AMBUSH = int(Channel.HUNTER), int(Channel.AMBUSH)


class Stages(NamedTuple):
    """`group` has a line for each agent, and `hunter` is one more. `grazed` holds when each lane's cells were eaten."""

    release: Compiled  # (world, group, hunter, i, spots): one lane's hunter, from its agents' keys
    look: Compiled  # (world, group, hunter): survey the others and the hunter, though none has moved
    meet: Compiled  # (world, group, hunter, grazed, spots): once all have moved, survey, eat, and be hunted
    tally: Compiled  # (world, s, i, tallies): what a round has left one agent


@lru_cache(maxsize=64)
def build_stages(variant: Variant, lanes: int = 1) -> Stages:
    (at, life), (cues, _), hunt = rows_of(lanes), cue_rows(variant, lanes), offsets(Hunt, lanes, BRAIN_ROW)
    (width, get, put, filled), LINE = vectors(lanes), variant.rows * lanes
    survey, spot_hunter = survey_stage(variant, lanes), spot_hunter_stage(variant, lanes)
    alone, take_step = particle.build_stages(variant, lanes), stepping(variant.arena, True, lanes, False)
    reward, tally_alone, has_objective = alone.reward, alone.tally, variant.objective is not None

    @scalar
    def release(world: GroupWorld, group: np.ndarray, hunter: np.ndarray, i: int, spots: np.ndarray) -> None:
        total = 0
        for me in range(len(group)):
            total += int(group[me, life.key + i])
        hunter[life.key + i] = key = F(total % KEYS)
        spot = int(uniform(key, F(0), _HUNTER) * (SPOTS - 1))
        hunter[at.x + i], hunter[at.y + i] = spots[spot, 0], spots[spot, 1]
        hunter[at.heading + i], hunter[hunt.rest + i] = uniform(key, F(1), _HUNTER) - F(0.5), FIRST_REST

    @scalar
    def look(world: GroupWorld, group: np.ndarray, hunter: np.ndarray) -> None:
        survey(world, group)
        spot_hunter(world, group, hunter)

    @scalar
    def find_prey(group: np.ndarray, hunter: np.ndarray, X: int, Y: int) -> None:
        for i in range(0, lanes, width):
            x, y, least = get(hunter, X + i), get(hunter, Y + i), filled(FAR * FAR)
            prey = way_x = way_y = filled(0)
            for me in range(len(group)):
                dx, dy = get(group, me * LINE + at.x + i) - x, get(group, me * LINE + at.y + i) - y
                squared = madd(dx, dx, dy * dy)
                way_x, way_y = if_less(squared, least, dx, way_x), if_less(squared, least, dy, way_y)
                prey, least = if_less(squared, least, F(me), prey), if_less(squared, least, squared, least)
            put(hunter, hunt.prey + i, prey)
            put(hunter, hunt.prey_x + i, way_x)
            put(hunter, hunt.prey_y + i, way_y)
            put(hunter, hunt.prey_squared + i, least)

    @scalar
    def graze(world: GroupWorld, group: np.ndarray, hunter: np.ndarray, grazed: np.ndarray) -> None:
        for me in range(len(group)):
            for i in range(lanes):
                now, cell = hunter[life.steps + i] + world.regrowth, np.uint32(np.int32(group[me, life.cell + i]))
                group[me, cues.eaten + i] = eaten = lesser(now - grazed[i, cell], world.regrowth) / world.regrowth
                group[me, cues.food + i] += eaten
                grazed[i, cell] = now

    @scalar
    def ambush(group: np.ndarray, hunter: np.ndarray, spots: np.ndarray) -> None:
        for i in range(lanes):
            spot = np.uint32(np.int32(uniform(hunter[life.key + i], hunter[life.steps + i], _AMBUSH) * F(SPOTS - 1)))
            hunter[hunt.prey_x + i], hunter[hunt.prey_y + i] = spots[spot, 0], spots[spot, 1]
        find_prey(group, hunter, hunt.prey_x, hunt.prey_y)
        for i in range(lanes):
            group[int(hunter[hunt.prey + i]), cues.ambushes + i] += 1

    @scalar
    def chase(world: GroupWorld, group: np.ndarray, hunter: np.ndarray) -> None:
        find_prey(group, hunter, at.x, at.y)
        for i in range(lanes):
            if (hunter[hunt.rest + i] <= F(0)) & (hunter[hunt.prey_squared + i] < world.body * world.body):
                prey = int(hunter[hunt.prey + i])
                group[prey, cues.caught + i] = caught = F(1) / fma(world.confusion, group[prey, cues.crowd + i], F(1))
                group[prey, cues.catches + i] += caught
                hunter[hunt.rest + i] = world.hunter_rest
        for i in range(lanes):
            hunter[hunt.rest + i] = rest = hunter[hunt.rest + i] - F(1)
            heading, dx, dy = hunter[at.heading + i], hunter[hunt.prey_x + i], hunter[hunt.prey_y + i]
            hunter[at.heading + i] = wrap(heading + hunters_turn(heading, dx, dy, rest, world.hunter_turn))
        take_step(world.particle.walls, hunter, world.hunter_speed)

    @scalar
    def meet(world: GroupWorld, group: np.ndarray, hunter: np.ndarray, grazed: np.ndarray, spots: np.ndarray) -> None:
        survey(world, group)
        for line in range(0, group.size, LINE):
            for i in range(line, line + lanes, width):
                overlap = madd(F(-1) / world.body, get(group, cues.neighbour_distance + i), F(1))
                put(group, cues.overlap + i, get(group, cues.overlap + i) + if_less(overlap, F(0), F(0), overlap))
                put(group, cues.caught + i, filled(0))
        if world.regrowth:
            graze(world, group, hunter, grazed)
        if world.has_ambush:
            ambush(group, hunter, spots)
        if world.has_hunter:
            chase(world, group, hunter)
            spot_hunter(world, group, hunter)
        for i in range(lanes):
            hunter[life.steps + i] += 1
        if has_objective:
            for me in range(len(group)):
                reward(world.particle, group[me])

    @scalar
    def tally(world: GroupWorld, s: np.ndarray, i: int, tallies: np.ndarray) -> None:
        tally_alone(world.particle, s, i, 0, tallies)
        tallies[SHARED.catches], tallies[SHARED.food] = s[cues.catches + i], s[cues.food + i]
        tallies[SHARED.ambushes], tallies[SHARED.overlap] = s[cues.ambushes + i], s[cues.overlap + i]

    return Stages(release, look, meet, tally)
