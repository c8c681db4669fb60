"""The one path that every format takes: columns in, a checked and sorted frame of positions out."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.formats.clocks import by_frame, clock_of
from sspp_mesa.tracks.formats.columns import Choices, Layout, best_keypoint

MIN_LIKELIHOOD = 0.6  # DeepLabCut's own cut-off
_KEPT = ["frame", "individual", "x", "y", "time", "likelihood", "arena", "treatment"]


class NoPositions(InputError):
    """A file is empty, which need not stop a batch."""

    def __init__(self, message: str = "it has no positions. Check that the tracker's export finished.") -> None:
        super().__init__(message)


def gather(columns: Mapping[int, Any], layout: Layout, choices: Choices) -> pd.DataFrame:
    """A row for each position that the file does not mark as lost, by individual and then frame."""
    table, keypoint = _long_table(columns, layout), layout.points[0].keypoint
    keypoints, notes = list(layout.keypoints), list(layout.notes)
    if "keypoint" in table and table["keypoint"].notna().any():
        keypoints = list(table["keypoint"].cat.remove_unused_categories().cat.categories)
        keypoint = best_keypoint(keypoints, choices.keypoint)
        table = table[table["keypoint"] == keypoint]
    table = by_frame(_identified(table, notes))
    zeros = _lost_at(table, 0)
    found = np.isfinite(table["x"].to_numpy()) & np.isfinite(table["y"].to_numpy()) & ~_lost_at(table, -1)
    kept = [name for name in _KEPT if name in table]
    tracks = table.loc[found & ~zeros, kept].reset_index(drop=True)
    if tracks.empty:
        raise NoPositions
    if (largest := max(tracks["x"].abs().max(), tracks["y"].abs().max())) > limits.MAGNITUDE:
        raise InputError(f"it has a coordinate of size {largest:.3g}, which is no position. Leave that cell empty.")
    tracks["individual"] = _whole_if_possible(tracks["individual"].cat.remove_unused_categories())
    dropped = {"marked lost": int((~found).sum()), "lost as 0,0": int(zeros.sum())}
    tracks.attrs = {
        "format": layout.source,
        "keypoint": keypoint,
        "keypoints": keypoints,
        "y_down": layout.y_down,
        "dropped": dropped,
        "notes": notes,
        "min_likelihood": MIN_LIKELIHOOD if layout.calibrated else 0.0,
        "seconds": layout.seconds,
        "centimetres": layout.centimetres,
        "first": {clock: float(table[clock].min()) for clock in ("frame", "time") if clock in table},
    }
    return tracks


def join(parts: Mapping[str, pd.DataFrame], arenas: list[str]) -> pd.DataFrame:
    """One frame from named sheets or files, each in the arena given for it."""
    first = next(iter(parts.values()))
    if len(parts) == 1:
        return first
    named = []
    for (name, part), arena in zip(parts.items(), arenas, strict=True):
        who = name if part["individual"].nunique() == 1 else f"{name} " + part["individual"].astype(str)
        where = f"{arena} " + part["arena"].astype(str) if "arena" in part else arena
        named.append(part.assign(individual=who, arena=where))
    tracks = pd.concat(named, ignore_index=True)
    tracks["individual"] = pd.Categorical(tracks["individual"], tracks["individual"].unique(), ordered=True)
    attrs = [part.attrs for part in parts.values()]
    tracks = tracks if tracks["arena"].nunique() > 1 else tracks.drop(columns="arena")
    tracks.attrs = first.attrs | {
        "dropped": pd.DataFrame([each.get("dropped", {}) for each in attrs]).sum().astype(int).to_dict(),
        "first": pd.DataFrame([each.get("first", {}) for each in attrs]).min().to_dict(),
        "notes": list(dict.fromkeys(note for each in attrs for note in each.get("notes", []))),
    }
    return tracks


def _long_table(columns: Mapping[int, Any], layout: Layout) -> pd.DataFrame:
    """Each pair of position columns below the last, with its clock and its names."""
    points = layout.points
    rows = len(columns[points[0].x]) if points else 0
    if not rows:
        raise NoPositions
    limits.check(rows * len(points), limits.POSITIONS, "positions")

    def stacked(indices: list[int]) -> np.ndarray:
        return np.concatenate([columns[i] for i in indices], dtype=float)

    table = pd.DataFrame({"x": stacked([p.x for p in points]), "y": stacked([p.y for p in points])}, copy=False)
    if len(scored := [p.likelihood for p in points if p.likelihood is not None]) == len(points):
        likelihood = stacked(scored)
        known = likelihood[np.isfinite(likelihood)]
        code = not layout.calibrated and layout.source == "table" and (known == np.rint(known)).all()
        if len(known) and known.max() < 2 and not code:  # or else it scores something other than the position
            table["likelihood"] = likelihood
    for role in ("frame", "time"):
        if role in layout.roles:
            table[role] = stacked([layout.roles[role]] * len(points))
    for role in ("individual", "arena", "keypoint", "treatment"):
        if role == "individual" and (owners := [columns[p.owner] for p in points if p.owner is not None]):
            labels = pd.Categorical(np.concatenate([np.asarray(owner, object) for owner in owners]))
            table[role] = _labels(labels.categories, labels.codes, sort=True)
        elif role in layout.roles:
            labels = pd.Categorical(columns[layout.roles[role]])
            table[role] = _labels(labels.categories, np.tile(labels.codes, len(points)), sort=True)
        elif role in ("individual", "arena"):
            table[role] = _labels(
                [getattr(p, role) for p in points], np.arange(len(points), dtype=np.int32).repeat(rows)
            )
    return table


def _labels(names: Any, codes: np.ndarray, sort: bool = False) -> pd.Categorical:
    """Names without stray spaces; blank ones are missing. Sorted, if asked, with numbers by value."""
    text = pd.Series([name.decode() if isinstance(name, bytes) else str(name) for name in names], dtype=object)
    text = text.str.normalize("NFC").str.strip().str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)
    order = pd.Index(text[text != ""].unique())
    if sort:
        order = order.sort_values()
        order = order[np.argsort(pd.to_numeric(order, errors="coerce"), kind="stable")]
    return pd.Categorical.from_codes(np.append(order.get_indexer(text), -1).astype(np.int32)[codes], order, True)


def _whole_if_possible(names: pd.Series) -> pd.Series:
    """Identities as integers, unless that would change one, as with 007."""
    whole = names.cat.categories.str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all()
    return names.cat.rename_categories(int).astype(np.int64) if whole else names


def _identified(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Give each animal a name of its own, and keep the arena only where there are several."""
    for role in ("individual", "arena"):
        blank = table[role].isna()
        if blank.all():
            table[role] = _labels(["1"], np.zeros(len(table), np.int8))
        elif blank.any():
            if unnamed := int((blank & table["x"].notna()).sum()):
                raise InputError(f"{unnamed:,} of its positions have no {role}, and others do. Fill in or delete them.")
            table = table[~blank].copy()
    animals, clock = table["individual"].nunique(), clock_of(table)
    if animals == len(table) > 2 and (clock is None or table[clock].is_unique):  # an "id" that numbers the rows
        table["individual"], animals = _labels(["1"], np.zeros(len(table), np.int8)), 1
    if "treatment" in table:
        table = _treated(table, notes)
        animals = table["individual"].nunique()
    if table["arena"].nunique() == 1:
        table = table.drop(columns="arena")
    elif len((names := _within(table, "arena", "individual")).categories) > animals:
        table["individual"], animals = names, len(names.categories)
    limits.check(animals, limits.INDIVIDUALS, "individuals", "Name the column of identities with --individual.")
    return table


def _within(table: pd.DataFrame, outer: str, inner: str) -> pd.Categorical:
    """Names such as `tank 2/fish 1`."""
    groups = table.groupby([outer, inner], observed=True)
    return _labels([f"{a}/{b}" for a, b in groups.size().index], groups.ngroup().to_numpy())


def _treated(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Keep a treatment that belongs to each animal. Animals in a table of several are no group unless it says so."""
    if table["treatment"].nunique() < 2:
        return table.drop(columns="treatment")
    if table["treatment"].isna().any():  # often it is written only in each animal's first row
        filled = table.groupby(["arena", "individual"], observed=True)["treatment"].ffill()
        if filled.isna().any():
            notes.append("Some rows have no treatment, so that column is ignored.")
            return table.drop(columns="treatment")
        table = table.assign(treatment=filled)
    tanks, clock = table["arena"].nunique() > 1, clock_of(table)
    if table.groupby(["arena", "individual"], observed=True)["treatment"].nunique().max() > 1:
        if clock is None or not table.duplicated(["arena", "individual", clock]).any():
            notes.append("An animal's treatment changes on the way, and is ignored. Give each its time in a sheet.")
            return table.drop(columns="treatment")
        renamed = "arena" if tanks else "individual"  # each treatment numbers its own from 1
        table = table.assign(**{renamed: _within(table, "treatment", renamed)})
    if tanks:
        return table
    notes.append('It has several treatments, so each animal is taken to be alone. If not, add a column "tank".')
    return table.assign(arena=table["individual"])


def _lost_at(table: pd.DataFrame, mark: int) -> np.ndarray:
    """Rows with x and y exactly at `mark` that the animal did not walk to and from. One that crosses it keeps them."""
    x, y = table["x"].to_numpy(), table["y"].to_numpy()
    marked = (x == mark) & (y == mark)
    if not marked.any() or (mark < 0 and not ((x < 0) | (y < 0))[~marked].any()):  # nothing else is negative
        return marked
    who = table["individual"].cat.codes.to_numpy()
    real = np.flatnonzero(np.isfinite(x) & np.isfinite(y) & ~marked)
    moves = np.hypot(np.diff(x[real]), np.diff(y[real]))[np.diff(who[real]) == 0]
    reach = 3 * np.quantile(moves, 0.95) if len(moves) else np.inf
    rows = np.flatnonzero(marked)
    distance = np.append(np.hypot(x[real] - mark, y[real] - mark), np.nan)
    owner = np.append(who[real], -1)
    after = np.searchsorted(real, rows)
    sides = [np.where(owner[side] == who[rows], distance[side], np.nan) for side in (after - 1, after)]
    lost = ~(np.fmax(*sides) <= reach)
    if "likelihood" in table:
        lost |= table["likelihood"].to_numpy()[rows] == 0
    marked[rows] = lost
    return marked
