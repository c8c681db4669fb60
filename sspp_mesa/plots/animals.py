"""Figures of real animals."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sspp_mesa.analysis.tables import REACH
from sspp_mesa.analysis.wall_rule import AHEAD, MARGIN, HeldOutFits
from sspp_mesa.plots.maps import draw_presence, draw_rule, turn_limit
from sspp_mesa.plots.panels import draw_histogram
from sspp_mesa.plots.style import COLOURS, GREY, add_legend, new_figure, new_panels, plain, set_title

if TYPE_CHECKING:
    from sspp_mesa.tracks.scenes import Scene

MOST_ARENAS = 24
_MOST_JOINED, _MOST_DOTS = 100_000, 30_000  # positions in the whole figure
_MOST_ANIMALS = 16
_LEAST_SHOWN = 30  # turns on one side, for an animal to get a row of its own


def arenas_figure(scenes: list["Scene"]) -> Figure:
    """Each arena over its paths, the way up that it was taken to be."""
    scenes = scenes[:MOST_ARENAS]
    figure, axes = new_panels(len(scenes), 4, (5.6, 5.0) if len(scenes) == 1 else (3.6, 3.3))
    for ax, scene in zip(axes, scenes, strict=True):
        x, y = (scene.tracks[axis].to_numpy(float) for axis in "xy")
        if len(x) <= min(_MOST_JOINED / len(scenes), _MOST_DOTS):
            broken = (np.insert(axis, scene.trail.starts, np.nan) for axis in (x, y))
            ax.plot(*broken, color=COLOURS[0], linewidth=0.4, alpha=0.7)
        else:
            every = -(-len(x) * len(scenes) // _MOST_DOTS)
            alone = len(scenes) == 1  # each rasterised artist takes a whole page of pixels
            ax.plot(x[::every], y[::every], ".", color=COLOURS[0], markersize=1.5, markeredgewidth=0, rasterized=alone)
        outline = scene.tank.outline
        if scene.has_wall:
            _draw_edges(ax, outline, color=COLOURS[5], linewidth=1.8)
            _draw_edges(ax, outline.buffer(-0.2 * scene.tank.radius), color=COLOURS[5], linewidth=1, linestyle="--")
        else:
            _draw_edges(ax, outline, color=GREY, linewidth=1, linestyle=":")
        ax.set(aspect="equal", xlabel="x (the file's units)", ylabel=f"y, {'down' if scene.y_down else 'up'}")
        ax.yaxis.set_inverted(scene.y_down)
        kind = f"{scene.tank.shape}, {scene.tank.source}".replace(", file", ", from the file")
        set_title(ax, f"{scene.name}\n{kind if scene.has_wall else 'no wall seen'}")
    return figure


def wall_turns_figure(turns: pd.DataFrame, baselines: pd.DataFrame) -> Figure:
    """The mean turn with the wall on each side, against what staying inside gives. Pooled rows come first."""
    enough = (turns["turns"] >= _LEAST_SHOWN).groupby(turns["individual"]).transform("any")
    turns = turns[turns["individual"].isna() | enough.fillna(True).astype(bool)]
    names = turns["individual"].fillna("all animals").astype(str).to_numpy()[::2]
    names = names[: 1 if len(names) <= 2 else _MOST_ANIMALS + 1]
    figure, ((ax,),) = new_figure(panel=(7.5, 2.4 + 0.25 * len(names)))
    for i, (wall, colour) in enumerate((("left", "#B2182B"), ("right", "#2166AC"))):
        rows = turns[turns["wall"] == wall].head(len(names))
        error = (rows["high_deg"] - rows["turn_deg"]).fillna(0)
        place = np.arange(len(names)) + (i - 0.5) * 0.2
        ax.errorbar(rows["turn_deg"], place, xerr=error, fmt="os"[i], color=colour, label=f"wall on the {wall}")
    for row, dashes in zip(baselines.itertuples(), ("-", "--", "-.", ":"), strict=True):
        if np.isfinite(turn := row.turn_away_deg):
            ax.axvline(turn, color=GREY, linestyle=dashes, linewidth=1, label=f"{row.baseline}: ±{turn:.1f}°")
            ax.axvline(-turn, color=GREY, linestyle=dashes, linewidth=1)
    ax.axvline(0, color="black", linewidth=0.6)
    ax.set_yticks(range(len(names)), [plain(name[-30:]) for name in names])
    ax.set(ylim=(len(names) - 0.4, -0.6), xlabel="Mean turn within 0.2 R of the wall (°): right ← 0 → left")
    figure.legend(loc="outside upper center", ncols=3, fontsize=8, frameon=False)
    return figure


def rules_figure(rule: pd.DataFrame, fits: HeldOutFits | None, step: float) -> Figure:
    """The rule that the paths show, beside equation 2.1 and the smallest sufficient net. `step` is a share of R."""
    rules = {"The animals' mean turn": rule}
    if fits:
        rules["Equation 2.1"] = _where_fitted(fits.fish.rule(), step)
        net = fits.nets[max(fits.hidden, 1) - 1]
        rules[f"Net of {net.hidden}, " + ("the smallest sufficient" if fits.hidden else "no better than none")] = (
            _where_fitted(net.rule(), step)
        )
    # A few thin cells would otherwise set the scale, and wash out the rest.
    limit = turn_limit(rule[rule["turn"].abs() <= rule["turn"].abs().quantile(0.9)].reindex(rule.index))
    figure, axes = new_panels(len(rules), 3, (4.2 if len(rules) == 1 else 3.7, 3.3))
    for ax, (title, each) in zip(axes, rules.items(), strict=True):
        draw_rule(ax, each, title, limit, colour_bar=ax is axes[-1])
        _in_radii(ax)
    return figure


def habits_figure(presence: pd.DataFrame, sizes: pd.DataFrame, signed: pd.DataFrame) -> Figure:
    """The paper's figure 4: where the animals are, how much they turn, and which way."""
    figure, ((first, second, third),) = new_figure(1, 3, (3.8, 3.3))
    draw_presence(first, presence, "Presence")
    _in_radii(first)
    draw_histogram(second, sizes, "Size of turns")
    for zone, label in (("near", "under 0.2 R"), ("far", "over 0.5 R")):
        draw_histogram(third, signed[signed["zone"] == zone], "Turns by distance to the wall", label)
    add_legend(third)
    return figure


def groups_figure(groups: pd.DataFrame) -> Figure:
    """Order in the tracked groups and the evolved schools."""
    groups = pd.concat([part.head(_MOST_ANIMALS) for _, part in groups.groupby("kind", sort=False)], ignore_index=True)
    titles = {"polarisation": "Polarisation", "milling": "Milling"}
    if groups["neighbour_distance_bodies"].notna().all():
        titles["neighbour_distance_bodies"] = "Nearest neighbour (bodies)"
    figure, (axes,) = new_figure(1, len(titles), (3.7, 1.0 + 0.3 * len(groups)), sharey=True)
    for ax, (name, title) in zip(axes, titles.items(), strict=True):
        error = groups[[f"{name}_low", f"{name}_high"]].sub(groups[name], axis=0).abs().fillna(0)
        colours = np.where(groups["kind"] == "tracked", COLOURS[0], COLOURS[1])
        ax.barh(groups.index, groups[name], 0.6, xerr=error.to_numpy().T, color=colours)
        ax.set(xlabel=title, xlim=(0, None if "distance" in name else 1))
    labels = groups["group"].str[-30:].where(groups["kind"] == "tracked", "evolved: " + groups["group"])
    axes[0].set_yticks(groups.index, map(plain, labels))
    axes[0].invert_yaxis()
    return figure


def _draw_edges(ax: Axes, shape: shapely.Geometry, **style: Any) -> None:
    for ring in shapely.get_rings(shapely.get_parts(shape)):
        ax.plot(*ring.xy, **style)


def _where_fitted(rule: pd.DataFrame, step: float) -> pd.DataFrame:
    """Without the states in which a straight wall is too close for a turn to count as clear."""
    room = rule["wall_distance"] / (step * REACH) - AHEAD * np.cos(rule["wall_angle"]).clip(0)
    return rule.assign(turn=rule["turn"].where(room > MARGIN))


def _in_radii(ax: Axes) -> None:
    ax.set_yticks(np.linspace(0, 300, 6), [f"{share:g}" for share in np.linspace(0, 1, 6).round(1)])
    ax.set_ylabel("Distance to the wall (R)")
