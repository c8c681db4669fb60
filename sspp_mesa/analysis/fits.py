"""Fitting a rule: with the fish's equation, or with nets of each size, which measures its cognitive difficulty.

Samples are a frame of `wall_distance`, `wall_angle` and `turn`, on a grid or scattered, weighted by `count` if there
is one. Errors are taken the short way round the circle.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy  # its parts load on first use

from sspp_mesa.analysis.angles import wrapped
from sspp_mesa.analysis.rules import RULE_BINS
from sspp_mesa.analysis.tables import REACH, STATE, Bins, cell_of, complete, state_grid
from sspp_mesa.errors import InputError, suggest

MAX_TURN = 6.28
SUFFICIENT = 0.9  # the R² at which a net is said to reproduce a rule
_FIT_BINS = (20, 36)  # more samples than cells are averaged in these, so a fit costs the same for any number
_DECAY = 1e-5  # keeps weights finite where the samples leave them free
_ANGLE_INPUTS = {
    "front": lambda angle: [angle / (2 * np.pi) % 1],
    "behind": lambda angle: [(angle / (2 * np.pi) + 0.5) % 1],
    "sincos": lambda angle: [(np.sin(angle) + 1) / 2, (np.cos(angle) + 1) / 2],
}


@dataclass(frozen=True)
class FishRule:
    """Equation 2.1 of the paper: turn = strength × sin(angle) × exp(−(distance / length)²)."""

    strength: float = 1.0  # radians; positive turns away from the wall
    length: float = 0.24 * REACH  # px

    def predict(self, distance: Any, angle: Any) -> np.ndarray:
        """The turn, in radians, positive to the left."""
        return self.strength * np.sin(angle) * np.exp(-((np.asarray(distance) / self.length) ** 2))

    def rule(self, reach: float = REACH, bins: Bins = RULE_BINS) -> pd.DataFrame:
        """The rule on a grid."""
        return _on_grid(self, reach, bins)


@dataclass(frozen=True)
class Net:
    """A fitted brain. `genome` runs in the wall model, given this `hidden` and `angle_input` and clearance `reach`."""

    genome: np.ndarray
    hidden: int
    reach: float = REACH
    angle_input: str = "front"

    def predict(self, distance: Any, angle: Any) -> np.ndarray:
        """The turn, in radians, positive to the left."""
        distance, angle = np.broadcast_arrays(distance, angle)
        inputs = _inputs(distance.ravel(), angle.ravel(), self.reach, self.angle_input)
        return (_forward(self.genome, inputs)[1].reshape(distance.shape) - 0.5) * MAX_TURN

    def rule(self, bins: Bins = RULE_BINS) -> pd.DataFrame:
        """The rule on a grid."""
        return _on_grid(self, self.reach, bins)


def r_squared(fit: FishRule | Net, samples: pd.DataFrame) -> float:
    """The share of the turns' variance that the fit explains: at most 1, and NaN if the turns do not vary."""
    distance, angle, turn, weight = _samples(samples)
    variance = weight @ wrapped(turn - np.angle(weight @ np.exp(1j * turn))) ** 2
    error = weight @ wrapped(turn - fit.predict(distance, angle)) ** 2
    return float(1 - error / variance) if variance > 1e-12 else np.nan


def fit_fish_rule(samples: pd.DataFrame, reach: float = REACH) -> FishRule:
    """The strength and length of equation 2.1 that fit best. The length is held to 0.01 to 10 times `reach`."""
    distance, angle, turn, weight = _condensed(samples, reach)

    def errors(values: np.ndarray) -> np.ndarray:
        return np.sqrt(weight) * wrapped(FishRule(values[0], values[1] * reach).predict(distance, angle) - turn)

    bounds = ([-2 * np.pi, 0.01], [2 * np.pi, 10])
    fits = [scipy.optimize.least_squares(errors, [0, length], bounds=bounds) for length in (0.1, 0.5)]
    best = min(fits, key=lambda fit: fit.cost)
    return FishRule(float(best.x[0]), float(best.x[1] * reach))


def fit_nets(
    samples: pd.DataFrame,
    most: int = 6,
    reach: float = REACH,
    angle_input: str = "front",
    restarts: int = 10,
    seed: int = 0,
) -> list[Net]:
    """The best net found with 1, 2, ... `most` hidden neurons, by Levenberg-Marquardt.

    Each size starts `restarts` times at random, and twice from the size before with one more neuron.
    """
    if angle_input not in _ANGLE_INPUTS:
        raise InputError(f'unknown angle_input "{angle_input}". {suggest(str(angle_input), _ANGLE_INPUTS)}')
    if not (1 <= most <= 32 and restarts >= 1):
        raise InputError(f"most = {most}, restarts = {restarts}: fit 1 to 32 hidden neurons, with at least one start.")
    distance, angle, turn, weight = _condensed(samples, reach)
    inputs, rng = _inputs(distance, angle, reach, angle_input), np.random.default_rng(seed)
    problem = _NetFit(inputs, turn, weight)
    nets: list[Net] = []
    for hidden in range(1, most + 1):
        guesses = [np.append(_random_units(rng, len(inputs), hidden), 0) for _ in range(restarts)]
        for last in nets[-1:] * 2:
            unit = _random_units(rng, len(inputs), 1)
            unit[-2] = 0  # silent at first, so that a larger net never fits worse
            guesses.append(np.append(np.hstack([last.genome[:-1].reshape(-1, hidden - 1), unit]), last.genome[-1]))
        # A net cannot cross ±π, so the plain error guides the first random start better than the wrapped one.
        tries = [problem.improve(guess, 40, circular=at > 0) for at, guess in enumerate(guesses)]
        nets.append(Net(problem.improve(min(tries, key=problem.cost), 150), hidden, reach, angle_input))
    return nets


def cognitive_difficulty(rule: pd.DataFrame | None = None, most: int = 6, **options: Any) -> pd.DataFrame:
    """A row for each number of `hidden` neurons: its `genes`, its fit's `r_squared`, and whether that is `sufficient`.

    Sufficient is an R² of at least 0.9. The default rule is the fish's. `options` are those of `fit_nets`.
    """
    rule = FishRule().rule() if rule is None else rule
    return judge_nets(fit_nets(rule, most, **options), rule)


def judge_nets(nets: list[Net], samples: pd.DataFrame) -> pd.DataFrame:
    """The table of `cognitive_difficulty`, for fitted nets on any samples, such as held-out ones."""
    rows = [{"hidden": net.hidden, "genes": len(net.genome), "r_squared": r_squared(net, samples)} for net in nets]
    return pd.DataFrame(rows).assign(sufficient=lambda table: table["r_squared"] >= SUFFICIENT)


class _NetFit:
    def __init__(self, inputs: np.ndarray, turn: np.ndarray, weight: np.ndarray) -> None:
        self.inputs, self.turn, self.root = inputs, turn, np.sqrt(weight)

    def errors(self, genome: np.ndarray, circular: bool = True) -> np.ndarray:
        error = (_forward(genome, self.inputs)[1] - 0.5) * MAX_TURN - self.turn
        return np.concatenate([self.root * (wrapped(error) if circular else error), _DECAY * genome])

    def slopes(self, genome: np.ndarray, _circular: bool) -> np.ndarray:
        units, output = _forward(genome, self.inputs)
        at_output = self.root * MAX_TURN * output * (1 - output)
        at_units = genome[:-1].reshape(-1, len(units))[-2, :, None] * units * (1 - units) * at_output
        rows = [*(at_units * values for values in self.inputs), units * at_output, at_units, at_output]
        return np.hstack([np.vstack(rows), _DECAY * np.eye(len(genome))])

    def cost(self, genome: np.ndarray) -> float:
        return float(np.sum(self.errors(genome) ** 2))

    def improve(self, genome: np.ndarray, tries: int, circular: bool = True) -> np.ndarray:
        options: dict[str, Any] = {"col_deriv": True, "full_output": True, "maxfev": tries, "ftol": 1e-5, "factor": 1.0}
        options["diag"] = np.ones(len(genome))
        with np.errstate(all="ignore"):  # in a covariance that SciPy works out and is not used
            return scipy.optimize.leastsq(self.errors, genome, (circular,), self.slopes, **options)[0]


def _inputs(distance: np.ndarray, angle: np.ndarray, reach: float, angle_input: str) -> np.ndarray:
    return np.array([distance / reach, *_ANGLE_INPUTS[angle_input](angle)])


def _forward(genome: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The hidden units and the output, in float64, which a fit needs for its slopes."""
    layers = genome[:-1].reshape(len(inputs) + 2, -1)
    units = scipy.special.expit(layers[:-2].T @ inputs + layers[-1, :, None])
    return units, scipy.special.expit(layers[-2] @ units + genome[-1])


def _random_units(rng: np.random.Generator, inputs: int, count: int) -> np.ndarray:
    """A column of genes for each unit, whose steep part passes through the inputs' range."""
    incoming = rng.normal(0, 6, (inputs, count))
    return np.vstack([incoming, rng.normal(0, 0.5, count), -(incoming * rng.random(incoming.shape)).sum(axis=0)])


def _on_grid(fit: FishRule | Net, reach: float, bins: Bins) -> pd.DataFrame:
    grid = state_grid(reach, bins)
    return grid.assign(turn=fit.predict(*(grid[name].to_numpy() for name in STATE)))


def _samples(samples: pd.DataFrame) -> tuple[np.ndarray, ...]:
    rows, columns = complete(samples, *STATE, "turn")
    weight = samples["count"].to_numpy(float)[rows] if "count" in samples else np.ones(len(columns[0]))
    if not weight.sum() > 0:
        raise InputError("There is no turn to fit: every row lacks its wall_distance, wall_angle or turn.")
    return *columns, weight / weight.sum()


def _condensed(samples: pd.DataFrame, reach: float) -> tuple[np.ndarray, ...]:
    distance, angle, turn, weight = _samples(samples)
    if len(turn) <= np.prod(_FIT_BINS):
        return distance, angle, turn, weight
    cell = cell_of(distance, angle, reach, _FIT_BINS)
    sums = np.array([np.bincount(cell, weight * each) for each in (distance, angle, np.sin(turn), np.cos(turn), 1)])
    distance, angle, sines, cosines, weight = sums[:, sums[-1] > 0]
    return distance / weight, angle / weight, np.arctan2(sines, cosines), weight
