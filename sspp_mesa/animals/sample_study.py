"""A simulated study whose effect is known, to learn on."""

from pathlib import Path

import numpy as np
import pandas as pd

from sspp_mesa.plots.files import write_csv
from sspp_mesa.reports.output import Output
from sspp_mesa.tracks.simulation import random_walks
from sspp_mesa.tracks.tanks import RADIUS, Tank

_TANK = Tank("circle", (RADIUS, RADIUS, RADIUS))
ARENA = str(_TANK)
SHEET = "recordings.csv"
_SPEEDS = {"control": 1.0, "faster": 1.5}
_TANKS = 8  # of each treatment


def simulate_tank(rng: np.random.Generator, animals: int, frames: int, speed: float = 1) -> pd.DataFrame:
    """Walkers that rest in bouts. A tank has its own pace, rest and turning, and its animals vary about them."""
    pace, rest, spread = np.exp(rng.normal(0, 0.2, (3, 1)) + rng.normal(0, 0.1, (3, animals))) * [[0.2], [0.25], [0.5]]
    moving = (rng.random((animals, frames // 50 + 1)) > rest[:, None]).repeat(50, axis=1)[:, :frames]
    progress = np.cumsum(moving * speed * pace[:, None], axis=1)
    walks = random_walks(_TANK, 0.1 * RADIUS, spread, int(progress.max()) + 2, rng)
    paths = np.concatenate(
        [np.interp(at, np.arange(len(walk)), walk) for at, walk in zip(progress, walks, strict=True)]
    )
    x, y = (np.array([paths.real, paths.imag]) + rng.normal(0, 0.3, (2, len(paths)))).round(2)
    who, frame = np.divmod(np.arange(len(paths)), frames)
    return pd.DataFrame({"frame": frame, "individual": who, "x": x, "y": y})


def write_sample_study(folder: Path, overwrite: bool = False) -> Path:
    """Write two minutes of three walkers in each tank, and return the sheet. The treatments differ only in speed."""
    rows = [(f"simulated-{name}-{tank + 1}.csv", name) for name in _SPEEDS for tank in range(_TANKS)]
    sheet = pd.DataFrame(rows, columns=["file", "treatment"]).assign(arena=ARENA, arena_cm=30, fps=25)
    rng = np.random.default_rng(0)
    with Output(folder, "sample study", [SHEET, *sheet["file"]], overwrite).writing() as draft:
        for file, treatment in rows:
            write_csv(simulate_tank(rng, 3, 3000, _SPEEDS[treatment]), draft / file)
        write_csv(sheet, draft / SHEET)
    return folder / SHEET
