"""Every recording's whole path, under its arena."""

from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from sspp_mesa.plots.style import COLOURS, GREY, blank_figure, new_panels, plain, set_title

if TYPE_CHECKING:
    from sspp_mesa.tracks.scenes import Scene

_MOST_WITH_AXES = 12
_MOST_JOINED = 30_000  # positions in the whole figure; more are shaded, which is quicker and shows where they crowd
_SHADES = LinearSegmentedColormap.from_list("visits", ["#7DB8DC", COLOURS[0], "#002B45"]).with_extremes(under="white")
_WIDTH, _LABEL = 12.0, 0.34  # inches: of a figure with no axes, and of the name over each arena
_LINES: dict[str, dict[str, Any]] = {
    "wall": {"color": COLOURS[5], "linewidth": 1.4},
    "near": {"color": COLOURS[5], "linewidth": 0.8, "linestyle": "--"},
    "no wall": {"color": GREY, "linewidth": 1, "linestyle": ":"},
}


def arenas_figure(scenes: list["Scene"]) -> Figure:
    """Each arena over its paths, the way up that it was taken to be. Many are drawn small, with no axes."""
    if len(scenes) > _MOST_WITH_AXES:
        return _contact_sheet(scenes)
    figure, axes = new_panels(len(scenes), 4, (5.6, 5.0) if len(scenes) == 1 else (3.6, 3.3))
    joined = sum(len(scene.tracks) for scene in scenes) <= _MOST_JOINED
    for ax, scene in zip(axes, scenes, strict=True):
        if joined:
            broken = (np.insert(scene.tracks[axis].to_numpy(float), scene.trail.starts, np.nan) for axis in "xy")
            ax.plot(*broken, color=COLOURS[0], linewidth=0.4, alpha=0.7)
        else:
            corner, span = _box(scene)
            side = max(span.real, span.imag)
            _shade(ax, _visits(scene, corner, side, 500 if len(scenes) == 1 else 280), corner, side + side * 1j)
            ax.set(xlim=(corner.real, (corner + span).real), ylim=(corner.imag, (corner + span).imag))
        for kind, rings in _rings(scene).items():
            for ring in rings:
                ax.plot(ring.real, ring.imag, **_LINES[kind])
        ax.set(aspect="equal", xlabel="x (the file's units)", ylabel=f"y, {'down' if scene.y_down else 'up'}")
        ax.yaxis.set_inverted(scene.y_down)
        set_title(ax, f"{scene.name}\n{_kind(scene)}")
    return figure


def _contact_sheet(scenes: list["Scene"]) -> Figure:
    """All in one pair of axes, in inches, since axes of their own would take a tenth of a second each."""
    columns = int(np.clip(np.sqrt(len(scenes)), 6, 10))
    cell = _WIDTH / columns
    size, height = 0.94 * cell, -(-len(scenes) // columns) * (cell + _LABEL)
    figure = blank_figure(_WIDTH, height)
    figure.set_layout_engine(None)
    figure.suppressComposite = True
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(0, height))
    ax.set_axis_off()
    lines: dict[str, list[np.ndarray]] = {kind: [] for kind in _LINES}
    for number, scene in enumerate(scenes):
        row, column = divmod(number, columns)
        left, top = column * cell + (cell - size) / 2, height - row * (cell + _LABEL) - _LABEL
        origin, up = (complex(left, top), -1) if scene.y_down else (complex(left, top - size), 1)
        corner, span = _box(scene)
        side = max(span.real, span.imag)
        corner += (span - side - side * 1j) / 2
        _shade(ax, _visits(scene, corner, side, int(150 * size)), origin, size + up * size * 1j)
        for kind, rings in _rings(scene).items():
            shares = [(ring - corner) * size / side for ring in rings]
            lines[kind] += [np.column_stack([origin.real + each.real, origin.imag + up * each.imag]) for each in shares]
        room = int(17 * cell)
        name = scene.name if len(scene.name) <= room else f"…{scene.name[1 - room :]}"
        ax.text(left + size / 2, top + 0.02, plain(f"{name}\n{_kind(scene)}"), ha="center", va="bottom", fontsize=7)
    for kind, own in lines.items():
        ax.add_collection(LineCollection(own, **_LINES[kind]))
    return figure


def _kind(scene: "Scene") -> str:
    kind = f"{scene.tank.shape}, {scene.tank.source}".replace(", file", ", from the file")
    return kind if scene.has_wall else "no wall seen"


def _rings(scene: "Scene") -> dict[str, list[np.ndarray]]:
    """As x + iy, for each kind of line."""
    tank = scene.tank
    shapes = {"wall": tank.outline, "near": tank.open_water} if scene.has_wall else {"no wall": tank.outline}
    return {
        kind: [shapely.get_coordinates(ring) @ [1, 1j] for ring in shapely.get_rings(shapely.get_parts(shape))]
        for kind, shape in shapes.items()
    }


def _box(scene: "Scene") -> tuple[complex, complex]:
    """The lowest corner and the diagonal of a box that holds the arena and every position."""
    low, high = np.reshape(scene.tank.outline.bounds, (2, 2))
    x, y = scene.tracks["x"], scene.tracks["y"]
    low, high = np.minimum(low, [x.min(), y.min()]), np.maximum(high, [x.max(), y.max()])
    margin = 0.02 * (high - low).max()
    return complex(*(low - margin)), complex(*(high - low + 2 * margin))


def _visits(scene: "Scene", corner: complex, side: float, pixels: int) -> np.ndarray:
    """How often the path is in each pixel, by y and x. Points are added along it, so that it shows as a line."""
    x = (scene.tracks["x"].to_numpy(float) - corner.real) * (pixels / side)
    y = (scene.tracks["y"].to_numpy(float) - corner.imag) * (pixels / side)
    if len(x) < pixels**2:  # more positions than pixels leave no room between them
        moves = np.hypot(np.diff(x, prepend=0), np.diff(y, prepend=0))
        moves[scene.trail.starts] = 0
        gone = np.cumsum(moves)
        between = np.linspace(0, gone[-1], int(min(gone[-1], 2 * pixels**2)))
        x, y = (np.append(axis, np.interp(between, gone, axis)) for axis in (x, y))
    return np.bincount(y.astype(np.intp) * pixels + x.astype(np.intp), minlength=pixels**2).reshape(pixels, pixels)


def _shade(ax: Axes, visits: np.ndarray, origin: complex, span: complex) -> None:
    darkest = np.quantile(visits[visits > 0], 0.99) + 2
    colours = _SHADES((np.sqrt(visits) - 1) / (np.sqrt(darkest) - 1), bytes=True)
    extent = (origin.real, (origin + span).real, origin.imag, (origin + span).imag)
    ax.imshow(colours[..., :3], origin="lower", extent=extent, interpolation="none", aspect="auto")
