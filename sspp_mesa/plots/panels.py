"""Single panels: a path, a distribution of turns, a curve with its spread, and a baseline."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from sspp_mesa.analysis.tables import individuals
from sspp_mesa.analysis.turns import gaussian_fit, gaussian_shares
from sspp_mesa.errors import InputError
from sspp_mesa.plots.maps import add_colour_bar
from sspp_mesa.plots.style import COLOURS, GREY, TIME_COLOURS, add_legend, plain, set_title

_AXIS_LABELS = {"size": "Size of the turn (°)", "signed_turn": "Turn away from the wall (°)"}
_MOST_VECTOR_STEPS = 50_000
_STRETCH = 8  # widths of the arena; a longer path hides itself
_MOST_MEMBERS = 60
OF_TRIALS = f"Thin lines are the trials, up to {_MOST_MEMBERS} of them, and the thick line is the median of all."


def draw_arena(ax: Axes, rings: Sequence[np.ndarray]) -> None:
    """The outline, then each obstacle, as `Arena.rings` gives them."""
    for number, ring in enumerate(rings):
        ax.fill(*ring.T, facecolor="#CCCCCC" if number else "none", edgecolor="black", linewidth=1.2)
    ax.set(xlabel="x (px)", ylabel="y (px)", aspect="equal")
    ax.margins(0.02)
    width, height = np.ptp(rings[0], axis=0)
    if max(width, height) > 3 * min(width, height):  # a corridor would squash the axes and their colour bar
        ax.set_adjustable("datalim")
    ax.spines[:].set_visible(False)


def draw_path(
    ax: Axes, life: pd.DataFrame, rings: Sequence[np.ndarray], title: str = "", cuts: np.ndarray | None = None
) -> LineCollection:
    """One life's `x` and `y` in its arena, with a ring at its start. Its first steps are coloured by time, for as long
    as they can be followed by eye, and the rest are grey.

    The path is a line of one colour from each of the steps in `cuts` to the next, and grey after the last.
    """
    if (lives := len(np.unique(individuals(life)[0]))) != 1:
        raise InputError(f'A path is of one life, and the frame has {lives}. Pick one: frame.xs(1, level="AgentID").')
    points = life[["x", "y"]].to_numpy()
    if cuts is None:
        travelled = np.hypot(*np.diff(points, axis=0).T).cumsum()
        readable = np.count_nonzero(~(travelled > _STRETCH * np.ptp(rings[0], axis=0).max()))
        cuts = np.unique(np.linspace(0, readable, 129).astype(int))
    steps, rest = cuts[-1], points[cuts[-1] :]
    if len(rest) > 1:
        ax.plot(*rest.T, color="#C8C8C8", linewidth=0.25, zorder=0.5, rasterized=len(rest) > _MOST_VECTOR_STEPS)
    width = float(np.clip(35 / np.sqrt(steps + 1), 0.4, 1.5))
    pieces = [points[first : last + 1] for first, last in pairwise(cuts)]
    lines = LineCollection(pieces, cmap=TIME_COLOURS, linewidths=width, rasterized=steps > _MOST_VECTOR_STEPS)
    lines.set(array=(cuts[:-1] + cuts[1:]) / 2, clim=(0, max(steps, 1)))
    ax.add_collection(lines)
    ax.plot(*points[0], "o", markerfacecolor="white", markeredgecolor="black", markersize=5)
    draw_arena(ax, rings)
    add_colour_bar(ax, lines, f"Time (steps); grey to {len(points) - 1:,}" if len(rest) > 1 else "Time (steps)")
    set_title(ax, title)
    return lines


def draw_histogram(ax: Axes, table: pd.DataFrame, title: str = "", label: str | None = None, **style: Any) -> None:
    """A table from `turn_sizes`, `small_turns` or one zone of `signed_turns`. With a `label` it is an outline."""
    name = "size" if "size" in table else "signed_turn"
    if table[name].duplicated().any():
        raise InputError("The table holds several histograms. Pick one zone or run, or merge them with `pool_counts`.")
    middles = np.degrees(table[name].to_numpy())
    width = middles[1] - middles[0]
    edges = np.append(middles - width / 2, middles[-1] + width / 2)
    filled: dict[str, Any] = {"fill": True, "color": COLOURS[0]}
    look = filled if label is None else {"label": plain(label), "linewidth": 1.4}
    ax.stairs(100 * table["share"].fillna(0), edges, **(look | style))
    ax.set(xlabel=_AXIS_LABELS[name], ylabel=f"Share of turns (% per {width:.3g}°)")
    ax.set_xlim(edges[0] - width, edges[-1] + width)  # U-turns fill the end bins, which an axis would hide
    ax.set_xticks(np.linspace(edges[0], edges[-1], 5).round())
    if edges[0] < -179:
        ax.set_xlabel(f"{_AXIS_LABELS[name]}\nboth ends are the same U-turn")
    if label is None and not table["count"].any():
        ax.text(0.5, 0.5, "no such turns", ha="center", transform=ax.transAxes)
        ax.set_ylim(0, 1)
    if title:
        set_title(ax, title)


def draw_small_turns(ax: Axes, small: pd.DataFrame, title: str = "") -> None:
    """A table from `small_turns`, under its Gaussian."""
    draw_histogram(ax, small, title, color=COLOURS[4])
    fit, middles = gaussian_fit(small).iloc[0], small["signed_turn"].to_numpy()
    if np.isfinite(fit["sd"]):
        label = f"Gaussian, SD {np.degrees(fit['sd']):.0f}°, gap {fit['gap']:.2f}"
        ax.plot(np.degrees(middles), 100 * gaussian_shares(middles, fit["mean"], fit["sd"]), c="#7B3294", label=label)
        ax.set_ylim(0, 1.15 * ax.get_ylim()[1])
        add_legend(ax, loc="upper right")
    elif np.isfinite(fit["gap"]):
        ax.text(0.5, 0.92, "no bell to fit", ha="center", fontsize=9, transform=ax.transAxes)


def draw_band(ax: Axes, table: pd.DataFrame, x: str, y: str, label: str | None = None, **style: Any) -> None:
    """The median of `y` at each `x`, such as across trials, in a band from the 10th to the 90th percentile."""
    groups = table.groupby(x)[y]
    low, high = (groups.quantile(share) for share in (0.1, 0.9))
    colour = _draw_median(ax, groups.median(), label, style).get_color()
    ax.fill_between(low.index, low, high, color=colour, alpha=0.2, linewidth=0)


def draw_each(
    ax: Axes, table: pd.DataFrame, x: str, y: str, label: str | None = None, each: str = "trial", **style: Any
) -> None:
    """A thin line of `y` against `x` for `each` trial, up to 60, under the median of all. A band hides two modes."""
    wide = table.set_index([x, each])[y].unstack(each)
    median = _draw_median(ax, wide.median(axis=1), label, style)
    colour = median.get_color()
    shown = wide.to_numpy(float).T[:: -(-wide.shape[1] // _MOST_MEMBERS)]
    if len(shown) > 1:
        median.set_path_effects([withStroke(linewidth=median.get_linewidth() + 1.2, foreground="white")])
        alpha = float(np.clip(1.1 / np.sqrt(len(shown)), 0.17, 0.55))
        lines = [np.column_stack([wide.index, values]) for values in shown]
        ax.add_collection(LineCollection(lines, colors=colour, linewidths=0.5, alpha=alpha, zorder=1))
        ax.autoscale_view()
        if len(wide) == 1:
            ax.scatter(wide.index.repeat(len(shown)), shown, 8, color=colour, alpha=alpha, linewidths=0)


def _draw_median(ax: Axes, middle: pd.Series, label: str | None, style: dict[str, Any]) -> Line2D:
    style = {"marker": "o" if len(middle) == 1 else "", "linewidth": 1.8} | style
    (line,) = ax.plot(middle.index, middle, label=None if label is None else plain(label), **style)
    return line


def draw_baseline(ax: Axes, label: str, x: float | None = None, y: float | None = None) -> None:
    """A dotted line at that `x` or `y`, named on the panel. Asking again for the same line adds nothing."""
    name = f"baseline-{x}-{y}"
    if any(each.get_gid() == name for each in ax.lines):
        return
    line: dict[str, Any] = {"color": GREY, "linewidth": 0.9, "linestyle": ":", "gid": name}
    text: dict[str, Any] = {"color": "#333333", "fontsize": 8, "textcoords": "offset points", "in_layout": False}
    if x is not None:
        ax.axvline(x, **line)
        ax.annotate(label, (x, 0), (-1, 3), ("data", "axes fraction"), rotation=90, ha="right", va="bottom", **text)
    if y is not None:
        ax.axhline(y, **line)
        ax.annotate(label, (0, y), (3, 1), ("axes fraction", "data"), va="bottom", **text)
