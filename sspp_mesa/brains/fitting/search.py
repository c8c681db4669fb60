"""The search for the best net of each size.

Few random starts end in the best fit, but it is seldom more than one neuron from a good net of the next size. So
each size keeps its best few nets, and the sizes seed each other until none improves.
"""

import numpy as np

from sspp_mesa.brains.fitting.descent import Descent, forward, layers_of

_KEPT = 6  # nets of each size
_GROWN = 4  # new neurons tried on each
_SMALL = 6  # neurons: these sizes are always searched, and the cheaper get more random starts
_HEATS = (30, 40, 60)  # steps; the worse half drops out after each
_PROGRESS, _EXACT = 0.01, 1e-6  # a net is news if its cost is lower by this share, and by this many radians²
_MOST_SWEEPS = 4
_FINALS = ((10, 2), (20, 1), (300, 1))  # steps, and how many nets then go on


def best_genomes(rough: Descent, fine: Descent, most: int, restarts: int, rng: np.random.Generator) -> list[np.ndarray]:
    """A genome for 1 to `most` neurons, searched for on the `rough` samples, then chosen and polished on the `fine`."""
    kept = _search(rough, max(most, _SMALL) + 1, restarts, rng)  # the best small nets are pruned from larger ones
    best: list[np.ndarray] = []
    for hidden in range(1, most + 1):
        # The size before is a finalist too, so that a larger net never fits worse.
        finalists = np.vstack([kept[hidden], *(_grown(last[None], len(fine.inputs), rng) for last in best[-1:])])
        for steps, going_on in _FINALS:
            finalists = fine.improve(finalists, steps)
            finalists = finalists[fine.costs(finalists).argsort()[:going_on]]
        best.append(finalists[0])
    return best


def _search(descent: Descent, most: int, restarts: int, rng: np.random.Generator) -> dict[int, np.ndarray]:
    inputs = len(descent.inputs)
    kept: dict[int, np.ndarray] = {}

    def enter(hidden: int, starts: np.ndarray) -> bool:
        """Race these starts against the nets kept, and say whether the best has improved."""
        old = kept.get(hidden, starts[:0])
        kept[hidden] = _distinct(descent, np.vstack([old, _race(descent, starts)]))
        return not len(old) or descent.costs(kept[hidden][:1])[0] < descent.costs(old[:1])[0] * (1 - _PROGRESS) - _EXACT

    def from_smaller(hidden: int) -> np.ndarray:
        return _grown(kept[hidden - 1].repeat(_GROWN, axis=0), inputs, rng)

    for hidden in range(1, most + 1):
        count = restarts * max(_SMALL // hidden, 1)
        starts = _genomes(_random_units(rng, count, inputs, hidden), np.zeros(count))
        # A net cannot cross ±π, so the plain error can guide a random start better than the wrapped one.
        starts[::2] = descent.improve(starts[::2], 8, circular=False)
        if hidden > 1:
            starts = np.vstack([starts, from_smaller(hidden)])
        enter(hidden, starts)
    fresh = set(kept)  # sizes whose best has not yet been pruned
    for _ in range(_MOST_SWEEPS):
        improved: set[int] = set()
        for hidden in range(most - 1, 0, -1):
            if hidden + 1 in fresh | improved and enter(hidden, _pruned(descent, kept[hidden + 1])):
                improved.add(hidden)
        fresh = set()
        for hidden in range(2, most + 1):
            if hidden - 1 in fresh | improved and enter(hidden, from_smaller(hidden)):
                fresh.add(hidden)
    return kept


def _race(descent: Descent, genomes: np.ndarray) -> np.ndarray:
    for steps in _HEATS:
        genomes = descent.improve(genomes, steps)
        genomes = genomes[descent.costs(genomes).argsort()[: max(len(genomes) // 2, _KEPT)]]
    return genomes


def _distinct(descent: Descent, genomes: np.ndarray) -> np.ndarray:
    """The best few, best first. Nets of nearly the same cost are taken to be one."""
    costs = descent.costs(genomes)
    order = costs.argsort()
    return genomes[order[np.diff(costs[order], prepend=-np.inf) > 1e-3 * costs[order]][:_KEPT]]


def _grown(genomes: np.ndarray, inputs: int, rng: np.random.Generator) -> np.ndarray:
    """Each net with one more neuron, which is silent at first."""
    units = _random_units(rng, len(genomes), inputs, 1)
    units[:, -2] = 0
    return _genomes(np.concatenate([layers_of(genomes, inputs), units], axis=2), genomes[:, -1])


def _pruned(descent: Descent, genomes: np.ndarray) -> np.ndarray:
    """Each net without each of its neurons, whose work the others take over as well as they can."""
    root, smaller = np.sqrt(descent.weight), []
    every_unit = forward(genomes, descent.inputs, descent.max_turn)[0]
    for layers, bias, units in zip(layers_of(genomes, len(descent.inputs)), genomes[:, -1], every_unit, strict=True):
        for gone in range(len(units)):
            others = np.vstack([np.delete(units, gone, axis=0) * root, root])
            shares = layers[-2, gone] * np.linalg.lstsq(others.T, units[gone] * root, rcond=1e-4)[0]
            rest = np.delete(layers, gone, axis=1)
            rest[-2] += shares[:-1]
            smaller.append(np.append(rest, bias + shares[-1]))
    return np.array(smaller)


def _random_units(rng: np.random.Generator, nets: int, inputs: int, hidden: int) -> np.ndarray:
    """Layers of units whose steep part passes through the inputs' range."""
    incoming = rng.normal(0, 6, (nets, inputs, hidden))
    bias = -(incoming * rng.random(incoming.shape)).sum(axis=1, keepdims=True)
    return np.concatenate([incoming, rng.normal(0, 0.5, bias.shape), bias], axis=1)


def _genomes(layers: np.ndarray, bias: np.ndarray) -> np.ndarray:
    return np.column_stack([layers.reshape(len(layers), -1), bias])
