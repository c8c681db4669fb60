"""A report: a folder of figures and tables, and one page that holds them and needs nothing else."""

from base64 import b64encode
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from jinja2 import Environment

from sspp_mesa.evolution.forks import side_by_side
from sspp_mesa.files import make_folder, replacing
from sspp_mesa.plots.files import save_figure, write_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE = "report.html"
_MOST_ROWS_SHOWN = 200


def report_files(figures: str, tables: str) -> list[str]:
    """The files of a report that has the figures and the tables of these names, which spaces separate."""
    pictures = [name + suffix for name in figures.split() for suffix in (".png", ".pdf")]
    return [PAGE, *pictures, *(f"{name}.csv" for name in tables.split())]


class Report:
    """Add sections, prose, figures and tables in order, then `write`. All text is shown as it is, never as HTML.

    A `name` is a file's name without its suffix, and must not come from a user.
    """

    def __init__(self, folder: str | PathLike[str], title: str) -> None:
        self.folder, self.title = make_folder(Path(folder)), title
        self._blocks: list[dict[str, Any]] = []

    def section(self, heading: str, *paragraphs: str) -> None:
        """Begin a section, which the page's contents list."""
        self._blocks.append({"kind": "section", "text": heading})
        self.text(*paragraphs)

    def text(self, *paragraphs: str) -> None:
        """Add prose."""
        self._blocks += [{"kind": "text", "text": paragraph} for paragraph in paragraphs]

    def note(self, text: str) -> None:
        """Add prose that stands out, such as a warning or a verdict."""
        self._blocks.append({"kind": "note", "text": text})

    def figure(self, name: str, figure: "Figure", caption: str, data: pd.DataFrame | None = None) -> None:
        """Show a figure, and save it as PNG and PDF, with any `data` behind it as CSV."""
        png, _ = save_figure(figure, self.folder / name)
        if data is not None:
            write_csv(data, self.folder / f"{name}.csv")
        block = {"kind": "figure", "text": caption, "width": round(figure.get_figwidth() * 100)}
        saved = f"{name}.png, .pdf" + ("" if data is None else ", .csv")
        self._blocks.append(block | {"png": b64encode(png.read_bytes()).decode(), "files": saved})

    def table(self, name: str | None, table: pd.DataFrame, caption: str = "", exact_headings: bool = False) -> None:
        """Show a table without its index, and save it as CSV unless `name` is None.

        Headings are shown with spaces for underscores, unless `exact_headings`.
        """
        if name is not None:
            write_csv(table, self.folder / f"{name}.csv")
        rows = [[_cell(value) for value in row] for row in table.head(_MOST_ROWS_SHOWN).itertuples(index=False)]
        if len(table) > len(rows):
            caption += f" The first {len(rows)} of {len(table):,} rows."
        block = {"kind": "table", "text": caption, "files": f"{name}.csv" if name else ""}
        header = [str(heading) if exact_headings else str(heading).replace("_", " ") for heading in table]
        self._blocks.append(block | {"header": header, "rows": rows})

    def data(self, name: str, table: pd.DataFrame, caption: str = "") -> None:
        """Save a table as CSV, and only mention it."""
        write_csv(table, self.folder / f"{name}.csv")
        self._blocks.append({"kind": "data", "text": caption, "files": f"{name}.csv"})

    def later(self, add: Callable[..., None], *arguments: Any, slow: bool = False) -> None:
        """Put here what `add(page, *arguments)` adds. `write` makes such parts side by side, the `slow` ones first.

        A part may be made in another process, so it must change nothing that the others read.
        """
        self._blocks.append({"kind": "part", "make": partial(self._part, add, arguments), "slow": slow})

    def _part(self, add: Callable[..., None], arguments: tuple[Any, ...]) -> list[dict[str, Any]]:
        add(part := Report(self.folder, self.title), *arguments)
        return part._with_parts(workers=1)

    def _with_parts(self, workers: int | None) -> list[dict[str, Any]]:
        parts = {at: block for at, block in enumerate(self._blocks) if block["kind"] == "part"}
        order = sorted(parts, key=lambda at: not parts[at]["slow"])
        made = dict(zip(order, side_by_side([parts[at]["make"] for at in order], workers), strict=True))
        return [each for at, block in enumerate(self._blocks) for each in made.get(at, [block])]

    def write(self, workers: int | None = None) -> Path:
        """Write `report.html`, and return its path."""
        self._blocks = self._with_parts(workers)
        source = files("sspp_mesa.plots").joinpath("page.html").read_text(encoding="utf-8")
        template = Environment(autoescape=True, trim_blocks=True).from_string(source)
        with replacing(path := self.folder / PAGE) as file:
            file.write(template.render(title=self.title, blocks=self._blocks).encode(errors="replace"))
        return path


def _cell(value: Any) -> tuple[str, bool]:
    """A value as it is shown, and whether it is a number."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no", False
    if value is None or value is pd.NA or (isinstance(value, float | np.floating) and np.isnan(value)):
        return "–", True
    if isinstance(value, int | float | np.number):
        return f"{value:,.0f}" if abs(float(value)) >= 100 else f"{value:.3g}", True
    return str(value), False
