"""Where rounds begin. A start is x, y (px) and heading (radians, counter-clockwise from +x)."""

from typing import Any

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.models.wall.particle_settings import ParticleExperiment
from sspp_mesa.numerics.arrays import finite_array
from sspp_mesa.numerics.maths import to_turns
from sspp_mesa.numerics.noise import KEYS, fingerprints, repeats

HEADINGS = (0.0, -np.pi, -np.pi / 2, np.pi / 2)  # of the four rounds that are selected on


def draw_starts(experiment: ParticleExperiment, rng: np.random.Generator, count: int) -> np.ndarray:
    """`count` starts, (count, 3), uniform over free space. They take the paper's four headings in turn."""
    return np.column_stack([experiment.geometry.draw_points(rng, count), np.resize(HEADINGS, count)])


def centre_start(experiment: ParticleExperiment) -> np.ndarray:
    """The start of the fifth round: the centre, heading east."""
    return np.array([*experiment.geometry.centre, 0.0])


def checked_starts(experiment: ParticleExperiment, starts: Any) -> np.ndarray:
    """A user's starts as a float64 array, whose last axis is x, y and heading, all inside the arena."""
    array = finite_array(starts, "starts").astype(float, copy=False)
    if array.shape[-1:] != (3,):
        raise InputError(f"starts has shape {array.shape}. Each start should be three numbers: x, y and heading.")
    outside = ~experiment.geometry.contains(array[..., 0], array[..., 1])
    if outside.any():
        x, y, _ = array.reshape(-1, 3)[np.argmax(outside)]
        raise InputError(f"starts has ({x:g}, {y:g}), which is outside the {experiment.arena} arena. Move it inside.")
    return array


def with_keys(experiment: ParticleExperiment, starts: np.ndarray, repeat: Any = 0) -> np.ndarray:
    """Starts with a fourth number, the key to their noise, which the seed and the start fix.

    `repeat` counts earlier lives with the same genome and start, which would otherwise all be one life.
    """
    if not experiment.is_noisy or starts.shape[-1] == 4:
        return starts
    keys = ((fingerprints(kernel_starts(starts), experiment.seed) % KEYS).astype(int) + repeat) % KEYS
    return np.concatenate([starts, keys[..., None]], axis=-1)


def keyed_lives(experiment: ParticleExperiment, genomes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """`with_keys`, for a user's genomes, (agents, genes), and their starts, (agents, ..., 3)."""
    if not experiment.is_noisy:
        return starts
    lives = (fingerprints(kernel_starts(starts)).T + fingerprints(genomes)).T
    return with_keys(experiment, starts, repeats(lives.ravel()).reshape(lives.shape))


def kernel_starts(starts: np.ndarray) -> np.ndarray:
    """Starts as the kernels take them: contiguous float32, with headings in turns."""
    if starts.ndim == 3 and len(starts) > 1 and starts.strides[0] == 0:  # one set, shared by all agents
        return kernel_starts(starts[:1]).repeat(len(starts), axis=0)
    converted = np.array(starts, np.float32, order="C")
    converted[..., 2] = to_turns(starts[..., 2])
    return converted
