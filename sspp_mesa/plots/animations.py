"""Animated GIFs."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from sspp_mesa.files import replacing
from sspp_mesa.plots.files import missing_glyphs_ignored
from sspp_mesa.plots.panels import draw_path
from sspp_mesa.plots.style import new_figure

MOST_FRAMES = 200
_FRAME_MS, _END_MS = 60, 1500
_TAIL = 12  # steps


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
    """Write an animation that loops, with a pause at its end."""
    with missing_glyphs_ignored():
        first, *rest = _pictures(animation)
    with replacing(path) as file:
        durations = [_FRAME_MS] * len(rest) + [_END_MS]
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False)


def path_animation(life: pd.DataFrame, rings: Sequence[np.ndarray], title: str = "") -> Animation:
    """A life as its path grows. A long one begins a step at a time, and speeds up."""
    figure, axes = new_figure(panel=(5.6, 4.8))
    ax, points = axes[0, 0], life[["x", "y"]].to_numpy()
    last, frames = len(points) - 1, min(len(points), MOST_FRAMES)
    shown = np.arange(frames) + np.round(np.linspace(0, 1, frames) ** 4 * (last + 1 - frames)).astype(int)
    lines = draw_path(ax, life, rings, title, cuts=shown)
    (tail,) = ax.plot([], [], color="#D55E00", linewidth=1.8, marker="o", markevery=[-1], animated=True)
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 2}
    clock = ax.text(0.04, 0.94, "", transform=ax.transAxes, fontsize=9, bbox=box, animated=True)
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

    return Animation(figure, draw, frames, lasting)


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

    _, end = advance(empty, 0, animation.frames - 1)
    palette, scene = end.quantize(255, Image.Quantize.FASTOCTREE), empty  # one palette for all, so nothing flickers
    for frame in range(animation.frames):
        scene, picture = advance(scene, frame, frame)
        yield picture.quantize(palette=palette, dither=Image.Dither.NONE)
