"""The wall model's part of a replay. Plots load on first use, so that a table does not wait for Matplotlib."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sspp_mesa import plots
from sspp_mesa.models.wall.kernels.recorder import record
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import centre_start, draw_starts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sspp_mesa.plots.animations import Animation

COLUMNS: tuple[str, ...] = ("x", "y", "cells")


def life(experiment: WallExperiment, genome: np.ndarray, seed: int | None, steps: int | None) -> pd.DataFrame:
    """The round from the centre or, given a seed, one from a random place."""
    start = centre_start(experiment) if seed is None else draw_starts(experiment, np.random.default_rng(seed), 1)
    return record(experiment, genome, start, steps)


def picture(experiment: WallExperiment, frame: pd.DataFrame, title: str) -> "Figure":
    """The whole path, coloured by time."""
    figure, axes = plots.new_figure(panel=(6.0, 5.2))
    plots.draw_path(axes[0, 0], frame, experiment.geometry.rings, _with_tally(experiment, frame, title))
    return figure


def animation(experiment: WallExperiment, frame: pd.DataFrame, title: str) -> "Animation":
    """One agent's path as it grows, or else all the agents as they come, move and go."""
    from sspp_mesa.plots.animations import crowd_animation, path_animation

    agents = frame.index.unique("AgentID").size
    if agents > 1 or frame.index.get_level_values("Step")[-1] != len(frame) - 1:
        return crowd_animation(frame, experiment.geometry.rings, f"{title}\n{agents:,} agent{'s' * (agents != 1)}")
    return path_animation(frame, experiment.geometry.rings, _with_tally(experiment, frame, title))


def _with_tally(experiment: WallExperiment, frame: pd.DataFrame, title: str) -> str:
    steps, cells, reachable = len(frame) - 1, frame["cells"].iloc[-1], experiment.geometry.reachable_cells
    slid = f"\nSteps that slid: {frame['contacts'].iloc[-1]:,}" if "contacts" in frame else ""
    return f"{title}\nOne round: {steps:,} step{'s' * (steps != 1)}, {cells:,} of {reachable:,} cells{slid}"
