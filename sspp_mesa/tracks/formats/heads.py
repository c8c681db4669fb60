"""The top of a table: its delimiter, and its header among titles, notes and units."""

import csv
from dataclasses import dataclass, replace
from itertools import dropwhile, zip_longest
from typing import TextIO, TypeAlias

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.formats.cells import is_number, is_value
from sspp_mesa.tracks.formats.columns import (
    CENTIMETRES,
    SECONDS,
    Choices,
    Layout,
    Point,
    find_layout,
    listed,
    plain,
    unit_in,
)
from sspp_mesa.tracks.formats.positions import NoPositions
from sspp_mesa.tracks.formats.trackers import deeplabcut_layout, header_layout, toxtrac_layout

DELIMITERS = "\t;|, "  # the comma comes late, since it may be a decimal mark
HEAD_LINES = 300
LINE_CHARACTERS = 2_000_000

Rows: TypeAlias = list[tuple[int, list[str]]]  # each row that is not blank, with the number of lines before it


@dataclass(frozen=True)
class Head:
    """The top of a table."""

    layout: Layout
    names: list[str]
    delimiter: str
    lines: int  # before the data
    sample: list[list[str]]  # the first rows of data
    notes: dict[str, str]  # "name, value" rows above the header


def find_head(text: TextIO, choices: Choices) -> Head:
    """The first delimiter that gives a header wins. Bare numbers are tried only once none does."""
    text.seek(0)
    lines = [line for _ in range(HEAD_LINES) if (line := text.readline(LINE_CHARACTERS))]
    if any("\0" in line or len(line) == LINE_CHARACTERS for line in lines):
        raise InputError(
            "it has NUL characters or an endless line, so it is not a text table in UTF-8. If it is UTF-16, as Excel's "
            '"Unicode text" is, give --encoding utf-16. Or export it as CSV, .h5, .npy, .npz, .mat or .xlsx.'
        )
    splits = {mark: split_rows(lines, mark) for mark in DELIMITERS if any(mark in line for line in lines)}
    for find in (_named_head, _bare_head):
        for delimiter, rows in splits.items():
            if head := find(rows, delimiter, choices):
                return head
    if not any(line.strip(DELIMITERS + "\n") for line in lines):
        raise NoPositions
    widest = max((row for rows in splits.values() for _, row in rows[:20]), key=len, default=[lines[0].strip()])
    wanted = "x and y" if choices.x is None else f'"{choices.x}" and "{choices.y}"'
    raise InputError(
        f"no columns say {wanted}; found {listed(widest)}. Give their names or numbers with --x and --y "
        "(and --frame, --time, --individual)."
    )


def split_rows(lines: list[str], delimiter: str) -> Rows:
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


def _named_head(rows: Rows, delimiter: str, choices: Choices) -> Head | None:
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
    if data and _is_dashes_for_units([row for _, row in data]):
        del data[0]
    if not data:
        raise NoPositions
    notes = {plain(row[0]): row[1] for _, row in rows[:header] if len(row) > 1}
    names, below = rows[header][1], rows[header + 1]
    stated = _with_units(_with_row_numbers(layout, names, data), names, below[1] if below is not data[0] else [])
    return Head(stated, names, delimiter, data[0][0], [row for _, row in data], notes)


def _with_row_numbers(layout: Layout, names: list[str], data: Rows) -> Layout:
    """With no clock and no identities, the unnamed row numbers that pandas and R save are the frames."""
    if names[0] or {"frame", "time", "individual"} & layout.roles.keys() or len(layout.points) > 1:
        return layout
    index = [row[0] for _, row in data]
    numbered = all(map(str.isdecimal, index)) and len(set(index)) == len(index)
    return replace(layout, roles=layout.roles | {"frame": 0}) if numbered else layout


def _with_units(layout: Layout, names: list[str], units: list[str]) -> Layout:
    """Units that the header states, or the row under it."""
    headings = [f"{name} {unit}" for name, unit in zip(names, units + [""] * len(names), strict=False)] + [""]
    seconds = unit_in(headings[layout.roles.get("time", -1)], SECONDS) or layout.seconds
    point = layout.points[0]
    x, y = (unit_in(headings[i], CENTIMETRES) for i in (point.x, point.y))
    named_m = point.individual.casefold() == "m"  # x_m beside x_f is a male
    return replace(layout, seconds=seconds, centimetres=x if x == y and not named_m else None)


def _is_caption(row: list[str], layout: Layout) -> bool:
    """Units, or a rule under the header."""
    cells = [cell for i, cell in enumerate(row) if i not in layout.labels]
    return not any(map(is_number, row)) and not all(map(is_value, cells))


def _is_dashes_for_units(rows: list[list[str]]) -> bool:
    """Whether the first row is only dashes, in a table that does not mark lost frames so."""
    return not "".join(rows[0]).strip("-–—") and all(row != rows[0] for row in rows[1:])


def _layout(names: list[str], above: list[list[str]], choices: Choices) -> Layout | None:
    levels = {row[0].casefold(): row + [""] * len(names) for row in above}
    if names[0].casefold() == "coords" and "bodyparts" in levels and choices.x is None:
        columns = zip(levels.get("individuals", [""] * len(names)), levels["bodyparts"], names, strict=False)
        return deeplabcut_layout(list(columns), choices, {"frame": 0})
    return header_layout(names, choices, above[-1] if above else None)


def _bare_head(rows: Rows, delimiter: str, choices: Choices) -> Head | None:
    """Numbers with no header: pairs of x and y, ToxTrac's columns, or columns that the user has numbered."""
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
    else:
        layout = toxtrac_layout(sample, width) or _bare_pairs(sample, width)
    return Head(layout, names, delimiter, rows[start][0], sample, {}) if layout else None


def _bare_pairs(sample: list[list[str]], width: int) -> Layout | None:
    """x y x y, unless a column could as well be a clock, an identity or some smaller measure."""
    if width % 2 or width > limits.COLUMNS:
        return None
    sizes: list[float] = []
    for cells in list(zip_longest(*sample, fillvalue=""))[:width]:
        values = np.asarray(pd.to_numeric([cell.replace(",", ".") for cell in cells], errors="coerce"), float)
        if not len(values := values[np.isfinite(values)]):
            continue
        changes = np.diff(values)[np.diff(values) != 0]
        clock = len(changes) and np.mean(np.abs(changes / np.median(changes) - 1) < 0.35) > 0.9 and changes[0] > 0
        whole = (values == np.rint(values)).all()
        if (clock and (whole or not sizes) and np.mean(changes > 0) > 0.9) or (whole and np.abs(values).max() <= 50):
            return None
        sizes.append(np.abs(values).max())
    if len(sizes) < 2 or min(sizes) < max(sizes) / 30:
        return None
    note = f"It has no header, and is read as x and y of {width // 2} animals. If it is not, give --x and --y."
    return Layout([Point(i, i + 1, individual=str(i // 2 + 1)) for i in range(0, width, 2)], notes=(note,))
