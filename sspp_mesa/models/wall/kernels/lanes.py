"""The fast path: many rounds at once, one to each SIMD lane."""

from functools import lru_cache
from typing import Any

import numpy as np

from sspp_mesa.models.wall.kernels.stages import build_stages
from sspp_mesa.models.wall.kernels.state import Variant, read_world, rows_of, word_and_bit
from sspp_mesa.numerics.compile import Compiled, instruction, kernel, scalar
from sspp_mesa.numerics.memory import aligned_zeros

LANES = 128  # the most whose state stays in a 32 kB cache
TICKS_PER_REFILL = 32
_, _LIFE = rows_of(LANES)


@instruction
def _count_bits(_: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@scalar
def _word_and_bit(cell: float, lane: int) -> tuple[int, int]:
    """Where a lane's cell is in `visited`, a bit set with the lanes interleaved."""
    word, bit = word_and_bit(cell)
    return word * LANES + lane, bit


@scalar
def _address_cells(s: np.ndarray, marks: np.ndarray) -> None:
    for i in range(LANES):
        marks[i], marks[LANES + i] = _word_and_bit(s[_LIFE.cell + i], i)


@scalar
def _mark_half(visited: np.ndarray, marks: np.ndarray, first: int) -> None:
    """This cannot be done in SIMD. Half at a time, its stores drain while the next stage computes."""
    for i in range(first, first + LANES // 2):
        visited[marks[i]] |= marks[LANES + i]


@scalar
def _take_cells(s: np.ndarray, lane: int, visited: np.ndarray, nowhere: float) -> int:
    """Count and clear the cells of a finished round. `nowhere` is the mark of a move that did not count."""
    for cell in (s[_LIFE.cell + lane], nowhere):
        word, bit = _word_and_bit(cell, lane)
        visited[word] |= bit
    count = -1
    for word in range(lane, len(visited), LANES):
        count += _count_bits(visited[word])
        visited[word] = 0
    return count


@lru_cache(maxsize=256)
def rounds_kernel(variant: Variant) -> Compiled:
    """`rounds(genomes, starts, world, count_cells, tallies)`, which fills `tallies`, (agents, rounds, TALLIES)."""
    place, look, sense, decide, _, move, score, reward, tally = build_stages(variant, LANES)
    size = variant.rows * LANES

    def rounds(
        genomes: np.ndarray, starts: np.ndarray, packed: np.ndarray, count_cells: bool, tallies: np.ndarray
    ) -> None:
        world, s = read_world(packed, 0), aligned_zeros(size)
        nowhere = world.columns * world.rows
        words = (int(nowhere) // 32 + 1) * LANES  # views, as each further type of `np.zeros` is slow to compile
        visited, marks = aligned_zeros(words)[:words].view(np.uint32), aligned_zeros(3 * LANES).view(np.uint32)
        job = marks[2 * LANES :]  # the number of each lane's round, from 1
        per_agent, taken, running = starts.shape[1], 0, 0
        while True:
            born = False
            for i in range(LANES):
                if s[_LIFE.live + i] > 0:
                    continue
                if job[i]:
                    agent, number = divmod(job[i] - 1, per_agent)
                    tally(world, s, i, _take_cells(s, i, visited, nowhere), tallies[agent, number])
                    job[i], running = 0, running - 1
                if taken < len(genomes) * per_agent:
                    agent, number = divmod(taken, per_agent)
                    place(world, s, i, genomes[agent], starts[agent, number])
                    job[i], taken, running, born = taken + 1, taken + 1, running + 1, True
            if running == 0:
                return
            if born:
                look(world, s)
            for _ in range(TICKS_PER_REFILL):
                if count_cells:
                    _address_cells(s, marks)
                sense(world, s)
                decide(world, s)
                if count_cells:
                    _mark_half(visited, marks, 0)
                move(world, s)
                if count_cells:
                    _mark_half(visited, marks, LANES // 2)
                score(world, s)
                reward(world, s)

    return kernel(rounds, variant)
