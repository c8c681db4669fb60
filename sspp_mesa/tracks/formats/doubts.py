"""What the columns that were not understood could change. Each doubt becomes a question, or a note."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks.formats.cells import times
from sspp_mesa.tracks.formats.columns import Layout, plain

_SAMPLE = 5000  # rows; enough to see animals that take turns
_BOX_SIZES = ({"w", "h"}, {"width", "height"})


def check_one_animal(body: pd.DataFrame, columns: dict[int, Any], layout: Layout, names: list[str]) -> None:
    """Refuse rows that would be read as one animal, if any other column shows that they are several."""
    if len(layout.points) > 1 or "keypoint" in layout.roles:
        return
    clocks = [layout.roles[role] for role in ("frame", "time") if role in layout.roles]
    timed = any(names[i] for i in clocks)
    body = body.head(_SAMPLE) if timed else body  # a named clock is checked for repeats later, in full
    path = columns[layout.points[0].x][: len(body)] + 1j * columns[layout.points[0].y][: len(body)]
    own = np.isfinite(path)
    known = layout.labels - {None if timed else layout.roles.get("treatment")}  # with no clock, that parts no animals
    for column in known:
        codes = body[column].cat.codes.to_numpy()
        if own.any() and not body[column].is_unique:
            own &= codes == codes[own.argmax()]
    others = [i for i in body if i < len(names) and i not in (*layout.places, *known)]
    body, path = body.loc[own, others], path[own]
    if len(path) < 4:
        return
    for i in others:
        if i not in clocks and _names_animals(pd.factorize(body[i])[0], path, timed):
            raise InputError(
                f'the position jumps whenever column "{names[i]}" changes, as if that named the animals. '
                f"Give --individual {i + 1}, or remove the column."
            )
    for i in others:
        could_be_clock = i == layout.roles.get("time") if timed and "frame" in layout.roles else not timed
        if could_be_clock and _repeats(body[i], path):
            raise InputError(
                f'column "{names[i]}" counts up like a clock, and its times repeat, so the rows may be several '
                "animals. Name the column that tells them apart with --individual, or remove this one."
            )


def _names_animals(label: np.ndarray, path: np.ndarray, timed: bool) -> bool:
    changes = np.diff(label) != 0
    if not changes.any() or label.max() >= len(label) / 2 or (timed and changes.mean() < 0.5):
        return False
    order = np.argsort(label, kind="stable")
    within = np.abs(np.diff(path[order]))[np.diff(label[order]) == 0]
    return bool(np.median(np.abs(np.diff(path))[changes]) > 3 * np.quantile(within, 0.9) > 0)


def _repeats(cells: pd.Series, path: np.ndarray) -> bool:
    """Whether these are evenly rising times, of which many come twice."""
    try:
        when = times(cells, "", "," if cells.head(50).astype(str).str.contains(",").any() else ".")
    except InputError:
        return False
    waits, ticks = np.diff(when), len(np.unique(when))
    rising = waits[waits > 0]
    if not len(rising) or len(when) < 1.3 * ticks or ticks < max(len(when) / 200, 2):
        return False
    if np.mean(np.abs(rising / np.median(rising) - 1) < 0.5) < 0.8:
        return False
    if len(restarts := np.flatnonzero(waits < 0)):  # one animal after another: the path breaks where the clock does
        moves = np.abs(np.diff(path))
        return len(restarts) < len(rising) / 4 and bool(np.median(moves[restarts]) > 2 * np.median(moves))
    # Under a clock that is merely coarse, one animal gets further in a whole tick than in one row.
    tick = min(max(round(len(when) / ticks), 2), len(path) - 1)
    return bool(np.abs(path[tick:] - path[:-tick]).mean() < 1.3 * np.abs(np.diff(path)).mean())


def unused_notes(layout: Layout, names: list[str]) -> Iterator[str]:
    """A note if the positions have a third coordinate, or the size of a box."""
    x, y = (plain(names[i]) for i in (layout.points[0].x, layout.points[0].y))
    depth = "".join("z" if (a, b) == ("x", "y") else a for a, b in zip(x, y, strict=False))
    if x == "x" and any(size <= set(map(plain, names)) for size in _BOX_SIZES):
        yield "x and y are followed as they are. If they are a box's corner, add half its size to them."
    for name in names:
        if depth != x and plain(name) == depth:
            yield f'Column "{name}" is ignored: distances and turns are those in the plane of x and y.'
