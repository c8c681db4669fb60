"""What every figure shares. Nothing here touches pyplot or global settings, so threads may draw at once."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import cycle, islice
from string import ascii_lowercase
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442")
GREY = "#777777"
HUNTER_COLOUR = "#CC3311"
TIME_COLOURS = "viridis"
DISTANCE_LABEL = "Distance to the wall (px)"
ANGLE_LABEL = "Angle to the wall (°)"


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """Jupyter shows a plain figure only once pyplot has drawn one."""
        self.savefig(png := BytesIO(), format="png")
        return png.getvalue()


def blank_figure(width: float, height: float, **pads: Any) -> Figure:
    """A figure of so many inches, which lays itself out."""
    figure = _Figure((width, height), layout=ConstrainedLayoutEngine(**pads))
    FigureCanvasAgg(figure)  # laying out and drawing then share one renderer, which measures each text once
    return figure


def new_figure(
    rows: int = 1, columns: int = 1, panel: tuple[float, float] = (4.1, 3.2), **options: Any
) -> tuple[Figure, np.ndarray]:
    """A figure and its (rows, columns) axes, each `panel` inches wide and high. `options` go to `subplots`."""
    figure = blank_figure(panel[0] * columns, panel[1] * rows, w_pad=0.1, h_pad=0.06)
    axes = figure.subplots(rows, columns, squeeze=False, **options)
    for ax in axes.flat:
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(labelsize=9)
        ax.set_prop_cycle(color=COLOURS)
    return figure, axes


def new_panels(count: int, columns: int = 4, panel: tuple[float, float] = (4.1, 3.2)) -> tuple[Figure, list[Axes]]:
    """A figure of `count` axes, in rows of at most `columns`."""
    figure, axes = new_figure(-(-count // columns), min(count, columns), panel)
    for ax in axes.flat[count:]:
        ax.remove()
    return figure, list(axes.flat[:count])


def same_scale(axes: Iterable[Axes], axis: str = "y") -> None:
    """Widen these panels' ranges on that axis, "x" or "y", to one that holds them all."""
    limits = {ax: ax.get_ylim() if axis == "y" else ax.get_xlim() for ax in axes}
    for ax in limits:
        ax.set(**{f"{axis}lim": (np.min([*limits.values()]), np.max([*limits.values()]))})


def line_styles(count: int) -> list[dict[str, Any]]:
    """A colour for each of `count` lines, with other dashes once the colours run out."""
    styles = ({"color": colour, "linestyle": dashes} for dashes in ("-", "--", ":", "-.") for colour in COLOURS[:7])
    return list(islice(cycle(styles), count))


def plain(text: object) -> str:
    """A user's text as Matplotlib shows it unchanged: not as mathematics, nor hidden from a legend by a leading _."""
    shown = str(text).replace("$", r"\$")
    return f" {shown}" if shown.startswith("_") else shown


def set_title(ax: Axes, text: object) -> None:
    """Title a panel with any text, wrapped to its width."""
    lines = (fill(line, 38, max_lines=3, placeholder="…") for line in str(text).splitlines())
    ax.set_title(plain("\n".join(lines)), fontsize=10, y=1)  # with no y, every draw searches for one


def add_legend(ax: Axes, **options: Any) -> None:
    """A quiet legend."""
    ax.legend(fontsize=8, frameon=False, **options)


def letter_panels(axes: Sequence[Axes] | np.ndarray) -> None:
    """Mark the panels (a), (b), ... in reading order."""
    for letter, ax in zip(ascii_lowercase, np.ravel(np.asarray(axes)), strict=False):
        place = {"xycoords": "axes fraction", "xytext": (-42, 7), "textcoords": "offset points"}
        ax.annotate(f"({letter})", (0, 1), fontsize=11, fontweight="bold", **place)
