"""Two classic rules, written by hand, to set beside evolved brains. Pass one to `GroupModel` as `agent_class`.

They keep the model's speed, noise and largest turn, slide along its walls, and ignore the hunter.
"""

from typing import Any

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.models.wall.agents import SmartParticle


class _Rule(SmartParticle):
    model: Any

    def __init__(self, model: Any, genome: Any = None, start: Any = None) -> None:
        if not hasattr(model, "others_of"):
            raise InputError(f"{type(self).__name__} follows its neighbours, so it needs a GroupModel.")
        super().__init__(model, genome, start)

    def others(self) -> tuple[np.ndarray, np.ndarray]:
        """The way to each other agent in bodies, and its unit heading, both as x + iy."""
        ways, headings = self.model.others_of(self)
        return ways @ [1, 1j] / self.model.experiment.body, np.exp(1j * headings)

    def steer(self, wanted: complex, largest: float = np.inf) -> None:
        """Turn towards a direction, given as x + iy. With none, go straight."""
        largest = min(largest, self.model.experiment.max_turn / 2)
        self.turn = float(np.clip(wrapped(np.angle(wanted) - self.heading), -largest, largest)) if wanted else 0.0


class Vicsek(_Rule):
    """Vicsek et al. 1995: take the mean heading of all within `radius` bodies, one's own included."""

    radius = 5.0

    def decide(self) -> None:
        ways, headings = self.others()
        self.steer(np.exp(1j * self.heading) + headings[np.abs(ways) < self.radius].sum())


class Couzin(_Rule):
    """Couzin et al. 2002: move away from any in the zone of repulsion. If there is none, align with those in the zone
    of orientation, and approach those in the zone of attraction. Each zone is given by where it ends, in bodies.
    """

    repulsion, orientation, attraction = 1.5, 8.0, 20.0
    view = 1.5 * np.pi  # radians; the rest, behind it, is blind
    largest_turn = 0.4  # radians a step

    def decide(self) -> None:
        ways, headings = self.others()
        distances, own = np.abs(ways), np.exp(1j * self.heading)
        towards, seen = ways / np.maximum(distances, 1e-9), np.abs(np.angle(ways / own)) <= self.view / 2
        if (too_close := distances < self.repulsion).any():
            wanted = -towards[too_close].sum()
        else:
            aligning = seen & (distances < self.orientation)
            attracting = seen & ~aligning & (distances < self.attraction)
            pulls = (own + headings[aligning].sum() if aligning.any() else 0), towards[attracting].sum()
            wanted = sum(pull / abs(pull) for pull in pulls if pull)
        self.steer(wanted, self.largest_turn)
