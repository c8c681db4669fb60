"""A brain's attraction and alignment, measured on pairs in open water, where no wall or hunter can pass for either."""

from functools import lru_cache
from typing import Any

import numpy as np

from sspp_mesa.analysis.neighbours import neighbour_turns
from sspp_mesa.analysis.pairs import neighbour_pairs
from sspp_mesa.geometry.arenas import LARGEST_SIDE
from sspp_mesa.models.group.problem import record
from sspp_mesa.models.group.settings import GroupExperiment

REACH = 10  # bodies
BINS = 20
_PAIRS = 6000
_ANGLE_OF = {"attraction": "bearing", "alignment": "relative_heading"}


def turn_maps(experiment: GroupExperiment, genome: np.ndarray) -> dict[str, Any]:
    """Each part of the turn in radians, as (distances out to `reach` bodies, angles from left to right)."""
    return _measured(experiment, genome.tobytes())


@lru_cache(maxsize=64)  # a class mostly looks at the same few brains
def _measured(experiment: GroupExperiment, genes: bytes) -> dict[str, Any]:
    rng, middle = np.random.default_rng(0), LARGEST_SIDE / 2
    way = rng.uniform(0, REACH * experiment.body, _PAIRS) * np.exp(1j * rng.uniform(-np.pi, np.pi, _PAIRS))
    places = middle * (1 + 1j) + way[:, None] * (0.5, -0.5)
    starts = np.stack([places.real, places.imag, rng.uniform(-np.pi, np.pi, places.shape)], axis=-1)
    # Noise is made too small to see, since a world with none would have to be compiled afresh.
    quiet = {name: min(getattr(experiment, name), 1e-9) for name in ("turn_noise", "sense_noise")}
    empty = {"arena": "circle", "radius": middle, "hunter": False, "food": 0, "ambush_cost": 0}
    water = type(experiment).stored(experiment.settings() | quiet | empty).without_idle()
    pairs = neighbour_pairs(record(water, np.frombuffer(genes, np.float32), starts, steps=1), experiment.body)
    grids = {
        part: neighbour_turns(pairs, None, ("distance", angle), part, REACH, BINS) for part, angle in _ANGLE_OF.items()
    }
    maps = {part: grid["turn"].to_numpy().reshape(BINS, BINS)[:, ::-1] for part, grid in grids.items()}
    return {**maps, "reach": REACH}
