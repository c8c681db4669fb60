"""An animation of one group of fish, through a camera that follows it."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import Circle

from sspp_mesa.models.school.motion import DEPTH
from sspp_mesa.plots.animations import Animation, steps_shown
from sspp_mesa.plots.schools import darts, fish_colours
from sspp_mesa.plots.style import GREY, new_figure, set_title

_TRAIL = 80  # steps


def school_animation(life: pd.DataFrame, title: str = "", tank_radius: float | None = None) -> Animation:
    """Top and side views. A long life begins a few steps at a time, and speeds up."""
    (when, steps), (who, fishes) = (pd.factorize(life.index.get_level_values(name)) for name in ("Step", "AgentID"))
    fish, last = len(fishes), steps[-1]
    states = np.full((len(steps), fish, 4), np.nan)  # a fish may be added or removed on the way
    states[when, who] = life[["x", "y", "z", "heading"]].to_numpy(float)
    centres = np.nanmean(states[:, :, :2], axis=1) * (tank_radius is None)
    reach = np.nanmax(np.abs(states[:, :, :2] - centres[:, None]), axis=(1, 2))
    half = 1.05 * tank_radius if tank_radius else max(1.15 * reach[0], 1.15 * np.quantile(reach, 0.9), 12)
    size = max(1.0, half / 25)  # fish that scatter far are drawn larger than life

    figure, axes = new_figure(2, 1, (5.0, 3.3), height_ratios=(5, 2))
    top, side = axes[:, 0]
    origin = "" if tank_radius else " from the centroid"
    top.set(xlim=(-half, half), ylim=(-half, half), ylabel=f"y{origin} (bodies)", aspect="equal")
    side.set(xlim=(-half, half), ylim=(0, DEPTH), xlabel=f"x{origin} (bodies)", ylabel="z (bodies)")
    set_title(top, title)
    if tank_radius:
        top.add_patch(Circle((0, 0), tank_radius, fill=False, color=GREY))
    colours = fish_colours(fish)
    trails = [LineCollection([], colors=colours, linewidths=0.8, alpha=0.5, animated=True) for _ in range(2)]
    bodies = PolyCollection([], facecolors=colours, animated=True)
    for ax, collection in (top, trails[0]), (side, trails[1]), (top, bodies):
        ax.add_collection(collection, autolim=False)
    dots = side.scatter(*np.zeros((2, fish)), s=22, c=colours, animated=True)
    clock = top.text(0.03, 0.95, "", transform=top.transAxes, fontsize=9, animated=True)
    shown = steps_shown(len(steps), 1.5)

    def draw(frame: int) -> list[Artist]:
        step = shown[frame]
        recent = (states[max(step - _TRAIL, 0) : step + 1] - [*centres[step], 0, 0]).swapaxes(0, 1)
        for trail, axis in zip(trails, (1, 2), strict=True):
            trail.set_segments(list(recent[:, :, [0, axis]]))
        x, y, z, heading = recent[:, -1].T
        bodies.set_verts(darts(x + 1j * y, size * np.exp(1j * heading)))
        dots.set_offsets(np.column_stack([x, z]))
        clock.set_text(f"step {steps[step]:,} of {last:,}")
        return [*trails, bodies, dots, clock]

    return Animation(figure, draw, len(shown))
