"""The paper's model as a JAX user would write it, with `vmap` over rounds and `scan` over steps."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

SIZE, CELL, SIDE, SPEED, MAX_TURN, STEPS = 600.0, 30.0, 20, 50.0, 6.28, 5000
WORDS = SIDE * SIDE // 32 + 1


def build_rounds(unroll: int, bit_set: bool) -> Callable[..., Any]:
    """`rounds(genomes, starts)` gives cells, steps and turn cost. The grid is a bit set, or booleans to scatter to."""

    def visit(grid: Any, x: Any, y: Any, counts: Any) -> Any:
        column, row = (jnp.clip(value / CELL, 0, SIDE - 1).astype(jnp.uint32) for value in (x, y))
        cell = row * SIDE + column
        if bit_set:  # a word at a time, so that XLA fuses it into the step
            return [word | jnp.where(counts & (cell >> 5 == at), 1 << (cell & 31), 0) for at, word in enumerate(grid)]
        return grid.at[cell].max(counts)

    def one_round(genes: Any, start: Any) -> Any:
        def step(state: Any, _: Any) -> Any:
            x, y, heading, alive, steps, cost, grid = state
            distance, normal = y, -jnp.pi / 2
            for gap, outward in ((SIZE - x, 0.0), (SIZE - y, jnp.pi / 2), (x, jnp.pi)):
                distance, normal = jnp.minimum(gap, distance), jnp.where(gap < distance, outward, normal)
            near, angle = distance / (SIZE / 2), (heading - normal) / (2 * jnp.pi) % 1
            hidden = [jax.nn.sigmoid(genes[k] * near + genes[3 + k] * angle + genes[9 + k]) for k in range(3)]
            turn = (jax.nn.sigmoid(sum(genes[6 + k] * hidden[k] for k in range(3)) + genes[12]) - 0.5) * MAX_TURN
            heading = (heading + turn) % (2 * jnp.pi)
            x, y = x + SPEED * jnp.cos(heading), y + SPEED * jnp.sin(heading)
            alive &= (x >= 0) & (x <= SIZE) & (y >= 0) & (y <= SIZE)
            return (x, y, heading, alive, steps + alive, cost + alive * turn**2, visit(grid, x, y, alive)), None

        empty = [jnp.uint32(0)] * WORDS if bit_set else jnp.zeros(SIDE * SIDE, bool)
        born = (*start, jnp.bool_(True), jnp.int32(0), jnp.float32(0), visit(empty, start[0], start[1], True))
        (*_, steps, cost, grid), _ = jax.lax.scan(step, born, length=STEPS, unroll=unroll)
        return sum(map(jax.lax.population_count, grid)) if bit_set else grid.sum(), steps, cost

    return jax.jit(jax.vmap(jax.vmap(one_round, (None, 0))))
