"""The study's own figures. Its others are those of any report on groups."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sspp_mesa.papers.groups.plan import MATCHES
from sspp_mesa.plots.groups import LABELS, trials_figure
from sspp_mesa.plots.style import COLOURS, GREY, add_legend, new_figure, set_title
from sspp_mesa.reports.group.measures import PASSING


def conditions_figure(trials: pd.DataFrame) -> Figure:
    """A row for each condition, and a dot for each trial, over the ranges that make a school."""
    figure = trials_figure(trials.assign(run=trials["condition"], genome="a trial"), PASSING)
    figure.set_figheight(1.2 + 0.26 * trials["condition"].nunique())
    return figure


def herd_figure(trials: pd.DataFrame, invasions: pd.DataFrame) -> Figure:
    """Catches under each level of selection, and what a lone mutant gains. A dot is a trial, and a bar their mean."""
    figure, ((caught, gains),) = new_figure(1, 2, (5.6, 3.6))
    for row, names in enumerate(MATCHES.values()):
        for name, level, colour, shift in zip(names, ("individual", "group"), COLOURS, (-0.2, 0.2), strict=False):
            values = trials.loc[trials["condition"] == name, "catches"]
            _draw_trials(caught, values, row + shift, colour, None if row else f"{level} selection")
    _label_rows(caught, [match.replace(", ", ",\n") for match in MATCHES])
    caught.set(xlabel=LABELS["catches"], xlim=(0, None), ylim=(len(MATCHES) - 0.5, -0.9))
    add_legend(caught, loc="upper center", ncols=2)
    set_title(caught, "At equal effort")

    pairings = invasions.groupby(["mutant", "resident"], sort=False)["advantage"]
    selfish = {names[0] for names in MATCHES.values()}
    for row, ((mutant, resident), values) in enumerate(pairings):
        _draw_trials(gains, values, row, GREY if mutant == resident else COLOURS[mutant not in selfish])
    _label_rows(gains, [name.replace(" among", "\namong") for name in invasions["condition"].unique()])
    gains.axvline(0, color="black", linewidth=0.6, zorder=0)
    gains.set_xlabel("A lone mutant's advantage (points a round)")
    set_title(gains, "Invasion")
    return figure


def _draw_trials(ax: Axes, values: pd.Series, height: float, colour: str, label: str | None = None) -> None:
    spaced = height + np.linspace(-0.13, 0.13, len(values) + 2)[1:-1]
    ax.scatter(values, spaced, 18, colour, alpha=0.7, linewidths=0, label=label)
    ax.vlines(values.mean(), height - 0.18, height + 0.18, "black", linewidth=1.4)


def _label_rows(ax: Axes, labels: list[str]) -> None:
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)
