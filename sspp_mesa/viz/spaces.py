"""The space from above: walls, agents and their trails."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from sspp_mesa.errors import InputError
from sspp_mesa.models.mesa_base.model import SmartModel
from sspp_mesa.numerics.arrays import whole_number
from sspp_mesa.plots.style import COLOURS, HUNTER_COLOUR
from sspp_mesa.viz import svg
from sspp_mesa.viz.scenes import Scene, scene_of
from sspp_mesa.viz.trails import hunter_path, recent_paths

Colour = str | Callable[[Any], Any] | None
LONGEST_TRAIL = 10_000
_SIDE, _TOP, _EDGE = 360, 24, 8  # of the picture, in its own units
_DART, _CROSS = "M7,0 -5,4.5 -2.5,0 -5,-4.5Z", "M-4,-4 4,4M-4,4 4,-4"


def space(trail: int = 30, colour: Colour = None) -> svg.Component:
    """A component that shows the walls or the tank, each agent as a dart along its heading, and any hunter in red.

    Args:
        trail: how many of the last steps to draw behind each agent. A removed agent is a cross while its trail lasts.
        colour: a Matplotlib colour, or a function that gives one for an agent. By default each class has its own.
    """
    trail = whole_number("trail", trail, 0, LONGEST_TRAIL)
    if not (colour is None or callable(colour)):
        _hex(colour)
    return svg.component(lambda model: draw_space(model, trail, colour))


def draw_space(model: SmartModel, trail: int, colour: Colour) -> str:
    scene, view, paths = scene_of(model), _View(model.space), recent_paths(model, trail)
    agents = model.particles[:]  # with "Use Threads", the model steps meanwhile
    classes = dict(zip(dict.fromkeys(map(type, agents)), cycle(COLOURS[:6])))  # black would hide in the dark
    trails, bodies = [], []
    for agent in agents:
        path = paths.get(agent.unique_id)
        if path is None and not agent.alive:
            continue
        ink = classes[type(agent)] if colour is None else _hex(colour(agent) if callable(colour) else colour)
        bodies.append(_body(agent, view, ink))
        if path is not None:
            trails.append(_trail(path, view, ink))
    names = {kind.__name__: ink for kind, ink in classes.items() if colour is None}
    if scene.hunter is not None:
        trails.append(_trail(hunter_path(model, trail), view, HUNTER_COLOUR))
        pose = f"{_pose(scene.hunter, view)} scale(1.6)"
        bodies.append(svg.tag("path", d=_DART, transform=pose, fill=HUNTER_COLOUR, class_="hunter"))
        names |= {"Hunter": HUNTER_COLOUR}
    ground, caption = _walls(scene, view) if scene.walls else _grid(scene, view)
    width, height = view.size + 2 * _EDGE
    inside = svg.tag("svg", "".join([ground, *trails, *bodies]), y=_TOP, width=width, height=height)  # which clips
    parts = [inside, svg.legend(names, _EDGE), svg.text(caption, _EDGE, _TOP + height + 12)]
    return svg.picture("The space from above", model.steps, _SIDE + 2 * _EDGE, _TOP + height + 18, parts)


class _View:
    """From the space's coordinates, with y up, to the picture's, with y down."""

    def __init__(self, space: Any) -> None:
        self.low, self.high = np.array([[space.x_min, space.y_min], [space.x_max, space.y_max]], float)
        self.scale = _SIDE / max(self.high - self.low)
        self.size = (self.high - self.low) * self.scale

    def place(self, points: Any) -> np.ndarray:
        return (np.asarray(points) - (self.low[0], self.high[1])) * (self.scale, -self.scale) + _EDGE


def _body(agent: Any, view: _View, ink: str) -> str:
    if not agent.alive:
        return svg.tag("path", d=_CROSS, transform=_at(agent, view), stroke=ink, stroke_width=2, class_="removed")
    return svg.tag("path", d=_DART, transform=_pose(agent, view), fill=ink, class_="agent")


def _at(agent: Any, view: _View) -> str:
    return "translate({:.1f} {:.1f})".format(*view.place((agent.x, agent.y)))


def _pose(agent: Any, view: _View) -> str:
    return f"{_at(agent, view)} rotate({-np.degrees(agent.heading):.0f})"


def _trail(path: np.ndarray, view: _View, ink: str) -> str:
    return svg.tag("path", d=svg.line(view.place(path)), stroke=ink, opacity=0.55, class_="trail")


def _walls(scene: Scene, view: _View) -> tuple[str, str]:
    rings = [
        svg.tag("path", d=svg.line(view.place(ring)) + "Z", fill="#8886" if number else "none", class_="wall")
        for number, ring in enumerate(scene.walls)
    ]
    width, height = np.ptp(scene.walls[0], axis=0)
    return svg.tag("g", "".join(rings), stroke=svg.INK, stroke_width=1.5), f"{width:g} × {height:g} {scene.unit}"


def _grid(scene: Scene, view: _View) -> tuple[str, str]:
    """The view follows the agents, so without this they would seem to stand still."""
    gap = np.diff(MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(0, max(view.high - view.low)))[0]
    (left, right), (bottom, top) = ends = np.transpose([view.low, view.high])
    xs, ys = (np.arange(np.ceil(low / gap) * gap, high, gap) for low, high in ends)
    lines = [[(x, bottom), (x, top)] for x in xs] + [[(left, y), (right, y)] for y in ys]
    grid = "".join(svg.line(view.place(each)) for each in lines)
    return svg.tag("path", d=grid, stroke=svg.INK, opacity=0.15), f"Each square is {gap:g} {scene.unit} wide"


def _hex(colour: Any) -> str:
    try:
        return to_hex(colour, keep_alpha=True)
    except (TypeError, ValueError):
        raise InputError(f'{colour!r:.60} is not a colour. Give one such as "red" or "#0072B2".') from None
