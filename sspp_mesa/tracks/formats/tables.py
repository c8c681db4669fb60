"""The body of a text table, which pandas reads once the header is found."""

import re
import warnings
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.formats.cells import LOST, check_mark, decimal_mark, is_clock, is_number, numbers, times
from sspp_mesa.tracks.formats.clocks import across_days
from sspp_mesa.tracks.formats.columns import Choices, Layout
from sspp_mesa.tracks.formats.doubts import check_one_animal, unused_notes
from sspp_mesa.tracks.formats.heads import DELIMITERS, Head, find_head
from sspp_mesa.tracks.formats.positions import gather

LOST_SPELLINGS = {spell(mark) for mark in LOST for spell in (str.lower, str.upper, str.title)} | {"NaN"}
SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average")


def open_text(path: Path, encoding: str | None, errors: str = "strict") -> TextIO:
    """By default as UTF-8, with or without Excel's mark."""
    try:
        return path.open(encoding=encoding or "utf-8-sig", errors=errors)
    except LookupError:
        raise InputError(f'"{encoding}" is not an encoding. Try --encoding utf-8, utf-16 or cp1252.') from None


def read_text(path: Path, choices: Choices) -> pd.DataFrame:
    try:
        with open_text(path, choices.encoding, "backslashreplace") as text:
            return read_body(text, find_head(text, choices), choices)
    except UnicodeError:
        raise InputError(
            "its text is in another encoding. Name that with --encoding, such as cp1252 or utf-16-le."
        ) from None


def read_body(text: TextIO, head: Head, choices: Choices) -> pd.DataFrame:
    """The positions below `head`."""
    layout, names = head.layout, head.names
    measured = {*layout.places, layout.roles.get("time")}
    sampled = (cell for row in head.sample[:50] for i, cell in enumerate(row) if i in measured)
    _check_widths(head)
    decimal = choices.decimal or decimal_mark(sampled, head.delimiter)
    body = _without_spacers(_parse(text, head, decimal), layout, text)

    columns: dict[int, Any] = {column: body[column].array for column in layout.labels}
    if (time := layout.roles.get("time")) is not None:
        try:
            columns[time] = times(body[time], names[time], decimal)
            if is_clock(body[time]):
                dates, who = (columns.get(layout.roles.get(role, -1)) for role in ("date", "individual"))
                columns[time], layout = across_days(columns[time], dates, who), replace(layout, seconds=1.0)
        except InputError as error:
            if "frame" not in layout.roles:
                raise
            roles = {role: i for role, i in layout.roles.items() if role != "time"}
            layout = replace(layout, roles=roles, notes=(*layout.notes, f"Its times are ignored: {error}"))
    for column in layout.columns:
        if column not in columns:
            if column in measured and not choices.decimal:
                check_mark(body[column], names[column], decimal)
            columns[column] = numbers(body[column], names[column], decimal)
    check_one_animal(body, columns, layout, names)
    return gather(columns, replace(layout, notes=(*layout.notes, *unused_notes(layout, names))), choices)


def _check_widths(head: Head) -> None:
    for row in head.sample:
        if any(row[len(head.names) :]):
            raise InputError(
                f'the row "{head.delimiter.join(row)[:60]}" has more cells than the header. '
                "If it has decimal commas, save it with semicolons between columns."
            )


def _parse(text: TextIO, head: Head, decimal: str | None) -> pd.DataFrame:
    """The rows of data, with columns numbered from 0. Of a wide table, only the layout's."""
    text.seek(0)
    for _ in range(head.lines):
        text.readline()
    layout = head.layout
    labels, used = layout.labels, layout.columns
    untimed = len(layout.points) == 1 and not {"frame", "time"} & layout.roles.keys()  # any column may be its clock
    # Categories are faster than text, but newer pandas turns them into numbers, which would make 007 and 7 one.
    cells = ((i, row[i]) for row in head.sample for i in labels if i < len(row))
    spelled = {i for i, cell in cells if is_number(cell) and not re.fullmatch("0|[1-9][0-9]{0,8}", cell)}
    width = max(len(head.names), *map(len, head.sample))
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            body = pd.read_csv(
                text,
                sep=r"\s+" if head.delimiter == " " else head.delimiter,
                names=range(width),
                # With all columns, pandas checks row lengths.
                usecols=used if width > 2 * len(used) + 2 and not untimed else None,
                dtype={i: object if i in spelled else "category" for i in labels},
                decimal=decimal if decimal and decimal != head.delimiter else ".",
                keep_default_na=False,
                na_values={column: [""] if column in labels else LOST_SPELLINGS for column in used},
                skipinitialspace=True,
                nrows=limits.allowed(limits.POSITIONS) // len(layout.points) + 1,
            )
    except pd.errors.ParserError as error:
        raise InputError(f"its rows do not line up ({str(error).strip()}, below the header). Mend that row.") from None
    limits.check(len(body) * len(layout.points), limits.POSITIONS, "positions or more")
    return body.astype(dict.fromkeys(spelled, "category")) if spelled else body


def _without_spacers(body: pd.DataFrame, layout: Layout, text: TextIO) -> pd.DataFrame:
    """Drop notes, spacers and totals. With no clock and no identities, an empty row between others is a lost frame."""
    if any(str(cell).strip(" :").casefold() in SUMMARIES for cell in body.tail(1).to_numpy().flat):
        body = body.iloc[:-1]
    if not body[layout.places[0]].hasnans:
        return body
    empty = body[layout.places].isna().all(axis=1)
    if (clock := layout.roles.get("frame", layout.roles.get("time"))) is not None:
        timed = body.loc[empty, clock].astype("string").str.match(r"\s*-?\d", na=False)
        return body.drop(timed.index[~timed.to_numpy(bool)])
    if "individual" in layout.roles:
        return body.dropna(how="all", subset=layout.columns)
    if trailing := empty[::-1].cummin().sum():  # spreadsheets leave rows of bare separators there
        text.seek(0)
        last = deque((line for line in text if line != "\n"), int(trailing))
        return body.iloc[: len(body) - sum(not line.strip(DELIMITERS + "\n") for line in last)]
    return body
