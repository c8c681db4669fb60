"""A stretch of path as a few dozen numbers, by which an animal's movement is matched to agents'.

None depends on speed or on detail below half a step, and a mirror image gives the same numbers.
"""

from itertools import pairwise

import numpy as np
import pandas as pd

TURN_EDGES = (0, 4, 8, 15, 30, 60, 100, 140, 165, 180)  # degrees
WALL_EDGES = (0, 0.05, 0.1, 0.2, 0.35, 0.55, 0.75, 1)  # shares of R
BANDS = ("within 1 step", "1 to 2 steps", "2 to 4 steps", "over 4 steps")


def movement_measures(steps: pd.DataFrame, speed: float, half_steps: int, radius: float = 300.0) -> dict[str, float]:
    """From a row a turn (piece, x, y, heading, turn, wall_distance, wall_angle), with steps `speed` px long.

    `half_steps` is how many steps of half that length the same path gives. Every measure is finite, even with no
    rows: an animal that only shuttles to and fro may never get a whole step away.
    """
    piece, x, y, heading, turn, distance, angle = (
        steps[name].to_numpy() for name in ("piece", "x", "y", "heading", "turn", "wall_distance", "wall_angle")
    )
    size, left, wall_side = np.abs(turn), np.sin(turn), np.sin(angle)
    measures = {
        "whole steps per two half steps": 2 * len(turn) / max(half_steps, 1),
        "log mean squared turn": np.log(_mean(turn**2, np.pi**2) + 1e-3),
        "bias to one side": abs(_mean(left)) / np.sqrt(_mean(left**2) + 1e-4),
        "bias to one way round": abs(_mean(wall_side)),
        "headings along the axes": _mean(np.cos(4 * heading)),
    }
    # Square roots give rare and common bins a like sampling error.
    for (low, high), share in zip(pairwise(TURN_EDGES), _shares(np.degrees(size), TURN_EDGES), strict=True):
        measures[f"root share of turns of {low} to {high}°"] = np.sqrt(share)
    for (near, far), share in zip(pairwise(WALL_EDGES), _shares(distance / radius, WALL_EDGES), strict=True):
        measures[f"root share at {near} to {far} R from the wall"] = np.sqrt(share)

    band = np.searchsorted([1, 2, 4], distance / speed)
    for i, name in enumerate(BANDS):
        here = band == i
        ahead = here & (np.abs(angle) < np.pi / 2)
        usual = _mean(size, np.pi)
        measures[f"log turn size heading in, {name} from the wall"] = np.log(_mean(size[ahead], usual) + 0.02)
        measures[f"log turn size heading out, {name} from the wall"] = np.log(_mean(size[here & ~ahead], usual) + 0.02)
        measures[f"turning away, {name} from the wall"] = _agreement(left[here], wall_side[here])
        measures[f"alignment with the wall, {name} from it"] = _mean(-np.cos(2 * angle[here]))

    for lag in (1, 2, 3, 6):
        joined = piece[lag:] == piece[:-lag]
        for name, values in (("turn", left - _mean(left)), ("turn size", size - _mean(size))):
            measures[f"{name} autocorrelation at lag {lag}"] = _agreement(values[lag:][joined], values[:-lag][joined])
    for lag in (4, 12):
        joined = piece[lag:] == piece[:-lag]
        net = np.hypot(x[lag:] - x[:-lag], y[lag:] - y[:-lag])[joined]
        measures[f"straightness over {lag} steps"] = _mean(net / (lag * speed))
    # Tracking noise swamps the turns of a smooth mover. Those between longer chords keep its own.
    for lag in (2, 4):
        chord = (x[lag:] - x[:-lag]) + 1j * (y[lag:] - y[:-lag])
        bend = np.abs(np.angle(chord[lag:] * chord[:-lag].conj()))[piece[2 * lag :] == piece[: -2 * lag]]
        measures[f"log mean squared turn between chords of {lag} steps"] = np.log(_mean(bend**2, 1) + 1e-3)
        measures[f"mean log turn between chords of {lag} steps"] = _mean(np.log(bend + 0.02))
    for (low, high), share in zip(pairwise(TURN_EDGES), _shares(np.degrees(bend), TURN_EDGES), strict=True):
        measures[f"root share of turns of {low} to {high}° between chords of {lag} steps"] = np.sqrt(share)

    cell = (np.floor(x / (radius / 10)) * 1000 + np.floor(y / (radius / 10))).astype(np.int64)
    for span in (60, 250, 2000):
        visits = np.unique(cell + np.arange(len(cell)) // span * 10**7)
        measures[f"new cells a step, over {span} steps"] = len(visits) / (len(cell) + 5)

    state = (
        np.searchsorted([0.5, 1, 1.5, 2, 3, 5], distance / speed) * 16 + ((angle + np.pi) * 8 / np.pi).astype(int) % 16
    )
    for name, rows in (("near", band < 2), ("far", band >= 2)):
        measures[f"turns explained by the wall, {name}"] = _explained(np.exp(1j * turn[rows]), state[rows])
    return measures


def _mean(values: np.ndarray, prior: float = 0.0) -> float:
    """Drawn towards `prior` as if by three more samples, so that a handful says little."""
    return float((values.sum() + 3 * prior) / (len(values) + 3))


def _shares(values: np.ndarray, edges: tuple[float, ...]) -> np.ndarray:
    return np.bincount(np.searchsorted(edges[1:-1], values), minlength=len(edges) - 1) / (len(values) + 1)


def _agreement(a: np.ndarray, b: np.ndarray) -> float:
    """An uncentred correlation, from -1 to 1, drawn towards 0 when there are few samples."""
    return float(a @ b / np.sqrt((a @ a) * (b @ b) + 1e-9) * len(a) / (len(a) + 20))


def _explained(turn: np.ndarray, state: np.ndarray) -> float:
    """The share of the turns' variance that the state explains, each turn being predicted from the others."""
    if len(turn) < 2:
        return 0.0
    turn = turn - turn.mean()
    sums = np.bincount(state, turn.real) + 1j * np.bincount(state, turn.imag)
    error = turn - (sums[state] - turn) / np.bincount(state)[state]
    return float(1 - (np.vdot(error, error).real + 1e-3) / (np.vdot(turn, turn).real + 1e-3))
