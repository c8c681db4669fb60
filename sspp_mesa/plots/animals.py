"""Figures of real animals."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sspp_mesa.analysis.tables import REACH
from sspp_mesa.analysis.wall_rule import AHEAD, MARGIN, HeldOutFits
from sspp_mesa.plots.maps import draw_presence, draw_rule, turn_limit
from sspp_mesa.plots.panels import draw_histogram
from sspp_mesa.plots.style import COLOURS, GREY, add_legend, new_figure, new_panels, plain

_MOST_NAMED = 40  # rows of a figure; more are drawn closer together, and only the tables name them
_LEAST_SHOWN = 30  # turns on one side, for an animal to get a row of its own
_SMALL: dict = {"markersize": 2.5, "elinewidth": 0.5}


def wall_turns_figure(turns: pd.DataFrame, baselines: pd.DataFrame) -> Figure:
    """The mean turn with the wall on each side, against what staying inside gives. Pooled rows come first."""
    enough = (turns["turns"] >= _LEAST_SHOWN).groupby(turns["individual"]).transform("any")
    turns = turns[turns["individual"].isna() | enough.fillna(True).astype(bool)]
    names = turns["individual"].fillna("all animals").astype(str).to_numpy()[::2]
    names = names[:1] if len(names) <= 2 else names
    rows_at, many = _rows_at(1, len(names) - 1), len(names) > _MOST_NAMED + 1
    figure, ((ax,),) = new_figure(panel=(7.5, 2.4 + 0.25 * (rows_at[-1] + 1)))
    for i, (wall, colour) in enumerate((("left", "#B2182B"), ("right", "#2166AC"))):
        rows = turns[turns["wall"] == wall].head(len(names))
        error = (rows["high_deg"] - rows["turn_deg"]).fillna(0)
        style = {"color": colour, "label": f"wall on the {wall}", **(_SMALL if many else {})}
        ax.errorbar(rows["turn_deg"], rows_at + (i - 0.5) * 0.2, xerr=error, fmt="os"[i], **style)
    for row, dashes in zip(baselines.itertuples(), ("-", "--", "-.", ":"), strict=True):
        if np.isfinite(turn := row.turn_away_deg):
            ax.axvline(turn, color=GREY, linestyle=dashes, linewidth=1, label=f"{row.baseline}: ±{turn:.1f}°")
            ax.axvline(-turn, color=GREY, linestyle=dashes, linewidth=1)
    ax.axvline(0, color="black", linewidth=0.6)
    _name_rows(ax, list(names[:1]), [name[-30:] for name in names[1:]], "animals")
    ax.set(xlabel="Mean turn within 0.2 R of the wall (°): right ← 0 → left")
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
    evolved, tracked = (groups[groups["kind"] == kind] for kind in ("evolved", "tracked"))
    groups, rows_at = pd.concat([evolved, tracked]), _rows_at(len(evolved), len(tracked))
    titles = {"polarisation": "Polarisation", "milling": "Milling"}
    if groups["neighbour_distance_bodies"].notna().all():
        titles["neighbour_distance_bodies"] = "Nearest neighbour (bodies)"
    figure, (axes,) = new_figure(1, len(titles), (3.7, 1.0 + 0.3 * (rows_at[-1] + 1)), sharey=True)
    for ax, (name, title) in zip(axes, titles.items(), strict=True):
        error = groups[[f"{name}_low", f"{name}_high"]].sub(groups[name], axis=0).abs().fillna(0).to_numpy().T
        for kind, colour in (("tracked", COLOURS[0]), ("evolved", COLOURS[1])):
            own = (groups["kind"] == kind).to_numpy()
            style = _SMALL if own.sum() > _MOST_NAMED else {}
            ax.errorbar(groups[name][own], rows_at[own], xerr=error[:, own], fmt="o", color=colour, **style)
        ax.set(xlabel=title, xlim=(0, None) if "distance" in name else (-0.02, 1.02))
    _name_rows(axes[0], list("evolved: " + evolved["group"]), list(tracked["group"].str[-30:]), "groups")
    return figure


def _rows_at(first: int, others: int) -> np.ndarray:
    """The heights of the `first` rows, and then of the others, which never take more room than `_MOST_NAMED`."""
    return np.append(np.arange(first), first + np.linspace(0, min(others, _MOST_NAMED) - 1, others))


def _name_rows(ax: Axes, first: list[str], others: list[str], things: str) -> None:
    rows_at = _rows_at(len(first), len(others))
    ax.set_ylim(rows_at[-1] + 0.6, -0.6)
    if len(others) > _MOST_NAMED:
        rows_at, others = np.append(rows_at[: len(first)], np.median(rows_at)), [f"{len(others):,} {things}"]
    ax.set_yticks(rows_at, map(plain, first + others))


def _where_fitted(rule: pd.DataFrame, step: float) -> pd.DataFrame:
    """Without the states in which a straight wall is too close for a turn to count as clear."""
    room = rule["wall_distance"] / (step * REACH) - AHEAD * np.cos(rule["wall_angle"]).clip(0)
    return rule.assign(turn=rule["turn"].where(room > MARGIN))


def _in_radii(ax: Axes) -> None:
    ax.set_yticks(np.linspace(0, 300, 6), [f"{share:g}" for share in np.linspace(0, 1, 6).round(1)])
    ax.set_ylabel("Distance to the wall (R)")
