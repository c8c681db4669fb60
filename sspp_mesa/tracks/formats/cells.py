"""Table cells as numbers and times, whichever way a spreadsheet spelled them."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError

LOST = ["", "-", "--", "–", "—", "nan", "-nan", "na", "n/a", "#n/a", "none", "null", "inf", "-inf", "∞", "infinity"]
_NUMBER = re.compile(r"[-+−]?[\d.,][\d.,' \u00a0\u202f]*([eE][-+]?\d+)?")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) and any(map(str.isdigit, cell))


def is_value(cell: str) -> bool:
    """A number, or a mark that one was lost."""
    return is_number(cell) or cell.casefold() in LOST


def decimal_mark(cells: Iterable[str], delimiter: str) -> str | None:
    """The decimal mark that these numbers use, or None if all are whole."""
    numbers = [cell.lstrip("+-−") for cell in cells if is_number(cell)]
    marked = [cell for cell in numbers if "." in cell or "," in cell]
    if not marked:
        return None
    for cell in marked:
        mark = max(".,", key=cell.rfind)
        if cell.count(mark) > 1:
            return "," if mark == "." else "."
        if not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
            return mark
    # Every one reads both ways, as 1,234 does. Beside whole hundreds, it may well be a thousands mark.
    mark = marked[0][-4]
    hundreds = any(re.fullmatch(r"\d{3}", cell) for cell in numbers) and all(len(cell) == 5 for cell in marked)
    if (mark, delimiter) == (".", ",") or (not hundreds and (mark, delimiter) != (",", ",")):
        return mark
    raise InputError(f'"{marked[0]}" could have a decimal or a thousands mark. Say which with --decimal "." or ",".')


def check_mark(cells: pd.Series, name: str, decimal: str | None) -> None:
    """Refuse positions that use only the other mark: they are as likely pasted from elsewhere as grouped."""
    if not decimal or cells.dtype.kind in "fiu":
        return
    sample, other = cells.dropna().head(1000).tolist(), "," if decimal == "." else "."
    if not all(isinstance(cell, str) and decimal not in cell for cell in sample):
        return
    if odd := [cell for cell in sample if other in cell and is_number(cell)]:
        raise InputError(
            f'column "{name}" has "{odd[0][:40]}", but others have "{decimal}" as their decimal mark. '
            f'Use one mark throughout, or confirm with --decimal "{decimal}" that this one marks thousands.'
        )


def numbers(cells: pd.Series, name: str, decimal: str | None) -> np.ndarray:
    """The column as floats, with NaN where lost."""
    if cells.dtype.kind in "fiu":
        return cells.to_numpy(float)
    is_text = np.array([isinstance(cell, str | bool) for cell in cells.to_numpy(object)], bool)
    result = cells.astype(object).mask(is_text).to_numpy(float, copy=True)
    text = cells[is_text].astype(str).str.normalize("NFKC").str.strip().str.casefold()
    decimal = decimal or decimal_mark(text[text.str.contains("[.,]")].head(1000), ";") or "."
    groups = "[{}' ]".format("," if decimal == "." else ".")
    tidy = text.str.replace("−", "-")
    grouped = tidy.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({groups}\d{{3}})+({re.escape(decimal)}\d*)?")
    tidy = tidy.mask(grouped, tidy[grouped].str.replace(groups, "", regex=True))
    values = pd.to_numeric(tidy.str.replace(decimal, "."), errors="coerce")
    wrong = values.isna() & ~text.isin(LOST)
    if wrong.any():
        row = wrong.idxmax()
        raise InputError(
            f'"{str(cells[row])[:40]}" in column "{name}", data row {row + 1}, is not a number. '
            "Correct it, or leave the cell empty."
        )
    result[is_text] = values.to_numpy(float)
    return result


def is_clock(cells: pd.Series) -> bool:
    """Whether times are written with colons."""
    return cells.dtype.kind not in "fiu" and ":" in str(next(iter(cells.dropna()), ""))


def times(cells: pd.Series, name: str, decimal: str | None) -> np.ndarray:
    """Numbers as they are; clock times and ISO dates as seconds."""
    if not is_clock(cells):
        return numbers(cells, name, decimal)
    text = cells.astype("string").str.strip().str.replace(",", ".")
    if re.match(r"\s*\d{4}[-/]", text.dropna().iloc[0]):
        dates = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        spans = dates - dates.min()
    else:
        spans = pd.to_timedelta(text.mask(text.str.count(":") == 1, "0:" + text), errors="coerce")
    if (wrong := spans.isna() & cells.notna()).any():
        raise InputError(
            f'"{str(cells[wrong.idxmax()])[:40]}" in column "{name}" is not a time. '
            "Write seconds, 01:02:03.5 or 2024-12-31 01:02:03.5."
        )
    return spans.dt.total_seconds().to_numpy(float)
