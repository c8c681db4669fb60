"""How swept settings move a measure."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sspp_mesa.plots.style import add_legend, line_styles, new_figure, plain

_MOST_LINES = 7
_MOST_TICKS = 12


def effects_figure(trials: pd.DataFrame, settings: list[str], measures: dict[str, str]) -> Figure:
    """A row for each setting and a column for each measure, which `measures` maps to its axis label."""
    figure, axes = new_figure(len(settings), len(measures), (4.0, 3.1))
    for row, setting in zip(axes, settings, strict=True):
        others = [other for other in settings if other != setting]
        split = others[0] if len(others) == 1 and trials[others[0]].nunique() <= _MOST_LINES else None
        for ax, (measure, label) in zip(row, measures.items(), strict=True):
            _draw_effect(ax, trials, setting, measure, split)
            ax.set(xlabel=setting.replace("_", " "), ylabel=label)
        if split:
            add_legend(row[0], title=split.replace("_", " "), title_fontsize=8)
    return figure


def _draw_effect(ax: Axes, trials: pd.DataFrame, setting: str, measure: str, split: str | None) -> None:
    places, levels = pd.factorize(trials[setting])
    groups = trials.assign(place=places).groupby(split or np.zeros(len(trials)), sort=False)
    offsets = 0.07 * (np.arange(len(groups)) - (len(groups) - 1) / 2)
    for (name, group), style, offset in zip(groups, line_styles(len(groups)), offsets, strict=True):
        ax.scatter(group["place"] + offset, group[measure], 12, style["color"], alpha=0.45, linewidths=0)
        medians = group.groupby("place")[measure].median()
        ax.plot(medians.index + offset, medians, marker="_", markersize=10, label=plain(name), **style)
    every = -(-len(levels) // _MOST_TICKS)
    ax.set_xticks(range(0, len(levels), every), [plain(level) for level in levels[::every]])
    ax.set_xlim(-0.5, len(levels) - 0.5)
