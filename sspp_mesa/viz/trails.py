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
    columns = _columns(model)
    if not {"x", "y"} <= set(columns):
        raise InputError(
            'Trails need a DataCollector that records each agent\'s "x" and "y". Add them, or use trail=0.'
        )
    x, y = columns.index("x"), columns.index("y")
    paths = defaultdict(list)
    for row in chain.from_iterable(_last_steps(model, moves)):
        paths[row[1]].append((row[x], row[y]))
    return {agent: np.array(path, float) for agent, path in paths.items()}


def hunter_path(model: SmartModel, moves: int) -> np.ndarray:
    """The same for the hunter, whose place is in every agent's row. It is empty if that is not recorded."""
    columns = _columns(model)
    if not (moves and {"hunter_x", "hunter_y"} <= set(columns)):
        return np.empty((0, 2))
    x, y = columns.index("hunter_x"), columns.index("hunter_y")
    return np.array([(rows[0][x], rows[0][y]) for rows in _last_steps(model, moves) if rows], float).reshape(-1, 2)


def _columns(model: SmartModel) -> list[str]:
    return ["Step", "AgentID", *model.datacollector.agent_reporters]


def _last_steps(model: SmartModel, moves: int) -> list[list[tuple]]:
    return list(islice(reversed(model.datacollector._agent_records.values()), moves + 1))[::-1]
