"""Maps over distance and angle to the wall: rules, their spread, and presence."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, PowerNorm
from matplotlib.image import AxesImage

from sspp_mesa.analysis.tables import STATE
from sspp_mesa.errors import InputError
from sspp_mesa.plots.style import ANGLE_LABEL, DISTANCE_LABEL, set_title
from sspp_mesa.plots.turn_colours import NO_DATA, TURN_COLOURS, TURN_CYCLE

_TURNS = LinearSegmentedColormap.from_list("turns", TURN_COLOURS)
_ALL_TURNS = LinearSegmentedColormap.from_list("all turns", TURN_CYCLE)


def draw_rule(
    ax: Axes, rule: pd.DataFrame, title: str = "", limit: float | None = 180.0, colour_bar: bool = True
) -> AxesImage:
    """A rule on a grid: red turns right, blue turns left, and grey has no data.

    The colours span ±`limit` degrees; None fits them to the rule. At 180 they close the circle, so that +179° and −179°
    look alike.
    """
    limit = turn_limit(rule) if limit is None else limit
    colours = _ALL_TURNS if limit == 180 else _TURNS
    image = draw_map(ax, rule, np.degrees(rule["turn"]), title, colours, vmin=-limit, vmax=limit)
    if colour_bar:
        add_colour_bar(ax, image, "Turn (°): right in red, left in blue", ticks=np.linspace(-limit, limit, 5))
    return image


def turn_limit(*rules: pd.DataFrame) -> float:
    """A round number of degrees that holds every turn of these rules."""
    largest = max(np.degrees(rule["turn"].abs().fillna(0).max()) for rule in rules)
    return next((limit for limit in (2, 4, 10, 20, 30, 60, 90, 120) if largest <= limit), 180)


def draw_spread(ax: Axes, rule: pd.DataFrame, title: str = "") -> AxesImage:
    """How much the rules behind a mean rule disagree."""
    image = draw_map(ax, rule, np.degrees(rule["spread"]), title, "cividis", vmin=0, vmax=np.degrees(np.sqrt(2)))
    add_colour_bar(ax, image, "Angular deviation of the turn (°)")
    return image


def presence_limit(*presences: pd.DataFrame) -> float:
    """A share that leaves out at most the fullest hundredth of each table's cells, which would hide the rest."""
    visited = [table["share"][table["share"] > 0] for table in presences]
    return max((shares.quantile(0.99) for shares in visited if len(shares)), default=0.01)


def draw_presence(ax: Axes, presence: pd.DataFrame, title: str = "", limit: float | None = None) -> AxesImage:
    """The share of steps in each cell, up to `limit`; None fits that to the table. A root scale shows sparse cells."""
    norm = PowerNorm(0.5, 0, 100 * (presence_limit(presence) if limit is None else limit))
    image = draw_map(ax, presence, 100 * presence["share"], title, "magma_r", norm=norm)
    add_colour_bar(ax, image, "Share of steps in the cell (%)", extend="max")
    return image


def draw_map(ax: Axes, grid: pd.DataFrame, values: Any, title: str, colours: str | Colormap, **scale: Any) -> AxesImage:
    """`values`, one for each row of a grid of `wall_distance` and `wall_angle`."""
    if grid.duplicated(STATE).any() or grid[STATE].nunique().prod() != len(grid):
        raise InputError(
            "A map needs one row for each cell of a grid. Pass a record through `inferred_rule` or `presence` first, "
            "and several rules through `mean_rule`."
        )
    cells = grid.assign(value=values).pivot(index="wall_distance", columns="wall_angle", values="value")
    extent = (-180, 180, 0, cells.index[0] + cells.index[-1])
    palette = colormaps.get_cmap(colours).with_extremes(bad=NO_DATA)
    image = ax.imshow(cells, palette, origin="lower", extent=extent, aspect="auto", interpolation="none", **scale)
    ax.set(xlabel=f"{ANGLE_LABEL}\nwall on the left  |  wall on the right", ylabel=DISTANCE_LABEL)
    ax.set_xticks(range(-180, 181, 90))
    ax.spines[:].set_visible(True)
    set_title(ax, title)
    return image


def add_colour_bar(ax: Axes, artist: Any, label: str, **options: Any) -> None:
    """A labelled colour bar beside a panel, and as high as it."""
    bar: Any = ax.figure.colorbar(artist, cax=ax.inset_axes((1.03, 0, 0.045, 1)), **options)
    # Rasterising each bar would allocate the whole page again. Outlines hide the seams between its bands.
    bar.solids.set(rasterized=False, edgecolor="face", linewidth=0.2)
    bar.set_label(label, fontsize=9)
    bar.ax.tick_params(labelsize=8)
