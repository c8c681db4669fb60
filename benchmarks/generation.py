"""Whole generations: threads, the share outside the kernel, start-up, memory and scaling."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import sspp_mesa as sspp
from benchmarks.release import unpacked_release
from benchmarks.timing import best_seconds, run_command
from sspp_mesa.models.wall import problem


def threads_and_overhead(scratch: Path) -> None:
    sspp.evolve(sspp.preset("reference", population=2000, generations=25, seed=7), scratch / "evolved")
    experiment = sspp.preset("reference", generations=5, start_from=str(scratch / "evolved"))

    def trial(workers: int) -> None:
        sspp.evolve(experiment, tempfile.mkdtemp(dir=scratch), workers)

    one, two = best_seconds(lambda: trial(1), lambda: trial(2))
    print(f"one trial of 20,000 agents: {one / 5:.2f} s a generation on one thread; two are {one / two:.2f}× as fast")

    inside, real = [], problem.rounds_kernel

    def timed(variant: Any) -> Any:
        return lambda *arguments: inside.extend(best_seconds(lambda: real(variant)(*arguments), repeats=1))

    with patch.object(problem, "rounds_kernel", timed):
        (total,) = best_seconds(lambda: trial(1), repeats=1)
    print(f"outside the kernel, saving included: {1 - sum(inside) / total:.1%} of the time")


def first_generation(scratch: Path) -> None:
    def wait(folder: Path, cache: Path | None) -> None:
        out = Path(tempfile.mkdtemp(dir=scratch))
        run_command("evolve", "--generations", 1, "--out", out / "run", folder=folder, cache=cache or out / "cache")

    folders = scratch, unpacked_release(scratch)
    for state, cache in ("cold", None), ("warm", scratch / "cache"):  # the best of three leaves out its first compile
        now, then = best_seconds(*(partial(wait, folder, cache) for folder in folders))
        print(f"sspp evolve to the end of the first generation, {state}: {now:.1f} s, {now / then:.2f}× release 0.1.0")


def commands(scratch: Path) -> None:
    print(f"sspp --help: {min(run_command('--help', folder=scratch)[0] for _ in range(3)):.2f} s")
    usual, large = (
        run_command("evolve", "--population", size, "--generations", 8, folder=scratch) for size in (20_000, 200_000)
    )
    print(f"8 generations of 20,000: {usual[0]:.1f} s, {usual[1]:.0f} MB")
    print(f"8 generations of 200,000: {large[0] / usual[0]:.1f}× the time, {large[1] / usual[1]:.1f}× the memory")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        threads_and_overhead(Path(folder))
        first_generation(Path(folder))
        commands(Path(folder))
