"""A study's sheet, which has a row for each recording: reading one, and drafting one from a folder."""

import math
import os
import re
from collections import Counter
from difflib import get_close_matches
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.formats.cells import LOST
from sspp_mesa.tracks.formats.columns import listed, plain
from sspp_mesa.tracks.formats.heads import Rows, split_rows
from sspp_mesa.tracks.formats.tables import open_text
from sspp_mesa.tracks.formats.workbooks import sheet_texts
from sspp_mesa.tracks.reading import READERS, read_tracks
from sspp_mesa.tracks.recording import Recording

COLUMNS = ["file", "treatment", "arena", "arena_cm", "fps", "start", "end", "group", "individual", "encoding"]
_UNITS = {"arena_cm": ("cm",), "fps": ("fps", "hz"), "start": ("s", "sec"), "end": ("s", "sec")}  # of the numbers
_HEADINGS = {plain(name): name for name in COLUMNS} | {
    "filename": "file",
    "condition": "treatment",
    "framerate": "fps",
    "starts": "start",
    "ends": "end",
    "tank": "group",
}
_SUFFIXES = {*READERS, ".csv", ".tsv", ".txt", ".dat"}
_MOST_BYTES = 20_000_000


def read_sheet(path: str | PathLike[str], encoding: str | None = None) -> list[Recording]:
    """The rows of a CSV file or a workbook. Files are found from the sheet's own folder."""
    path = Path(path)
    try:
        (_, header), *rows = _table(path, encoding)
        at, recordings = _columns(header), {}
        for line, cells in rows:
            try:
                if [*filter(None, map(_tidy, cells))] != [*filter(None, map(_tidy, header))]:
                    recordings[line + 1] = _recording(cells, at, len(header), path.parent)
            except InputError as error:
                raise InputError(f"line {line + 1}: {error}") from None
        if not recordings:
            raise InputError("it lists no recordings. Add a row for each file.")
        _check_rows(recordings)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except UnicodeError:
        mend = "give --encoding cp1252 or --encoding utf-16"
        if encoding:
            mend = 'if only the recordings are, leave out --encoding and name it in a column "encoding"'
        raise InputError(f"{path}: it is not {encoding or 'UTF-8'} text. Save it as CSV UTF-8, or {mend}.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the sheet's name, and that you may read it.") from None
    return list(recordings.values())


def _table(path: Path, encoding: str | None) -> Rows:
    """The header and the rows below it."""
    limits.check(path.stat().st_size, _MOST_BYTES, "bytes", "Give the sheet that lists the recordings.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        try:
            tables = [split_rows(text.getvalue().splitlines(True), "\t") for _, text in sheet_texts(path)]
        except Exception as error:  # calamine and zipfile answer a damaged file with almost any exception
            raise InputError(f"it is not a readable workbook ({str(error)[:120]}). Save it as CSV.") from error
    else:
        with open_text(path, encoding) as text:
            lines = text.readlines()
        tables = [split_rows(lines, delimiter) for delimiter in ",;\t|"]
    headers = [
        (sum(plain(cell) in _HEADINGS for cell in cells), -i, rows)
        for rows in tables
        for i, (_, cells) in enumerate(rows[:50])
        if any(_HEADINGS.get(plain(cell)) == "file" for cell in cells)
    ]
    if not headers:
        raise InputError(f'it has no column "file". A sheet has the columns {", ".join(COLUMNS)}; only file is needed.')
    _, before, rows = max(headers, key=lambda header: header[:2])
    return rows[-before:]


def _columns(header: list[str]) -> dict[str, int]:
    """Other columns are the user's own, unless one is so like a missing one that it may be a slip."""
    at: dict[str, int] = {}
    for i, heading in enumerate(header):
        unit = re.sub(r"^[^(\[]*|[()\[\] ]", "", heading.casefold())
        name = _HEADINGS.get(plain(heading) + unit) or _HEADINGS.get(plain(heading))
        if name in _UNITS and unit not in ("", *_UNITS[name]):
            raise InputError(f'column "{heading}" has another unit. Give arena_cm in cm, and start and end in seconds.')
        if name and at.setdefault(name, i) != i:
            raise InputError(f'columns "{header[at[name]]}" and "{heading}" both give the {name}. Rename one.')
    missing = [name for name in COLUMNS[:-1] if name not in at]  # "ending" and "coding" are no slips
    for i, heading in enumerate(header):
        if i not in at.values() and (close := get_close_matches(heading.casefold(), missing, 1, 0.78)):
            raise InputError(
                f'it has a column "{heading}". If that means "{close[0]}", spell it so. If not, rename it.'
            )
    return at


def _tidy(cell: str) -> str:
    return " ".join(normalize("NFC", cell).split())


def _recording(cells: list[str], at: dict[str, int], width: int, folder: Path) -> Recording:
    row: dict[str, Any] = {name: _tidy(cells[i]) for name, i in at.items() if i < len(cells) and cells[i]}
    if any(cells[width:]) or re.fullmatch(r"\w+:[^,]*", row.get("arena", "")):
        raise InputError('its commas split a cell. Put the arena, and any decimal comma, in quotes: "circle:1,2,3".')
    if "file" not in row:
        raise InputError("it names no file. Name one, or delete the row.")
    for name in (*_UNITS, "arena", "group"):
        if name in row and row[name].casefold() in LOST:
            del row[name]
    row |= {name: _number(row[name], name) for name in _UNITS if name in row}
    written = cells[at["file"]]
    names = (written, row["file"], normalize("NFD", row["file"]), written.replace("\\", "/"), written.lstrip("'"))
    if (file := next((folder / name for name in names if (folder / name).is_file()), None)) is None:
        raise InputError(f"there is no file {folder / written}. Name it as seen from the sheet's folder.")
    return Recording(file, name=row.pop("file"), **row)


def _number(cell: str, name: str) -> float:
    cell = re.sub(f"(?i) |(?:{'|'.join(_UNITS[name])})$", "", normalize("NFKC", cell))
    if name in ("start", "end"):
        if clock := re.fullmatch(r"(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)", cell):
            return 3600 * float(clock[1]) + 60 * float(clock[2]) + float(clock[3])
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}|\d+:\d+", cell):
            raise InputError(f'{name} "{cell}" could be read two ways. Write seconds as 1200 or 1.2, or as 0:20:00.')
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        raise InputError(f'{name} "{cell[:40]}" is not a number. Give one with no unit, or leave it empty.') from None


def _check_rows(rows: dict[int, Recording]) -> None:
    """Slips that would change the comparison: a treatment that is missing or spelled twice, and a row given twice."""
    untreated = [line for line, row in rows.items() if row.treatment is None]
    if 0 < len(untreated) < len(rows):
        raise InputError(f"line {untreated[0]} has no treatment, and others do. Give it one, or delete the row.")
    for column in ("treatment", "group"):
        spelled: dict[str, str] = {}
        for line, row in rows.items():
            name = getattr(row, column) or ""
            if (first := spelled.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)) != name:
                raise InputError(
                    f"line {line}: the {column}s {listed([first, name])} differ only in case or form. Use one."
                )
    by_file: dict[Path, list[int]] = {}
    for line, row in rows.items():
        by_file.setdefault(Path(str(row.file)).resolve(), []).append(line)
    for a, b in (pair for lines in by_file.values() for pair in combinations(lines, 2)):
        one, other = rows[a], rows[b]
        apart = max(one.start or 0, other.start or 0) >= min(one.end or math.inf, other.end or math.inf)
        if not apart and (one.individual == other.individual or None in (one.individual, other.individual)):
            raise InputError(f"lines {a} and {b} hold the same positions. Delete one, or give each its start and end.")


def draft_sheet(sources: list[Path], sheet: Path, **columns: Any) -> tuple[pd.DataFrame, list[str]]:
    """A row for each file of tracks in these folders, with a guess at its treatment; and why others are left out."""
    files, skipped = [], []
    for path in sorted({path for source in sources for path in _files_in(source)}, key=_by_number):
        if path.resolve() != sheet.resolve():
            try:
                read_tracks(path, **columns)
                files.append(path)
            except InputError as error:
                skipped.append(f"Left out {error}")
    if not files:
        raise InputError(" ".join([f"There are no tracks in {', '.join(map(str, sources))}.", *skipped[:3]]))
    here = sheet.resolve().parent
    near = [os.path.relpath(file.resolve(), here) if file.resolve().anchor == here.anchor else file for file in files]
    table = pd.DataFrame({"file": [Path(file).as_posix() for file in near], "treatment": _treatments(files)})
    return table.reindex(columns=COLUMNS[:-2] + ["encoding"] * bool(columns.get("encoding"))), skipped


def _files_in(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    found = []
    for folder, inner, names in os.walk(source):
        inner[:] = [name for name in inner if name[0] != "." and not Path(folder, name, "report.html").exists()]
        found += [
            Path(folder, name) for name in names if name[0] not in ".~" and Path(name).suffix.lower() in _SUFFIXES
        ]
    return found


def _by_number(path: Path) -> list[Any]:
    """So that fly-2 comes before fly-10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", path.as_posix()))]


def _treatments(files: list[Path]) -> list[str]:
    """The folders' names, or else the files' without their last numbers, if either sorts them into sets."""
    for names in (
        [file.resolve().parent.name for file in files],
        [re.sub(r"[\W_]*\d+(_(fish|id)\d+)?$", "", file.stem) for file in files],
    ):
        if len(counts := Counter(names)) > 1 and min(counts.values()) > 1 and all(counts):
            return names
    return [""] * len(files)
