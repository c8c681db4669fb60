"""Text tables and workbooks: find the header among titles and notes, then let pandas read the body."""

import csv
import io
import json
import warnings
import zipfile
from dataclasses import dataclass, replace
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.cells import LOST, check_mark, decimal_mark, is_number, is_value, numbers, times
from sspp_mesa.tracks.columns import Choices, Layout, Point, deeplabcut_layout, find_layout, listed, plain
from sspp_mesa.tracks.positions import NO_POSITIONS, gather, join

DELIMITERS = "\t;|, "  # the comma comes late, since it may be a decimal mark
HEAD_LINES = 300
LINE_CHARACTERS = 2_000_000
LOST_SPELLINGS = {spell(mark) for mark in LOST for spell in (str.lower, str.upper, str.title)} | {"NaN"}


@dataclass(frozen=True)
class Head:
    """The top of a table."""

    layout: Layout
    names: list[str]
    delimiter: str
    lines: int  # before the data
    sample: list[list[str]]  # the first rows of data
    notes: dict[str, str]  # "name, value" rows above the header


def read_text(path: Path, choices: Choices) -> pd.DataFrame:
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding, errors="backslashreplace") as text:
        return _read_body(text, _find_head(text, choices), choices)


def read_workbook(path: Path, choices: Choices) -> pd.DataFrame:
    """Every sheet that holds positions. EthoVision writes one for each animal."""
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        unzipped = sum(part.file_size for part in archive.infolist())
    limits.check(unzipped, limits.WORKBOOK_BYTES, "bytes when unzipped", "Save it as CSV.")
    parts, arenas, refusals = {}, [], []
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # openpyxl warns about styles
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # many writers state them wrongly
            text = io.StringIO(newline=None)
            csv.writer(text, delimiter="\t").writerows(islice(sheet.iter_rows(values_only=True), 2**20))
            try:
                head = _find_head(text, choices)
            except InputError as refusal:
                refusals.append(refusal)
                continue
            parts[sheet.title] = _read_body(text, head, choices)
            arenas.append(head.notes.get("arenaname", sheet.title))
    if not parts:
        raise refusals[0] if refusals else InputError(NO_POSITIONS)
    return join(parts, arenas)


def _find_head(text: TextIO, choices: Choices) -> Head:
    text.seek(0)
    lines = [line for _ in range(HEAD_LINES) if (line := text.readline(LINE_CHARACTERS))]
    if any("\0" in line or len(line) == LINE_CHARACTERS for line in lines):
        raise InputError("it is not a text table, nor named .h5, .npy, .npz or .xlsx. Export the tracks as CSV.")
    splits = {mark: _split(lines, mark) for mark in DELIMITERS if any(mark in line for line in lines)}
    for find in (_named_head, _bare_head):
        for delimiter, rows in splits.items():
            if head := find(rows, delimiter, choices):
                return head
    if not any(line.strip(DELIMITERS + "\n") for line in lines):
        raise InputError(NO_POSITIONS)
    widest = max((row for rows in splits.values() for _, row in rows[:20]), key=len, default=[lines[0].strip()])
    wanted = "x and y" if choices.x is None else f'"{choices.x}" and "{choices.y}"'
    raise InputError(
        f"no columns say {wanted}; found {listed(widest)}. Give their names or numbers with --x and --y "
        "(and --frame, --time, --individual)."
    )


def _split(lines: list[str], delimiter: str) -> list[tuple[int, list[str]]]:
    """Each row that is not blank, with the number of lines before it."""
    lines = [line.removeprefix("# ") for line in lines]  # as NumPy writes a header
    reader = csv.reader(
        map(str.strip, lines) if delimiter == " " else lines, delimiter=delimiter, skipinitialspace=True
    )
    rows, before = [], 0
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                rows.append((before, cells))
            before = reader.line_num
    except csv.Error:  # a wide line is one overlong cell under the wrong delimiter
        return []
    return rows


def _named_head(rows: list[tuple[int, list[str]]], delimiter: str, choices: Choices) -> Head | None:
    header, layout = 0, None
    for i, (_, names) in enumerate(rows):
        has_number = any(map(is_number, names))
        if layout and has_number and len(names) > layout.points[0].y and is_value(names[layout.points[0].y]):
            break
        if all(map(is_value, names)) or (has_number and str(choices.x).isdecimal()):
            continue
        limits.check(len(names), limits.COLUMNS, "columns", "Save it with a row for each animal and frame.")
        # A title may mention x and y too, so the fullest such row above the data is the header.
        found = _layout(names, [row for _, row in rows[max(i - 2, 0) : i]], choices)
        if found and (not layout or sum(map(bool, names)) >= sum(map(bool, rows[header][1]))):
            header, layout = i, found
    if not layout:
        return None
    data = list(dropwhile(lambda row: _is_caption(row[1], layout), rows[header + 1 :]))
    if not data:
        raise InputError(NO_POSITIONS)
    notes = {plain(row[0]): row[1] for _, row in rows[:header] if len(row) > 1}
    return Head(layout, rows[header][1], delimiter, data[0][0], [row for _, row in data], notes)


def _is_caption(row: list[str], layout: Layout) -> bool:
    """Units, or a rule under the header."""
    cells = [cell for i, cell in enumerate(row) if i not in layout.labels]
    return not any(map(is_number, row)) and not all(map(is_value, cells))


def _layout(names: list[str], above: list[list[str]], choices: Choices) -> Layout | None:
    levels = {row[0].casefold(): row + [""] * len(names) for row in above}
    if names[0].casefold() == "coords" and "bodyparts" in levels and choices.x is None:
        columns = zip(levels.get("individuals", [""] * len(names)), levels["bodyparts"], names, strict=False)
        return deeplabcut_layout(list(columns), choices, {"frame": 0})
    return find_layout(names, choices, above[-1] if above else None)


def _bare_head(rows: list[tuple[int, list[str]]], delimiter: str, choices: Choices) -> Head | None:
    """Numbers with no header: x and y alone, ToxTrac's six columns, or columns that the user has numbered."""
    filled = ([cell for cell in row if cell] if len(row) > 1 else [] for _, row in rows)
    start = next((i for i, row in enumerate(filled) if sum(map(is_value, row)) > len(row) / 2), None)
    if start is None:
        return None
    sample = [row for _, row in rows[start:]]
    width = max(i + 1 for row in sample for i, cell in enumerate(row) if cell)
    names = [f"column {i + 1}" for i in range(width)]
    if choices.x is not None:
        layout = find_layout(names, choices)
    elif start and sum(map(bool, rows[start - 1][1])) == width and not any(map(is_number, rows[start - 1][1])):
        return None  # it has a header, which does not say x and y
    elif width == 2:
        layout = Layout([Point(0, 1)])
    elif width == 6 and all(map(_is_toxtrac, sample)) and not all(row[3].isdecimal() for row in sample):
        layout = Layout([Point(3, 4)], {"frame": 0, "arena": 1, "individual": 2}, "ToxTrac")
    else:
        return None
    return Head(layout, names, delimiter, rows[start][0], sample, {}) if layout else None


def _is_toxtrac(row: list[str]) -> bool:
    """Frame, arena, track, x, y, and a label from 0 to 3."""
    whole = [cell.removesuffix(".0") for cell in row[:3] + row[5:6]]
    return len(whole) == 4 and all(map(str.isdecimal, whole)) and whole[3] in ("0", "1", "2", "3")


def _with_unnamed_roles(head: Head) -> Layout:
    """With no clock and no identities each row is the next frame, unless another column plainly says otherwise."""
    layout = head.layout
    if {"frame", "time", "individual"} & layout.roles.keys() or len(layout.points) > 1:
        return layout
    for i, (name, cells) in enumerate(zip(head.names, zip(*head.sample, strict=False), strict=False)):
        period = len(set(cells))
        if i not in layout.columns and 2 <= period <= len(cells) / 2 and cells[period:] == cells[:-period]:
            raise InputError(f'column "{name}" cycles as if it named animals. Give --individual {i + 1}, or remove it.')
    index = [row[0] for row in head.sample]
    if not head.names[0] and all(map(str.isdecimal, index)) and len(set(index)) == len(index):
        return replace(layout, roles=layout.roles | {"frame": 0})  # as pandas and R save their row numbers
    return layout


def _read_body(text: TextIO, head: Head, choices: Choices) -> pd.DataFrame:
    layout, names = _with_unnamed_roles(head), head.names
    for row in head.sample:
        if any(row[len(names) :]):
            raise InputError(
                f'the row "{head.delimiter.join(row)[:60]}" has more cells than the header. '
                "If it has decimal commas, save it with semicolons between columns."
            )
    labels, used, measured = layout.labels, layout.columns, {*layout.places, layout.roles.get("time")}
    sampled = (cell for row in head.sample[:50] for i, cell in enumerate(row) if i in measured)
    decimal = choices.decimal or decimal_mark(sampled, head.delimiter)
    width = max(len(names), *map(len, head.sample))

    text.seek(0)
    for _ in range(head.lines):
        text.readline()
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            body = pd.read_csv(
                text,
                sep=r"\s+" if head.delimiter == " " else head.delimiter,
                names=range(width),
                usecols=used if width > 2 * len(used) + 2 else None,  # with all columns, pandas checks row lengths
                dtype=dict.fromkeys(labels, "category"),
                decimal=decimal if decimal and decimal != head.delimiter else ".",
                keep_default_na=False,
                na_values={column: [""] if column in labels else LOST_SPELLINGS for column in used},
                skipinitialspace=True,
                nrows=limits.allowed(limits.POSITIONS) // len(layout.points) + 1,
            )
    except pd.errors.ParserError as error:
        raise InputError(f"its rows do not line up ({str(error).strip()}, below the header). Mend that row.") from None
    limits.check(len(body) * len(layout.points), limits.POSITIONS, "positions or more")
    if {"frame", "time"} & layout.roles.keys():
        # With no clock an empty row is a lost frame. With one, it is a spacer or a note.
        clock = body[layout.roles.get("frame", layout.roles.get("time"))]
        empty = body[layout.places].isna().all(axis=1)
        timed = clock[empty].astype("string").str.match(r"\s*-?\d", na=False)
        body = body.drop(timed.index[~timed.to_numpy(bool)])
    elif "individual" in layout.roles:
        body = body.dropna(how="all", subset=used)

    columns: dict[int, Any] = {}
    for column in used:
        if column in labels:
            columns[column] = body[column].array
        elif column != layout.roles.get("time"):
            if column in measured and not choices.decimal:
                check_mark(body[column], names[column], decimal)
            columns[column] = numbers(body[column], names[column], decimal)
        else:
            try:
                columns[column] = times(body[column], names[column], decimal)
            except InputError:
                if "frame" not in layout.roles:
                    raise
                layout = replace(layout, roles={role: i for role, i in layout.roles.items() if role != "time"})
    return gather(columns, layout, choices)
