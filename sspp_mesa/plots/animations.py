"""Animated GIFs."""

from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from sspp_mesa.files import replacing
from sspp_mesa.plots.files import missing_glyphs_ignored
from sspp_mesa.plots.panels import draw_arena, draw_path
from sspp_mesa.plots.style import COLOURS, GREY, new_figure, set_title

MOST_FRAMES = 200
_FRAME_MS, _END_MS = 60, 1500
_TAIL = 12  # steps
_MOST_TAIL_STEPS = 240  # of all agents together; more would hide the agents


class Animation(NamedTuple):
    """A figure, and how it changes.

    `draw(frame)` updates the artists that move, and returns them. `lasting(frames)` returns an artist for the marks
    that those frames leave for good. All are made with `animated=True`, so that the rest is drawn only once.
    """

    figure: Figure
    draw: Callable[[int], Sequence[Artist]]
    frames: int
    lasting: Callable[[slice], Artist] | None = None


def write_gif(animation: Animation, path: Path) -> None:
    with replacing(path) as file:
        file.write(gif_bytes(animation))


def gif_bytes(animation: Animation) -> bytes:
    """An animation that loops, with a pause at its end."""
    with missing_glyphs_ignored():
        first, *rest = _pictures(animation)
    durations, file = [_FRAME_MS] * len(rest) + [_END_MS], BytesIO()
    # Optimising stores only the pixels that change, which makes a long path eight times smaller.
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)
    return file.getvalue()


def steps_shown(count: int, hurry: float) -> np.ndarray:
    """Which of `count` steps get a frame. The larger `hurry`, the longer they go one by one, and the faster after."""
    frames = min(count, MOST_FRAMES)
    return np.arange(frames) + np.round(np.linspace(0, 1, frames) ** hurry * (count - frames)).astype(int)


def path_animation(life: pd.DataFrame, rings: Sequence[np.ndarray], title: str = "") -> Animation:
    """A life as its path grows. A long one begins a step at a time, and speeds up."""
    figure, axes = new_figure(panel=(5.6, 4.8))
    ax, points = axes[0, 0], life[["x", "y"]].to_numpy()
    last, shown = len(points) - 1, steps_shown(len(points), 4)
    lines = draw_path(ax, life, rings, title, cuts=shown)
    (tail,) = ax.plot([], [], color="#D55E00", linewidth=1.8, marker="o", markevery=[-1], animated=True)
    clock = add_clock(ax)
    lines.set(animated=True, rasterized=False)
    pieces, times = [np.empty((0, 2)), *lines.get_segments()], np.append(0, np.asarray(lines.get_array()))

    def lasting(frames: slice) -> Artist:
        lines.set(segments=pieces[frames], array=times[frames])
        return lines

    def draw(frame: int) -> list[Artist]:
        step = shown[frame]
        tail.set_data(*points[max(step - _TAIL, 0) : step + 1].T)
        clock.set_text(f"step {step:,} of {last:,}")
        return [tail, clock]

    return Animation(figure, draw, len(shown), lasting)


def crowd_animation(lives: pd.DataFrame, rings: Sequence[np.ndarray], title: str = "") -> Animation:
    """Agents by Step and AgentID, each with a short tail. A cross marks where one was last seen."""
    figure, axes = new_figure(panel=(5.0, 4.8))
    ax, points = axes[0, 0], lives[["x", "y"]].to_numpy(float)
    draw_arena(ax, rings)
    set_title(ax, title)
    steps, (who, agents) = (
        lives.index.get_level_values("Step").to_numpy(),
        pd.factorize(lives.index.get_level_values(1)),
    )
    shown, last = steps[0] + steps_shown(steps[-1] - steps[0] + 1, 4), steps[-1]
    ends = np.flatnonzero(~pd.Index(who).duplicated(keep="last"))
    colours, tail = np.resize(COLOURS[:6], len(agents)), min(_TAIL, _MOST_TAIL_STEPS // len(agents))
    tails = LineCollection([], colors=colours.tolist(), linewidths=1.0, alpha=0.6, animated=True)
    ax.add_collection(tails, autolim=False)
    size = float(np.clip(60 / np.sqrt(len(agents)), 1.5, 6))
    dots = [ax.plot([], [], "o", color=colour, ms=size, mew=0, animated=True)[0] for colour in COLOURS[:6]]
    (crosses,) = ax.plot([], [], "x", color=GREY, markersize=size, animated=True)
    clock = add_clock(ax)

    def draw(frame: int) -> list[Artist]:
        step = shown[frame]
        rows = slice(*np.searchsorted(steps, [step - tail, step + 1]))
        recent = np.full((len(agents), tail + 1, 2), np.nan)
        recent[who[rows], steps[rows] - step + tail] = points[rows]
        tails.set_segments(list(recent) if tail else [])
        for first, line in enumerate(dots):
            line.set_data(*recent[first :: len(dots), -1].T)
        crosses.set_data(*points[ends[steps[ends] < step]].T)
        clock.set_text(f"step {step:,} of {last:,}: {np.count_nonzero(steps[rows] == step):,} alive")
        return [crosses, tails, *dots, clock]

    return Animation(figure, draw, len(shown))


def add_clock(ax: Axes) -> Text:
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 2}
    return ax.text(0.04, 0.94, "", transform=ax.transAxes, fontsize=9, bbox=box, animated=True)


def _pictures(animation: Animation) -> Iterator[Image.Image]:
    figure, canvas = animation.figure, FigureCanvasAgg(animation.figure)
    canvas.draw()
    empty = canvas.copy_from_bbox(figure.bbox)

    def advance(scene: Any, first: int, last: int) -> tuple[Any, Image.Image]:
        """The scene once these frames have left their marks, and the picture of the last of them."""
        canvas.restore_region(scene)
        if animation.lasting:
            figure.draw_artist(animation.lasting(slice(first, last + 1)))
            scene = canvas.copy_from_bbox(figure.bbox)
        for artist in animation.draw(last):
            figure.draw_artist(artist)
        return scene, Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    # One palette serves all, so nothing flickers. It is of several moments, as agents come and go.
    moments = [np.asarray(advance(empty, 0, frame)[1]) for frame in (0, animation.frames // 2, animation.frames - 1)]
    palette, scene = Image.fromarray(np.vstack(moments)).quantize(255, Image.Quantize.FASTOCTREE), empty
    for frame in range(animation.frames):
        scene, picture = advance(scene, frame, frame)
        yield picture.quantize(palette=palette, dither=Image.Dither.NONE)
