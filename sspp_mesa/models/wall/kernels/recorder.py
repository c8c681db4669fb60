"""The compiled recorder: the DataCollector's frame, for more lives than Mesa can step in good time."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sspp_mesa.brains.protocol import checked_genomes
from sspp_mesa.models.problem import paired
from sspp_mesa.models.wall.columns import attrs_of, columns_of, signed
from sspp_mesa.models.wall.kernels.lanes import LANES
from sspp_mesa.models.wall.kernels.sensing import variant_of
from sspp_mesa.models.wall.kernels.stages import build_stages
from sspp_mesa.models.wall.kernels.state import Variant, pack_world, read_world, rows_of
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import checked_starts, kernel_starts, keyed_lives
from sspp_mesa.numerics.arrays import whole_number
from sspp_mesa.numerics.compile import Compiled, kernel, scalar
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.memory import aligned_zeros, require_memory
from sspp_mesa.numerics.rows import offsets

if TYPE_CHECKING:
    import pandas as pd


class _Columns(NamedTuple):
    """The frame's columns of floats."""

    x: int
    y: int
    heading: int
    wall_distance: int
    wall_angle: int
    turn: int
    speed: int


class _Counts(NamedTuple):
    cells: int
    contacts: int


_COLUMN, _COUNT = offsets(_Columns), offsets(_Counts)


def record(
    experiment: WallExperiment, genomes: Any, starts: Any, steps: int | None = None, every: int = 1
) -> "pd.DataFrame":
    """The frame that `ArenaModel`'s DataCollector would give, indexed by Step and AgentID (from 1).

    `genomes` is (agents, genes) and `starts` is (agents, 3); either may be one row for all. `steps` cuts lives short,
    and only steps 0, `every`, 2 × `every`... are kept. A row takes about 60 bytes, so record large studies in chunks.
    """
    import pandas as pd  # slow to import, and evolving does not need it

    genomes = checked_genomes(WallExperiment.require(experiment).brain, genomes)
    genomes, starts = paired(genomes, checked_starts(experiment, starts), "agents", "3")
    steps = min(whole_number("steps", experiment.max_steps if steps is None else steps, 0), experiment.max_steps)
    count, most = len(starts), len(starts) * (steps // whole_number("every", every, 1) + 1)
    size = 80.0 * most + count * np.prod(experiment.geometry.grid)
    require_memory(size, f"A record of {count:,} agents for {steps:,} steps", "Record fewer at once.")
    # The kernel writes the frame's own columns. Fresh memory is the main cost, and what is never written costs none.
    values, counts = np.empty((len(_COLUMN), most)), np.empty((len(_COUNT), most), np.int64)
    codes, starts = np.empty((2, most), np.int32), kernel_starts(keyed_lives(experiment, genomes, starts))
    lives = _lives_kernel(variant_of(experiment))
    rows = lives(genomes.copy(), starts, pack_world(experiment), steps, int(every), values, counts, codes)
    levels = [np.arange(codes[0, rows - 1] + 1 if rows else 0), np.arange(1, count + 1)]
    index = pd.MultiIndex(levels, list(codes[:, :rows]), names=["Step", "AgentID"], verify_integrity=False)
    data = dict(zip(_Columns._fields + _Counts._fields, [*values, *counts], strict=True))
    columns = {name: data[name][:rows] for name in columns_of(experiment)}
    frame = pd.DataFrame(columns, index, copy=rows < most / 2)  # a small frame lets go of the large arrays
    frame.attrs = attrs_of(experiment)
    return frame


@lru_cache(maxsize=256)
def _lives_kernel(variant: Variant) -> Compiled:
    place, look, sense, decide, next_turn, move, score, reward, _ = build_stages(variant, LANES)
    (at, life), size, variable_speed = rows_of(LANES), variant.rows * LANES, variant.variable_speed
    signed_angle, slides = scalar(signed), variant.slides

    def lives(
        genomes: np.ndarray,
        starts: np.ndarray,
        packed: np.ndarray,
        steps: int,
        every: int,
        values: np.ndarray,
        counts: np.ndarray,
        codes: np.ndarray,
    ) -> int:
        world, agents = read_world(packed, 0), len(genomes)
        blocks = (agents + LANES - 1) // LANES
        state = aligned_zeros(blocks * size)
        visited, seen = np.zeros((agents, int(world.columns * world.rows)), np.uint8), np.zeros(agents, np.int32)
        living = np.ones(blocks, np.bool_)
        for agent in range(agents):
            place(world, state[agent // LANES * size :], agent % LANES, genomes[agent], starts[agent])
        row = 0
        for step in range(steps + 1):  # all blocks in step, so that rows come out in the DataCollector's order
            is_kept = step % every == 0
            for block in range(blocks):
                if not living[block]:
                    continue
                s, living[block] = state[block * size :], False
                if step:
                    move(world, s)
                    score(world, s)
                    reward(world, s)  # it is not recorded, but a fault in it should show here too
                else:
                    look(world, s)
                sense(world, s)
                decide(world, s)
                for i in range(min(LANES, agents - block * LANES)):
                    if step and s[life.scored + i] == 0:
                        continue
                    agent, cell, living[block] = block * LANES + i, int(s[life.cell + i]), True
                    seen[agent] += 1 - visited[agent, cell]
                    visited[agent, cell] = 1
                    if is_kept:
                        codes[0, row], codes[1, row], counts[_COUNT.cells, row] = step, agent, seen[agent]
                        values[_COLUMN.x, row], values[_COLUMN.y, row] = s[at.x + i], s[at.y + i]
                        values[_COLUMN.heading, row] = s[at.heading + i] * TAU
                        values[_COLUMN.wall_distance, row] = s[at.distance + i]
                        values[_COLUMN.wall_angle, row] = signed_angle(np.float64(s[at.angle + i])) * TAU
                        values[_COLUMN.turn, row] = next_turn(world, s, i) * TAU
                        if variable_speed:
                            values[_COLUMN.speed, row] = s[life.speed + i]
                        if slides:
                            counts[_COUNT.contacts, row] = s[life.contacts + i]
                        row += 1
        return row

    return kernel(lives, variant)
