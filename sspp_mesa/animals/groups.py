"""Real groups beside the evolved schools."""

from functools import cache

import numpy as np
import pandas as pd

from sspp_mesa import gallery
from sspp_mesa.analysis.animals import LEAST, TOO_FEW, block_median
from sspp_mesa.analysis.groups import group_order, tracked_headings
from sspp_mesa.errors import InputError
from sspp_mesa.tracks.scenes import Scene

SCHOOLS = ("any-size", "travel", "forage", "pursuit")
_MOST_FISH = 20
_MOST_POSITIONS = 100_000  # a longer recording is sampled in evenly spaced runs of frames


def compare_groups(scenes: list[Scene], body_length: float | None = None) -> pd.DataFrame:
    """Medians over frames, with 95% intervals, for each arena that holds a group and then each evolved school.

    Polarisation and milling need three moving animals, or both of a pair.
    """
    if body_length is not None and not 0 < body_length < np.inf:
        raise InputError(f"The body length cannot be {body_length}. Give a length above 0, in the file's units.")
    rows = []
    for scene in scenes:
        if scene.tracks["individual"].nunique() > 1:
            record = tracked_headings(_record(scene))
            order = group_order(record, least=2 if record.groupby("Step").size().median() < 3 else 3)
            if len(order := order[order["animals"] > 1]):
                rows.append(_row(scene.name, "tracked", order, body_length or np.nan, 1))
    if rows:
        fish = int(min(np.median([row["animals"] for row in rows]), _MOST_FISH))
        rows += [_school(name, fish) for name in SCHOOLS if name in gallery.names()]
    return pd.DataFrame(rows)


def _record(scene: Scene) -> pd.DataFrame:
    tracks = scene.tracks
    if (every := len(tracks) // _MOST_POSITIONS) > 1:
        tracks = tracks[pd.factorize(tracks["frame"], sort=True)[0] // 500 % every == 0]
    record = pd.DataFrame({"Step": tracks["frame"], "AgentID": pd.factorize(tracks["individual"])[0]})
    return record.assign(x=tracks["x"], y=tracks["y"])


def _row(name: str, kind: str, order: pd.DataFrame, body: float, file_unit: float) -> dict:
    """`body` and `file_unit` are lengths in the units of `order`, and NaN if unknown."""
    row = {"group": name, "kind": kind, "animals": order["animals"].median(), "frames": order["polarisation"].count()}
    apart = order["neighbour_distance"]
    measures = {"polarisation": order["polarisation"], "milling": order["milling"]}
    measures |= {"neighbour_distance_bodies": apart / body, "neighbour_distance_file_units": apart / file_unit}
    for measure, values in measures.items():
        middle, low, high = block_median(values.to_numpy())
        low, high = np.clip([low, high], 0, np.inf if "distance" in measure else 1)
        row |= {measure: middle, f"{measure}_low": low, f"{measure}_high": high}
    return row | {"note": TOO_FEW if row["frames"] < LEAST else ""}


@cache
def _school(name: str, fish: int) -> dict:
    """The gallery's champion, in groups of the animals' size, once they have had half a life to gather."""
    from sspp_mesa.models.school.kernels.recorder import record
    from sspp_mesa.models.school.settings import SchoolExperiment
    from sspp_mesa.models.school.starts import draw_starts

    champion = gallery.load(name)
    experiment = SchoolExperiment(**champion.settings)
    starts = draw_starts(experiment, 0, 10, fish)
    lives = record(experiment, champion.genome, starts, every=max(experiment.max_steps // 50, 1))
    settled = lives[lives.index.get_level_values("Step") >= experiment.max_steps / 2]
    return _row(name, "evolved", group_order(settled, least=2), 1, np.nan)
