"""Figures of a study, which show every animal."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.special import stdtrit

from sspp_mesa.analysis.treatments import group_means
from sspp_mesa.plots.style import GREY, line_styles, new_panels, plain

_ALL = "all animals"


def treatments_figure(animals: pd.DataFrame, titles: dict[str, str]) -> Figure:
    """A dot for each animal, a dash for each tank of several, and each treatment's mean with its interval."""
    animals, styles = _treated(animals)
    names = list(styles)
    figure, axes = new_panels(len(titles), 4 if len(titles) > 6 else 3, (max(3.4, 0.75 * len(names)), 3.2))
    means = group_means(animals, list(titles))
    tanks = means.index.to_frame(index=False)
    within = tanks.groupby("treatment", sort=False)["group"]
    place = tanks["treatment"].map(names.index) - 0.3 + 0.45 * (within.cumcount() + 0.5) / within.transform("size")
    tank = means.index.get_indexer(pd.MultiIndex.from_frame(animals[["treatment", "group"]]))
    several, colours = np.bincount(tank) > 1, [styles[name]["color"] for name in animals["treatment"]]
    for ax, (measure, title) in zip(axes, titles.items(), strict=True):
        for _, rows in tanks[tanks["group"].duplicated(keep=False)].groupby("group"):
            ax.plot(place[rows.index], means[measure].iloc[rows.index], color=GREY, linewidth=0.5, zorder=0)
        size = 22 if len(animals) < 100 else 8
        ax.scatter(place.to_numpy()[tank], animals[measure], size, colours, alpha=0.75, linewidths=0)
        ax.plot(place[several], means[measure][several], "_", color="black", markersize=7)
        each = means[measure].groupby("treatment", sort=False)
        half = stdtrit((each.count() - 1).clip(lower=1), 0.975) * each.sem()
        ax.errorbar(np.arange(len(names)) + 0.28, each.mean(), half, fmt="s", color="black", markersize=4, capsize=3)
        _name_treatments(ax, names)
        ax.set_ylabel(title)
        if measure.endswith("_share"):
            ax.set_ylim(-0.02, min(ax.get_ylim()[1], 1.02))
    return figure


def bins_figure(bins: pd.DataFrame, titles: dict[str, str], time: str) -> Figure:
    """A thin line for each animal over time, and a thick one for each treatment's mean over tanks."""
    bins, styles = _treated(bins)
    bins = bins.assign(middle=(bins[f"start_{time}"] + bins[f"end_{time}"]) / 2)
    tanks = bins.groupby(["treatment", "group", "middle"])[list(titles)].mean()
    faint = float(np.clip(20 / bins["individual"].nunique(), 0.07, 0.4))  # so that the means show through a crowd
    figure, axes = new_panels(len(titles), 2, (4.6, 2.9))
    for name, rows in bins.groupby("treatment", sort=False):
        means = tanks.loc[name].groupby("middle").mean()
        breaks = np.flatnonzero(np.diff(pd.factorize(rows["individual"])[0])) + 1
        for ax, measure in zip(axes, titles, strict=True):
            lines = np.split(rows[["middle", measure]].to_numpy(float), breaks)
            ax.add_collection(LineCollection(lines, colors=styles[name]["color"], linewidths=0.5, alpha=faint))
            ax.plot(means.index, means[measure], linewidth=2.2, marker="o" if len(means) < 4 else "", **styles[name])
    for ax, title in zip(axes, titles.values(), strict=True):
        ax.set(xlabel=f"Time ({time})", ylabel=title, xlim=(0, bins[f"end_{time}"].max()))
    handles = [Line2D([], [], linewidth=2.2, label=plain(name[:30]), **style) for name, style in styles.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=min(len(styles), 5), fontsize=9, frameon=False)
    return figure


def _treated(table: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, dict]]:
    """With a treatment in every row, and each treatment's colour."""
    missing = "no treatment" if table["treatment"].notna().any() else _ALL
    table = table.assign(treatment=table["treatment"].astype(object).fillna(missing))
    names = table["treatment"].unique()
    return table, dict(zip(names, line_styles(len(names)), strict=True))


def _name_treatments(ax: Axes, names: list[str]) -> None:
    tilted: dict = {"rotation": 30, "ha": "right"} if max(map(len, names)) * len(names) > 30 else {}
    ax.set_xticks(range(len(names)), [plain(name[:30]) for name in names], **tilted)
    ax.set_xlim(-0.55, len(names) - 0.45)
