"""The DataCollector's frame for many groups at once, from the fast path."""

from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.numerics.memory import require_memory
from sspp_mesa.school.problem import one_controller, swim
from sspp_mesa.school.settings import SchoolExperiment
from sspp_mesa.school.starts import start_array

COLUMNS = ("x", "y", "z", "heading")


def record(experiment: SchoolExperiment, genome: Any, starts: Any, every: int = 1) -> pd.DataFrame:
    """One genome's lives from `starts`, (groups, fish, 4): x, y, z and heading by group, Step and AgentID.

    It keeps steps 0, `every`, 2 × `every` and so on, up to the experiment's `max_steps`.
    """
    variant, genomes = one_controller(experiment, genome)
    starts = start_array(starts, experiment, {3: "(groups, fish, 4)"})
    if not isinstance(every, int | np.integer) or not 1 <= every <= experiment.max_steps:
        raise InputError(f"every = {every!r}: it should be a whole number of steps from 1 to {experiment.max_steps}.")
    (groups, fish, _), steps = starts.shape, range(0, experiment.max_steps + 1, every)
    require_memory(groups * fish * len(steps) * 60.0, "This record", "Record fewer groups, or raise `every`.")
    values, done = np.empty((len(COLUMNS), groups, len(steps), fish)), 0
    for track in swim(experiment, variant, genomes, starts[None], int(every), len(steps)):
        for column, name in zip(values, COLUMNS, strict=True):
            column[done : done + len(track.x)] = getattr(track, name).swapaxes(1, 2)
        done += len(track.x)
    index = pd.MultiIndex.from_product([range(groups), steps, range(1, fish + 1)], names=["group", "Step", "AgentID"])
    return pd.DataFrame(values.reshape(len(COLUMNS), -1).T, index, list(COLUMNS), copy=False)
