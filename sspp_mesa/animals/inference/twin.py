"""The twin: a smart particle that is fitted to an animal.

It is first fitted to each turn, by likelihood. Small errors there add up over a free run, so it is then tuned until
its own histograms match the animal's as well.
"""

from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from sspp_mesa.analysis.maximising import maximise
from sspp_mesa.analysis.portraits import bins_of, histogram, portrait
from sspp_mesa.animals.inference.particles import PARTICLE, Particle, asked, noise_scores, particle_scores
from sspp_mesa.animals.inference.situations import Situations
from sspp_mesa.brains.perceptron import Perceptron
from sspp_mesa.models.wall.kernels.lanes import LANES
from sspp_mesa.models.wall.kernels.rules import choices
from sspp_mesa.models.wall.settings import WallExperiment

_EDGES = np.array([0.02, 0.04, 0.08, 0.14, 0.25, 0.5])  # R: about where each hidden neuron begins by looking
_BRAIN = PARTICLE | {"hidden": len(_EDGES), "variable_noise": True, "turn_noise": 2.0}
_ASKED = asked(WallExperiment(**_BRAIN))
_NET = cast(Perceptron, _ASKED.brain)
_PENALTIES = (10, 1, 0.1)
_NUDGE = 0.02
_TUNINGS, _TUNING_STEPS = 14, 50_000
_WEIGHT = 16  # the histograms count as four more copies of the path
_FADING = 0.95  # how much of a turn's effect on the histograms is counted a step later


@dataclass(frozen=True)
class Draft:
    """The most likely twin. Its values are `turn_tails`, and then its genes on scales that one penalty suits."""

    seen: Situations
    world: WallExperiment  # the arena and the step
    values: np.ndarray
    penalty: float

    def log_likelihood(self, seen: Situations) -> np.ndarray:
        return _scores(self.values, seen)[0]

    def tuned(self) -> Particle:
        """By Gauss-Newton steps on the likelihood of the turns, plus that of the histograms as if they were data."""
        seen, values, centre, precision = self.seen, self.values, _guess(self.seen), _precision(self.penalty)
        wanted = np.sqrt(np.concatenate(list(portrait(seen.steps).values())))
        rng, weight = np.random.default_rng(self.world.seed), _WEIGHT * len(seen)
        best, height, along, stride = values, -np.inf, None, 1.0
        for _ in range(_TUNINGS):
            (log, slopes), (found, noisy) = _scores(values, seen), _free_run(self.world, values, rng)
            gap, pull = wanted - found, precision @ (centre - values)
            if (reached := log.sum() + (pull @ (values - centre) - weight * gap @ gap) / 2) > height:
                along = noisy if along is None else (along + noisy) / 2  # one free run gives only rough slopes
                curvature = slopes @ slopes.T + precision + weight * along.T @ along
                move = np.linalg.solve(curvature + _precision(10), slopes.sum(axis=1) + pull + weight * along.T @ gap)
                best, height, stride = values, reached, min(1.3 * stride, 1)
            else:
                stride /= 2
            values = best + stride * move / max(1, np.abs(move).max())
        return _particle(self.world, best)


def draft_twin(seen: Situations, world: WallExperiment) -> Draft:
    """A mirrored net that sets its mean turn and the width of its noise, under the penalty that does best on a
    held-out third.
    """
    held = seen.steps["block"].rank(method="dense").to_numpy() % 3 == 0
    training, testing, centre = seen.part(~held), seen.part(held), _guess(seen)
    tried, values = [], centre
    for penalty in _PENALTIES:
        values = _most_likely(training, values, centre, penalty)
        tried.append((_scores(values, testing)[0].sum(), penalty, values))
    _, penalty, values = max(tried, key=lambda each: each[0])
    return Draft(seen, world, _most_likely(seen, values, centre, penalty), penalty)


def _particle(world: WallExperiment, values: np.ndarray) -> Particle:
    return Particle(
        world.replace(name="twin", **_BRAIN, turn_tails=_tails(values)), _genomes(values).astype(np.float32)
    )


def _scores(values: np.ndarray, seen: Situations) -> tuple[np.ndarray, np.ndarray]:
    mean, width = _nudged(values, *seen.sensed)
    log, along = particle_scores(seen, mean[0], width[0], _tails(values))
    return log, _chained(values, mean, width, along)


def _most_likely(seen: Situations, start: np.ndarray, centre: np.ndarray, penalty: float) -> np.ndarray:
    return maximise(partial(_scores, seen=seen), start, centre, _precision(penalty), settled=1, most=15).values


def _free_run(world: WallExperiment, values: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The roots of its histograms, and their slopes, (bins, values), by the likelihood ratio (Glynn 1990)."""
    steps = _particle(world, values).simulate(_TUNING_STEPS, rng)
    mean, width = _nudged(values, steps["wall_distance"].to_numpy(), steps["wall_angle"].to_numpy())
    along = noise_scores(steps["meant"].to_numpy(np.float32) - mean[0], width[0], _tails(values))
    blame = _chained(values, mean, width, along).T.copy()
    for start in range(LANES, len(blame), LANES):
        blame[start : start + LANES] += _FADING * blame[start - LANES : start]
    roots, slopes = [], []
    for name, (rows, bins) in bins_of(steps).items():
        shares = histogram(name, bins)
        sums = csr_array((np.ones(len(rows), np.float32), (bins, rows)), shape=(len(shares), len(steps))) @ blame
        roots.append(np.sqrt(shares))
        slopes.append((sums - shares[:, None] * sums.sum(axis=0)) / (2 * max(len(rows), 1) * roots[-1][:, None]))
    return np.concatenate(roots), np.vstack(slopes)


def _nudged(values: np.ndarray, distance: np.ndarray, angle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The real brain's mean turn and width, and then those with each gene nudged, so that its slopes need no copy."""
    genomes = _genomes(np.vstack([values, values + _NUDGE * np.eye(len(values))[1:]]))
    mean, _, width = choices(_ASKED, genomes, distance, angle)
    return mean, width


def _chained(values: np.ndarray, mean: np.ndarray, width: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Slopes along the mean, the log of the width and the tails, as slopes along the values."""
    by_mean, by_width, by_tails = along.astype(np.float32)
    slopes = (mean - mean[0]) * (by_mean / _NUDGE) + (width - width[0]) * (by_width / _NUDGE / width[0])
    slopes[0] = by_tails * np.sign(values[0])
    return slopes


def _precision(penalty: float) -> np.ndarray:
    return np.diag([1, *[penalty] * (_ASKED.genes - 2), 10, 0.1])  # the last two are the outputs' biases


def _tails(values: np.ndarray) -> float:
    return round(min(max(abs(float(values[0])), 0.01), 2), 4)


def _genomes(values: np.ndarray) -> np.ndarray:
    genomes = values[..., 1:].copy()
    incoming, outgoing, bias, _ = _NET.layers(genomes)
    bias -= 2 * incoming.sum(axis=-2)  # so that each input counts from its middle
    incoming[..., 0, :] *= 2 / _EDGES
    incoming[..., 1:, :] *= 4
    outgoing[..., 0, :] *= 0.5
    outgoing[..., 1, :] *= 2
    genomes[..., -1] -= outgoing[..., 1, :].sum(axis=-1) / 2
    return genomes


def _guess(seen: Situations) -> np.ndarray:
    """It does not steer, and has the animal's usual spread everywhere."""
    values = np.append(0.5, np.zeros(_ASKED.genes))
    incoming, _, _, output_bias = _NET.layers(values[1:])
    incoming[:] = [[1] * 6, [0.5] * 6, [-0.5, 0.5] * 3]
    output_bias[1] = logit(np.clip(1.5 * np.median(np.abs(seen.choices.turn)), 0.03, 1.5) / _BRAIN["turn_noise"])
    return values
