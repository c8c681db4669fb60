"""Figures of an inference."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sspp_mesa.plots.panels import draw_arena
from sspp_mesa.plots.style import COLOURS, GREY, new_figure, new_panels, set_title


def ranking_figure(ranking: pd.DataFrame, level: float) -> Figure:
    """Each candidate's support, and whether it fits at all."""
    figure, ((support, fit),) = new_figure(1, 2, (4.4, 1.0 + 0.35 * len(ranking)), sharey=True)
    colours = np.where(ranking["fits"], COLOURS[0], "#BBBBBB")
    error = np.maximum([ranking["support"] - ranking["low"], ranking["high"] - ranking["support"]], 0)
    support.barh(ranking["candidate"], ranking["support"], 0.6, xerr=error, color=colours)
    support.set(xlabel="Support among the candidates", xlim=(0, 1))
    support.invert_yaxis()
    fit.scatter(ranking["p_fit"], ranking["candidate"], c=colours, edgecolors="black", zorder=3)
    fit.axvline(level, color=GREY, linestyle="--")
    fit.set(xscale="log", xlim=(0.001, 1.2), xlabel="p of fit: left of the line does not fit")
    return figure


def paths_figure(paths: Mapping[str, tuple[np.ndarray, list[np.ndarray]]]) -> Figure:
    """A panel for each title's positions (x + iy, NaN at a gap) in its arena's rings. The first is the animal."""
    figure, axes = new_panels(len(paths), 3, (3.1, 3.0))
    for i, (ax, (title, (points, rings))) in enumerate(zip(axes, paths.items(), strict=True)):
        ax.plot(points.real, points.imag, color=COLOURS[0 if i else 5], linewidth=0.6)
        draw_arena(ax, rings)
        ax.set_axis_off()
        set_title(ax, title)
    return figure
