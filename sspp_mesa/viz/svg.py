"""Pictures as SVG text. Each takes about a millisecond, where Matplotlib takes fifty."""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any

import numpy as np
import solara

Component = Callable[[Any], solara.Element]
INK = "currentColor"  # follows the page's light or dark theme


def component(draw: Callable[[Any], str]) -> Component:
    """What `SolaraViz` takes: it calls this with the model after each step."""
    return lambda model: solara.HTML(unsafe_innerHTML=draw(model), style="height: 100%")


def picture(name: str, step: int, width: float, height: float, parts: Iterable[str]) -> str:
    """It fills its place on the page, and keeps its proportions."""
    box = f"0 0 {width:.0f} {height:.0f}"
    looks = {"width": "100%", "height": "100%", "fill": "none", "font_size": 14}
    return tag("svg", "".join(parts), viewBox=box, role="img", aria_label=name, data_step=step, **looks)


def tag(name: str, inside: str = "", /, **attributes: object) -> str:
    """`stroke_width` gives `stroke-width`, and `class_` gives `class`."""
    pairs = (f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items())
    return f"<{name}{''.join(pairs)}>{inside}</{name}>"


def line(points: np.ndarray) -> str:
    """A path's `d`, through (points, 2)."""
    return ("M" + "%.1f,%.1f " * len(points)) % tuple(points.ravel().tolist()) if len(points) else ""


def text(words: str, x: float, y: float, anchor: str = "start") -> str:
    return tag("text", escape(words), x=f"{x:.1f}", y=f"{y:.1f}", fill=INK, text_anchor=anchor)


def legend(colours: Mapping[str, str], x: float) -> str:
    """One line of names along the top, each after a spot of its colour."""
    keys = (tag("tspan", "● ", fill=colour) + escape(name) for name, colour in colours.items())
    return tag("text", "&#8195;".join(keys), x=x, y=15, fill=INK, class_="legend")
