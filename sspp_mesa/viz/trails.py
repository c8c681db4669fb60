"""Where agents have been."""

from collections import defaultdict
from itertools import chain, islice

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.models.mesa_base.model import SmartModel


def recent_paths(model: SmartModel, moves: int) -> dict[int, np.ndarray]:
    """Each agent's (points, 2) path over the model's last `moves` steps, oldest first, by `unique_id`.

    They come from the record, as a page may not draw every step, and from its raw rows, as its frame is slow to make.
    """
    if not moves:
        return {}
    columns = ["Step", "AgentID", *model.datacollector.agent_reporters]
    if not {"x", "y"} <= set(columns):
        raise InputError(
            'Trails need a DataCollector that records each agent\'s "x" and "y". Add them, or use trail=0.'
        )
    x, y = columns.index("x"), columns.index("y")
    steps = list(islice(reversed(model.datacollector._agent_records.values()), moves + 1))
    paths = defaultdict(list)
    for row in chain.from_iterable(reversed(steps)):
        paths[row[1]].append((row[x], row[y]))
    return {agent: np.array(path, float) for agent, path in paths.items()}
