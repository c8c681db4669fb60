"""Real groups beside the evolved schools."""

from functools import cache

import numpy as np
import pandas as pd

from sspp_mesa import gallery
from sspp_mesa.analysis.animals import block_median
from sspp_mesa.analysis.groups import group_order
from sspp_mesa.errors import InputError
from sspp_mesa.tracks.scenes import Scene

SCHOOLS = ("any-size", "travel", "forage", "pursuit")
MEASURES = ("polarisation", "milling", "neighbour_distance")
_MOST_FISH = 20
_MOST_POSITIONS = 300_000  # a longer recording is sampled in evenly spaced runs of frames


def compare_groups(scenes: list[Scene], body_length: float | None = None) -> pd.DataFrame:
    """Medians over frames, with 95% intervals, for each arena that holds a group and then each evolved school.

    Polarisation and milling need three moving animals. Neighbour distance is in `distance_unit`.
    """
    if body_length is not None and not 0 < body_length < np.inf:
        raise InputError(f"The body length cannot be {body_length}. Give a length above 0, in the file's units.")
    rows = []
    for scene in scenes:
        if scene.tracks["individual"].nunique() > 1:
            order = group_order(record := _record(scene))
            if order.empty:  # a pair has only a distance
                order = group_order(record, least=0).query("animals > 1").assign(polarisation=np.nan, milling=np.nan)
            if len(order):
                order = order.assign(neighbour_distance=order["neighbour_distance"] / (body_length or 1))
                rows.append(_row(scene.name, "tracked", order, "bodies" if body_length else "the file's"))
    if rows:
        fish = int(np.clip(np.median([row["animals"] for row in rows]), 3, _MOST_FISH))
        rows += [_school(name, fish) for name in SCHOOLS if name in gallery.names()]
    return pd.DataFrame(rows)


def _record(scene: Scene) -> pd.DataFrame:
    tracks = scene.tracks
    record = pd.DataFrame({"Step": tracks["frame"], "AgentID": pd.factorize(tracks["individual"])[0]})
    record = record.assign(x=tracks["x"], y=tracks["y"])
    if (every := len(record) // _MOST_POSITIONS) > 1:
        record = record[pd.factorize(record["Step"], sort=True)[0] // 50 % every == 0]
    return record


def _row(name: str, kind: str, order: pd.DataFrame, unit: str) -> dict:
    row = {"group": name, "kind": kind, "animals": order["animals"].median(), "frames": order["polarisation"].count()}
    for measure in MEASURES:
        middle, low, high = block_median(order[measure].to_numpy())
        low, high = np.clip([low, high], 0, np.inf if measure == "neighbour_distance" else 1)
        row |= {measure: middle, f"{measure}_low": low, f"{measure}_high": high}
    return row | {"distance_unit": unit}


@cache
def _school(name: str, fish: int) -> dict:
    """The gallery's champion, in groups of the animals' size, once they have had half a life to gather."""
    from sspp_mesa.models.school.kernels.recorder import record
    from sspp_mesa.models.school.settings import SchoolExperiment
    from sspp_mesa.models.school.starts import draw_starts

    champion = gallery.load(name)
    experiment = SchoolExperiment(**champion.settings)
    lives = record(
        experiment, champion.genome, draw_starts(experiment, 0, 10, fish), max(experiment.max_steps // 50, 1)
    )
    settled = lives[lives.index.get_level_values("Step") >= experiment.max_steps / 2]
    return _row(name, "evolved", group_order(settled), "bodies")
