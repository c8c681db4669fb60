"""Each animal's nearest neighbour, seen from above in the animal's own frame, and the turn that it makes next."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from sspp_mesa.analysis.groups import positions
from sspp_mesa.errors import InputError
from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.numerics.compile import kernel

_CROWD = 400  # animals: above this a tree is quicker than trying every pair


def neighbour_pairs(
    record: pd.DataFrame,
    body: float = 1.0,
    wall: float = 0.0,
    still: float = 0.0,
    shuffle: Literal["time", "group"] | None = None,
) -> pd.DataFrame:
    """A row for each step of each animal that has a heading and a neighbour, in order of group and time.

    Lengths, here and in `wall` and `still`, are in units of `body`. Angles are radians within ±π, positive to the left.

    - `distance` and `bearing`, or `ahead` and `left`: where the nearest neighbour is. A bearing of 0 is dead ahead.
    - `relative_heading`: the neighbour's heading less the animal's own. NaN if the neighbour has none.
    - `turn`: the change of heading to the record's next step. NaN if the animal has no heading then.

    With no `heading` column, the heading is that of the move just made, if it is longer than `still`.
    Steps with a `wall_distance` under `wall` are left out, though the animal still counts as a neighbour.

    `shuffle` gives a null, with partners that the animal cannot have seen: its own group half the record later
    ("time"), or the next group ("group").
    """
    _check(record, body, wall, still, shuffle)
    rows = positions(record, "wall_distance") if wall else positions(record)
    x, y = rows["x"].to_numpy() / body, rows["y"].to_numpy() / body
    heading, turn = _heading_and_turn(rows, x, y, still)
    group = pd.factorize(rows["group"], use_na_sentinel=False)[0] if "group" in rows else np.zeros(len(rows), int)
    step, steps = pd.factorize(rows["Step"], sort=True, use_na_sentinel=False)
    moment = group * len(steps) + step
    order = np.argsort(moment, kind="stable")
    starts = np.flatnonzero(np.diff(moment[order], prepend=-1, append=-1))

    # Animals are numbered from 0 in each group, so that one animal of any other group can stand for the focal one.
    animal = rows["gap"].isna().to_numpy().cumsum()
    animal -= animal[np.searchsorted(group, np.arange(group.max(initial=-1) + 1))][group]
    x, y, heading = x[order], y[order], heading[order]
    other = _nearest(x, y, animal[order], starts, _partners(group[order[starts[:-1]]], shuffle))

    wanted = (other >= 0) & ~np.isnan(heading)
    if wall:
        wanted &= rows["wall_distance"].to_numpy()[order] / body >= wall
    own = np.flatnonzero(wanted)
    other, source = other[own], order[own]
    dx, dy, cosine, sine = x[other] - x[own], y[other] - y[own], np.cos(heading[own]), np.sin(heading[own])
    ahead, left = dx * cosine + dy * sine, dy * cosine - dx * sine
    distance = np.sqrt(dx * dx + dy * dy)
    pairs = {name: rows[name].array[source] for name in ("group", "Step", "AgentID") if name in rows}
    pairs |= {
        "distance": distance,
        "bearing": np.where(distance > 0, np.arctan2(left, ahead), np.nan),
        "ahead": ahead,
        "left": left,
        "relative_heading": wrapped(heading[other] - heading[own]),
        "turn": turn[source],
    }
    return pd.DataFrame(pairs, copy=False)


def _check(record: pd.DataFrame, body: float, wall: float, still: float, shuffle: str | None) -> None:
    if not 0 < body < np.inf:
        raise InputError(f"body is {body}. Give a positive length, in the units of x and y.")
    for name, length in ("wall", wall), ("still", still):
        if not 0 <= length < np.inf:
            raise InputError(f"{name} is {length}. Give a length of 0 or more, in bodies.")
    if wall and "wall_distance" not in record:
        raise InputError("The record has no wall_distance, so steps near a wall cannot be left out. Add that column.")
    if shuffle not in (None, "time", "group"):
        raise InputError(f'shuffle is {shuffle!r}. Choose "time", "group" or None.')


def _heading_and_turn(rows: pd.DataFrame, x: np.ndarray, y: np.ndarray, still: float) -> tuple[np.ndarray, np.ndarray]:
    # A record may be sampled every few steps. Any gap but its usual one is a loss.
    usual = rows["gap"].mode().min()
    follows = np.abs(rows["gap"].to_numpy(float, na_value=np.nan) - usual) < 0.01 * usual
    if "heading" in rows:
        heading = np.where(np.isfinite(rows["heading"]), rows["heading"], np.nan)
    else:
        # Not p[t+1] - p[t-1], as in `group_order`: that holds half of the very turn that is to be explained.
        dx, dy = x - np.roll(x, 1), y - np.roll(y, 1)
        heading = np.where(follows & (dx * dx + dy * dy > still**2), np.arctan2(dy, dx), np.nan)
    return heading, np.where(np.roll(follows, -1), wrapped(np.roll(heading, -1) - heading), np.nan)


def _partners(group: np.ndarray, shuffle: str | None) -> np.ndarray:
    """For each moment, the moment that its neighbours are taken from. `group` is each moment's, in order."""
    moment = np.arange(len(group))
    if shuffle is None or not len(group):
        return moment
    length = np.bincount(group)
    first = length.cumsum() - length
    time = moment - first[group]
    if shuffle == "time":
        if length.max() < 2:
            raise InputError('shuffle="time" needs a record of at least two steps.')
        return np.where(length[group] > 1, first[group] + (time + length[group] // 2) % length[group], -1)
    if len(length) < 2:
        raise InputError('shuffle="group" needs at least two groups, in a `group` column. Use shuffle="time".')
    following = (group + 1) % len(length)
    return first[following] + time % length[following]


def _nearest(x: np.ndarray, y: np.ndarray, animal: np.ndarray, starts: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """For each row, the row of the closest other animal in its partner moment, or -1. Moments begin at `starts`."""
    nearest = np.full(len(x), -1)
    crowded = (np.diff(starts)[partners] > _CROWD) & (partners >= 0)
    _try_every_pair(x, y, animal, starts, np.where(crowded, -1, partners), nearest)
    for moment in np.flatnonzero(crowded):
        own, others = (slice(starts[at], starts[at + 1]) for at in (moment, partners[moment]))
        tree = KDTree(np.column_stack([x[others], y[others]]), balanced_tree=False, compact_nodes=False)
        first, second = tree.query(np.column_stack([x[own], y[own]]), k=2)[1].T + others.start
        nearest[own] = np.where(animal[first] == animal[own], second, first)
    return nearest


def _every_pair(
    x: np.ndarray, y: np.ndarray, animal: np.ndarray, starts: np.ndarray, partners: np.ndarray, nearest: np.ndarray
) -> None:
    for moment, partner in enumerate(partners):
        if partner < 0:
            continue
        for own in range(starts[moment], starts[moment + 1]):
            least = np.inf
            for other in range(starts[partner], starts[partner + 1]):
                square = (x[other] - x[own]) ** 2 + (y[other] - y[own]) ** 2
                if square < least and animal[other] != animal[own]:
                    least, nearest[own] = square, other


_try_every_pair = kernel(_every_pair, "nearest neighbour")
