"""Figures of groups of smart particles. A life is one group's record by Step and AgentID, with lengths in px."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sspp_mesa.plots.animations import Animation, add_clock, steps_shown
from sspp_mesa.plots.panels import draw_arena, draw_each
from sspp_mesa.plots.schools import darts
from sspp_mesa.plots.style import COLOURS, GREY, HUNTER_COLOUR, line_styles, new_figure, new_panels, plain, set_title

LABELS = {
    "polarisation": "Polarisation",
    "milling": "Milling",
    "neighbour_distance": "Nearest neighbour (bodies)",
    "shape": "Shape (0 is a line)",
    "catches": "Catches (an agent, a round)",
}
TAIL = 15  # steps
_AGENT = COLOURS[0]
_FAINT = "#00000018"
_MOST_TAIL_STEPS = 600  # of all agents together; more would hide the agents
_MOST_PATHS = 12
_MOST_VECTOR_POINTS = 20_000
_SHARES = ("polarisation", "milling", "shape")
_PANEL = (4.1, 4.2)


class Life(NamedTuple):
    record: pd.DataFrame  # x, y and heading, and any hunter_x, hunter_y and catches
    rings: Sequence[np.ndarray]


class _Scene:
    """A life in its arena, which can be shown as it was at any of its steps. Agents may come and go."""

    def __init__(self, ax: Axes, life: Life, title: str, animated: bool = False) -> None:
        draw_arena(ax, life.rings)
        set_title(ax, title)
        wide = life.record.filter(["x", "y", "heading", "catches"]).astype(float).unstack("AgentID")
        self.steps, self.places = wide.index, wide["x"].to_numpy() + 1j * wide["y"].to_numpy()
        self.facing = np.exp(1j * wide["heading"].to_numpy())
        self.caught = wide["catches"].diff().to_numpy() > 0 if "catches" in wide else np.zeros(self.places.shape, bool)
        hunter = life.record.filter(["hunter_x", "hunter_y"]).groupby("Step").first()
        self.hunter = hunter.to_numpy(float) @ [1, 1j] if hunter.shape[1] == 2 else None
        self.span = np.ptp(life.rings[0], axis=0).max()
        self.size = self.span / np.clip(6 * np.sqrt(self.places.shape[1]), 50, 200)
        self.tails = LineCollection([], colors=_AGENT, linewidths=0.7, alpha=0.45)
        self.bodies = PolyCollection([], facecolors=_AGENT, edgecolors="white", linewidths=0.2, zorder=3)
        self.chase = LineCollection([], colors=HUNTER_COLOUR, linewidths=1.1, alpha=0.8)
        self.jaws = PolyCollection([], facecolors=HUNTER_COLOUR, edgecolors="black", linewidths=0.4, zorder=4)
        (self.catches,) = ax.plot([], [], "o", mfc="none", mec="black", markersize=9, zorder=5)
        for each in (self.tails, self.chase, self.bodies, self.jaws):
            ax.add_collection(each, autolim=False)
        self.artists: list[Artist] = [self.tails, self.chase, self.bodies, self.jaws, self.catches]
        for artist in self.artists:
            artist.set_animated(animated)

    def show(self, row: int, tail: int | None = None) -> None:
        """That row of `steps`, and the `tail` rows before it. A crowd's tails are shorter, or given `tail`, fewer."""
        own = min(TAIL, _MOST_TAIL_STEPS // self.places.shape[1]) if tail is None else tail
        paths = self.places[max(row - own, 0) : row + 1, : None if tail is None else _MOST_PATHS]
        self.tails.set_segments(list(_points(paths.T)) if own else [])
        if tail:  # whole paths would hide each other, so all but one are faint
            self.tails.set(alpha=None, color=[_AGENT] + [_FAINT] * (paths.shape[1] - 1))
        self.tails.set_rasterized(paths.size > _MOST_VECTOR_POINTS)
        present = np.isfinite(self.places[row])
        self.bodies.set_verts(darts(self.places[row, present], self.size * self.facing[row, present]))
        recent = slice(max(row - (TAIL if tail is None else tail), 0), row + 1)
        self.catches.set_data(*_points(self.places[recent][self.caught[recent]]).T)
        if self.hunter is not None:
            move = np.diff(self.hunter[max(row - 1, 0) :][:2]).sum()  # its heading is not recorded
            self.chase.set_segments([_points(self.hunter[recent])])
            self.jaws.set_verts(darts(self.hunter[[row]], self.span / 36 * np.exp([1j * np.angle(move)])))


def _points(places: np.ndarray) -> np.ndarray:
    return np.stack([places.real, places.imag], axis=-1)


def life_figure(life: Life, title: str) -> Figure:
    """Its start, its end, and its paths. The hunter is red, and a ring marks a catch."""
    figure, axes = new_figure(1, 3, _PANEL)
    steps, agents = life.record.index.unique("Step"), life.record.index.unique("AgentID").size
    paths = "One path, and the others in grey" if agents <= _MOST_PATHS else f"One path, and {_MOST_PATHS - 1} in grey"
    views = {
        "The start": (0, 0),
        f"Step {steps[-1]:,}": (len(steps) - 1, None),
        paths: (len(steps) - 1, len(steps)),
    }
    for ax, (name, view) in zip(axes.flat, views.items(), strict=True):
        _Scene(ax, life, name).show(*view)
    figure.suptitle(plain(title), fontsize=11, wrap=True)
    return figure


def ends_figure(lives: Mapping[str, Life]) -> Figure:
    """How each titled life ends."""
    figure, axes = new_panels(len(lives), panel=(3.3, 3.5))
    for ax, (title, life) in zip(axes, lives.items(), strict=True):
        scene = _Scene(ax, life, title)
        scene.show(len(scene.steps) - 1)
    return figure


def group_animation(life: Life, title: str) -> Animation:
    """The agents and any hunter, with short tails. A long life begins a step at a time, and speeds up."""
    figure, axes = new_figure(panel=(5.0, 5.0))
    scene, clock = _Scene(axes[0, 0], life, title, animated=True), add_clock(axes[0, 0])
    clock.set(position=(0, 1), verticalalignment="top")  # in the corner that a round arena leaves
    shown, strikes = steps_shown(len(scene.steps), 4), scene.caught.sum(axis=1).cumsum()

    def draw(frame: int) -> list[Artist]:
        scene.show(row := shown[frame])
        count = f"\nstrikes: {strikes[row]:,}" if "catches" in life.record else ""
        clock.set_text(f"step {scene.steps[row]:,} of {scene.steps[-1]:,}{count}")
        return [*scene.artists, clock]

    return Animation(figure, draw, len(shown))


def trials_figure(trials: pd.DataFrame, passing: Mapping[str, tuple[float, float]]) -> Figure:
    """A row for each `run`, and a dot for each trial and `genome`. The `passing` range of a measure is shaded.

    A `chance_` column is marked beside its measure.
    """
    measures, (rows, runs) = [name for name in LABELS if name in trials], pd.factorize(trials["run"])
    figure, axes = new_figure(1, len(measures), (2.7, 1.5 + 0.5 * len(runs)), sharey=True)
    kinds, genomes = pd.factorize(trials["genome"])
    height = rows + 0.26 * (kinds - (len(genomes) - 1) / 2)
    for ax, name in zip(axes.flat, measures, strict=True):
        for kind, (genome, colour, marker) in enumerate(zip(genomes, COLOURS, "osD", strict=False)):
            own = kinds == kind
            ax.scatter(trials[name][own], height[own], 22, colour, marker=marker, alpha=0.6, lw=0, label=genome)
        if (chance := f"chance_{name}") in trials:
            levels = trials.groupby(rows)[chance].first()
            ax.vlines(levels, levels.index - 0.45, levels.index + 0.45, GREY, ":", label="chance")
        if name in passing:
            ax.axvspan(*passing[name], color="#E8E8E8", zorder=0, label="as a school")
        for row in range(1, len(runs)):
            ax.axhline(row - 0.5, color="#BBBBBB", linewidth=0.6)
        ax.set(xlabel=LABELS[name], xlim=(0, 1.03 if name in _SHARES else None))
    axes[0, 0].set_yticks(range(len(runs)), [plain(run) for run in runs])
    axes[0, 0].set_ylim(len(runs) - 0.5, -0.5)
    _legend_above(figure, axes[0, 0], 5)
    return figure


def generations_figure(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Each labelled table's measures by `generation`: each trial, and their median."""
    measures = [name for name in LABELS if name != "milling" and any(name in table for table in tables.values())]
    figure, axes = new_figure(1, len(measures), (3.2, 2.9 + 0.2 * -(-len(tables) // 4)))
    for ax, name in zip(axes.flat, measures, strict=True):
        for (label, table), style in zip(tables.items(), line_styles(len(tables)), strict=True):
            if name in table:
                draw_each(ax, table, "generation", name, label, **style)
        ax.set(xlabel="Generation", ylabel=LABELS[name], ylim=(0, 1.02 if name in _SHARES else None))
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    _legend_above(figure, axes[0, 0], 4)
    return figure


def _legend_above(figure: Figure, ax: Axes, columns: int) -> None:
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=columns, fontsize=9, frameon=False)
