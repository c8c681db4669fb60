"""Writing figures and tables. Each file appears whole or not at all."""

import warnings
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from sspp_mesa.store.files import cannot_write, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")


def make_folder(folder: Path) -> Path:
    """`folder`, which now exists."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from None
    return folder


def save_figure(figure: "Figure", stem: str | PathLike[str], formats: tuple[str, ...] = ("png", "pdf")) -> list[Path]:
    """Write `stem`.png and `stem`.pdf, and return their paths. The same figure always gives the same bytes."""
    from matplotlib import rc_context

    paths = [Path(f"{stem}.{kind}") for kind in formats]
    # Journals ask for TrueType fonts. A name in a script that the font lacks is still right in the page and tables.
    with rc_context({"pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for kind, path in zip(formats, paths, strict=True):
            pdf = kind.lower() == "pdf"
            with replacing(path) as file:
                figure.savefig(
                    file, format=kind, dpi=300 if pdf else 150, metadata={"CreationDate": None} if pdf else {}
                )
            figure.set_layout_engine("none")  # laying out is half the cost, and once is enough
    return paths


def write_csv(table: pd.DataFrame, path: str | PathLike[str], digits: int | None = 7) -> None:
    """Write a table without its index, to `digits` significant digits; None keeps them all.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    words = [name for name, kind in table.dtypes.items() if kind.kind in "OU"]
    table = table.copy(deep=False)
    for name in words:
        table[name] = table[name].map({value: _as_text(value) for value in table[name].unique()})
    numbers = None if digits is None else f"%.{digits}g"
    text = table.rename(columns=_as_text).to_csv(index=False, float_format=numbers, lineterminator="\n")
    with replacing(Path(path)) as file:
        file.write(text.encode("ascii" if text.isascii() else "utf-8-sig"))  # Excel needs the mark to read accents


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_MARKS) else value
