"""The school model on one core: its lanes beside plain scalar Numba and Mesa, then a whole `travel` trial."""

import math
import time
from functools import partial

import numpy as np
from numba import njit

import sspp_mesa as sspp
from benchmarks.timing import best_seconds
from sspp_mesa.models.school.problem import SchoolProblem
from sspp_mesa.models.school.starts import draw_starts

GROUPS = 64


@njit(error_model="numpy")
def plain_layer(genome: np.ndarray, gene: int, below: np.ndarray, values: np.ndarray) -> int:
    """With nothing `below`, this is the input layer, and `values` are its sums."""
    for unit in range(len(values)):
        x = 0.0 if len(below) else values[unit]
        for k in range(len(below)):
            x += 4 * (genome[gene + 2 + k] - 0.5) * below[k]
        t = 2 * genome[gene] * (x - (2 * genome[gene + 1] - 1))
        values[unit] = t / math.sqrt(1 + t * t)
        gene += 2 + len(below)
    return gene


@njit(error_model="numpy")
def plain_life(genome: np.ndarray, start: np.ndarray, steps: int) -> np.ndarray:
    """The model as one would first write it, a fish at a time with no allocation in the loop. It scores nothing."""
    fish = len(start)
    state, velocity, outputs = start.copy(), np.zeros((fish, 4)), np.zeros((fish, 3))
    nothing, inputs, hidden = np.zeros(0), np.zeros(16), np.zeros(5)
    for _ in range(steps):
        for me in range(fish):
            cos, sin, z = math.cos(state[me, 3]), math.sin(state[me, 3]), state[me, 2]
            inputs[:] = 0
            inputs[4], inputs[5] = 1 / (1 + ((19.5 - z) / 2) ** 2), 1 / (1 + ((z - 0.5) / 2) ** 2)
            for other in range(fish):
                if other == me:
                    continue
                dx, dy, dz = state[other, 0] - state[me, 0], state[other, 1] - state[me, 1], state[other, 2] - z
                d = math.sqrt(dx * dx + dy * dy + dz * dz + 1e-12)
                ahead, left, up = (dx * cos + dy * sin) / d, (dy * cos - dx * sin) / d, dz / d
                pressure = 1 / (1 + (max(d - 1, 0) / 2) ** 2)
                inputs[0 if ahead > 0 else 1] += abs(ahead) * pressure
                inputs[2 if left > 0 else 3] += abs(left) * pressure
                inputs[4 if up > 0 else 5] += abs(up) * pressure
                row = 0 if up > 1 / 3 else 2 if up < -1 / 3 else 1
                column = 0 if left > ahead * 3**-0.5 else 2 if left < -ahead * 3**-0.5 else 1
                inputs[6 + 3 * row + column if ahead > 0 else 15] += 1 / (1 + d / 10)
            gene = plain_layer(genome, 0, nothing, inputs)
            plain_layer(genome, plain_layer(genome, gene, inputs, hidden), hidden, outputs[me])
        for me in range(fish):
            velocity[me, 3] += 0.2 * (0.15 * outputs[me, 2] - velocity[me, 3])
            state[me, 3] += velocity[me, 3]
            thrust = 0.1 * (1 + outputs[me, 1])
            velocity[me, 0] += 0.1 * (thrust * math.cos(state[me, 3]) - velocity[me, 0])
            velocity[me, 1] += 0.1 * (thrust * math.sin(state[me, 3]) - velocity[me, 1])
            velocity[me, 2] += 0.1 * (0.1 * outputs[me, 0] - velocity[me, 2])
            for axis in range(3):
                state[me, axis] += velocity[me, axis]
            if not 0.5 <= state[me, 2] <= 19.5:
                state[me, 2], velocity[me, 2] = min(max(state[me, 2], 0.5), 19.5), 0
    return state


def compare(fish: int, steps: int) -> None:
    experiment = sspp.preset("travel", fish=fish, max_steps=steps, scored_steps=None)
    rng = np.random.default_rng(0)
    genomes = (sspp.gallery.load("travel").genome + rng.normal(0, 0.02, (GROUPS, experiment.genes))).clip(0, 1)
    starts = draw_starts(experiment, rng, 1)
    ours = sspp.record(experiment, genomes[0], starts, steps=10).loc[0, 10].to_numpy()
    if np.abs(ours - plain_life(genomes[0], starts[0], 10))[:, :3].max() > 1e-3:
        raise SystemExit("The baseline is not the same model.")
    lanes, plain = best_seconds(
        partial(sspp.evaluate, experiment, genomes, starts, workers=1),
        lambda: [plain_life(genome, starts[0], steps) for genome in genomes],
        repeats=7,
    )
    mesa = min(best_seconds(sspp.SchoolModel(experiment, genomes[0]).run_model, repeats=1)[0] for _ in range(2))
    each = 1e9 / (GROUPS * fish * steps)
    print(
        f"{fish} fish: lanes {lanes * each:.1f} (with scoring), scalar Numba {plain * each:.0f}, "
        f"Mesa {mesa * each * GROUPS:,.0f} ns a fish-step; lanes are {plain / lanes:.1f}× the scalar"
    )


def trial() -> None:
    experiment = sspp.preset("travel")
    sspp.evolve(experiment.replace(generations=1), workers=1)  # imports the search
    problem = SchoolProblem(experiment)
    genomes = np.tile(sspp.gallery.load("travel").genome, (experiment.population, 1))
    starts = problem.draw_starts(np.random.default_rng(0), experiment.population)
    (scoring,) = best_seconds(lambda: problem.score(genomes, starts), repeats=20)
    began = time.process_time()
    (seconds,) = best_seconds(lambda: sspp.evolve(experiment, workers=1), repeats=1)
    print(
        f"A travel trial: {seconds:.1f} s ({time.process_time() - began:.1f} s of CPU), "
        f"of which scoring takes {scoring * experiment.generations:.1f} s and the search the rest"
    )


if __name__ == "__main__":
    for size in (5, 2000), (20, 400), (50, 100):
        compare(*size)
    trial()
