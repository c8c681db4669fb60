"""Figures of fish. A life is one group's x, y, z and heading, by Step and AgentID; lengths are in body diameters."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Circle

from sspp_mesa.analysis.groups import SCHOOLING
from sspp_mesa.models.school.motion import DEPTH
from sspp_mesa.plots.panels import draw_baseline, draw_each
from sspp_mesa.plots.style import COLOURS, GREY, blank_figure, new_figure, plain, set_title

FISH_COLOURS = COLOURS[:6]
_DART = np.array([0.8, -0.6 + 0.45j, -0.3, -0.6 - 0.45j])
_ORDER_LABELS = {
    "polarisation": "Polarisation",
    "milling": "Milling",
    "spread": "Spread (bodies)",
    "neighbour_distance": "Nearest neighbour (bodies)",
}


def as_array(life: pd.DataFrame) -> np.ndarray:
    """A life as (steps, fish, 4)."""
    return life[["x", "y", "z", "heading"]].to_numpy().reshape(life.index.unique("Step").size, -1, 4)


def fish_colours(fish: int) -> list[str]:
    """A colour each for a few fish, and one for all of a crowd."""
    return list(FISH_COLOURS[:fish]) if fish <= len(FISH_COLOURS) else [FISH_COLOURS[0]] * fish


def darts(places: np.ndarray, facing: np.ndarray) -> list[np.ndarray]:
    """An outline for each fish, from complex places and headings. A heading's length scales its fish."""
    outlines = places[:, None] + facing[:, None] * _DART
    return list(np.dstack([outlines.real, outlines.imag]))


def paths_figure(lives: Mapping[str, pd.DataFrame], tank_radius: float | None = None) -> Figure:
    """Each titled life as in the paper: from above, with side views to the left and below. Dots mark its end."""
    figure = blank_figure(4.1 * len(lives), 4.2)
    for part, (title, life) in zip(figure.subfigures(1, len(lives), squeeze=False).flat, lives.items(), strict=True):
        _draw_views(part, as_array(life), title, tank_radius)
    return figure


def _draw_views(part: SubFigure, states: np.ndarray, title: str, tank_radius: float | None) -> None:
    (left, top), (corner, below) = part.subplots(2, 2, width_ratios=(1, 4), height_ratios=(4, 1))
    corner.remove()
    colours = fish_colours(states.shape[1])
    width = float(np.clip(20 / np.sqrt(len(states)), 0.3, 0.8))  # a long life would fill its panel
    for ax, axes in (top, [0, 1]), (left, [2, 1]), (below, [0, 2]):
        paths = states[:, :, axes].swapaxes(0, 1)
        ax.add_collection(LineCollection(list(paths), colors=colours, linewidths=width, alpha=0.8))
        ax.scatter(*paths[:, -1].T, s=18, c=colours, edgecolors="black", linewidths=0.5, zorder=3)
        ax.tick_params(labelsize=8)
    low, high = states[:, :, :2].min(axis=(0, 1)), states[:, :, :2].max(axis=(0, 1))
    if tank_radius:
        top.add_patch(Circle((0, 0), tank_radius, fill=False, color=GREY))
        low, high = np.full(2, -tank_radius), np.full(2, tank_radius)
    half = 0.55 * max(*(high - low), 5)
    x_limits, y_limits = ((middle - half, middle + half) for middle in (low + high) / 2)
    top.set(xlim=x_limits, ylim=y_limits)
    top.tick_params(labelbottom=False, labelleft=False)
    left.set(xlim=(0, DEPTH), ylim=y_limits, xlabel="z", ylabel="y (bodies)", xticks=(0, DEPTH))
    below.set(xlim=x_limits, ylim=(0, DEPTH), xlabel="x (bodies)", ylabel="z", yticks=(0, DEPTH))
    left.xaxis.set_label_coords(0.5, -0.02)
    below.yaxis.set_label_coords(-0.02, 0.5)
    set_title(top, title)


def shapes_figure(lives: Mapping[str, pd.DataFrame]) -> Figure:
    """Each titled life's last moment, from above and from the side, turned so that the group swims to the right.

    All share one scale.
    """
    figure, axes = new_figure(2, len(lives), (3.9, 2.5))
    corners: list[tuple[float, float]] = []
    for (top, side), (title, life) in zip(axes.T, lives.items(), strict=True):
        x, y, z, heading = as_array(life)[-1].T
        facing = np.exp(1j * heading)
        unturn = np.exp(-1j * np.angle(facing.mean()))
        place, facing = (x - x.mean() + 1j * (y - y.mean())) * unturn, facing * unturn
        for ax, up, way, label in (top, place.imag, facing, "Left"), (side, z - z.mean(), facing.real, "Up"):
            outlines = darts(place.real + 1j * up, way)
            ax.add_collection(PolyCollection(outlines, facecolors=COLOURS[0], edgecolors="white", linewidths=0.3))
            corners += [(place.real.min() - 2, up.min() - 2), (place.real.max() + 2, up.max() + 2)]
            ax.set_ylabel(f"{label} (bodies)")
        side.set_xlabel("Ahead (bodies)")
        set_title(top, title)
    for ax in axes.flat:
        ax.update_datalim(corners)
        ax.autoscale_view()
        ax.set_aspect("equal", adjustable="datalim")
    return figure


def order_figure(orders: Mapping[str, pd.DataFrame]) -> Figure:
    """Each labelled table from `group_order` over time: each group, and their median."""
    figure, axes = new_figure(1, len(_ORDER_LABELS), (3.1, 2.8))
    for ax, (name, axis_label) in zip(axes.flat, _ORDER_LABELS.items(), strict=True):
        for label, order in orders.items():
            draw_each(ax, order.reset_index(), "Step", name, label, each="group")
        ax.set(xlabel="Time (steps)", ylabel=axis_label)
        if name in ("polarisation", "milling"):
            ax.set_ylim(0, 1.02)
        else:
            if ax.get_ylim()[1] > 40:  # a group that scatters would flatten the rest
                ax.set_yscale("symlog", linthresh=1, linscale=0.3)
            ax.set_ylim(bottom=0)
    draw_baseline(axes[0, 0], "a school", y=SCHOOLING.polarisation)
    handles, labels = axes[0, 0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=4, fontsize=9, frameon=False)
    return figure


def success_figure(trials: pd.DataFrame, conditions: Sequence[str], enough: float) -> Figure:
    """A dot for each trial of each `condition`: the share of starts from which it `schools`."""
    figure, axes = new_figure(panel=(7.5, 0.9 + 0.3 * len(conditions)))
    ax: Axes = axes[0, 0]
    for row, condition in enumerate(conditions):
        shares = trials.loc[trials["condition"] == condition, "schools"].to_numpy()
        spaced = row + np.linspace(-0.25, 0.25, len(shares) + 2)[1:-1]
        ax.scatter(100 * shares, spaced, s=20, c=np.where(shares >= enough, COLOURS[0], COLOURS[1]), alpha=0.8)
        ax.text(105, row, f"{(shares >= enough).sum()} of {len(shares)}", va="center", fontsize=9)
    draw_baseline(ax, "succeeds", x=100 * enough)
    ax.set_yticks(range(len(conditions)), [plain(condition) for condition in conditions])
    ax.set(xlim=(-2, 103), ylim=(len(conditions) - 0.5, -0.5), xlabel="Unseen starts from which a champion schools (%)")
    return figure
