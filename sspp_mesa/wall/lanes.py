"""The fast path: many rounds at once, one to each SIMD lane."""

from functools import lru_cache

import numpy as np

from sspp_mesa.numerics.compile import Compiled, kernel, scalar
from sspp_mesa.numerics.memory import aligned_zeros
from sspp_mesa.wall.objectives import TALLIES
from sspp_mesa.wall.state import Row, unpack_world
from sspp_mesa.wall.step import Variant, build_stages

LANES = 128
TICKS_PER_REFILL = 32


@lru_cache(maxsize=256)
def rounds_kernel(variant: Variant) -> Compiled:
    """`rounds(genomes, starts, world, count_cells, tallies)`, which fills `tallies`, (agents, rounds, TALLIES)."""
    place, look, decide, _, act = build_stages(variant, LANES)
    LIVE, CELL, STEPS, size = Row.LIVE * LANES, Row.CELL * LANES, Row.STEPS * LANES, variant.network.end_row * LANES

    @scalar
    def note_cells(s: np.ndarray, marks: np.ndarray, tick: int) -> None:
        for i in range(LANES):
            marks[np.uint64(tick * LANES + i)] = np.int32(s[CELL + i])

    def rounds(
        genomes: np.ndarray, starts: np.ndarray, packed: np.ndarray, count_cells: bool, tallies: np.ndarray
    ) -> None:
        world = unpack_world(packed)
        s = aligned_zeros(size)
        cells = int(world.columns * world.rows)
        visited = np.zeros((LANES, cells + 1), np.uint8)
        marks = np.zeros(TICKS_PER_REFILL * LANES, np.uint32)
        job = np.full(LANES, -1)
        per_agent, taken, running = starts.shape[1], 0, 0
        while True:
            born = False
            for i in range(LANES):
                if s[LIVE + i] > 0:
                    continue
                if job[i] >= 0:
                    agent, number = divmod(job[i], per_agent)
                    seen = np.uint32(0)
                    for cell in range(cells):
                        seen = np.uint32(seen + visited[i, cell])
                    tallies[agent, number, 0] = seen
                    for row in range(TALLIES - 1):
                        tallies[agent, number, 1 + row] = s[STEPS + row * LANES + i]
                    job[i], running = -1, running - 1
                if taken < len(genomes) * per_agent:
                    agent, number = divmod(taken, per_agent)
                    place(s, i, genomes[agent], starts[agent, number], world)
                    for cell in range(cells):
                        visited[i, cell] = 0
                    visited[i, int(s[CELL + i])] = 1
                    job[i], taken, running, born = taken, taken + 1, running + 1, True
            if running == 0:
                return
            if born:
                look(s, world)
            # Marking cells cannot be done in SIMD, so it waits until after a burst of steps.
            for tick in range(TICKS_PER_REFILL):
                decide(s, world)
                act(s, world)
                note_cells(s, marks, tick)
            if count_cells:
                for i in range(LANES):
                    for tick in range(TICKS_PER_REFILL):
                        visited[i, marks[tick * LANES + i]] = 1

    return kernel(rounds, variant.cache_key)
