"""The lane kernel beside C, NumPy and Mesa, in nanoseconds a live agent-step on evolved populations.

To time AVX2 on an AVX-512 machine, set NUMBA_CPU_NAME=haswell and NUMBA_CPU_FEATURES="": the C is built to match.
"""

import ctypes
import hashlib
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

import sspp_mesa as sspp
from benchmarks.plain_mesa import PlainModel
from benchmarks.timing import best_seconds
from sspp_mesa.models.wall.starts import draw_starts
from tests import reference_model

AGENTS = 4000


def build_baseline(folder: str) -> Callable[..., None]:
    library, source = Path(folder) / "wall.so", Path(__file__).with_name("wall.c")
    flags = f"-O3 -march={os.environ.get('NUMBA_CPU_NAME', 'native')} -ffast-math -fopenmp-simd -shared -fPIC"
    subprocess.run(["cc", *flags.split(), source, "-o", library, "-lmvec", "-lm"], check=True)
    rounds = ctypes.CDLL(str(library)).rounds
    floats, whole = (np.ctypeslib.ndpointer(kind, flags="C") for kind in (np.float32, np.int32))
    rounds.argtypes = [floats, floats, ctypes.c_int, ctypes.c_float, whole, whole]
    return rounds


def compare(preset: str, baseline: Callable[..., None]) -> None:
    experiment = sspp.preset(preset, population=AGENTS, generations=25, seed=7)
    genomes = sspp.evolve(experiment).population()
    starts = draw_starts(experiment, np.random.default_rng(7), 4 * AGENTS).reshape(AGENTS, 4, 3).astype(np.float32)
    cells, life = np.zeros((2, AGENTS, 4), np.int32)
    rounds = sspp.evaluate(experiment, genomes, starts)
    lanes, c = best_seconds(
        lambda: sspp.evaluate(experiment, genomes, starts, workers=1),
        lambda: baseline(genomes, starts, AGENTS, experiment.speed, cells, life),
        repeats=5,
    )
    costs = {"lanes": lanes / rounds.steps.sum(), "C": c / life.sum()}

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
    print(f"{preset}: {table} ns; lanes are {costs['C'] / costs['lanes']:.2f}× the C; bits {bits}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        c_rounds = build_baseline(scratch)
        for name in ("reference", "slow", "turn-penalty"):
            compare(name, c_rounds)
