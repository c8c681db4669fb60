"""The compiled recorder: the DataCollector's frame, for more lives than Mesa can step in good time."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.models.wall.columns import attrs_of, columns_of, signed_radians
from sspp_mesa.models.wall.kernels.lanes import LANES
from sspp_mesa.models.wall.kernels.stages import Variant, build_stages
from sspp_mesa.models.wall.kernels.state import Row, pack_world, unpack_world
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import checked_starts, kernel_starts
from sspp_mesa.numerics.arrays import finite_array, genome_array
from sspp_mesa.numerics.compile import Compiled, kernel, scalar
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.memory import aligned_zeros, require_memory

_MEASURES = ("x", "y", "heading", "wall_distance", "wall_angle", "turn", "speed")


def record(experiment: WallExperiment, genomes: Any, starts: Any, steps: int | None = None) -> pd.DataFrame:
    """The frame that `ArenaModel`'s DataCollector would give, indexed by Step and AgentID (from 1).

    `genomes` is (agents, genes) and `starts` is (agents, 3); either may be one row for all.
    `steps` cuts lives short. The frame takes about 60 bytes an agent-step, so record large studies in chunks.
    """
    genomes, starts = genome_array(genomes, WallExperiment.require(experiment).genes), finite_array(starts, "starts")
    count = len(np.atleast_2d(starts)) if len(genomes) == 1 else len(genomes)
    starts = checked_starts(experiment, starts, (count, 3), "(agents, 3)")
    if steps is not None and not (isinstance(steps, int | np.integer) and steps >= 0):
        raise InputError(f"steps = {steps!r}: it should be a whole number, 0 or more.")
    steps = experiment.max_steps if steps is None else min(int(steps), experiment.max_steps)
    size = count * (80.0 * (steps + 1) + np.prod(experiment.geometry.grid))
    require_memory(size, f"A record of {count:,} agents for {steps:,} steps", "Record fewer at once.")
    most = count * (steps + 1)
    # The kernel writes the frame's own columns. Fresh memory is the main cost, and what is never written costs none.
    values, cells, codes = np.empty((7, most)), np.empty(most, np.int64), np.empty((2, most), np.int32)
    genomes = np.broadcast_to(genomes, (count, experiment.genes)).copy()
    lives = _lives_kernel(Variant.of(experiment))
    rows = lives(genomes, kernel_starts(starts), pack_world(experiment), steps, values, cells, codes)
    data = dict(zip(_MEASURES, values, strict=True), cells=cells)
    columns = {name: data[name][:rows] for name in columns_of(experiment)}
    levels = [np.arange(codes[0, rows - 1] + 1 if rows else 0), np.arange(1, count + 1)]
    index = pd.MultiIndex(levels, list(codes[:, :rows]), names=["Step", "AgentID"], verify_integrity=False)
    frame = pd.DataFrame(columns, index, copy=rows < most / 2)  # a small frame lets go of the large arrays
    frame.attrs = attrs_of(experiment)
    return frame


@lru_cache(maxsize=256)
def _lives_kernel(variant: Variant) -> Compiled:
    place, look, decide, intent, act = build_stages(variant, LANES)
    X, Y, HEADING, DISTANCE, ANGLE, SCORED, CELL = (
        row * LANES for row in (Row.X, Row.Y, Row.HEADING, Row.DISTANCE, Row.ANGLE, Row.SCORED, Row.CELL)
    )
    size, variable_speed = variant.network.end_row * LANES, variant.network.outputs == 2
    radians = scalar(signed_radians)

    def lives(
        genomes: np.ndarray,
        starts: np.ndarray,
        packed: np.ndarray,
        steps: int,
        values: np.ndarray,
        cells: np.ndarray,
        codes: np.ndarray,
    ) -> int:
        world, agents = unpack_world(packed), len(genomes)
        blocks = (agents + LANES - 1) // LANES
        state = aligned_zeros(blocks * size)
        visited, seen = np.zeros((agents, int(world.columns * world.rows)), np.uint8), np.zeros(agents, np.int32)
        living = np.ones(blocks, np.bool_)
        for agent in range(agents):
            place(state[agent // LANES * size :], agent % LANES, genomes[agent], starts[agent], world)
        row = 0
        for step in range(steps + 1):  # all blocks in step, so that rows come out in the DataCollector's order
            for block in range(blocks):
                if not living[block]:
                    continue
                s, first = state[block * size :], row
                if step:
                    act(s, world)
                else:
                    look(s, world)
                decide(s, world)
                for i in range(min(LANES, agents - block * LANES)):
                    if step and s[SCORED + i] == 0:
                        continue
                    agent, cell = block * LANES + i, int(s[CELL + i])
                    seen[agent] += 1 - visited[agent, cell]
                    visited[agent, cell] = 1
                    codes[0, row], codes[1, row], cells[row] = step, agent, seen[agent]
                    values[0, row], values[1, row], values[2, row] = s[X + i], s[Y + i], s[HEADING + i] * TAU
                    values[3, row], values[4, row] = s[DISTANCE + i], radians(np.float64(s[ANGLE + i]))
                    turn, speed = intent(s, i, world)
                    values[5, row] = turn * TAU
                    if variable_speed:
                        values[6, row] = speed
                    row += 1
                living[block] = row > first
        return row

    return kernel(lives, variant.cache_key)
