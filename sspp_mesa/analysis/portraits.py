"""How alike two movers are: four histograms of each, and one distance between them."""

import numpy as np
import pandas as pd

from sspp_mesa.analysis.tables import REACH
from sspp_mesa.geometry.angles import wrapped

_TURN_EDGES = (-180, -90, -45, -25, -12, -4, 4, 12, 25, 45, 90, 180)
_NEAR = 0.2  # R
EDGES = {
    "distance to the wall": (0, 0.03, 0.06, 0.1, 0.15, 0.22, 0.3, 0.45, 0.65, 1),  # R
    "angle to the wall": (0, 30, 55, 70, 80, 90, 100, 110, 125, 150, 180),  # degrees, to either side
    "turns near the wall": _TURN_EDGES,  # degrees; positive is away from the wall
    "turns in the open": _TURN_EDGES,
}

Portrait = dict[str, np.ndarray]  # for each of `EDGES`, the share of steps in each bin


def bins_of(steps: pd.DataFrame) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each of `EDGES`, the rows that count in it and the bin of each.

    It takes `wall_distance` (px, in an arena whose R is 300), `wall_angle` and `turn` (radians).
    """
    distance, angle = steps["wall_distance"].to_numpy() / REACH, steps["wall_angle"].to_numpy()
    away = np.degrees(wrapped(steps["turn"].to_numpy() * np.sign(angle)))
    every, near = np.arange(len(steps)), distance < _NEAR
    measured = (distance, every), (np.degrees(np.abs(angle)), every), (away, every[near]), (away, every[~near])
    return {
        name: (rows, np.digitize(values[rows], edges[1:-1]))
        for (name, edges), (values, rows) in zip(EDGES.items(), measured, strict=True)
    }


def portrait(steps: pd.DataFrame) -> Portrait:
    """The histograms of `bins_of`."""
    return {name: histogram(name, bins) for name, (_, bins) in bins_of(steps).items()}


def histogram(name: str, bins: np.ndarray) -> np.ndarray:
    """The share of `bins` in each bin of that one of `EDGES`. None is quite 0."""
    counts = np.bincount(bins, minlength=len(EDGES[name]) - 1) + 0.01
    return counts / counts.sum()


def differences(one: Portrait, other: Portrait) -> dict[str, float]:
    """The Hellinger distance of each histogram: 0 if they are the same, and 1 if they do not overlap."""
    return {name: float(np.linalg.norm(np.sqrt(one[name]) - np.sqrt(other[name])) / np.sqrt(2)) for name in EDGES}


def distance_between(one: Portrait, other: Portrait) -> float:
    """The root mean square of the `differences`."""
    return float(np.sqrt(np.mean(np.square(list(differences(one, other).values())))))
