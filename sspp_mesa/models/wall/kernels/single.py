"""The stages as one Mesa agent needs them."""

from typing import NamedTuple

import numpy as np

from sspp_mesa.models.wall.kernels.stages import build_stages
from sspp_mesa.models.wall.kernels.state import BRAIN_ROW, Variant, World, rows_of
from sspp_mesa.models.wall.motion import cell_of
from sspp_mesa.numerics.compile import Compiled, scalar

AT, LIFE = rows_of(1)


class Single(NamedTuple):
    """Each takes `(world, s)`. Those with no note are as in `Stages`."""

    place: Compiled
    load: Compiled  # (world, s, genome)
    look: Compiled  # after its position or heading was written; gives its cell
    sense: Compiled
    decide: Compiled
    next_turn: Compiled
    move: Compiled  # move and score, or stay if that would leave; gives whether it moved, x, y and its cell
    stay: Compiled  # score a step that it did not make itself
    tally: Compiled
    read: Compiled  # (world, s, values): the hidden neurons


def build_single(variant: Variant) -> Single:
    """In a group, the user's objective is left to the model, which first lets the hunter strike."""
    stages, brain = build_stages(variant, 1, own_speeds=True), variant.brain.build(BRAIN_ROW, 1)
    find, advance, score, load_genes, read_hidden = stages.look, stages.move, stages.score, brain.load, brain.read

    reward, is_alone = stages.reward, not variant.cues.rows

    @scalar
    def stay(world: World, s: np.ndarray) -> None:
        score(world, s)
        if is_alone:
            reward(world, s)

    @scalar
    def load(world: World, s: np.ndarray, genome: np.ndarray) -> None:
        load_genes(s, 0, genome)

    @scalar
    def look(world: World, s: np.ndarray) -> int:
        find(world, s)
        return int(cell_of(s[AT.x], s[AT.y], world.columns, world.rows))

    @scalar
    def move(world: World, s: np.ndarray) -> tuple[bool, float, float, int]:
        before = s[AT.x], s[AT.y], s[AT.heading], s[AT.distance], s[AT.angle]
        advance(world, s)
        stay(world, s)
        if not s[LIFE.scored]:
            s[AT.x], s[AT.y], s[AT.heading], s[AT.distance], s[AT.angle] = before
        return s[LIFE.scored] > 0, s[AT.x], s[AT.y], int(s[LIFE.cell])

    @scalar
    def read(world: World, s: np.ndarray, values: np.ndarray) -> None:
        read_hidden(s, 0, values)

    return Single(
        stages.place, load, look, stages.sense, stages.decide, stages.next_turn, move, stay, stages.tally, read
    )
