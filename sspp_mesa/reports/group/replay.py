"""The group model's part of a replay. Plots load on first use, so that a table does not wait for Matplotlib."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sspp_mesa.models.group.problem import record
from sspp_mesa.models.group.settings import GroupExperiment
from sspp_mesa.models.group.starts import draw_starts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sspp_mesa.plots.animations import Animation
    from sspp_mesa.plots.groups import Life

COLUMNS: tuple[str, ...] = ("x", "y", "heading")


def life(experiment: GroupExperiment, genome: np.ndarray, seed: int | None, steps: int | None) -> pd.DataFrame:
    """A group of clones from the random start that `GroupModel` takes. None dies, so `steps` may pass `max_steps`."""
    return record(experiment, genome, draw_starts(experiment, experiment.seed if seed is None else seed, 1)[0], steps)


def picture(experiment: GroupExperiment, frame: pd.DataFrame, title: str) -> "Figure":
    """The start, the end, and the paths."""
    from sspp_mesa.plots.groups import life_figure

    return life_figure(in_arena(experiment, frame), _with_count(frame, title))


def animation(experiment: GroupExperiment, frame: pd.DataFrame, title: str) -> "Animation":
    """The agents and any hunter."""
    from sspp_mesa.plots.groups import group_animation

    return group_animation(in_arena(experiment, frame), _with_count(frame, title))


def in_arena(experiment: GroupExperiment, frame: pd.DataFrame) -> "Life":
    from sspp_mesa.plots.groups import Life

    return Life(frame, experiment.geometry.rings)


def _with_count(frame: pd.DataFrame, title: str) -> str:
    agents = frame.index.unique("AgentID").size
    return f"{title}\n{agents:,} agent{'s' * (agents != 1)}{', and the hunter in red' * ('hunter_x' in frame)}"
