"""Each feature through Python and the command line: at a small size, the usual one, and ten times that.

Cold is a first use, which compiles. The explorer is in `benchmarks.explorer`, and tracks in `benchmarks.tracks`.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

import sspp_mesa as sspp
from benchmarks.timing import best_seconds, run_command
from sspp_mesa.wall.starts import random_starts

WALL = sspp.preset("reference", seed=11)


def python_calls() -> None:
    rng, champion = np.random.default_rng(11), sspp.gallery.load("reference").genome

    def starts(count: int) -> np.ndarray:
        return random_starts(WALL, rng, count)

    calls: dict[str, tuple[Callable[[int], object], tuple[int, ...]]] = {
        "evaluate, random brains (agents)": (
            lambda n: sspp.evaluate(WALL, rng.uniform(-50, 50, (n, 13)), starts(4)),
            (1, 20_000, 200_000),
        ),
        "evolve, 5 generations (agents)": (
            lambda n: sspp.evolve(WALL.replace(population=n, generations=5)),
            (50, 2000, 20_000),
        ),
        "record (lives)": (lambda n: sspp.record(WALL, champion, starts(n)), (1, 100, 1000)),
        "ArenaModel (lives)": (lambda n: sspp.ArenaModel(WALL, champion, starts(n)).run_model(), (1, 3, 30)),
        "mean rule (genomes)": (
            lambda n: sspp.analysis.mean_rule_of(WALL, rng.uniform(-50, 50, (n, 13))),
            (1, 1000, 10_000),
        ),
    }
    for name, (call, sizes) in calls.items():
        call(sizes[0])
        times = (best_seconds(lambda n=n, call=call: call(n), repeats=1)[0] for n in sizes)
        print(f"{name:34}", "   ".join(f"{n:,}: {seconds:.3f} s" for n, seconds in zip(sizes, times, strict=True)))


def commands(folder: Path) -> None:
    (folder / "sweep.toml").write_text("population = 200\ngenerations = 10\n[sweep]\nspeed = [10, 20, 50]\n")
    lines = [
        "evolve --population 200 --generations 10 --out wall{}",
        "evolve aggregate --generations 10 --out fish{}",
        "replay wall0 --out life{}.csv",
        "replay wall0 --out life{}.gif",
        "report wall0 --out report{}",
        "report fish0 --out fish-report{}",
        "sweep sweep.toml --out sweep{}",
    ]
    for number, line in enumerate(lines):
        cache = folder / f"cache{number}"
        (cold, _), (warm, peak) = (run_command(*line.format(n).split(), folder=folder, cache=cache) for n in (0, 1))
        print(f"sspp {line.format(''):55} cold {cold:5.1f} s   warm {warm:5.1f} s   {peak:4.0f} MB")


if __name__ == "__main__":
    python_calls()
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))
