"""Where fish begin. A start is x, y, z and heading (radians) for each fish of a group, all at rest."""

from typing import Any

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.models.school.motion import BODY_RADIUS, DEPTH
from sspp_mesa.models.school.settings import MOST_FISH, SchoolExperiment
from sspp_mesa.numerics.arrays import finite_array
from sspp_mesa.numerics.maths import to_turns

FURTHEST = 1e12  # float64 still tells places a thousandth of a body apart here


def draw_starts(experiment: SchoolExperiment, rng: Any, groups: int, fish: int | None = None) -> np.ndarray:
    """Random starts, (groups, fish, 4), at one density whatever the group's size. `rng` is a seed or a generator."""
    if fish not in (None, experiment.fish):
        experiment = experiment.replace(fish=fish)  # which checks it
    fish = experiment.fish
    side = 8 * np.sqrt(fish / 5)
    if experiment.tank_radius:
        side = min(side, (experiment.tank_radius - BODY_RADIUS) / np.sqrt(2))
    return np.random.default_rng(rng).uniform([-side, -side, 5, -np.pi], [side, side, 15, np.pi], (groups, fish, 4))


def checked_starts(experiment: SchoolExperiment, starts: Any) -> np.ndarray:
    """A user's starts as a float64 array, whose last two axes are (fish, 4), all in the water."""
    array = finite_array(starts, "starts").astype(float, copy=False)
    if array.ndim < 2 or array.shape[-1] != 4 or not 1 <= array.shape[-2] <= MOST_FISH:
        raise InputError(f"starts has shape {array.shape}. Give x, y, z and heading for 1 to {MOST_FISH:,} fish.")
    x, y, z, _ = np.moveaxis(array, -1, 0)
    if ((z < BODY_RADIUS) | (z > DEPTH - BODY_RADIUS)).any():
        raise InputError(f"starts has a fish out of the water. Keep z from {BODY_RADIUS} to {DEPTH - BODY_RADIUS}.")
    reach = experiment.tank_radius - BODY_RADIUS if experiment.tank_radius else FURTHEST
    if (np.hypot(x, y) > reach * (1 + 1e-6)).any():
        where = "outside the tank" if experiment.tank_radius else "too far out"
        raise InputError(f"starts has a fish {where}. Keep within {reach:g} bodies of x = y = 0.")
    return array


def kernel_starts(starts: np.ndarray) -> np.ndarray:
    """Starts as the kernels take them, with headings in turns."""
    return np.concatenate([starts[..., :3], to_turns(starts[..., 3:])], axis=-1)
