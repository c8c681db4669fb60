"""What each situation is worth to an animal that looks ahead, by maximum-entropy control (Ziebart 2008).

    worth = reward(distance) + foresight × log Σ body(turn) × inside(landing) × exp(worth(landing))

Like an agent, this animal knows only the closest wall. In a circle that is all there is to know. Elsewhere the sum is
averaged over several places at each distance, so the cost does not grow with the arena.
"""

from functools import lru_cache

import numpy as np
import shapely
from scipy.linalg import circulant

from sspp_mesa.analysis.choices import CHOICES, TURNS, Body, stays_inside
from sspp_mesa.animals.inference.grid import ANGLES, DISTANCES, SHAPE, landings
from sspp_mesa.geometry.arenas import Arena
from sspp_mesa.geometry.finding import closest_wall
from sspp_mesa.models.wall.settings import PLACES
from sspp_mesa.tracks.tanks import RADIUS

_SPOTS = 7  # at each distance; a prime, so that they fall differently along each side of a regular shape
_SETTLED, _MOST_SWEEPS = 2e-3, 80  # nats
# Steps cut the corners of a path, and so end less often than it does within this share of a step of the wall. The first
# reward is for that rim, so that it does not pass for a dislike of the wall.
_RIM = 0.15
REWARDS = len(PLACES) + 1
_LEAST_CHANCE = 1e-7  # of a turn, so that a wall dead ahead has a finite cost


def place_shares(distance: np.ndarray) -> np.ndarray:
    """(places, distances): how much the value at each of `PLACES` counts at these distances, in R."""
    return np.array([np.interp(distance, PLACES, one) for one in np.eye(len(PLACES))])


class Foresight:
    """For one arena and one length of step (px)."""

    def __init__(self, arena: Arena, step: float) -> None:
        here = np.array([_spots(arena, distance * RADIUS) for distance in DISTANCES])
        normal = closest_wall(arena, here.real.ravel(), here.imag.ravel())[1].reshape(here.shape)
        # The axes are heading, distance and spot, so that the sum over turns is one matrix product.
        self._read, room = landings(arena, here, normal + ANGLES[:, None, None], step)
        self._inside = stays_inside(room / step).astype(np.float32) + np.float32(1e-20)
        rim = np.maximum(1 - DISTANCES * RADIUS / (_RIM * step), 0)
        self._shares = np.column_stack([rim, place_shares(DISTANCES).T]).astype(np.float32)

    def worth(self, body: Body, foresight: float, reward: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The flattened table, in nats, and its slopes along the body's six values, `foresight` and each `reward`."""
        density = body.density(TURNS) * (2 * np.pi / CHOICES)
        turning = circulant(density[0] + _LEAST_CHANCE).astype(np.float32)
        widening = np.vstack([circulant(each) for each in density[2:]]).astype(np.float32)
        gain, foresight = (self._shares @ reward).astype(np.float32)[:, None], float(foresight)
        worth = np.broadcast_to(gain, SHAPE)
        for sweeps in range(1, _MOST_SWEEPS + 1):  # noqa: B007
            ahead = (self._read @ worth.ravel()).reshape(self._inside.shape)
            top = ahead.max(axis=0)
            weights = (self._inside * np.exp(np.maximum(ahead - top, -30))).reshape(CHOICES, -1)
            total = turning @ weights
            promise = (np.log(total).reshape(ahead.shape) + top).mean(axis=2).T
            promise -= promise.mean()  # only differences count, and they settle sooner than the level does
            worth, before = gain + foresight * promise, worth
            if np.abs(worth - before).max() < _SETTLED:
                break

        direct = np.zeros((*SHAPE, 7 + REWARDS), np.float32)
        direct[..., :6] = (
            foresight * ((widening @ weights).reshape(6, *total.shape) / total).reshape(6, *ahead.shape).mean(axis=3).T
        )
        direct[..., 6], direct[..., 7:] = promise, self._shares[:, None]
        slopes, passed_on = direct, (foresight / ahead.shape[2] / total).reshape(*ahead.shape, 1)
        for _ in range(sweeps):
            onward = weights.reshape(-1, 1) * (self._read @ slopes.reshape(worth.size, -1))
            expected = (turning @ onward.reshape(CHOICES, -1)).reshape(*ahead.shape, -1)
            slopes = direct + (passed_on.swapaxes(2, 3) @ expected)[:, :, 0].swapaxes(0, 1)
        return worth.ravel(), slopes.reshape(worth.size, -1)


foresight_in = lru_cache(maxsize=8)(Foresight)


def _spots(arena: Arena, distance: float) -> np.ndarray:
    """Points (x + iy) spread evenly along the line that is so far from the wall."""
    distance = float(np.clip(distance, 0.01, 0.99 * arena.clearance))
    if arena.kind == "circle":
        return np.array([complex(*arena.centre) + arena.clearance - distance])
    line = arena.shape.buffer(-distance).boundary
    points = shapely.line_interpolate_point(line, (np.arange(_SPOTS) + 0.3) / _SPOTS, normalized=True)
    return shapely.get_coordinates(points) @ [1, 1j]
