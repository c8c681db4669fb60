"""How a group moves, for simulated fish and tracked animals alike.

A record is a frame like the DataCollector's. `Step` and `AgentID` are index levels or columns, beside `x` and `y`.
It may also have `z`, `heading` (radians) and `group`, which tells independent groups apart.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from sspp_mesa.errors import InputError
from sspp_mesa.geometry.angles import resultant_length

_TINY = np.finfo(float).tiny


@dataclass(frozen=True)
class Verdict:
    """What a group must do to school. Lengths are in body diameters."""

    polarisation: float = 0.85  # at least
    spread: float = 5.0  # at most, for five fish; it grows with the square root of their number
    straightness: float = 0.5  # at least
    speed: float = 0.3  # at least, as a share of top speed
    collisions: float = 0.05  # at most

    def criteria(self, measures: pd.DataFrame) -> pd.DataFrame:
        """Whether each row of `group_measures` passes each test. A measure that is NaN fails."""
        return pd.DataFrame(
            {
                "polarisation": measures["polarisation"] >= self.polarisation,
                "spread": measures["spread"] <= self.spread * np.sqrt(measures["animals"] / 5),
                "straightness": measures["straightness"] >= self.straightness,
                "speed": measures["speed"] >= self.speed,
                "collisions": measures["collisions"] <= self.collisions,
            }
        )


SCHOOLING = Verdict()


def group_order(record: pd.DataFrame, least: int = 3, body: float = 1.0) -> pd.DataFrame:
    """The group's state at each step. Polarisation and milling are NaN where fewer than `least` have a heading.

    With no `heading` column, the heading is that of p[t+1] - p[t-1]. An animal that is still, or was lost a step
    before or after, then has none: it counts for the distances, but not for polarisation or milling.

    - `animals`: how many have a position.
    - `polarisation`: the length of the mean unit heading, from 0 to 1.
    - `milling`: the size of the mean cross product of the horizontal unit vector from the centroid with the unit
      heading, from 0 to 1.
    - `neighbour_distance`: the mean distance to the nearest neighbour. NaN for a lone animal.
    - `spread`: the mean distance to the centroid.
    - `collisions`: the share of animals whose nearest neighbour is closer than `body`.
    - `shape`: the second principal axis over the longest. 0 is a line, and 1 a disc or a ball.
    - `thickness`, where there is a `z`: the shortest axis over the longest. 0 is a line or a sheet.
    """
    return _order(_rows(record), max(least, 1), body)


def group_measures(
    record: pd.DataFrame, top_speed: float = 0.2, body: float = 1.0, verdict: Verdict = SCHOOLING, settle: float = 0.5
) -> pd.DataFrame:
    """A row for each group, over its record after the first `settle` share of the steps.

    It has the means of `group_order`, and:

    - `straightness`: the centroid's net horizontal displacement over the animals' mean path, from 0 to 1.
    - `speed`: the mean horizontal speed, as a share of `top_speed` (length a step).
    - `schools`: whether the group passes every test of `verdict`. A lone animal never does.
    """
    rows = _rows(record)
    rows = rows if "group" in rows else rows.assign(group=0)
    steps = rows.groupby("group")["Step"]
    rows = rows[rows["Step"] >= (1 - settle) * steps.transform("min") + settle * steps.transform("max")]
    measures = _order(rows, 1, body).groupby("group").mean()

    # Summing the mean move lets animals come and go without shifting the centroid.
    moves = rows.groupby(["group", "AgentID"])[["x", "y", "Step"]].diff()
    moves["path"] = np.hypot(moves["x"], moves["y"])
    total = moves.groupby([rows["group"], rows["Step"].rename("at")]).mean().groupby("group").sum()
    measures["straightness"] = (np.hypot(total["x"], total["y"]) / total["path"]).fillna(0)
    measures["speed"] = (total["path"] / total["Step"]).fillna(0) / top_speed
    lengths = measures.assign(spread=measures["spread"] / body)
    return measures.assign(schools=verdict.criteria(lengths).all(axis=1) & (measures["animals"] > 1))


def positions(record: pd.DataFrame, *extra: str) -> pd.DataFrame:
    """The record's finite positions, animal by animal in time order, with any `extra` columns that it has.

    `gap` is the steps since that animal's last position, and NaN at its first.
    """
    names = [*record.index.names, *record.columns]
    if missing := [name for name in ("Step", "AgentID", "x", "y") if name not in names]:
        raise InputError(f"The record has no {' or '.join(missing)}. Group measures need Step, AgentID, x and y.")
    wanted = [name for name in ("group", "AgentID", "Step", "x", "y", "z", "heading", *extra) if name in names]
    rows = pd.DataFrame({n: (record[n] if n in record else record.index.get_level_values(n)).array for n in wanted})
    animal = [name for name in ("group", "AgentID") if name in rows]
    try:
        rows = rows.astype(dict.fromkeys(wanted[len(animal) + 1 :], float))
    except (TypeError, ValueError) as error:
        raise InputError(f"The record's {', '.join(wanted[len(animal) + 1 :])} must be numbers: {error}.") from None
    rows = rows[np.isfinite(rows[_axes(rows)]).all(axis=1)].sort_values([*animal, "Step"], ignore_index=True)
    gap = rows.groupby(animal)["Step"].diff()
    if (gap == 0).any():
        step, agent = (rows.at[(gap == 0).idxmax(), name] for name in ("Step", "AgentID"))
        raise InputError(f"Animal {agent} has two positions at step {step}. Tell groups apart with a `group` column.")
    return rows.assign(gap=gap)


def tracked_headings(record: pd.DataFrame) -> pd.DataFrame:
    """The record's `positions`, with a `heading` that tracking noise does not swamp.

    It is that of p[t+k] - p[t-k], for the least k of 1, 2, 4, ... 32 at which the animal has moved eight times the
    noise of that difference. An animal that is still, or is lost within those frames, has NaN.
    """
    rows = positions(record)
    gap, points = rows.pop("gap"), (rows["x"] + 1j * rows["y"]).to_numpy()
    piece, heading = np.cumsum((gap != gap.min()).to_numpy()), np.full(len(rows), np.nan)
    # Fourth differences hold little of any smooth movement, and 70 times the variance of white noise on each axis.
    rough = np.abs(np.diff(points, 4))[piece[4:] == piece[:-4]]
    noise = np.median(rough) / np.sqrt(70 * 2 * np.log(2)) if len(rough) else 0
    left = np.arange(len(rows))
    for k in 2 ** np.arange(6):
        left = left[(left >= k) & (left < len(rows) - k)]
        left = left[piece[left - k] == piece[left + k]]
        move = points[left + k] - points[left - k]
        moved = np.abs(move) > 8 * np.sqrt(2) * noise
        heading[left[moved]], left = np.angle(move[moved]), left[~moved]
    return rows.assign(heading=heading)


def _rows(record: pd.DataFrame) -> pd.DataFrame:
    """The record's `positions`, with the unit heading as `east` and `north`."""
    rows = positions(record)
    gap = rows.pop("gap")
    if "heading" in rows:
        return rows.assign(east=np.cos(rows["heading"]), north=np.sin(rows["heading"]))
    # A record that is sampled every few steps has the same least gap throughout; any longer gap is a loss.
    between = (gap == gap.min()) & (gap.shift(-1) == gap.min())
    dx, dy = ((rows[axis].shift(-1) - rows[axis].shift(1)).where(between) for axis in "xy")
    length = np.hypot(dx, dy)
    return rows.assign(east=dx / length, north=dy / length)


def _axes(rows: pd.DataFrame) -> list[str]:
    return ["x", "y", "z"] if "z" in rows else ["x", "y"]


def _order(rows: pd.DataFrame, least: int, body: float) -> pd.DataFrame:
    moments = rows.groupby([name for name in ("group", "Step") if name in rows])
    moment, animals = moments.ngroup().to_numpy(), moments.size()
    east, north = rows["east"].to_numpy(), rows["north"].to_numpy()
    headed = ~np.isnan(east)
    headings = np.bincount(moment, headed, len(animals))
    headings = np.where(headings >= least, headings, np.nan)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(moment, values, len(animals)) / animals.to_numpy()

    def headed_sum(values: np.ndarray) -> np.ndarray:
        return np.bincount(moment, np.where(headed, values, 0), len(animals))

    def headed_mean(values: np.ndarray) -> np.ndarray:
        return headed_sum(values) / headings

    offsets = [values - mean(values)[moment] for values in rows[_axes(rows)].to_numpy().T]
    x, y = (values - headed_mean(values)[moment] for values in offsets[:2])
    nearest = _nearest(moment, np.column_stack(offsets))
    variances = np.linalg.eigvalsh(np.transpose([[mean(a * b) for a in offsets] for b in offsets])).clip(0)
    axes = np.sqrt(variances[:, -2::-1] / np.maximum(variances[:, -1:], _TINY))
    return pd.DataFrame(
        {
            "animals": animals,
            "polarisation": resultant_length(headed_sum(east), headed_sum(north), headings),
            "milling": np.abs(headed_mean((x * north - y * east) / np.maximum(np.hypot(x, y), _TINY))),
            "neighbour_distance": mean(nearest),
            "spread": mean(np.sqrt(sum(offset**2 for offset in offsets))),
            "collisions": mean(nearest < body),
            **dict(zip(("shape", "thickness"), axes.T, strict=False)),
        }
    )


def _nearest(moment: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each point's distance to the closest other at the same moment. NaN where it is alone."""
    # One tree holds every moment, set further apart on an extra axis than any two animals are.
    apart = 8 * np.abs(offsets).max(initial=1)
    in_time = np.argsort(moment, kind="stable")  # neighbouring queries then share the cache
    points = np.column_stack([moment * apart, offsets])[in_time]
    tree = KDTree(points, balanced_tree=False, compact_nodes=False)
    distance = np.empty(len(points))
    distance[in_time] = tree.query(points, k=[2], distance_upper_bound=apart / 2)[0][:, 0]
    return np.where(np.isinf(distance), np.nan, distance)
