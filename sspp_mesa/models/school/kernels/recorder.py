"""The DataCollector's frame for many groups at once, from the fast path."""

from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.models.school.problem import controller, swim
from sspp_mesa.models.school.settings import MOST_STEPS, SchoolExperiment
from sspp_mesa.models.school.starts import start_array
from sspp_mesa.numerics.memory import require_memory

COLUMNS = ("x", "y", "z", "heading")


def record(
    experiment: SchoolExperiment, genomes: Any, starts: Any, steps: int | None = None, every: int = 1
) -> pd.DataFrame:
    """x, y, z and heading, indexed by group (from 0), Step and AgentID (from 1).

    `genomes` is (groups, genes) and `starts` is (groups, fish, 4); either may be one for all.
    It keeps steps 0, `every`, 2 × `every` and so on, up to `steps`, which is by default the experiment's `max_steps`.
    """
    variant, genomes = controller(experiment, genomes)
    starts = np.array(start_array(starts, experiment, "(fish, 4)", "(groups, fish, 4)"), copy=False, ndmin=3)
    groups, fish = len(starts) if len(genomes) == 1 else len(genomes), starts.shape[1]
    if len(starts) not in (1, groups):
        raise InputError(f"There are starts for {len(starts)} groups, but {groups} genomes. Make them match.")
    steps = experiment.max_steps if steps is None else steps
    for name, value, least in ("every", every, 1), ("steps", steps, 0):
        if not isinstance(value, int | np.integer) or not least <= value <= MOST_STEPS:
            raise InputError(f"{name} = {value!r:.60}: it should be a whole number from {least} to {MOST_STEPS:,}.")
    kept = range(0, steps + 1, every)
    require_memory(groups * fish * len(kept) * 60.0, "This record", "Record fewer groups or steps.")
    genomes, starts = (np.broadcast_to(array, (groups, *array.shape[1:])) for array in (genomes, starts))
    values, done = np.empty((len(COLUMNS), groups, len(kept), fish)), 0
    for track in swim(experiment, variant, genomes, starts[:, None], int(every), len(kept)):
        for column, name in zip(values, COLUMNS, strict=True):
            column[done : done + len(track.x)] = getattr(track, name).swapaxes(1, 2)
        done += len(track.x)
    index = pd.MultiIndex.from_product([range(groups), kept, range(1, fish + 1)], names=["group", "Step", "AgentID"])
    return pd.DataFrame(values.reshape(len(COLUMNS), -1).T, index, list(COLUMNS), copy=False)
