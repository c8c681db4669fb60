"""Each feature through Python and the command line: at a small size, the usual one, and ten times that.

Cold is a first use at the small size, which compiles. `benchmarks.explorer` and `benchmarks.tracks` have the rest.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import sspp_mesa as sspp
from benchmarks.timing import best_seconds, run_command

WALL, FISH = sspp.preset("reference", seed=11), sspp.preset("travel", seed=11)
WALKER, SWIMMER = (sspp.gallery.load(name).genome for name in ("reference", "travel"))


def rng() -> np.random.Generator:
    return np.random.default_rng(11)


def starts(count: int) -> np.ndarray:
    return sspp.draw_starts(WALL, count, rng())


def swim(fish: int) -> None:
    sspp.SchoolModel(FISH, SWIMMER, fish=fish, max_steps=600).run_model()


CALLS: dict[str, tuple[Callable[[int], object], tuple[int, ...]]] = {
    "evaluate, random brains (agents)": (
        lambda n: sspp.evaluate(WALL, rng().uniform(-50, 50, (n, 13)), starts(4)),
        (1, 20_000, 200_000),
    ),
    "evaluate, all die at once (agents)": (
        lambda n: sspp.evaluate(WALL, np.zeros((n, 13)), starts(4)),
        (1, 20_000, 200_000),
    ),
    "evolve, 5 generations (agents)": (
        lambda n: sspp.evolve(WALL.replace(population=n, generations=5)),
        (50, 2000, 20_000),
    ),
    "record (lives)": (lambda n: sspp.record(WALL, WALKER, starts(n)), (1, 100, 1000)),
    "ArenaModel (lives)": (lambda n: sspp.ArenaModel(WALL, WALKER, starts(n)).run_model(), (1, 3, 30)),
    "mean rule (genomes)": (
        lambda n: sspp.analysis.mean_rule_of(WALL, rng().uniform(-50, 50, (n, 13))),
        (1, 1000, 10_000),
    ),
    "fish evaluate (genomes)": (
        lambda n: sspp.evaluate(FISH, rng().random((n, FISH.genes)), sspp.draw_starts(FISH, 2, rng())),
        (1, 100, 1000),
    ),
    "fish record (groups)": (lambda n: sspp.record(FISH, SWIMMER, sspp.draw_starts(FISH, n, rng())), (1, 10, 100)),
    "SchoolModel, 600 steps (fish)": (swim, (2, 5, 50)),
}

# Later lines use the runs of earlier ones. {n} is the size, and {out} a new name.
COMMANDS = {
    "evolve --population {n} --generations 5 --out {out}": (50, 2000, 20_000),
    "evolve --population 200 --generations 10 --trials {n} --out {out}": (1, 3, 30),
    "evolve aggregate --generations 10 --trials {n} --out {out}": (1, 3, 30),
    "replay 1-1 --steps {n} --out {out}.csv": (5, 500, 5000),
    "replay 1-1 --steps {n} --out {out}.gif": (5, 50, 500),
    "report 1-{n} --out {out}": (1, 3, 30),
    "report 2-{n} --out {out}": (1, 3, 30),
    "sweep {n}.toml --out {out}": (2, 6, 60),
}


def python_call(name: str) -> None:
    call, sizes = CALLS[name]
    (cold,) = best_seconds(partial(call, sizes[0]), repeats=1)
    times = best_seconds(*(partial(call, size) for size in sizes), repeats=2)
    print(f"{name:36} cold {cold:4.1f} s  ", "  ".join(f"{n:,}: {t:.3f} s" for n, t in zip(sizes, times, strict=True)))


def commands(folder: Path) -> None:
    for number, (line, sizes) in enumerate(COMMANDS.items()):
        figures = []
        for label, size in (("cold", sizes[0]), *zip(sizes, sizes, strict=True)):
            speeds = np.linspace(10, 50, min(size, 99)).tolist()
            (folder / f"{size}.toml").write_text(f"population = 200\ngenerations = 10\n[sweep]\nspeed = {speeds}\n")
            arguments = line.format(n=size, out=f"{number}-{label}").split()
            seconds, peak = run_command(*arguments, folder=folder, cache=folder / f"cache{number}")
            figures.append(f"{label}: {seconds:.1f} s")
        print(f"sspp {line:66}", "  ".join(figures), f" {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        python_call(sys.argv[1])
        raise SystemExit
    with tempfile.TemporaryDirectory() as scratch:
        for feature in CALLS:  # each in a new process with an empty cache
            cache = {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=scratch)}
            subprocess.run([sys.executable, "-m", __spec__.name, feature], env=os.environ | cache, check=True)
        commands(Path(scratch))
