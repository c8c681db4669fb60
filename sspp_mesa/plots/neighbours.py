"""Figures of neighbours: turns, places, attraction and alignment, and a group's order beside chance.

Left is drawn on the left, so a map of places is the view from above of an animal that heads up the page.
"""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from sspp_mesa.analysis.chance import chance_order
from sspp_mesa.analysis.neighbours import ANGLES, AXES, neighbour_density, neighbour_turns
from sspp_mesa.analysis.responses import PARTS, neighbour_reach, neighbour_responses
from sspp_mesa.analysis.tables import column
from sspp_mesa.errors import InputError, suggest
from sspp_mesa.plots.maps import add_colour_bar
from sspp_mesa.plots.panels import draw_band
from sspp_mesa.plots.style import COLOURS, GREY, add_legend, blank_figure, letter_panels, new_figure, plain, set_title
from sspp_mesa.plots.turn_colours import NO_DATA, TURN_COLOURS

_TURNS = LinearSegmentedColormap.from_list("turns", TURN_COLOURS)
_TURNS_OR_GREY = _TURNS.with_extremes(bad=NO_DATA)
_LEFTS = (0.75, 4.05, 8.45)  # inches
_LEAST = 20  # turns in a cell: the mean of fewer is mostly noise
_LABELS = {
    "left": "Neighbour to the left (bodies)",
    "ahead": "Neighbour ahead (bodies)",
    "distance": "Distance to the neighbour (bodies)",
    "bearing": "Neighbour's bearing (°)\non the left  |  on the right",
    "relative_heading": "Neighbour's relative heading (°)\nheads left  |  heads right",
}
_ACROSS = {"attraction": "Where the neighbour is (°)", "alignment": "Which way the neighbour heads (°)"}
_MEANINGS = {"attraction": "Turn towards it (° a step)", "alignment": "Turn to match it (° a step)"}


def draw_neighbour_turns(
    ax: Axes, turns: pd.DataFrame, title: str = "", limit: float | None = None, null: bool = False, least: int = _LEAST
) -> AxesImage:
    """The table from `neighbour_turns`, or its null: red turns right, blue left, and grey has under `least` turns.

    The colours span ±`limit` degrees. None fits them to the real partners' turns, so the null has the same scale.
    """
    limit = _limit(turns, least=least) if limit is None else limit
    image = _draw_grid(ax, turns, _degrees(turns, null, least), title, _TURNS, vmin=-limit, vmax=limit)
    add_colour_bar(ax, image, "Turn (°): right in red, left in blue", ticks=np.linspace(-limit, limit, 5))
    return image


def draw_neighbour_density(ax: Axes, density: pd.DataFrame, title: str = "", null: bool = False) -> AxesImage:
    """The table from `neighbour_density`, or its null on the same scale. A square-root scale shows the sparse cells."""
    top = 100 * np.nan_to_num(column(density, "density")).max(initial=0) or 1
    percent = 100 * column(density, "null_density" if null else "density")
    image = _draw_grid(ax, density, percent, title, "magma_r", norm=PowerNorm(0.5, 0, top))
    add_colour_bar(ax, image, "Nearest neighbours (% a square body)")
    return image


def draw_response(ax: Axes, responses: pd.DataFrame, part: str, title: str = "") -> None:
    """One part from `neighbour_responses` against distance, and any null. Bars are two standard errors each way."""
    if part not in PARTS:
        raise InputError(f'A turn has no part "{part}". {suggest(str(part), PARTS)}')
    rows = responses[column(responses, "part") == part]
    ax.axhline(0, color="black", linewidth=0.6)
    for prefix, label, colour, line in ("null_", "shuffled", GREY, "s--"), ("", "real partners", COLOURS[0], "o-"):
        if f"{prefix}strength" in rows:
            strength, error = np.degrees(rows[[f"{prefix}strength", f"{prefix}error"]].to_numpy().T)
            style: dict[str, Any] = {"color": colour, "markersize": 3.5, "elinewidth": 0.8, "label": label}
            ax.errorbar(rows["distance"], strength, 2 * error, fmt=line, **style)
    ax.set(xlim=(0, rows["distance"].min() + rows["distance"].max()), xlabel=_LABELS["distance"])
    ax.set_ylabel(_MEANINGS[part])
    ax.margins(y=0.18)  # room for the legend
    add_legend(ax, loc="upper center", ncols=2)
    set_title(ax, title)


def draw_order(ax: Axes, order: pd.DataFrame, measure: str = "polarisation", title: str = "") -> None:
    """Polarisation or milling from `group_order` over time, beside the chance level for that many animals."""
    if measure not in (measures := ("polarisation", "milling")):
        raise InputError(f'"{measure}" has no chance level. {suggest(str(measure), measures)}')
    rows = order.reset_index().join(chance_order(column(order, "animals")), on="animals")
    chance = rows.groupby("Step")[[f"chance_{measure}", f"chance_{measure}_95"]].median()
    draw_band(ax, rows, "Step", measure, "observed")
    for name, label, dashes in zip(chance, ("chance: mean", "chance: 95%"), ("--", ":"), strict=True):
        ax.plot(chance.index, chance[name], color=GREY, linestyle=dashes, linewidth=1.2, label=label)
    ax.set(ylim=(0, 1.14), yticks=np.linspace(0, 1, 6), xlabel="Time (steps)", ylabel=measure.capitalize())
    add_legend(ax, loc="upper center", ncols=3, columnspacing=1, handlelength=1.5, borderaxespad=0)
    set_title(ax, title)


def neighbours_figure(pairs: pd.DataFrame, null: pd.DataFrame, reach: float | None = None) -> Figure:
    """Every map of these pairs above that of their null, and below them the curves against distance."""
    reach = neighbour_reach(pairs, reach)
    figure, axes = new_figure(3, 4, (4.2, 3.5))
    density = neighbour_density(pairs, null, reach)
    maps = {
        "Mean turn": neighbour_turns(pairs, null, reach=reach),
        "Attraction": neighbour_turns(pairs, null, ("bearing", "distance"), "attraction", reach),
        "Alignment": neighbour_turns(pairs, null, ("relative_heading", "distance"), "alignment", reach),
    }
    angles = neighbour_turns(pairs, null, ANGLES, reach=reach)
    limit = _limit(*maps.values(), angles)
    for row, (shuffled, note) in enumerate([(False, ""), (True, ", shuffled")]):
        draw_neighbour_density(axes[row, 0], density, f"Where neighbours sit{note}", shuffled)
        for ax, (title, turns) in zip(axes[row, 1:], maps.items(), strict=True):
            draw_neighbour_turns(ax, turns, title + note, limit, shuffled)
        draw_neighbour_turns(axes[2, row], angles, f"Mean turn by both angles{note}", limit, shuffled)
    responses = neighbour_responses(pairs, null, reach)
    axes[2, 3].sharey(axes[2, 2])
    for ax, part in zip(axes[2, 2:], PARTS, strict=True):
        draw_response(ax, responses, part, f"{part.capitalize()} against distance")
    letter_panels(axes)
    return figure


def beside_evolved_figure(responses: pd.DataFrame, maps: pd.DataFrame) -> Figure:
    """For each part of the turn, a row for each treatment's maps and curve, and a row for the evolved groups'.

    The tables are those of `sspp tracks`: `neighbours.csv` and `neighbour_maps.csv`.
    """
    distance = "distance_r" if "distance_r" in maps else "distance_bodies"
    label = f"Distance ({'R' if distance == 'distance_r' else 'bodies'})"
    tracked, evolved = (maps["name"][maps["kind"] == kind].unique() for kind in ("tracked", "evolved"))
    rows = [[("tracked", name, "", name), ("tracked", name, "null_", "shuffled partners")] for name in tracked]
    rows.append([("evolved", name, "", f"evolved: {name}") for name in evolved])
    figure, axes = _fixed_grid(len(PARTS) * len(rows))
    cells, rings = (table.groupby(["kind", "name", "part"]) for table in (maps, responses))
    for (*map_axes, curve), (part, row) in zip(axes, product(PARTS, rows), strict=True):
        own = maps[(maps["kind"] == row[0][0]) & (maps["turns"] >= _LEAST) & (maps["part"] == part)]
        limit = _round_limit(own["turn_deg"].abs().quantile(0.95))
        for ax, colour, (kind, name, prefix, title) in zip(map_axes, COLOURS, row, strict=False):
            grid, ring = (table.get_group((kind, name, part)) for table in (cells, rings))
            turns = grid[f"{prefix}turn_deg"].where(grid[f"{prefix}turns"] >= _LEAST).to_numpy()
            extent = (-180, 180, 0, grid[distance].min() + grid[distance].max())
            style: dict[str, Any] = {"origin": "lower", "aspect": "auto", "interpolation": "none", "extent": extent}
            image = ax.imshow(
                turns.reshape(grid[distance].nunique(), -1), _TURNS_OR_GREY, vmin=-limit, vmax=limit, **style
            )
            ax.set(xlim=(180, -180), xlabel=_ACROSS[part])
            ax.set_xticks([90, 0, -90], ["90 left", "0", "90 right"])
            set_title(ax, f"{part.capitalize()}, {title[-24:]}")
            strength, half = ring[f"{prefix}strength_deg"], ring[f"{prefix}high_deg"] - ring[f"{prefix}strength_deg"]
            style = {"color": GREY if prefix else colour, "markersize": 3, "elinewidth": 0.8}
            aside = 0.01 * extent[3] * bool(prefix)  # so that both bars show
            curve.errorbar(
                ring[distance] + aside, strength, half, fmt="s--" if prefix else "o-", label=plain(title[-24:]), **style
            )
        map_axes[0].set_ylabel(label)
        add_colour_bar(map_axes[1], image, "Turn left (°)", ticks=[-limit, 0, limit])
        curve.axhline(0, color="black", linewidth=0.6)
        curve.set(xlim=(0, None), xlabel=label, ylabel=_MEANINGS[part])
        curve.spines[["top", "right"]].set_visible(False)
        add_legend(curve, loc="lower center", bbox_to_anchor=(0.5, 0.97), ncols=2, columnspacing=1)
    return figure


def _fixed_grid(rows: int) -> tuple[Figure, list[list[Axes]]]:
    """Two maps and a curve in each row. Placing them by hand saves a third of the time to draw them."""
    width, height = 11.4, 2.6 * rows
    figure = blank_figure(width, height)
    figure.set_layout_engine(None)
    axes = [
        [
            figure.add_axes((left / width, 1 - (2.6 * row + 2.05) / height, 2.75 / width, 1.72 / height))
            for left in _LEFTS
        ]
        for row in range(rows)
    ]
    for ax in figure.axes:
        ax.tick_params(labelsize=9)
        ax.locator_params(nbins=4)
    return figure, axes


def _degrees(turns: pd.DataFrame, null: bool, least: int) -> np.ndarray:
    prefix = "null_" if null else ""
    return np.where(column(turns, f"{prefix}count") >= least, np.degrees(column(turns, f"{prefix}turn")), np.nan)


def _limit(*maps: pd.DataFrame, least: int = _LEAST) -> float:
    """A round number of degrees that holds all but the sharpest fiftieth of each map's cells."""
    sizes = [np.abs(_degrees(turns, False, least)) for turns in maps]
    largest = max((np.nanquantile(size, 0.98) for size in sizes if np.isfinite(size).any()), default=1)
    return _round_limit(largest)


def _round_limit(largest: float) -> float:
    return next((limit for limit in (0.1, 0.2, 0.4, 1, 2, 4, 6, 10, 20, 30, 60, 90, 120) if largest <= limit), 180)


def _draw_grid(
    ax: Axes, grid: pd.DataFrame, values: np.ndarray, title: str, colours: str | Colormap, **scale: Any
) -> AxesImage:
    """`values`, one for each row of a grid. Its first axis runs across."""
    over = [name for name in grid.columns if name in AXES]
    if len(over) != 2 or grid.duplicated(over).any() or grid[over].nunique().min() < 2:
        raise InputError("A map needs one table from `neighbour_turns` or `neighbour_density`, of two bins or more.")
    cells = grid.assign(value=values).pivot(index=over[1], columns=over[0], values="value")
    extent: Any = []
    for name, middles, axis in zip(over, (cells.columns, cells.index), (ax.xaxis, ax.yaxis), strict=True):
        half = (middles[1] - middles[0]) / 2
        extent += [-180, 180] if name in ANGLES else [middles[0] - half, middles[-1] + half]
        if name in ANGLES:
            axis.set_ticks(range(-180, 181, 90))
    from_above = over == ["left", "ahead"]
    palette = colormaps.get_cmap(colours).with_extremes(bad=NO_DATA)
    image = ax.imshow(cells, palette, origin="lower", extent=extent, interpolation="none", **scale)
    ax.set(xlabel=_LABELS[over[0]], ylabel=_LABELS[over[1]].split("\n")[0], aspect="equal" if from_above else "auto")
    if over[0] in ("left", *ANGLES):
        ax.invert_xaxis()
    if from_above:
        ax.plot(0, 0, marker=[(0, 8), (5, -6), (0, -3), (-5, -6), (0, 8)], color="black", mec="white", mew=0.6, ms=11)
    ax.spines[:].set_visible(True)
    set_title(ax, title)
    return image
