"""Attraction and alignment in tracked groups, against shuffled partners, and in evolved groups measured alike.

A heading from one frame to the next is mostly tracking noise. So a group is looked at once in the time that its
animals usually need for a step, and a turn is the change of heading from one such move to the next.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from sspp_mesa import gallery
from sspp_mesa.analysis.animals import NEAR, TOO_FEW
from sspp_mesa.analysis.neighbours import neighbour_turns
from sspp_mesa.analysis.pairs import neighbour_pairs
from sspp_mesa.analysis.responses import BLOCKS, RINGS, neighbour_reach, neighbour_responses
from sspp_mesa.animals.nulls import NOT_SHOWN
from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.tracks.cleaning import individual_rows, usual_wait
from sspp_mesa.tracks.loading import Recordings
from sspp_mesa.tracks.scenes import Scene
from sspp_mesa.tracks.tanks import RADIUS

CHAMPIONS = ("hunter", "safe")  # a school, and its control that evolved with no danger
ALL = "all animals"
LEAST_TURNS = 500
_ANGLE_OF = {"attraction": "bearing", "alignment": "relative_heading"}
_VERDICTS = {"attraction": ("attracted", "repelled"), "alignment": ("aligns", "turns against")}
_CURVE_RINGS = 6  # fewer than a map has, so that each can bear a verdict
_WHEN_AND_WHO = ["Step", "AgentID"]
_SHORTEST_MOVE = 0.25  # of a step: a shorter one has no heading
_MOST_TURNS, _EVOLVED_TURNS, _MOST_AGENTS = 50_000, 30_000, 50


@dataclass(frozen=True)
class Neighbours:
    """Rows are for each treatment's animals (`kind` "tracked"), and then for each of `CHAMPIONS` ("evolved")."""

    responses: pd.DataFrame  # for each part, a row for all distances (NaN) and one for each ring, with a verdict
    maps: pd.DataFrame  # a row for each part and cell of distance and angle
    unit: str  # of distances: "r", or "bodies"
    coarse: bool  # whether a step is longer than the usual distance to a neighbour


def measure_neighbours(
    recordings: Recordings, steps: pd.DataFrame, step: float, body_length: float | None = None
) -> Neighbours | None:
    """None if no treatment has `LEAST_TURNS` in open water with a neighbour.

    `steps` are those of a `Measurement`, `step` is a share of R, and `body_length` is in the files' units.
    """
    frames_a_step = steps["frame"].diff()[steps["piece"].diff() == 0].groupby(steps["recording"].cat.codes).median()
    found, sizes, bodies = [], [], []
    for (number, animals), scene in zip(recordings.animals.groupby("scene"), recordings.scenes, strict=True):
        if len(animals) > 1 and number in frames_a_step:
            body = body_length * RADIUS / scene.tank.radius if body_length else RADIUS
            record = _sampled(scene, frames_a_step[number], _SHORTEST_MOVE * step * RADIUS)
            if record["Step"].nunique() > 1:
                treatments = animals["treatment"].astype(object).fillna(ALL).to_numpy()
                found.append([each.assign(name=treatments[each["AgentID"]]) for each in _pairs(record, body)])
                sizes.append(record.groupby("Step").size().median())
                bodies.append(body)
    if not found:
        return None
    pairs, null = (pd.concat(each, ignore_index=True) for each in zip(*found, strict=True))
    tables = [
        _tables(name, "tracked", own, null[null["name"] == name])
        for name, own in pairs.groupby("name", sort=False)
        if len(own) >= LEAST_TURNS and own["distance"].any()
    ]
    if not tables:
        return None
    agents, length = int(np.clip(np.median(sizes), 2, _MOST_AGENTS)), float(step * RADIUS / np.median(bodies))
    tables += [_evolved(name, agents, length, bool(body_length)) for name in CHAMPIONS]
    unit = "bodies" if body_length else "r"
    responses, maps = (
        pd.concat(each, ignore_index=True).rename(columns={"distance": f"distance_{unit}"})
        for each in zip(*tables, strict=True)
    )
    return Neighbours(responses, maps, unit, bool(length > pairs["distance"].median()))


def _sampled(scene: Scene, frames: float, shortest: float) -> pd.DataFrame:
    """The scene's record about once in so many `frames`, in model px, with the `turn` that each animal makes next.

    An error in a heading is undone by the next turn, which in a school looks like alignment. So wherever a step has
    several frames, turns are taken one frame later than places and headings, and share none of their noise.
    """
    trail, frame = scene.trail, scene.tracks["frame"].to_numpy()
    animal = np.searchsorted([rows.start for rows in individual_rows(scene.tracks)], trail.starts, "right") - 1
    wait = usual_wait(np.delete(np.diff(frame), trail.starts[1:] - 1))
    lag = max(round(frames / wait), 1)
    moment, late = np.divmod(frame - frame.min(), lag * wait)
    rows = np.flatnonzero(late < wait)
    piece, later = np.searchsorted(trail.starts, rows, "right") - 1, rows + (lag > 1)
    follows = np.diff(piece, prepend=-1) == 0

    def headings(at: np.ndarray) -> np.ndarray:
        move = np.diff(trail.x.take(at, mode="clip") + 1j * trail.y.take(at, mode="clip"), prepend=0)
        unbroken = follows & (at < np.append(trail.starts, len(frame))[piece + 1])
        return np.where(unbroken & (np.abs(move) > shortest), np.angle(move), np.nan)

    record = {"Step": moment[rows], "AgentID": animal[piece], "x": trail.x[rows], "y": trail.y[rows]}
    record |= {"heading": headings(rows), "turn": wrapped(np.diff(headings(later), append=np.nan))}
    record["wall_distance"] = scene.wall_distance[rows] * RADIUS if scene.has_wall else np.inf
    return pd.DataFrame(record).drop_duplicates(_WHEN_AND_WHO)


def _pairs(record: pd.DataFrame, unit: float) -> Iterator[pd.DataFrame]:
    """With real partners, and shuffled ones. Near a wall a school turns in file, which no shuffle would show."""
    for shuffle in (None, "time"):
        pairs = neighbour_pairs(record, unit, NEAR / unit, shuffle=shuffle)
        if "turn" in record:
            pairs = pairs.drop(columns="turn").merge(record[[*_WHEN_AND_WHO, "turn"]], "left", _WHEN_AND_WHO)
        yield pairs.dropna(subset=["turn", "bearing", "relative_heading"])


@lru_cache(16)
def _evolved(name: str, agents: int, length: float, in_bodies: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A champion's clones at steps of about `length`. They have no hunter, since fleeing one looks like alignment."""
    from sspp_mesa.models.group.problem import record
    from sspp_mesa.models.group.settings import GroupExperiment
    from sspp_mesa.models.group.starts import draw_starts

    world = GroupExperiment()
    unit, moments = world.body if in_bodies else RADIUS, 100
    every = int(np.clip(round(length * unit / world.speed), 1, 100))
    starts = draw_starts(world, 0, -(-_EVOLVED_TURNS // (agents * moments)), agents)
    lives = record(world, gallery.load(name).genome, starts, every * moments, every)
    return _tables(name, "evolved", *_pairs(lives[["x", "y", "wall_distance"]], unit))


def _tables(name: str, kind: str, pairs: pd.DataFrame, null: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    pairs, null = (each.iloc[:: len(each) // _MOST_TURNS + 1] for each in (pairs, null))
    reach, who = neighbour_reach(pairs, None), {"name": name, "kind": kind}
    maps = []
    for part, angle in _ANGLE_OF.items():
        grid = neighbour_turns(pairs, null, ("distance", angle), part, reach, RINGS)
        cells = who | {"part": part, "distance": grid["distance"], "angle_deg": np.degrees(grid[angle])}
        for prefix in ("", "null_"):
            cells[f"{prefix}turns"], cells[f"{prefix}turn_deg"] = (
                grid[f"{prefix}count"],
                np.degrees(grid[f"{prefix}turn"]),
            )
        maps.append(pd.DataFrame(cells))
    rings = _with_means(neighbour_responses(pairs, null, reach, _CURVE_RINGS))
    table = who | {"part": rings["part"], "distance": rings["distance"], "verdict": _verdicts(rings)}
    for prefix in ("", "null_"):
        strength, half = rings[f"{prefix}strength"], stdtrit(BLOCKS - 1, 0.975) * rings[f"{prefix}error"]
        degrees = {"strength": strength, "low": strength - half, "high": strength + half}
        table[f"{prefix}turns"] = rings[f"{prefix}count"]
        table |= {f"{prefix}{column}_deg": np.degrees(values) for column, values in degrees.items()}
    return pd.DataFrame(table), pd.concat(maps)


def _with_means(rings: pd.DataFrame) -> pd.DataFrame:
    """Each part's mean over its rings, before them. The null's rings get the same weights as the real ones."""
    parts = []
    for part, own in rings.groupby("part", sort=False):
        counts = own["count"].where(own["error"].notna())
        weights, mean = counts / counts.sum(), {"part": part, "distance": np.nan}
        for prefix in ("", "null_"):
            mean[f"{prefix}count"] = own[f"{prefix}count"].sum()
            mean[f"{prefix}strength"] = (weights * own[f"{prefix}strength"]).sum(min_count=1)
            mean[f"{prefix}error"] = np.sqrt(((weights * own[f"{prefix}error"]) ** 2).sum(min_count=1))
        parts += [mean, *own.to_dict("records")]
    return pd.DataFrame(parts)


def _verdicts(rings: pd.DataFrame) -> np.ndarray:
    """A row shows an effect if it is beyond both zero and any null. The mean has half of the 5% of false alarms."""
    strength, error = rings["strength"], rings["error"]
    margin = stdtrit(BLOCKS - 1, 1 - 0.0125 / np.where(rings["distance"].isna(), 1, _CURVE_RINGS))
    beyond = np.sign(strength) * (strength - rings["null_strength"]) / np.hypot(error, rings["null_error"])
    shown = np.fmin(strength.abs() / error, beyond) > margin
    words = [_VERDICTS[part][int(value < 0)] for part, value in zip(rings["part"], strength, strict=True)]
    return np.select([(strength + error).isna(), shown], [TOO_FEW, words], NOT_SHOWN)
