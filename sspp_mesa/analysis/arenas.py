"""The same genomes in smaller and larger arenas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.analysis.paths import wall_following
from sspp_mesa.brains.protocol import checked_genomes
from sspp_mesa.errors import InputError
from sspp_mesa.models.wall.kernels.recorder import record
from sspp_mesa.models.wall.particle_settings import ARENA_SETTINGS
from sspp_mesa.models.wall.senses import DISTANCE_INPUT
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import draw_starts

SMALLER, LARGER = 2 / 3, 3 / 2
SCALES = (1 / 2, SMALLER, 1, LARGER, 2)
DISTANCE_INPUTS = ("rescaled", "fixed")
LONGEST_RECORD = 20_000  # steps of a life that are analysed
_ROWS_AT_ONCE = 650_000


def scaled_arena(experiment: WallExperiment, scale: float) -> WallExperiment:
    """The experiment with every length of its arena multiplied by `scale`. Steps and 30 px cells keep their size."""

    def scaled(value: Any) -> Any:
        return tuple(map(scaled, value)) if isinstance(value, tuple) else scale * value

    return experiment.replace(**{name: scaled(getattr(experiment, name)) for name in ARENA_SETTINGS[experiment.arena]})


def with_fixed_distance(experiment: WallExperiment, genomes: np.ndarray, scale: float) -> np.ndarray:
    """Genomes that, in an arena `scale` times the size, respond to each distance in px as these do at home."""
    changed = np.array(genomes, np.float32)
    changed[..., [source == DISTANCE_INPUT for source, _ in experiment.brain.wiring()]] *= scale
    return changed


def in_other_arenas(
    experiment: WallExperiment, genomes: Any, scales: Sequence[float] = SCALES, seed: int = 0
) -> pd.DataFrame:
    """One life of each `genome` at each `scale` of its arena, under each reading of the `distance_input`.

    "rescaled" divides distance by the new arena's clearance, so the rule stretches with the arena. "fixed" divides
    by the old one, so the rule holds in px and the input may pass 1. `lifetime` is a share of the longest, `coverage`
    a share of the new arena's reachable cells, and `edge_share` that of the steps within half its clearance of a wall.
    Where walls are slid along, there is also the `contact_share` of the steps. Under either reading, `sense_noise` on
    the distance is a share of the new clearance.
    A scale at which the arena would be smaller than a step, or over the largest allowed, is left out.
    """
    genomes = checked_genomes(experiment.brain, genomes)
    tables = []
    for scale in scales:
        if not 0 < scale < np.inf:
            raise InputError(f"scales has {scale!r}. Each must be a positive number, such as 0.5 or 2.")
        try:
            other = scaled_arena(experiment, scale)
        except InputError:
            continue
        starts = draw_starts(other, np.random.default_rng(seed), len(genomes))
        rescaled = _lives(other, genomes, starts)
        fixed = rescaled if scale == 1 else _lives(other, with_fixed_distance(experiment, genomes, scale), starts)
        for reading, lives in zip(DISTANCE_INPUTS, (rescaled, fixed), strict=True):
            tables.append(pd.DataFrame({"scale": scale, "distance_input": reading, **lives}))
    if not tables:
        raise InputError(f"At scales {list(scales)} the arena is smaller than a step, or too large. Try some nearer 1.")
    return pd.concat(tables, ignore_index=True)


def _lives(experiment: WallExperiment, genomes: np.ndarray, starts: np.ndarray) -> pd.DataFrame:
    arena, steps = experiment.geometry, min(experiment.max_steps, LONGEST_RECORD)
    parts = []
    for rows in np.array_split(np.arange(len(genomes)), len(genomes) * steps // _ROWS_AT_ONCE + 1):
        frame = record(experiment, genomes[rows], starts[rows], steps)
        following = wall_following(frame)
        shares = {"lifetime": (following["steps"] - 1) / steps}
        shares |= {"coverage": _last(frame, "cells") / arena.reachable_cells, "edge_share": following["edge_share"]}
        shares |= {"contact_share": _last(frame, "contacts") / steps} if "contacts" in frame else {}
        parts.append(pd.DataFrame({"genome": rows, **shares}))
    return pd.concat(parts, ignore_index=True)


def _last(frame: pd.DataFrame, name: str) -> np.ndarray:
    """Where a running count ends in each life of a record."""
    counts = np.zeros(frame.index.levshape[1], int)
    np.maximum.at(counts, frame.index.codes[1], frame[name].to_numpy())
    return counts
