"""How long `sspp infer` takes, warm, as steps and animals grow and in each shape of arena.

python -m benchmarks.inference
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import run_command
from sspp_mesa.tracks.simulation import random_walks, simulate_tracker
from sspp_mesa.tracks.tanks import parse_arena

CIRCLE = "circle:300,300,300"
OTHERS = "rectangle:0,0,900,600", "ring:900,900,300,900", "polygon:0,0,1200,0,1200,500,600,500,600,1100,0,1100"
CASES = [(CIRCLE, steps, 1) for steps in (5000, 500, 50_000)] + [(CIRCLE, 500, 10)] + [(a, 5000, 1) for a in OTHERS]


def write_walkers(folder: Path, arena: str, steps: int, animals: int) -> list[Path]:
    """A file each, of walkers that turn from the wall, tracked at three frames a step."""
    rng, tank = np.random.default_rng(0), parse_arena(arena).in_model(False)
    lives = -(-steps // 500)
    walks = random_walks(
        tank, 30, np.full(lives * animals, 0.3), 510, rng, lambda _, d, a, __: 0.3 * np.sin(a) * (d < 0.3), "draw again"
    )
    for number, own in enumerate(walks.reshape(animals, lives, -1)):
        frames, points = simulate_tracker(list(own), rng, 3, 0.5, 500)
        x, y = parse_arena(arena).from_model(points.real, points.imag, False)
        pd.DataFrame({"frame": frames, "x": x, "y": y}).to_csv(folder / f"{number}.csv", index=False)
    return [folder / f"{number}.csv" for number in range(animals)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compiled = set()
        for arena, steps, animals in CASES:
            arguments = "infer", *write_walkers(Path(scratch), arena, steps, animals), "--arena", arena, "--y-up"
            options = {"folder": scratch, "cache": Path(scratch) / "cache"}
            first = "" if arena in compiled else f"first use {run_command(*arguments, **options)[0]:.1f} s"
            compiled.add(arena)
            seconds, peak = run_command(*arguments, **options)
            print(
                f"{arena.partition(':')[0]:10}{animals:3} × {steps:6,} steps {seconds:6.1f} s {peak:5.0f} MB   {first}"
            )
