"""A simulated recording whose rule is known, to learn on."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from sspp_mesa.analysis.fits import FishRule
from sspp_mesa.files import replacing
from sspp_mesa.reports.output import FileOutput
from sspp_mesa.tracks.simulation import random_walks, simulate_tracker
from sspp_mesa.tracks.tanks import RADIUS, Tank

TITLE = "SIMULATED tracks. These are not real animals: they obey equation 2.1 with noise."


def sample_tracks() -> pd.DataFrame:
    """Three walkers that obey equation 2.1 (57°, 0.24 R) with steps of 0.1 R, and ignore each other.

    One whose step would cross the wall draws its turn again. They are tracked in pixels with y down, in a circle of
    radius 300 about (640, 360), with noise, gaps and a few false detections.
    """
    rng, rule = np.random.default_rng(0), FishRule()
    walks = random_walks(
        Tank("circle", (RADIUS, RADIUS, RADIUS)),
        0.1 * RADIUS,
        np.full(3, 0.35),
        1200,
        rng,
        lambda _step, distance, angle, _last: rule.predict(distance * RADIUS, angle),
        "draw again",
    )
    parts = []
    for number, walk in enumerate(walks, 1):
        frames, points = simulate_tracker([walk], rng, frames_a_step=5, noise=0.5, piece_steps=200)
        points[rng.integers(len(points), size=3)] = 560 + 590j  # a reflection
        columns = {"frame": frames, "individual": number, "x": 340 + points.real, "y": 660 - points.imag}
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True).round(1)


def write_sample_tracks(path: str | PathLike[str], overwrite: bool = False) -> None:
    """Save `sample_tracks` as a CSV file, under a title that says that it is simulated.

    Any other file at `path` is refused, unless `overwrite`.
    """
    with FileOutput(Path(path), "sample", overwrite).writing() as draft, replacing(draft) as file:
        file.write(f"{TITLE}\n{sample_tracks().to_csv(index=False, lineterminator=chr(10))}".encode())
