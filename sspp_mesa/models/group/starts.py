"""Where a group begins: x, y (px) and heading (radians) for each agent."""

from typing import Any

import numpy as np

from sspp_mesa.brains.protocol import checked_genomes
from sspp_mesa.errors import InputError
from sspp_mesa.models.group.settings import MOST_MEMBERS, GroupExperiment
from sspp_mesa.models.wall.starts import checked_starts, kernel_starts, with_keys
from sspp_mesa.numerics.arrays import finite_array
from sspp_mesa.numerics.noise import fingerprints, repeats


def draw_starts(experiment: GroupExperiment, rng: Any, groups: int, agents: int | None = None) -> np.ndarray:
    """(groups, agents, 3), uniform over free space and over headings. `rng` is a seed or a generator."""
    rng, shape = np.random.default_rng(rng), (groups, experiment.group_size if agents is None else agents)
    places = experiment.geometry.draw_points(rng, shape[0] * shape[1]).reshape(*shape, 2)
    return np.concatenate([places, rng.uniform(-np.pi, np.pi, (*shape, 1))], axis=-1)


def checked_groups(experiment: GroupExperiment, genomes: Any, starts: Any) -> tuple[np.ndarray, np.ndarray]:
    """A user's genomes as (groups, agents, genes), and their starts as (groups, agents, 4), with the keys to noise."""
    given, starts = finite_array(genomes, "genomes"), checked_starts(GroupExperiment.require(experiment), starts)
    if not (1 <= given.ndim <= 3 and starts.ndim in (2, 3) and 1 <= starts.shape[-2] <= MOST_MEMBERS):
        raise InputError(
            f"genomes has shape {given.shape} and starts {starts.shape}. They should be (groups, agents, genes) and "
            f"(groups, agents, 3), or the end of that, with 1 to {MOST_MEMBERS:,} agents."
        )
    genomes = checked_genomes(experiment.brain, given.reshape(-1, given.shape[-1]) if given.ndim == 3 else given)
    genomes = genomes.reshape(*given.shape[:-1], -1)
    try:
        shape = np.broadcast_shapes((1, 1), genomes.shape[:-1], starts.shape[:-1])
    except ValueError:
        raise InputError(
            f"There are genomes for {given.shape[:-1]} agents, but starts for {starts.shape[:-1]}. Make them match. "
            "To score each genome as a group of clones, pass genomes[:, None]."
        ) from None
    if shape[1] != starts.shape[-2]:
        raise InputError(f"There are {shape[1]} genomes for each group, but one start. Give each agent its own.")
    starts = np.broadcast_to(starts, (*shape, 3))
    lives = fingerprints(kernel_starts(starts)) + fingerprints(genomes)
    return np.broadcast_to(genomes, (*shape, experiment.genes)), with_keys(experiment, starts, repeats(lives))
