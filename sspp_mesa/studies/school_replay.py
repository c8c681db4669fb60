"""The school model's side of `sspp replay`."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sspp_mesa.numerics.memory import require_memory
from sspp_mesa.plots.films import Film
from sspp_mesa.plots.school_film import school_film
from sspp_mesa.plots.schools import paths_figure
from sspp_mesa.school.model import SchoolModel
from sspp_mesa.school.settings import SchoolExperiment


def life(experiment: SchoolExperiment, genome: np.ndarray, seed: int | None, steps: int | None) -> pd.DataFrame:
    """The DataCollector's frame for one group from a random start. Fish never die, so `steps` may pass `max_steps`."""
    steps = experiment.max_steps if steps is None else steps
    require_memory(400.0 * steps * experiment.fish, f"A replay of {steps:,} steps", "Lower --steps.")
    model = SchoolModel(experiment, genome, rng=seed)
    for _ in range(steps):
        model.step()
    return model.datacollector.get_agent_vars_dataframe()


def picture(experiment: SchoolExperiment, frame: pd.DataFrame, title: str) -> Figure:
    """The life from above and from two sides."""
    figure = paths_figure({title: frame}, tank_radius=experiment.tank_radius)
    figure.set_size_inches(6, 6.1)
    return figure


def film(experiment: SchoolExperiment, frame: pd.DataFrame, title: str) -> Film:
    """The life through a camera that follows the group."""
    return school_film(frame, title, experiment.tank_radius)
