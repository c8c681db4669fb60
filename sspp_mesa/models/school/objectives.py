"""What a group's life is worth. An objective takes a `Track`, sampled every ten steps, and gives a score a life.

The first sample is the start, which no mean includes. Only `gaussians` and `staged` mention heading.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from sspp_mesa.geometry.angles import resultant_length, wrapped
from sspp_mesa.models.school.motion import DEPTH, TOP_SPEED
from sspp_mesa.models.school.settings import ARGUMENTS, SAMPLE_EVERY, SchoolExperiment
from sspp_mesa.models.school.track import Neighbours, Track, first_visits, neighbours, pursuer_distance
from sspp_mesa.models.user_code import UserCode

EDGE = 2.0  # closer than this to the surface or the bed is penalised
PURSUER_LEAVES = 200  # step
PURSUER_SPEED = 0.08
PURSUER_HAZARD = 0.06  # a sample, at no distance; at a third of this, fish settle for circling round the pursuer


def score_lives(track: Track, experiment: SchoolExperiment) -> np.ndarray:
    """Each life's score, less the penalty for time at the surface or the bed."""
    objective = experiment.objective
    score = _users(track, objective) if isinstance(objective, UserCode) else OBJECTIVES[objective](track, experiment)
    if experiment.surface_penalty:
        score = score - np.abs(score) * experiment.surface_penalty * _mean(at_edge(track.z))
    return score


def at_edge(z: Any) -> Any:
    """Whether each height is at the surface or the bed, where a group has only two dimensions to manage."""
    return (z < EDGE) | (z > DEPTH - EDGE)


def disperse(track: Track, experiment: SchoolExperiment) -> np.ndarray:
    """The mean distance to the nearest neighbour. A lone fish scores 0."""
    return _mean(neighbours(track).distance) if track.x.shape[1] > 1 else np.zeros(len(track.x))


def aggregate(track: Track, experiment: SchoolExperiment) -> np.ndarray:
    """Minus the mean distance to the nearest neighbour."""
    return -disperse(track, experiment)


def gaussians(track: Track, experiment: SchoolExperiment) -> np.ndarray:
    """The paper's attempt: reward the right distance, the group's speed, a good speed, and the neighbour's heading."""
    return _mean(_four_gaussians(track))


def staged(track: Track, experiment: SchoolExperiment) -> np.ndarray:
    """Up to 0.5 for gathering. From when every fish is first near the centroid, 0.5 and up to 0.5 for the Gaussians."""
    distance = _lengths(_offsets(track))
    together = distance.max(axis=1, keepdims=True) <= 5 * np.sqrt(track.x.shape[1] / 5)
    gathered = np.logical_or.accumulate(together, axis=2)
    return _mean(np.where(gathered, 1 + _four_gaussians(track), _closeness(distance)) / 2)


def travel(track: Track, experiment: SchoolExperiment) -> np.ndarray:
    """How far the centroid gets, as a share of the most that it could, times how close the fish keep untouched."""
    dx, dy = ((axis[:, :, -1] - axis[:, :, 0]).mean(axis=1) for axis in (track.x, track.y))
    progress = np.sqrt(dx * dx + dy * dy) / (TOP_SPEED * SAMPLE_EVERY * (track.x.shape[2] - 1))
    offsets = _offsets(track)
    untouched = (neighbours(track).distance >= 1).mean(axis=1, keepdims=True)
    together = untouched**experiment.crowding * _closeness(_lengths(offsets))
    if experiment.roundness:
        together *= 1 - experiment.roundness * (1 - _roundness(offsets))
    return progress * _mean(together)


def food(track: Track, experiment: SchoolExperiment) -> np.ndarray:
    """The share of samples at which a fish is the first in its cell."""
    return _eaten(track).mean(axis=2).mean(axis=1)


def risk(track: Track, experiment: SchoolExperiment) -> np.ndarray:
    """The mean chance of being alive, where being alone is dangerous and so is touching."""
    return _survival(_hazard(neighbours(track), 0.05)).mean(axis=2).mean(axis=1)


def forage(track: Track, experiment: SchoolExperiment) -> np.ndarray:
    """Food, counted by the chance of being alive to eat it."""
    return (_survival(_hazard(neighbours(track), 0.05)) * _eaten(track)).mean(axis=2).mean(axis=1)


def pursuit(track: Track, experiment: SchoolExperiment) -> np.ndarray:
    """The mean chance of being alive, with a slow pursuer that no fish can sense."""
    hazard, leaves = _hazard(neighbours(track), 0.02), PURSUER_LEAVES // SAMPLE_EVERY
    away = pursuer_distance(track.x[:, :, leaves:], track.y[:, :, leaves:], PURSUER_SPEED * SAMPLE_EVERY)
    hazard[:, :, leaves - 1 :] += PURSUER_HAZARD / (1 + away / 5)
    return _survival(hazard).mean(axis=2).mean(axis=1)


OBJECTIVES: dict[str, Callable[[Track, SchoolExperiment], np.ndarray]] = {
    objective.__name__: objective
    for objective in (disperse, aggregate, gaussians, staged, travel, food, risk, forage, pursuit)
}


def _users(track: Track, code: UserCode) -> np.ndarray:
    """The mean of a user's function, and `food` for its `cells`. NaN where a stored run's code is absent."""
    if not code.is_loaded:
        return np.full(len(track.x), np.nan)
    near, (_, fish, samples) = neighbours(track), track.x.shape
    east, north = (part(track.heading).sum(axis=1, keepdims=True) for part in (np.cos, np.sin))
    values = track._asdict() | {
        "age": SAMPLE_EVERY * np.arange(samples),
        "neighbour_distance": near.distance,
        "neighbour_angle": wrapped(near.heading - track.heading),
        "company": near.company,
        "centre_distance": _lengths(_offsets(track)),
        "polarisation": resultant_length(east, north, fish),
    }
    after_start = [np.broadcast_to(values[name], track.x.shape)[:, :, 1:] for name in ARGUMENTS]
    points = code.apply(ARGUMENTS, after_start).mean(axis=2, dtype=float).mean(axis=1)
    return points + code.cells * _eaten(track).mean(axis=2).mean(axis=1) if code.cells else points


def _eaten(track: Track) -> np.ndarray:
    return first_visits(track.x[:, :, 1:], track.y[:, :, 1:])


def _mean(values: np.ndarray) -> np.ndarray:
    """Over samples, then fish: the order of the sums is then the same however many lives are scored together."""
    return values[:, :, 1:].mean(axis=2, dtype=float).mean(axis=1)


def _offsets(track: Track) -> list[np.ndarray]:
    return [(axis - axis.mean(axis=1, keepdims=True)).astype(np.float32) for axis in track[:3]]


def _lengths(offsets: list[np.ndarray]) -> np.ndarray:
    x, y, z = offsets
    return np.sqrt(x * x + y * y + z * z)


def _closeness(distance: np.ndarray) -> np.ndarray:
    """1 for fish at one point, and 1/2 where their mean distance from the centroid is 5 × sqrt(fish / 5)."""
    return 1 / (1 + distance.mean(axis=1, keepdims=True) ** 2 / (5 * distance.shape[1]))


def _roundness(offsets: list[np.ndarray]) -> np.ndarray:
    """0 for a line, and 1 for a disc or anything rounder. It needs the covariance's invariants, not its axes."""
    xx, yy, zz, xy, xz, yz = (
        (offsets[a] * offsets[b]).mean(axis=1, keepdims=True)
        for a, b in ((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2))
    )
    minors = xx * yy + xx * zz + yy * zz - xy * xy - xz * xz - yz * yz
    return (2 * np.sqrt(minors.clip(0)) / (xx + yy + zz + 1e-12)).clip(max=1)


def _four_gaussians(track: Track) -> np.ndarray:
    near, speed = neighbours(track), (track.speed / TOP_SPEED).astype(np.float32)
    angle = np.pi - np.abs(np.pi - np.abs(track.heading.astype(np.float32) - near.heading))
    errors = (near.distance - 2.5) / 1.5, (speed - speed.mean(axis=1, keepdims=True)) / 0.1, (speed - 0.75) / 0.25
    # The cap keeps far tails from becoming denormal numbers, which are slow.
    first, *others = (np.exp(np.minimum(error * error, 160) * -0.5) for error in (*errors, angle / 0.5))
    return sum(others, start=first) / np.float32(4)


def _hazard(near: Neighbours, when_alone: float) -> np.ndarray:
    """For each sample after the start."""
    return when_alone / (1 + near.company[:, :, 1:]) ** 2 + np.float32(0.02) * (near.distance[:, :, 1:] < 1)


def _survival(hazard: np.ndarray) -> np.ndarray:
    return np.exp(-hazard.cumsum(axis=2)).astype(float)
