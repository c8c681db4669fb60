"""The top of a table: its delimiter, and its header among titles, notes and units."""

import csv
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import TextIO, TypeAlias

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.formats.cells import is_number, is_value
from sspp_mesa.tracks.formats.columns import Choices, Layout, Point, deeplabcut_layout, find_layout, listed, plain
from sspp_mesa.tracks.formats.positions import NO_POSITIONS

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


def _split(lines: list[str], delimiter: str) -> Rows:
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
        raise InputError(NO_POSITIONS)
    notes = {plain(row[0]): row[1] for _, row in rows[:header] if len(row) > 1}
    return Head(layout, rows[header][1], delimiter, data[0][0], [row for _, row in data], notes)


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
    return find_layout(names, choices, above[-1] if above else None)


def _bare_head(rows: Rows, delimiter: str, choices: Choices) -> Head | None:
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


def with_unnamed_roles(head: Head) -> Layout:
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
