"""What the model has recorded, against time."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.ticker import MaxNLocator

from sspp_mesa.errors import InputError
from sspp_mesa.models.mesa_base.model import SmartModel
from sspp_mesa.plots.style import COLOURS
from sspp_mesa.viz import svg

_WIDTH, _HEIGHT = 460, 380
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 440, 34, 334  # of the axes


def plot(*names: str) -> svg.Component:
    """A component with a line for each of these model reporters, such as "alive" or "polarisation".

    It keeps up with Play. For other kinds of plot, use Mesa's slower `make_plot_component`.
    """
    if not names or not all(isinstance(name, str) for name in names):
        raise InputError('plot takes the names of model reporters, as in plot("alive", "mean_cells").')
    return svg.component(lambda model: draw_plot(model, names))


def draw_plot(model: SmartModel, names: Sequence[str]) -> str:
    series = {name: _recorded(model, name) for name in names}
    known = np.concatenate([values[np.isfinite(values)] for values in series.values()])
    low, high = known.min(initial=0), known.max(initial=0)
    last = max(len(values) for values in series.values()) - 1
    xs = np.array(MaxNLocator(5, integer=True).tick_values(0, max(last, 10)))
    ys = np.array(MaxNLocator(5).tick_values(low, high if high > low else 1))

    def place(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        across, up = np.interp(x, xs[[0, -1]], (_LEFT, _RIGHT)), np.interp(y, ys[[0, -1]], (_BOTTOM, _TOP))
        return np.column_stack([across, up])

    colours = dict(zip(series, cycle(COLOURS[:6])))
    parts = [svg.legend(colours, _LEFT), svg.text("Step", (_LEFT + _RIGHT) / 2, _HEIGHT - 6, "middle")]
    for step, (x, _) in zip(xs, place(xs, xs), strict=True):
        parts.append(svg.text(f"{step:,.0f}", x, _BOTTOM + 18, "middle"))
    for value, (_, y) in zip(ys, place(ys, ys), strict=True):
        parts.append(svg.text(f"{value:g}", _LEFT - 8, y + 5, "end"))
        parts.append(svg.tag("path", d=f"M{_LEFT},{y:.1f}H{_RIGHT}", stroke=svg.INK, opacity=0.15))
    for name, values in series.items():
        steps = np.flatnonzero(np.isfinite(values))
        runs = np.split(steps, np.flatnonzero(np.diff(steps) > 1) + 1)  # a missing value leaves a gap
        path = "".join(svg.line(place(run, values[run])) for run in runs)
        parts.append(svg.tag("path", d=path, stroke=colours[name], stroke_width=2, class_="series"))
    return svg.picture(f"A plot of {' and '.join(names)}", model.steps, _WIDTH, _HEIGHT, parts)


def _recorded(model: SmartModel, name: str) -> np.ndarray:
    recorded = model.datacollector.model_vars
    if name not in recorded:
        raise InputError(
            f'The model records no "{name}". Plot one of {", ".join(recorded)}, or add to model_reporters.'
        )
    values = recorded[name][:]  # with "Use Threads", the model steps meanwhile
    try:
        return np.array(values, float).reshape(len(values))
    except (TypeError, ValueError):
        raise InputError(f'"{name}" cannot be plotted, as it is not one number a step.') from None
