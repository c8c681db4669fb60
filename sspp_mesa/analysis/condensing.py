"""Many samples of a rule as a few weighted ones, so that a fit costs the same for any number."""

from typing import NamedTuple

import numpy as np

from sspp_mesa.analysis.tables import Bins, cell_of


class Samples(NamedTuple):
    """Distances in px, angles and turns in radians, and weights that are positive and sum to 1."""

    distance: np.ndarray
    angle: np.ndarray
    turn: np.ndarray
    weight: np.ndarray


def in_cells(samples: Samples, reach: float, bins: Bins) -> Samples:
    """The mean of each cell of distance and angle, unless the samples are fewer than the cells."""
    if len(samples.turn) <= np.prod(bins):
        return samples
    return _means(samples, cell_of(samples.distance, samples.angle, reach, bins))


def in_fitted_cells(samples: Samples, reach: float, bins: Bins, most: int) -> Samples:
    """The means of up to `most` cells. Those of `bins` are halved where that parts unlike turns, to keep edges."""
    if len(samples.turn) <= most:
        return samples
    pull = samples.weight * np.exp(1j * samples.turn)
    cell = np.unique(cell_of(samples.distance, samples.angle, reach, bins), return_inverse=True)[1]
    while (count := cell.max() + 1) < most:
        means, whole = _means(samples, cell), _sums(cell, pull)
        upper = np.array([samples.distance > means.distance[cell], samples.angle > means.angle[cell]])
        parts = np.array([_sums(cell, pull * side) for side in upper])
        gain = np.abs(parts) + np.abs(whole - parts) - np.abs(whole)
        halved = np.argsort(-gain.max(axis=0))[: min(count // 6 + 1, most - count)]
        moved = np.isin(cell, halved) & np.choose(gain.argmax(axis=0)[cell], upper)
        cell = np.unique(2 * cell + moved, return_inverse=True)[1]
        if cell.max() + 1 == count:
            break
    return _means(samples, cell)


def _sums(cell: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(cell, values.real) + 1j * np.bincount(cell, values.imag)


def _means(samples: Samples, cell: np.ndarray) -> Samples:
    distance, angle, turn, weight = samples
    sums = np.array([np.bincount(cell, weight * each) for each in (distance, angle, np.sin(turn), np.cos(turn), 1)])
    distance, angle, sines, cosines, weight = sums[:, sums[-1] > 0]
    return Samples(distance / weight, angle / weight, np.arctan2(sines, cosines), weight)
