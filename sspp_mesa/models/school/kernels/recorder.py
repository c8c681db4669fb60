"""The DataCollector's frame for many groups at once, from the fast path."""

from typing import TYPE_CHECKING, Any

import numpy as np

from sspp_mesa.models.problem import paired
from sspp_mesa.models.school.kernels.lanes import swim
from sspp_mesa.models.school.kernels.state import controller
from sspp_mesa.models.school.settings import MOST_STEPS, SchoolExperiment
from sspp_mesa.models.school.starts import checked_starts, kernel_starts
from sspp_mesa.numerics.arrays import whole_number
from sspp_mesa.numerics.memory import require_memory

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("x", "y", "z", "heading")


def record(
    experiment: SchoolExperiment, genomes: Any, starts: Any, steps: int | None = None, every: int = 1
) -> "pd.DataFrame":
    """x, y, z and heading, indexed by group (from 0), Step and AgentID (from 1).

    `genomes` is (groups, genes) and `starts` is (groups, fish, 4); either may be one for all.
    It keeps steps 0, `every`, 2 × `every` and so on, up to `steps`, which is by default the experiment's `max_steps`.
    """
    import pandas as pd  # slow to import, and evolving does not need it

    variant, genomes = controller(experiment, genomes)
    genomes, starts = paired(genomes, kernel_starts(checked_starts(experiment, starts)), "groups", "fish", "4")
    (groups, fish, _), every = starts.shape, whole_number("every", every, 1, MOST_STEPS)
    steps = whole_number("steps", experiment.max_steps if steps is None else steps, 0, MOST_STEPS)
    kept = range(0, steps + 1, every)
    require_memory(groups * fish * len(kept) * 60.0, "This record", "Record fewer groups or steps.")
    values, done = np.empty((len(COLUMNS), groups, len(kept), fish)), 0
    for track in swim(experiment, variant, genomes, starts[:, None], every, len(kept)):
        for column, name in zip(values, COLUMNS, strict=True):
            column[done : done + len(track.x)] = getattr(track, name).swapaxes(1, 2)
        done += len(track.x)
    index = pd.MultiIndex.from_product([range(groups), kept, range(1, fish + 1)], names=["group", "Step", "AgentID"])
    return pd.DataFrame(values.reshape(len(COLUMNS), -1).T, index, list(COLUMNS), copy=False)
