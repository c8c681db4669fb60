"""The lane kernel beside C, NumPy and Mesa, in nanoseconds a live agent-step on evolved populations.

The C is built in several ways, and the fastest counts.
To time AVX2 on an AVX-512 machine, set NUMBA_CPU_NAME=haswell and NUMBA_CPU_FEATURES="": the C is built to match.
"""

import ctypes
import hashlib
import tempfile
from collections.abc import Callable
from functools import partial

import numpy as np

import sspp_mesa as sspp
from benchmarks.c_builds import builds
from benchmarks.limit import operations_a_step, peak_job
from benchmarks.plain_mesa import PlainModel
from benchmarks.timing import best_seconds
from sspp_mesa.models.wall.starts import draw_starts
from tests import reference_model

AGENTS = 4000


def compare(preset: str, libraries: dict[str, ctypes.CDLL], peak: Callable[[], int], operations: int) -> None:
    experiment = sspp.preset(preset, population=AGENTS, generations=25, seed=7)
    genomes = sspp.evolve(experiment).population()
    starts = draw_starts(experiment, np.random.default_rng(7), 4 * AGENTS).reshape(AGENTS, 4, 3).astype(np.float32)
    cells, lives = np.zeros((AGENTS, 4), np.int32), np.zeros((len(libraries), AGENTS, 4), np.int32)
    floats, whole = (np.ctypeslib.ndpointer(kind, flags="C") for kind in (np.float32, np.int32))
    jobs = [partial(sspp.evaluate, experiment, genomes, starts, workers=1), peak]
    for library, life in zip(libraries.values(), lives, strict=True):
        library.rounds.argtypes = [floats, floats, ctypes.c_int, ctypes.c_float, whole, whole]
        jobs.append(partial(library.rounds, genomes, starts, AGENTS, experiment.speed, cells, life))
    rounds = sspp.evaluate(experiment, genomes, starts)
    lanes, spun, *in_c = best_seconds(*jobs, repeats=5)
    builds_costs = dict(zip(libraries, in_c / lives.sum(axis=(1, 2)), strict=True))
    costs = {"lanes": lanes / rounds.steps.sum(), "C": min(builds_costs.values())}

    lived = []
    (seconds,) = best_seconds(
        lambda: lived.append(reference_model.rounds(genomes, starts[:, 0], experiment.speed, 500)[1].sum()), repeats=1
    )
    costs["NumPy"] = seconds / lived[0]
    plain = PlainModel(genomes[:50], starts[:50, 0], experiment.speed)
    costs["plain Mesa"] = best_seconds(lambda: [plain.step() for _ in range(1000)], repeats=1)[0] / plain.moves
    ours = sspp.ArenaModel(experiment, genomes[:50], starts[:50, 0], max_steps=1000)
    ours.step()  # compiles
    costs["ArenaModel"] = best_seconds(ours.run_model, repeats=1)[0] / ours.rounds.steps.sum()

    bits = hashlib.sha256(rounds.turn_cost.tobytes() + rounds.cells.tobytes()).hexdigest()[:8]
    table = ", ".join(f"{name} {cost * 1e9:,.2f}" for name, cost in costs.items())
    print(f"{preset}: {table} ns; lanes are {costs['C'] / costs['lanes']:.2f}× the best C; bits {bits}")
    for command, cost in sorted(builds_costs.items(), key=lambda pair: pair[1]):
        print(f"  {cost * 1e9:5.2f} ns  {command}")
    limit = operations * spun / peak()
    share = f"the lanes reach {limit / costs['lanes']:.0%} of that speed"
    print(f"  {limit * 1e9:5.2f} ns  the processor's limit for the {operations} operations of a step; {share}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rivals = builds("wall.c", scratch), peak_job(scratch), operations_a_step()
        for name in ("reference", "slow", "turn-penalty"):
            compare(name, *rivals)
