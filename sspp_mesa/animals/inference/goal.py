"""The fitted goal as a fitness function: its terms with their intervals, and the experiment that rewards it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import polygamma, psi, stdtrit

from sspp_mesa.analysis.animals import LEAST_REPLICATES
from sspp_mesa.analysis.choices import Body
from sspp_mesa.animals.inference.foresight import place_shares
from sspp_mesa.animals.inference.particles import PARTICLE
from sspp_mesa.animals.inference.rungs import BODY, REWARD, Walker, foresight
from sspp_mesa.animals.inference.situations import Situations
from sspp_mesa.models.wall.settings import PLACES, WallExperiment
from sspp_mesa.tracks.tanks import RADIUS

_SIZES = (np.arange(1800) + 0.5) * np.pi / 1800  # of a turn
_WALL = np.array([0, 0.5, 0.5, 0, -0.5, -0.5, 0])
_SEARCH = {"search": "cmaes", "population": 64, "generations": 60, "max_steps": 300}


@dataclass(frozen=True)
class Term:
    """An estimate and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Terms:
    """Each step scores the value of its place, less the square of its turn in radians.

    A fitness function has no scale of its own, so a turn of one radian is the unit here.
    """

    places: pd.DataFrame  # `distance_r`, the `share` of steps there, and its value against the average step's
    wall: Term  # the mean value from 0.03 to 0.07 R, less that from 0.2 to 0.4 R
    turn_cost: Term  # nats per rad²: the higher, the more strictly it keeps to the goal
    horizon: Term  # steps
    body: Body  # whose negative log is the cost of each turn


def terms_of(goal: Walker, seen: Situations) -> Terms:
    """Intervals count only what is independent: blocks of time or, with three or more, the `group`s."""
    values, slopes, curvature = goal.best
    shares = place_shares(seen.sensed[0] / RADIUS).mean(axis=1)

    def terms(values: np.ndarray) -> np.ndarray:
        cost, reward = turn_cost(Body(values[:BODY])), values[REWARD:]
        return np.array([np.log(cost), values[BODY], _WALL @ reward / cost, *(reward - shares @ reward) / cost])

    along = np.array([terms(values + nudge) - terms(values - nudge) for nudge in 1e-4 * np.eye(len(values))]) / 2e-4
    pulls = np.linalg.solve(curvature, along)
    unknown = np.diag(pulls.T @ (curvature - slopes @ slopes.T) @ pulls)  # where only the prior bounds a term
    halves = []
    for units in (seen.steps["block"].to_numpy(), seen.steps["group"].to_numpy()):
        sums = pd.DataFrame(slopes.T @ pulls).groupby(units).sum()
        if len(sums) >= LEAST_REPLICATES:
            halves.append(
                np.hypot(stdtrit(len(sums) - 1, 0.975) * np.sqrt(len(sums) * sums.var()), 2 * np.sqrt(unknown))
            )
    cost, logit, wall, *places = (terms(values) + np.max(halves, axis=0) * np.array([[0], [-1], [1]])).T
    table = pd.DataFrame({"distance_r": PLACES, "share": shares}).join(
        pd.DataFrame(places, columns=["value_rad2", "low_rad2", "high_rad2"])
    )
    return Terms(
        table,
        Term(*wall.tolist()),
        Term(*np.exp(cost).tolist()),
        Term(*(1 / (1 - foresight(logit))).tolist()),
        goal.policy.body,
    )


def turn_cost(body: Body) -> float:
    """Nats per rad², as for a normal spread of turns with the body's mean cosine."""
    return float(-0.25 / np.log(max(np.average(np.cos(_SIZES), weights=body.density(_SIZES)[0]), 0.01)))


def noise_of(body: Body) -> dict[str, float]:
    """The settings of the noise whose sizes have the body's mean and variance, on a log scale."""
    chances = body.density(_SIZES)[0]
    mean = np.average(np.log(_SIZES), weights=chances)
    variance = np.average((np.log(_SIZES) - mean) ** 2, weights=chances)
    normal_mean, normal_variance = (psi(0.5) + np.log(2)) / 2, polygamma(1, 0.5) / 4
    tails = np.sqrt(np.clip(variance - normal_variance, 1e-4, 4))
    return {"turn_noise": round(float(np.exp(mean - normal_mean)), 4), "turn_tails": round(float(tails), 4)}


def goal_experiment(goal: Walker, world: WallExperiment) -> WallExperiment:
    """In nats. Touching the wall costs one, as it does to first order in the fitted model, and any dislike of the rim,
    on which a slide ends.
    """
    body, (rim, *reward) = goal.policy.body, goal.best.values[REWARD - 1 :].round(3).tolist()
    costs = {
        "turn_penalty": round(turn_cost(body), 3),
        "contact_cost": round(1 - min(rim, 0), 3),
        "place_values": reward,
    }
    return world.replace(name="goal", objective="survive", **PARTICLE, **noise_of(body), **costs, **_SEARCH)
