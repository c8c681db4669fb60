"""The wall model's part of a replay."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sspp_mesa.plots.films import Film, path_film
from sspp_mesa.plots.panels import draw_path
from sspp_mesa.plots.style import new_figure
from sspp_mesa.wall.recorder import record
from sspp_mesa.wall.settings import WallExperiment
from sspp_mesa.wall.starts import centre_start, random_starts


def life(experiment: WallExperiment, genome: np.ndarray, seed: int | None, steps: int | None) -> pd.DataFrame:
    """The round from the centre or, given a seed, one from a random place."""
    start = centre_start(experiment) if seed is None else random_starts(experiment, np.random.default_rng(seed), 1)
    return record(experiment, genome, start, steps)


def picture(experiment: WallExperiment, frame: pd.DataFrame, title: str) -> Figure:
    """The whole path, coloured by time."""
    figure, axes = new_figure(panel=(6.0, 5.2))
    draw_path(axes[0, 0], frame, experiment.geometry.rings, _with_tally(experiment, frame, title))
    return figure


def film(experiment: WallExperiment, frame: pd.DataFrame, title: str) -> Film:
    """The path as it grows."""
    return path_film(frame, experiment.geometry.rings, _with_tally(experiment, frame, title))


def _with_tally(experiment: WallExperiment, frame: pd.DataFrame, title: str) -> str:
    cells, reachable = frame["cells"].iloc[-1], experiment.geometry.reachable_cells
    return f"{title}\nOne round: {len(frame) - 1:,} steps, {cells:,} of {reachable:,} cells"
