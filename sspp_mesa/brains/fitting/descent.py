"""Least squares for many small nets at once. Each row of an array is the genome of a one-output `Perceptron`."""

import numpy as np

from sspp_mesa.geometry.angles import wrapped

_DECAY = 1e-10  # a cost on squared genes, which keeps them finite where the samples leave them free
_SETTLED = 1e-6  # a step that gains less than this share of the cost ends a descent
_LEAST_DAMPING, _MOST_DAMPING = 1e-10, 1e4


def forward(genomes: np.ndarray, inputs: np.ndarray, max_turn: float) -> tuple[np.ndarray, np.ndarray]:
    """The hidden units, (nets, hidden, samples), and the turn in radians, (nets, samples)."""
    layers = layers_of(genomes, len(inputs))
    units = layers[:, :-2].transpose(0, 2, 1) @ inputs
    units += layers[:, -1, :, None]
    units = _logistic(units)
    return units, (_logistic((layers[:, -2, None] @ units)[:, 0] + genomes[:, -1:]) - 0.5) * max_turn


def layers_of(genomes: np.ndarray, inputs: int) -> np.ndarray:
    """(nets, inputs + 2, hidden): each unit's incoming weights, outgoing weight and bias."""
    return genomes[:, :-1].reshape(len(genomes), inputs + 2, (genomes.shape[1] - 1) // (inputs + 2))


def _logistic(values: np.ndarray) -> np.ndarray:
    """In place, and by tanh, which NumPy vectorises and which cannot overflow."""
    values *= 0.5
    np.tanh(values, out=values)
    values += 1
    values *= 0.5
    return values


class Descent:
    """Levenberg-Marquardt on `inputs`, (inputs, samples), and `turn`, with a `weight` that sums to 1."""

    def __init__(self, inputs: np.ndarray, turn: np.ndarray, weight: np.ndarray, max_turn: float) -> None:
        self.max_turn = max_turn
        self.inputs, self.turn, self.weight, self._root = inputs, turn, weight, np.sqrt(weight)

    def costs(self, genomes: np.ndarray) -> np.ndarray:
        """Each net's mean squared error, taken the short way round the circle."""
        return wrapped(forward(genomes, self.inputs, self.max_turn)[1] - self.turn) ** 2 @ self.weight

    def improve(self, genomes: np.ndarray, steps: int, circular: bool = True) -> np.ndarray:
        """The nets once each has settled, or has tried that many steps."""
        result, moving = genomes.copy(), np.arange(len(genomes))
        cost, curvature, slope = self._linearised(genomes, circular)
        damping, identity = np.full(len(genomes), 1e-2), np.eye(genomes.shape[1])
        for _ in range(steps):
            step = np.linalg.solve(curvature + damping[:, None, None] * identity, -slope[..., None])[..., 0]
            new_cost, new_curvature, new_slope = self._linearised(result[moving] + step, circular)
            gain, promised = cost - new_cost, (step * (damping[:, None] * step - slope)).sum(axis=1)
            better = gain > 0
            result[moving[better]] += step[better]
            cost[better], curvature[better], slope[better] = new_cost[better], new_curvature[better], new_slope[better]
            # Nielsen's rule: less damping the better the linear model foretold the gain.
            foretold = np.clip(gain / np.maximum(promised, 1e-300), 0, 1)
            damping *= np.where(better, np.maximum(1 / 3, 1 - (2 * foretold - 1) ** 3), 4)
            damping = np.maximum(damping, _LEAST_DAMPING)
            going = ~(better & (gain < _SETTLED * cost)) & (damping < _MOST_DAMPING)
            if not going.all():
                moving, cost, curvature, slope, damping = (a[going] for a in (moving, cost, curvature, slope, damping))
                if not len(moving):
                    break
        return result

    def _linearised(self, genomes: np.ndarray, circular: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The cost, with half its Gauss-Newton curvature and half its slope."""
        units, turn = forward(genomes, self.inputs, self.max_turn)
        (nets, hidden, samples), inputs = units.shape, len(self.inputs)
        rows = np.empty((nets, genomes.shape[1] + 1, samples))  # the error's slope along each gene, then the error
        by_layer = rows[:, :-2].reshape(nets, inputs + 2, hidden, samples)
        rows[:, -1] = self._root * (wrapped(turn - self.turn) if circular else turn - self.turn)
        rows[:, -2] = self._root * (self.max_turn / 4 - turn**2 / self.max_turn)
        np.multiply(units, rows[:, -2, None], out=by_layer[:, -2])
        np.subtract(1, units, out=units)
        units *= layers_of(genomes, inputs)[:, -2, :, None]
        np.multiply(units, by_layer[:, -2], out=by_layer[:, -1])
        np.multiply(by_layer[:, -1:], self.inputs[:, None], out=by_layer[:, :-2])
        products = rows @ rows.transpose(0, 2, 1)
        return (
            products[:, -1, -1] + _DECAY * (genomes**2).sum(axis=1),
            products[:, :-1, :-1] + _DECAY * np.eye(genomes.shape[1]),
            products[:, -1, :-1] + _DECAY * genomes,
        )
