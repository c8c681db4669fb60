"""Writing figures and tables. Each file appears whole or not at all."""

import codecs
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sspp_mesa.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")
_CELLS_AT_ONCE = 200_000  # as text, a table takes many times the memory of its numbers
_PNG_DPI = 150
_FORMATS: dict[str, dict[str, Any]] = {
    ".png": {"format": "png", "dpi": _PNG_DPI},
    ".pdf": {"format": "pdf", "dpi": 300, "metadata": {"CreationDate": None}},
}


def save_figure(figure: "Figure", path: str | PathLike[str]) -> list[Path]:
    """Write a .png or a .pdf file or, if `path` ends in neither, both. The same figure always gives the same bytes."""
    from matplotlib import rc_context  # here, so that a table does not wait for Matplotlib

    from sspp_mesa.plots.fonts import small_fonts

    paths = [Path(path)] if Path(path).suffix.lower() in _FORMATS else [Path(f"{path}{end}") for end in _FORMATS]
    # Type 42 embeds fonts as journals ask.
    with rc_context({"pdf.fonttype": 42}), missing_glyphs_ignored(), _laid_out(figure):
        for each in paths:
            options = _FORMATS[each.suffix.lower()]
            with replacing(each) as file, small_fonts(figure) if options["format"] == "pdf" else nullcontext():
                figure.savefig(file, **options)
    return paths


@contextmanager
def missing_glyphs_ignored() -> Iterator[None]:
    """A name in a script that the font lacks is still right in the page and tables."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


@contextmanager
def _laid_out(figure: "Figure") -> Iterator[None]:
    """Lay a figure out once. While it has an engine, even an idle one, each `savefig` draws it twice."""
    engine, dpi = figure.get_layout_engine(), figure.dpi
    try:
        figure.set_dpi(_PNG_DPI)
        if engine is not None:
            engine.execute(figure)
        figure.set_layout_engine(None)
        yield
    finally:
        figure.set_dpi(dpi)
        if engine is not None:
            figure.set_layout_engine(engine)


def write_csv(table: pd.DataFrame, path: str | PathLike[str], digits: int | None = 7) -> None:
    """Write a table without its index, to `digits` significant digits; None keeps them all.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    step = max(1, _CELLS_AT_ONCE // max(1, table.shape[1]))
    with replacing(Path(path)) as file:
        if not _is_ascii(table):
            file.write(codecs.BOM_UTF8)  # Excel needs the mark to read accents
        for first in range(0, max(1, len(table)), step):
            columns = [_cells(column, digits) for _, column in table.iloc[first : first + step].items()]
            cells = pd.DataFrame(dict(enumerate(columns))).set_axis(map(_as_text, table.columns), axis=1)
            file.write(cells.to_csv(index=False, header=first == 0, lineterminator="\n").encode())


def _is_ascii(table: pd.DataFrame) -> bool:
    texts = (column.unique() for _, column in table.items() if column.dtype.kind in "OU")
    return all(str(value).isascii() for values in (table.columns, *texts) for value in values)


def _cells(column: pd.Series, digits: int | None) -> pd.Series:
    """Each distinct value is formatted once: tidy tables repeat most of theirs."""
    if column.dtype.kind not in "OUf" or (column.dtype.kind == "f" and digits is None):
        return column.reset_index(drop=True)
    codes, values = pd.factorize(column)
    cell = f"%.{digits}g".__mod__ if column.dtype.kind == "f" else _as_text
    return pd.Series(np.array([*map(cell, values.tolist()), ""], object)[codes], dtype=object)  # NaN's code is -1


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_MARKS) else value
