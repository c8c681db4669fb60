"""Workbooks, whose sheets are read as text tables are."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.formats.columns import Choices
from sspp_mesa.tracks.formats.heads import find_head
from sspp_mesa.tracks.formats.positions import NoPositions, join
from sspp_mesa.tracks.formats.tables import read_body


def read_workbook(path: Path, choices: Choices) -> pd.DataFrame:
    """Every sheet that holds positions. EthoVision writes one for each animal."""
    parts, arenas, refusals = {}, [], []
    for name, text in sheet_texts(path):
        try:
            head = find_head(text, choices)
        except InputError as refusal:
            refusals.append(refusal)
            continue
        parts[name] = read_body(text, head, choices)
        arenas.append(head.notes.get("arenaname", name))
    if not parts:
        raise refusals[0] if refusals else NoPositions()
    return join(parts, arenas)


def sheet_texts(path: Path) -> Iterator[tuple[str, io.StringIO]]:
    """Each worksheet's name and text."""
    _check_size(path)
    with CalamineWorkbook.from_path(path) as book:
        for name in [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]:
            yield name, _as_text(book, name)


def _as_text(book: CalamineWorkbook, name: str) -> io.StringIO:
    """A sheet with tabs between its cells. Every number comes as a float, so whole ones are written without ".0"."""
    rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False, preserve_errors=True)
    text = io.StringIO(newline=None)
    csv.writer(text, delimiter="\t").writerows(
        [f"{cell:.15g}" if type(cell) is float else getattr(cell, "value", cell) for cell in row] for row in rows
    )
    return text


def _check_size(path: Path) -> None:
    """A sheet is loaded as one full rectangle, so a stray cell far from the table could take gigabytes."""
    with zipfile.ZipFile(path) as archive:
        unzipped = sum(part.file_size for part in archive.infolist())
        limits.check(unzipped, limits.WORKBOOK_BYTES, "bytes when unzipped", "Save it as CSV.")
        for part in archive.infolist():
            rows = columns = 0
            with archive.open(part) as xml:
                for chunk in iter(partial(xml.read, 2**24), b""):
                    rows = max(rows, *map(int, re.findall(rb'row r="(\d{1,20})', chunk)), 0)
                    columns = max(columns, *map(_column_number, set(re.findall(rb' r="([A-Z]{1,9})', chunk))), 0)
            mend = "Delete any stray cells beyond the table, or save it as CSV."
            limits.check(rows * columns, limits.SHEET_CELLS, "cells in a sheet, counting empty ones", mend)


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
