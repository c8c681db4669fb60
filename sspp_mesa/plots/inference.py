"""Figures of an inference."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sspp_mesa.analysis.portraits import EDGES, Portrait
from sspp_mesa.plots.panels import draw_arena
from sspp_mesa.plots.style import COLOURS, GREY, add_legend, line_styles, new_figure, new_panels, plain, set_title

_LABELS = {
    "distance to the wall": "Distance to the wall (R)",
    "angle to the wall": "Angle to the wall (°; 0 faces it)",
    "turns near the wall": "Turn away from the wall, within 0.2 R (°)",
    "turns in the open": "Turn away from the wall, beyond 0.2 R (°)",
}
_ANIMAL = "#BBBBBB"


def ladder_figure(ladder: pd.DataFrame, animals: pd.DataFrame) -> Figure:
    """Each candidate's gain and distance. `animals` has the same columns, and gives a dot for each of several."""
    figure, ((gain, distance),) = new_figure(1, 2, (4.3, 3.2), sharey=True)
    rows, place = np.arange(len(ladder)), animals["candidate"].map(list(ladder["candidate"]).index)
    floor = -2 * max(ladder["gain_nats"].max(), 0.03)  # evolved agents can be so unlikely as to squash the rest
    gain.barh(
        rows, ladder["gain_nats"], 0.6, xerr=2 * ladder["se_nats"] * (ladder["gain_nats"] >= floor), color=COLOURS[4]
    )
    gain.axvline(0, color="black", linewidth=0.8)
    distance.barh(rows, ladder["distance"], 0.6, color=COLOURS[4])
    distance.axvline(ladder["halves_distance"].iloc[0], color="black", linestyle="--", linewidth=1)
    for ax, column in (gain, "gain_nats"), (distance, "distance"):
        ax.scatter(animals[column], place, 9, "black", alpha=0.5, linewidths=0, zorder=3)
    if ladder["gain_nats"].min() < floor:
        gain.set_xlim(left=floor)
        for row in np.flatnonzero(ladder["gain_nats"] < floor):
            gain.text(0.97 * floor, row, f"← {ladder['gain_nats'][row]:.2f}".replace("-", "−"), va="center", fontsize=9)
    gain.set(xlabel="Gain in likelihood (nats a turn)", yticks=rows, yticklabels=ladder["candidate"])
    distance.set(xlabel="Distance from the animal")
    gain.invert_yaxis()
    return figure


def goal_figure(places: Mapping[str, pd.DataFrame], bodies: Mapping[str, pd.DataFrame]) -> Figure:
    """For each subject, what each distance is worth, with its interval, and what each `size` of turn costs."""
    figure, ((value, cost),) = new_figure(1, 2, (4.4, 3.2))
    for (name, table), style in zip(places.items(), line_styles(len(places)), strict=True):
        root = np.sqrt(table["distance_r"])
        value.plot(root, table["value_rad2"], marker="o", markersize=4, label=plain(name[:40]), **style)
        value.fill_between(root, table["low_rad2"], table["high_rad2"], color=style["color"], alpha=0.18, linewidth=0)
        cost.plot(np.degrees(bodies[name]["size"]), bodies[name]["cost"], **style)
        cost.plot(np.degrees(bodies[name]["size"]), bodies[name]["square"], ":", color=style["color"])
    value.axhline(0, color=GREY, linewidth=0.8)
    value.set_xticks(root, [f"{each:g}" for each in table["distance_r"]], fontsize=7.5)
    value.set(xlabel="Distance to the wall (R)", ylabel="Value of a step there (rad²)")
    cost.set(xlabel="Size of a turn (°)", ylabel="Its cost (nats)", xticks=range(0, 181, 45))
    cost.set_ylim(0, 1.1 * max(body["cost"].max() for body in bodies.values()))
    if len(places) > 1:
        add_legend(value)
    return figure


def distributions_figure(animal: Portrait, models: Mapping[str, Portrait]) -> Figure:
    """The animal's histograms in grey, with each model's over them. Bins are drawn equally wide."""
    figure, axes = new_panels(len(EDGES), 2, (4.6, 2.8))
    styles = dict(zip(models, line_styles(len(models)), strict=True))
    for ax, (name, edges) in zip(axes, EDGES.items(), strict=True):
        ax.stairs(animal[name], fill=True, color=_ANIMAL)
        for model, each in models.items():
            ax.plot(np.arange(len(edges) - 1) + 0.5, each[name], marker="o", markersize=3, **styles[model])
        ax.set_xticks(range(len(edges)), [f"{edge:g}".replace("-", "−") for edge in edges], fontsize=8)
        ax.set(xlabel=_LABELS[name], ylabel="Share of steps")
    handles = [Line2D([], [], color=_ANIMAL, linewidth=8, label="the animal")]
    handles += [Line2D([], [], label=name, **style) for name, style in styles.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=5, fontsize=9, frameon=False)
    return figure


def paths_figure(paths: Mapping[str, np.ndarray], rings: list[np.ndarray]) -> Figure:
    """A panel for each title's positions (x + iy, NaN at a gap). The first is the animal."""
    figure, axes = new_panels(len(paths), 3, (3.0, 2.9))
    for i, (ax, (title, points)) in enumerate(zip(axes, paths.items(), strict=True)):
        ax.plot(points.real, points.imag, color=COLOURS[0 if i else 5], linewidth=0.6)
        draw_arena(ax, rings)
        ax.set_axis_off()
        set_title(ax, title)
    return figure
