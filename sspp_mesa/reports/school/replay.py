"""The school model's part of a replay. Plots load on first use, so that a table does not wait for Matplotlib."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sspp_mesa.models.school.kernels.recorder import record
from sspp_mesa.models.school.settings import SchoolExperiment
from sspp_mesa.models.school.starts import draw_starts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sspp_mesa.plots.animations import Animation

COLUMNS: tuple[str, ...] = ("x", "y", "z", "heading")


def life(experiment: SchoolExperiment, genome: np.ndarray, seed: int | None, steps: int | None) -> pd.DataFrame:
    """One group from the random start that `SchoolModel` takes. Fish never die, so `steps` may pass `max_steps`."""
    start = draw_starts(experiment, experiment.seed if seed is None else seed, 1)
    return record(experiment, genome, start, steps=steps).loc[0]


def picture(experiment: SchoolExperiment, frame: pd.DataFrame, title: str) -> "Figure":
    """The life from above and from two sides."""
    from sspp_mesa.plots.schools import paths_figure

    figure = paths_figure({title: frame}, tank_radius=experiment.tank_radius)
    figure.set_size_inches(6, 6.1)
    return figure


def animation(experiment: SchoolExperiment, frame: pd.DataFrame, title: str) -> "Animation":
    """The life through a camera that follows the group."""
    from sspp_mesa.plots.school_animation import school_animation

    return school_animation(frame, title, experiment.tank_radius)
