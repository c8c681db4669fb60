"""Real animals through Python and the command line: a small file, the usual size, and ten times that.

    python -m benchmarks.tracks
    python -m benchmarks.tracks --positions 10000000 --animals 10     only this, from CSV to report

Cold is a first use, which compiles.
"""

import argparse
import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import sspp_mesa as sspp
from benchmarks.timing import best_seconds, run_command
from sspp_mesa.tracks.simulation import random_walks, simulate_tracker
from sspp_mesa.tracks.tanks import Tank

SMALL, USUAL, LARGE = 15_000, 100_000, 1_000_000


def write_tracks(folder: Path, positions: int, animals: int) -> Path:
    """A CSV file of random walkers, tracked at five frames a step with noise and gaps."""
    path = folder / f"{positions}-of-{animals}.csv"
    rng, lives = np.random.default_rng(0), -(-positions // 5000 // animals)
    walks = random_walks(Tank("circle", (300, 300, 300)), 30, np.full(lives * animals, 0.5), 1020, rng)
    for animal, own in enumerate(walks.reshape(animals, lives, -1)):
        frames, points = (values[: positions // animals] for values in simulate_tracker(list(own), rng, 5, 0.5, 500))
        table = pd.DataFrame({"frame": frames, "id": animal, "x": points.real.round(2), "y": points.imag.round(2)})
        table.to_csv(path, index=False, mode="a" if animal else "w", header=not animal)
    return path


def python_calls(files: list[Path]) -> None:
    sspp.measure_tracks(files[0])
    for file in files:
        jobs = (partial(call, file) for call in (sspp.read_tracks, sspp.measure_tracks))
        read, measured = best_seconds(*jobs, repeats=1)
        print(f"{file.name:32} read_tracks {read:6.3f} s   measure_tracks {measured:5.2f} s")


def command(file: Path, cold: bool = True) -> None:
    """Without `cold`, the code that the last command compiled is used."""
    cache = file.parent / "cache"
    if cold:
        shutil.rmtree(cache, ignore_errors=True)
    run = partial(run_command, "tracks", file, folder=file.parent, cache=cache)
    first = f"cold {run()[0]:5.1f} s" if cold else ""
    warm, peak = run()
    print(f"sspp tracks {file.name:20} {first:12}   warm {warm:5.1f} s   {peak:4.0f} MB")


def everything(folder: Path) -> None:
    sizes = [write_tracks(folder, positions, 3) for positions in (SMALL, USUAL, LARGE)]
    pd.read_csv(sizes[1]).to_excel(workbook := sizes[1].with_suffix(".xlsx"), index=False)
    others = [write_tracks(folder, LARGE, 1), write_tracks(folder, LARGE, 200), workbook]
    python_calls(sizes + others)
    for file in sizes + others:
        command(file, cold=file in sizes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--positions", type=int)
    parser.add_argument("--animals", type=int, default=1)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if asked.positions:
            command(write_tracks(Path(scratch), asked.positions, asked.animals))
        else:
            everything(Path(scratch))
