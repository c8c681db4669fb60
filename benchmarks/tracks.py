"""Time and peak memory of `sspp tracks`, from a CSV file to the finished report.

python -m benchmarks.tracks                        a million positions: one animal, and a group of ten
python -m benchmarks.tracks --positions 10000000
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from sspp_mesa.tracks.simulation import film, random_walks
from sspp_mesa.tracks.tanks import Tank


def write_tracks(path: Path, positions: int, animals: int) -> None:
    """Random walkers filmed at five frames a step, with noise and gaps."""
    rng, lives = np.random.default_rng(0), max(positions // 5000 // animals, 1)
    walks = random_walks(Tank("circle", (300, 300, 300)), 30, np.full(lives * animals, 0.5), 1005, rng)
    for animal, own in enumerate(walks.reshape(animals, lives, -1)):
        frames, points = (values[: positions // animals] for values in film(list(own), rng, 5, 0.5, 500))
        table = pd.DataFrame({"frame": frames, "id": animal, "x": points.real.round(2), "y": points.imag.round(2)})
        table.to_csv(path, index=False, mode="a" if animal else "w", header=not animal)


def measure(path: Path) -> tuple[float, float, float]:
    """Seconds by the clock and of CPU, and peak GB."""
    began, cpu, peak = time.perf_counter(), 0.0, 0
    command = [sys.executable, "-m", "sspp_mesa", "tracks", str(path), "--out", str(path.parent / "report")]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        cpu, peak = sum(process.cpu_times()[:2]), max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"sspp tracks failed with status {process.returncode}")
    return time.perf_counter() - began, cpu, peak / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=1_000_000)
    parser.add_argument("--animals", type=int, nargs="+", default=[1, 10])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "tracks.csv"
        for positions, animals in [(15_000, 3), *((options.positions, animals) for animals in options.animals)]:
            write_tracks(path, positions, animals)
            seconds, cpu, peak = measure(path)
            first = ", with any compiling" if positions == 15_000 else ""
            print(f"{positions:,} positions of {animals}{first}: {seconds:.1f} s ({cpu:.1f} s of CPU), {peak:.2f} GB")


if __name__ == "__main__":
    main()
