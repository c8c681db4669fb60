"""Figures that set runs side by side. Each takes a table for each run, by its label."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sspp_mesa.analysis.fits import SUFFICIENT
from sspp_mesa.analysis.individuals import ALIKE
from sspp_mesa.analysis.turns import BALANCED, CLOSE_FIT, LEAST_TO_JUDGE
from sspp_mesa.plots.maps import add_colour_bar, draw_map
from sspp_mesa.plots.panels import draw_baseline, draw_each, draw_histogram
from sspp_mesa.plots.style import (
    COLOURS,
    DISTANCE_LABEL,
    GREY,
    add_legend,
    line_styles,
    new_figure,
    new_panels,
    plain,
    same_scale,
    set_title,
)

Tables = Mapping[str, pd.DataFrame]
_WIDE = (4.8, 3.3)
_FAR_BELOW = 5
_CHOICES = {"speed": (1.0, "Step length (px)"), "noise": (180 / np.pi, "Standard deviation of the noise (°)")}
_ARENA_MEASURES = {
    "lifetime": "Life (% of the longest)",
    "coverage": "Coverage (% of reachable cells)",
    "edge_share": "Steps near the edge (%)",
}


def panel_each(tables: Tables, draw: Callable[[Axes, pd.DataFrame, str], Any], kinds: Sequence[Any] = ()) -> Figure:
    """A panel for each run, drawn by `draw(ax, table, label)`. Runs of one kind share a vertical scale.

    Without `kinds`, all are of one. Maps are left alone: give `draw` the limit of their colours.
    """
    figure, axes = new_panels(len(tables), panel=(4.2, 3.4))
    for ax, (label, table) in zip(axes, tables.items(), strict=True):
        draw(ax, table, label)
    kinds = kinds or [None] * len(axes)
    for kind in set(kinds):
        same_scale(ax for ax, own in zip(axes, kinds, strict=True) if own == kind and not ax.images)
    return figure


def overlaid(tables: Tables, *panels: Callable[..., Any]) -> Figure:
    """All runs in each panel, drawn by `panel(ax, table, label, **style)`, above one legend."""
    figure, axes = new_figure(1, len(panels), _WIDE)
    for ax, draw in zip(axes[0], panels, strict=True):
        for (label, table), style in zip(tables.items(), line_styles(len(tables)), strict=True):
            draw(ax, table, label, **style)
    handles, labels = axes[0, 0].get_legend_handles_labels()
    columns = max(1, min(len(labels), int(figure.get_figwidth() * 13 / (max(map(len, labels)) + 8))))
    figure.set_figheight(_WIDE[1] + 0.2 * np.ceil(len(labels) / columns))
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, fontsize=9, frameon=False)
    return figure


def draw_learning(ax: Axes, history: pd.DataFrame, title: str = "") -> None:
    """The best and mean score of each generation, in each trial."""
    draw_each(ax, history, "generation", "best", "best", color=COLOURS[0])
    means, top = history.groupby("generation")["mean"].median(), history["best"].max()
    low = min(means.quantile(0.1), history["best"].min())
    # A cost can sink the first means out of all proportion.
    cut = top - means.min() > _FAR_BELOW * (top - low) and low < min(top, 0)
    label = f"population mean, from {means.min():,.0f}".replace("-", "−") if cut else "population mean"
    draw_each(ax, history, "generation", "mean", label, color=COLOURS[1], linestyle="--")
    if cut:
        ax.set_ylim(low - 0.6 * (top - low), top + 0.05 * (top - low))
    ax.set(xlabel="Generation", ylabel="Score (points)")
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    add_legend(ax)
    set_title(ax, title)


def draw_choice(ax: Axes, rule: pd.DataFrame, title: str, name: str, limit: float) -> None:
    """The "speed" or the "noise" column of a rule, from 0 to `limit` in its own unit."""
    factor, label = _CHOICES[name]
    add_colour_bar(ax, draw_map(ax, rule, factor * rule[name], title, "viridis", vmin=0, vmax=factor * limit), label)


def draw_margin(ax: Axes, presence: pd.DataFrame, name: str) -> None:
    """The share of steps at each "wall_distance", or at each size of "wall_angle"."""
    is_angle = name == "wall_angle"
    values = np.degrees(presence[name]).abs() if is_angle else presence[name]
    shares = 100 * presence["share"].groupby(values.round(6)).sum()
    width = 2 * shares.index[0]
    ax.stairs(shares, width * np.arange(len(shares) + 1), fill=True, color=COLOURS[4])
    ax.set(ylabel=f"Share of steps (% per {width:.3g}{'°' if is_angle else ' px'})", xlim=(0, width * len(shares)))
    ax.set_xlabel("Size of the angle to the wall (°)" if is_angle else DISTANCE_LABEL)
    ax.set_xticks(np.linspace(0, width * len(shares), 5))
    if is_angle:
        draw_baseline(ax, "random headings", y=100 / len(shares))


def turns_panel(zone: str | None = None, title: str = "") -> Callable[..., None]:
    """For `overlaid`: a table of turns, or one zone of it."""

    def draw(ax: Axes, table: pd.DataFrame, label: str, **style: Any) -> None:
        draw_histogram(ax, table if zone is None else table[table["zone"] == zone], title, label, **style)

    return draw


def trials_panel(x: str, y: str, labels: tuple[str, str], factor: float = 1.0, **limits: Any) -> Callable[..., None]:
    """For `overlaid`: `factor × y` against `x`, in each trial."""

    def draw(ax: Axes, table: pd.DataFrame, label: str, **style: Any) -> None:
        draw_each(ax, table.assign(shown=factor * table[y]), x, "shown", label, **style)
        ax.set(xlabel=labels[0], ylabel=labels[1], **limits)

    return draw


def draw_noise(ax: Axes, individuals: pd.DataFrame, pooled: pd.DataFrame, title: str = "") -> None:
    """Each individual's small far turns and, as a star, all of them pooled. Noise is a bell in the box."""
    judged = individuals[individuals["count"] >= LEAST_TO_JUDGE]
    ax.fill_between([50 - 100 * BALANCED, 50 + 100 * BALANCED], CLOSE_FIT, color="#DDDDDD", label="like noise")
    bell, flat = judged[judged["sd"].notna()], judged[judged["sd"].isna()]  # a flat spread fits a very wide Gaussian
    ax.scatter(100 * bell["left_share"], bell["gap"], 12, COLOURS[0], alpha=0.6, linewidths=0, label="one champion")
    ax.scatter(100 * flat["left_share"], flat["gap"], 12, GREY, marker="x", linewidths=0.7, label="one, with no bell")
    ax.scatter(100 * pooled["left_share"], pooled["gap"], 130, COLOURS[1], marker="*", ec="black", label="pooled")
    ax.set(xlabel="Small turns that go left (%)", ylabel="Gap from the fitted Gaussian", xlim=(-4, 104))
    ax.set_ylim(0, max(1.35 * ax.get_ylim()[1], 0.2))
    add_legend(ax, loc="upper center", ncols=2, columnspacing=1.2, handletextpad=0.5, handlelength=1.2)
    set_title(ax, title)


def draw_following(ax: Axes, following: pd.DataFrame, label: str, even: Mapping[str, float], **style: Any) -> None:
    """A point for each individual of `wall_following`. `even` is each run's `edge_share` under an even spread."""
    edge, parallel = 100 * following["edge_share"], 100 * following["parallel_share"]
    ax.scatter(edge, parallel, 14, style["color"], alpha=0.6, linewidths=0, label=plain(label))
    draw_baseline(ax, "random headings", y=50)
    draw_baseline(ax, "even spread", x=round(100 * even[label]))
    ax.set(xlabel="Steps near the edge (%)", ylabel="Of those, parallel to the wall (%)")
    ax.set(xlim=(-3, 103), ylim=(-3, 103))


def draw_diversity(ax: Axes, rule: pd.DataFrame, label: str, **style: Any) -> None:
    """The spread of a mean rule against distance, over the angles that head towards the wall."""
    spread = rule[rule["wall_angle"].abs() < np.pi / 2].groupby("wall_distance")["spread"].mean()
    ax.plot(spread.index, np.degrees(spread), label=plain(label), **style)
    ax.set(xlabel=DISTANCE_LABEL, ylabel="Spread, heading for the wall (°)", ylim=(0, 82))


def draw_resemblance(ax: Axes, good: pd.DataFrame, label: str, **style: Any) -> None:
    """How far individuals are from the mean rule, cumulatively."""
    difference = np.sort(np.degrees(good["difference"]))
    percent = np.linspace(0, 100, len(difference) + 1)
    ax.step([0, *difference, 180], [*percent, 100], where="post", label=plain(label), **style)
    draw_baseline(ax, "resembles", x=np.degrees(ALIKE))
    draw_baseline(ax, "unrelated rules", x=90)
    ax.set(xlabel="Mean difference from the mean rule (°)", ylabel="Champions within that (%)", xlim=(0, 180))


def arena_panel(measure: str) -> Callable[..., None]:
    """For `overlaid`: a mean from `in_other_arenas`, solid if distance is rescaled and dashed if it is fixed.

    Each trial's own mean is a small mark, to the left if rescaled and to the right if fixed.
    """

    def draw(ax: Axes, lives: pd.DataFrame, label: str, **style: Any) -> None:
        means = 100 * lives.pivot_table(measure, "scale", "distance_input")
        ax.plot(means["rescaled"], "o-", color=style["color"], label=plain(f"{label}, rescaled input"))
        ax.plot(means["fixed"], "s--", color=style["color"], mfc="white", label=plain(f"{label}, fixed input"))
        trials = 100 * lives.pivot_table(measure, ["scale", "trial"], "distance_input")
        for reading, marker, shift in ("rescaled", "o", 0.965), ("fixed", "s", 1.035):
            places = shift * trials.index.get_level_values("scale")
            ax.scatter(places, trials[reading], 6, style["color"], marker=marker, alpha=0.35, linewidths=0)
        ax.set_xscale("log")
        ax.set_xticks([1 / 2, 2 / 3, 1, 3 / 2, 2], ["1/2", "2/3", "1", "3/2", "2"])
        ax.set_xticks([], minor=True)
        ax.set(xlabel="Size of the arena (× its own)", ylabel=_ARENA_MEASURES[measure], ylim=(-3, 103))

    return draw


def draw_difficulty(ax: Axes, fits: pd.DataFrame, label: str, **style: Any) -> None:
    """A table from `cognitive_difficulty`."""
    draw_baseline(ax, "sufficient", y=SUFFICIENT)
    ax.plot(fits["hidden"], fits["r_squared"], marker="o", label=plain(label), **style)
    ax.set(xlabel="Hidden neurons", ylabel="R² of the best fit", ylim=(0, 1.04), xticks=fits["hidden"])


def claims_figure(verdicts: Tables) -> Figure:
    """A grid of verdicts: a row for each claim, and a column for each table from `judge`."""
    grid = pd.concat({label: table.set_index("claim")["verdict"] for label, table in verdicts.items()}, axis=1)
    figure, ((ax,),) = new_figure(panel=(2.2 + 1.1 * grid.shape[1], 1.0 + 0.21 * len(grid)))
    marks = {"reproduced": ("o", COLOURS[0]), "inconclusive": ("_", GREY), "not reproduced": ("X", COLOURS[5])}
    for verdict, (marker, colour) in marks.items():
        rows, columns = np.nonzero(grid.to_numpy() == verdict)
        ax.scatter(columns, rows, 50, colour, marker=marker, label=verdict)
    ax.set_yticks(range(len(grid)), grid.index)
    ax.set_xticks(range(grid.shape[1]), [label.replace(", ", "\n") for label in grid.columns])
    ax.set(xlim=(-0.5, grid.shape[1] - 0.5), ylim=(len(grid) - 0.3, -0.7), axisbelow=True)
    ax.xaxis.tick_top()
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    ax.grid(axis="y", color="#EEEEEE")
    figure.legend(loc="outside lower center", ncols=3, fontsize=9, frameon=False)
    return figure
