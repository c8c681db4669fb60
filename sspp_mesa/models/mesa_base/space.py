"""Mesa's continuous space, mended where small or copied models would trip on it."""

from typing import Any

import numpy as np
from mesa.experimental.continuous_space import ContinuousSpace

_LEAST_ROOM = 8  # Mesa 3.3 grows its array by a fifth, which below this rounds to nothing
OPEN = (-1e30, 1e30)  # Mesa warns of infinite bounds


class Space(ContinuousSpace):
    def __init__(self, bounds: Any, random: Any, agents: int) -> None:
        super().__init__(bounds, torus=False, random=random, n_agents=max(agents, _LEAST_ROOM))
        self.agent_positions = self._agent_positions[:0]

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickle turns a view into an array of its own."""
        self.__dict__.update(state)
        self.agent_positions = self._agent_positions[: self._n_agents]

    def get_k_nearest_agents(self, point: Any, k: int = 1, **_: Any) -> tuple[list[Any], np.ndarray]:
        """The `k` nearest, nearest first, or all if there are fewer."""
        distances, agents = self.calculate_distances(point)
        nearest = np.argsort(distances, kind="stable")[:k]
        return [agents[index] for index in nearest], distances[nearest]


class OpenSpace(Space):
    """x and y have no bounds, so Mesa's drawings take theirs from a square around the agents."""

    def _edge(self, axis: int, side: int) -> float:
        places = self.agent_positions[:, :2] if len(self.agent_positions) else np.zeros((1, 2))
        middle, width = (places.min(axis=0) + places.max(axis=0)) / 2, np.ptp(places, axis=0).max()
        return float(middle[axis] + side * max(0.6 * width, 10))

    x_min = property(lambda self: self._edge(0, -1))
    x_max = property(lambda self: self._edge(0, 1))
    y_min = property(lambda self: self._edge(1, -1))
    y_max = property(lambda self: self._edge(1, 1))
    width = height = property(lambda self: self.x_max - self.x_min)
