"""The CUDA back end: one generation beside JAX and the CPU, then whole trials. It needs a GPU, and JAX built for it."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import sspp_mesa as sspp
from benchmarks.timing import best_seconds, run_command
from sspp_mesa.models.wall.kernels.gpu import GpuWallProblem
from sspp_mesa.models.wall.starts import draw_starts

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
BATCH = 32


def one_generation() -> None:
    """Every figure runs from genomes in host memory to results in host memory."""
    import jax

    from benchmarks.jax_model import build_rounds

    experiment = sspp.preset("reference", generations=25, seed=7)
    genomes = sspp.evolve(experiment, backend="cuda").population()
    starts = draw_starts(experiment, np.random.default_rng(7), 4)
    each = np.tile(starts.astype(np.float32), (len(genomes), 1, 1))
    rounds = sspp.evaluate(experiment, genomes, starts, backend="cuda")
    (ours,) = best_seconds(lambda: sspp.evaluate(experiment, genomes, starts, backend="cuda"), repeats=20)
    problem, shared = GpuWallProblem(experiment), np.broadcast_to(starts, each.shape)
    (bare,) = best_seconds(lambda: problem.play(genomes, shared), repeats=20)
    print(f"The same job as JAX's, with no checks of the input and no float64 scores: {bare * 1e3:.2f} ms")
    (core,) = best_seconds(lambda: sspp.evaluate(experiment, genomes, starts, workers=1), repeats=2)
    print(f"20,000 evolved agents: {ours * 1e3:.2f} ms, {core / ours:.0f}× one core", end="; ")
    print(f"mean cells {rounds.cells.mean():.1f}, steps {rounds.steps.mean():.0f}")
    for unroll, bit_set in ((1, False), (5, True), (8, True), (10, True)):
        model = build_rounds(unroll, bit_set)
        cells, steps, _ = jax.device_get(model(genomes, each))
        (theirs,) = best_seconds(lambda model=model: jax.device_get(model(genomes, each)), repeats=5)
        form = f"JAX on {jax.devices()[0].platform}, unroll {unroll}, {'bit set' if bit_set else 'scatter'}"
        print(
            f"{form}: {theirs * 1e3:.1f} ms; {theirs / ours:.1f}× evaluate, {theirs / bare:.1f}× the bare job",
            end="; ",
        )
        print(f"mean cells {cells.mean():.1f}, steps {steps.mean():.0f}")


def trials(folder: Path) -> None:
    for count in (1, BATCH):
        experiment = sspp.preset("reference", trials=count, seed=8)
        out = folder / f"trials{count}"
        (seconds,) = best_seconds(lambda e=experiment, out=out: sspp.evolve(e, out, backend="cuda"), repeats=1)
        print(f"{count} full reference trial(s), saving included: {seconds / count:.2f} s each")
    for state in ("cold", "warm"):
        seconds, peak = run_command(
            "evolve", "--backend", "cuda", "--out", state, folder=folder, cache=folder / "cache"
        )
        print(f"sspp evolve --backend cuda, {state}: {seconds:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    subprocess.run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"], check=True)
    print(f"{os.cpu_count()} cores")
    one_generation()
    with tempfile.TemporaryDirectory() as scratch:
        trials(Path(scratch))
