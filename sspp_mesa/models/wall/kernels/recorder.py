"""The compiled recorder: the DataCollector's frame, for more lives than Mesa can step in good time."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sspp_mesa.brains.protocol import checked_genomes
from sspp_mesa.models.problem import paired
from sspp_mesa.models.wall.columns import attrs_of, columns_of, signed
from sspp_mesa.models.wall.kernels.lanes import LANES
from sspp_mesa.models.wall.kernels.stages import build_stages
from sspp_mesa.models.wall.kernels.state import Variant, pack_world, read_world, rows_of
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import checked_starts, kernel_starts
from sspp_mesa.numerics.arrays import whole_number
from sspp_mesa.numerics.compile import Compiled, kernel, scalar
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.memory import aligned_zeros, require_memory

if TYPE_CHECKING:
    import pandas as pd


class _Columns(NamedTuple):
    """The kernel writes the frame's own columns. Fresh memory is the main cost, and what is not written costs none."""

    step: np.ndarray
    agent: np.ndarray
    cells: np.ndarray
    x: np.ndarray
    y: np.ndarray
    heading: np.ndarray
    wall_distance: np.ndarray
    wall_angle: np.ndarray
    turn: np.ndarray
    speed: np.ndarray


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
    kinds = {"step": np.int32, "agent": np.int32, "cells": np.int64}
    data = _Columns(*(np.empty(most, kinds.get(name, float)) for name in _Columns._fields))
    lives = _lives_kernel(Variant.of(experiment))
    rows = lives(genomes.copy(), kernel_starts(starts), pack_world(experiment), steps, int(every), data)
    levels = [np.arange(data.step[rows - 1] + 1 if rows else 0), np.arange(1, count + 1)]
    codes = [data.step[:rows], data.agent[:rows]]
    index = pd.MultiIndex(levels, codes, names=["Step", "AgentID"], verify_integrity=False)
    columns = {name: getattr(data, name)[:rows] for name in columns_of(experiment)}
    frame = pd.DataFrame(columns, index, copy=rows < most / 2)  # a small frame lets go of the large arrays
    frame.attrs = attrs_of(experiment)
    return frame


@lru_cache(maxsize=256)
def _lives_kernel(variant: Variant) -> Compiled:
    place, look, sense, decide, move, score, _ = build_stages(variant, LANES)
    (at, life), size, variable_speed = rows_of(LANES), variant.rows * LANES, variant.variable_speed
    signed_angle = scalar(signed)

    def lives(
        genomes: np.ndarray, starts: np.ndarray, packed: np.ndarray, steps: int, every: int, data: _Columns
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
                        data.step[row], data.agent[row], data.cells[row] = step, agent, seen[agent]
                        data.x[row], data.y[row], data.heading[row] = s[at.x + i], s[at.y + i], s[at.heading + i] * TAU
                        data.wall_distance[row], data.turn[row] = s[at.distance + i], s[life.turn + i] * TAU
                        data.wall_angle[row] = signed_angle(np.float64(s[at.angle + i])) * TAU
                        if variable_speed:
                            data.speed[row] = s[life.speed + i]
                        row += 1
        return row

    return kernel(lives, variant)
