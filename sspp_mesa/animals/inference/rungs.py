"""The rungs of the ladder below the twin. Each adds to a `Body`, whose nine values come first."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.special import expit

from sspp_mesa.analysis.choices import TURNS, Body, likelihood, likelihood_of_weights
from sspp_mesa.analysis.fits import FishRule
from sspp_mesa.analysis.maximising import Maximum, maximise
from sspp_mesa.animals.inference.foresight import REWARDS, foresight_in
from sspp_mesa.animals.inference.grid import ANGLES, DISTANCES
from sspp_mesa.animals.inference.situations import Situations
from sspp_mesa.animals.inference.walking import Policy, walk
from sspp_mesa.geometry.arenas import Arena
from sspp_mesa.models.wall.settings import PLACES
from sspp_mesa.tracks.tanks import RADIUS

NO_SENSE, EQUATION, SURVIVE, GOAL = "no wall sense", "equation 2.1", "survive", "goal"
RIM = "rim"
BODY = 9
REWARD = BODY + 2  # where the values of place begin
MOST_FORESIGHT = 0.95  # a horizon of 20 steps


@dataclass(frozen=True)
class Walker:
    """A rung, as fitted."""

    rung: "NoWallSense"
    best: Maximum
    policy: Policy
    arena: Arena
    step: float

    def log_likelihood(self, seen: Situations) -> np.ndarray:
        return self.rung.scores(self.best.values, seen)[0]

    def stretched(self, factor: float) -> "Walker":
        """With longer steps."""
        return replace(self, step=self.step * factor)

    def simulate(self, steps: int, rng: np.random.Generator, unbroken: bool = True) -> pd.DataFrame:
        """Its path is always unbroken."""
        return walk(self.policy, self.arena, self.step, steps, rng)


class NoWallSense:
    """It turns at random, and draws again, slides or bounces when a step would cross the wall."""

    centre, precision = np.zeros(0), np.zeros((0, 0))  # a weak normal prior, on what a rung adds

    def fit(self, seen: Situations, below: Walker | None = None) -> Walker:
        """It begins from the values of a rung `below`, which it must extend."""
        centre = np.append(Body.guess(seen.choices.turn).values, self.centre)
        start = centre if below is None else np.append(below.best.values, centre[len(below.best.values) :])
        precision = block_diag(np.eye(BODY) / 4, self.precision)
        best = maximise(lambda values: self.scores(values, seen), start, centre, precision, settled=0.1, most=40)
        return Walker(self, best, self.policy(best.values, seen), seen.arenas[0], seen.step)

    def scores(self, values: np.ndarray, seen: Situations) -> tuple[np.ndarray, np.ndarray]:
        each = likelihood(seen.choices, Body(values[:BODY]), np.zeros(len(seen)))
        return each.log, each.along_body

    def policy(self, values: np.ndarray, seen: Situations) -> Policy:
        return Policy(Body(values[:BODY]))


class Equation(NoWallSense):
    """Equation 2.1 gives its mean turn. It adds the strength, and the log of the length in R."""

    centre, precision = np.array([0, np.log(0.3)]), np.diag([1, 2])

    def scores(self, values: np.ndarray, seen: Situations) -> tuple[np.ndarray, np.ndarray]:
        rule = self._rule(values)
        shape = FishRule(1, rule.length).predict(*seen.sensed)
        each = likelihood(seen.choices, Body(values[:BODY]), rule.strength * shape)
        along = np.array([shape, 2 * rule.strength * shape * (seen.sensed[0] / rule.length) ** 2])
        return each.log, np.vstack([each.along_body, along * each.along_mean])

    def policy(self, values: np.ndarray, seen: Situations) -> Policy:
        return Policy(Body(values[:BODY]), self._rule(values).predict(DISTANCES[:, None] * RADIUS, ANGLES).ravel())

    def _rule(self, values: np.ndarray) -> FishRule:
        return FishRule(values[BODY], RADIUS * np.exp(values[BODY + 1]))


class Survive(NoWallSense):
    """It looks ahead, and prefers turns that leave it room. It adds the logit of its foresight."""

    centre, precision = np.zeros(1), np.array([[0.25]])

    def scores(self, values: np.ndarray, seen: Situations) -> tuple[np.ndarray, np.ndarray]:
        body, (worth, along) = Body(values[:BODY]), self._worth(values, seen)
        ahead = (seen.landings @ worth).reshape(seen.options.shape)
        meant, taken = body.density(TURNS) + _LEAST, body.density(seen.choices.turn) + _LEAST
        weights = np.exp(np.maximum(ahead - ahead.max(axis=1, keepdims=True), -30))
        weights[:, :-1] *= meant[0].astype(np.float32)
        weights[:, -1] *= taken[0]
        log, along_weights, along_contacts = likelihood_of_weights(seen.choices, body.contacts, weights)
        by_worth = seen.through_landings(along_weights, along[:, : len(values) - 3]).T
        by_body = (meant[2:] / meant[0]) @ along_weights[:, :-1].T + taken[2:] / taken[0] * along_weights[:, -1]
        by_foresight = by_worth[6] * foresight(values[BODY]) * expit(-values[BODY])
        return log, np.vstack([by_body + by_worth[:6], along_contacts, by_foresight, by_worth[7:]])

    def policy(self, values: np.ndarray, seen: Situations) -> Policy:
        return Policy(Body(values[:BODY]), worth=self._worth(values, seen)[0])

    def _worth(self, values: np.ndarray, seen: Situations) -> tuple[np.ndarray, np.ndarray]:
        reward = np.pad(values[BODY + 1 :], (0, BODY + 1 + REWARDS - len(values)))
        return foresight_in(seen.arenas[0], seen.step).worth(Body(values[:BODY]), foresight(values[BODY]), reward)


_STEPS_UP = np.diff(np.eye(len(PLACES)), axis=0)
_LEAST = np.array([1e-6, *[0] * 7])[:, None]  # keeps a ratio to the body's density finite


class Rim(Survive):
    """The goal's control. It adds a reward for the rim, which is enough to mimic a slide that was cut into steps."""

    centre, precision = np.zeros(2), np.eye(2) / 4


class Goal(Rim):
    """It also values places. It adds the reward, in nats a step, at each of `PLACES`."""

    centre = np.zeros(1 + REWARDS)
    # Neighbouring places differ by a nat or so. The level of all has no effect, and is held at 0.
    precision = block_diag(Rim.precision, _STEPS_UP.T @ _STEPS_UP + 1)


_RUNGS = {
    NO_SENSE: (NoWallSense(), ""),
    EQUATION: (Equation(), NO_SENSE),
    SURVIVE: (Survive(), NO_SENSE),
    RIM: (Rim(), SURVIVE),
    GOAL: (Goal(), RIM),
}


def foresight(logit: Any) -> Any:
    """How much a step counts, against the one before it."""
    return MOST_FORESIGHT * expit(logit)


def fit_rungs(seen: Situations, like: Mapping[str, Walker] | None = None) -> dict[str, Walker]:
    """The rungs and `RIM`. Each begins from the one that it extends, or from its own fit to a `like` set of turns."""
    fitted: dict[str, Walker] = {}
    for name, (rung, below) in _RUNGS.items():
        fitted[name] = rung.fit(seen, like[name] if like else fitted.get(below))
    return fitted
