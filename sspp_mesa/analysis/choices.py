"""The likelihood of an animal's turns, with the wall in it, so that the wall cannot pass for avoidance.

The animal means to turn by a rule's mean, plus a draw from its `Body`. If that step would cross a wall it draws
again, slides or bounces, in shares that are fitted. For an animal that draws again,

    P(turn | place, heading) ∝ body(turn − mean) × inside(landing)

A rule gives each turn's mean, and `likelihood` returns the slope along it, for the rule's own chain rule. A goal
reweighs the turns by where they land, and uses the slower `likelihood_of_weights`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import i0e, i1e, ndtr, softmax

from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.geometry.arenas import Arena
from sspp_mesa.geometry.finding import closest_wall

CONTACTS = ("draw again", "slide", "bounce")
CHOICES = 120
_WIDTH = 2 * np.pi / CHOICES
TURNS = wrapped(np.arange(CHOICES) * _WIDTH)
_SOFTNESS = 0.05  # of a step: how well a tracker places an animal against the wall
_AIM = math.radians(6)  # the SD of a slide's or a bounce's heading
_STRAY = 1e-3 / (2 * np.pi)  # the density of turns that are tracking errors, so that no one turn rules a fit
_SHARPEST = 1 / _WIDTH**2  # a narrower body would fall between the choices


class Choices(NamedTuple):
    """Turns, with what the wall allowed at each."""

    turn: np.ndarray  # radians
    close: np.ndarray  # the rows within a step of a wall, which the next two describe
    inside: np.ndarray  # how far the turn taken stays inside, from 0 to 1
    # (rows, contacts, twice round `TURNS`): how far each stays inside, then its density of ending as the turn taken
    # by a slide, and by a bounce. Twice round, so that any rotation is a slice.
    outcomes: np.ndarray


def choices_of(steps: pd.DataFrame, arenas: Sequence[Arena], place: np.ndarray) -> Choices:
    """From `x`, `y`, `heading`, `turn`, `length` and `wall_distance`. A row is in the arena that `place` numbers."""
    x, y, heading, turn, length, distance = (
        steps[name].to_numpy(float) for name in ("x", "y", "heading", "turn", "length", "wall_distance")
    )
    close = np.flatnonzero(distance < length * (1 + 3 * _SOFTNESS))
    inside, outcomes = np.empty(len(close)), np.empty((len(close), len(CONTACTS), 2 * CHOICES), np.float32)
    for number in np.unique(place[close]):
        own = np.flatnonzero(place[close] == number)
        rows = close[own]
        inside[own], once = _outcomes(arenas[number], x[rows] + 1j * y[rows], heading[rows], turn[rows], length[rows])
        outcomes[own] = np.tile(once, 2)
    return Choices(turn, close, inside, outcomes)


def stays_inside(room: np.ndarray) -> np.ndarray:
    """From 0 to 1, for a landing that is so many steps inside the wall."""
    return ndtr(room / _SOFTNESS)


def _outcomes(
    arena: Arena, here: np.ndarray, heading: np.ndarray, turn: np.ndarray, length: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    stride = length * np.exp(1j * heading)
    landing = np.column_stack([here[:, None] + stride[:, None] * np.exp(1j * TURNS), here + stride * np.exp(1j * turn)])
    room, normal = (
        each.reshape(landing.shape).astype(np.float32)
        for each in closest_wall(arena, landing.real.ravel(), landing.imag.ravel())
    )
    # An animal that is seen beyond the wall shows that the wall is at least that far out.
    room -= np.minimum(closest_wall(arena, here.real, here.imag)[0], 0)[:, None]
    inside = stays_inside(room / length[:, None].astype(np.float32))
    taken, inside, turn = inside[:, -1], inside[:, :-1], turn[:, None].astype(np.float32)
    mirrored = 2 * (normal[:, :-1] - heading[:, None].astype(np.float32)) + (np.pi - TURNS).astype(np.float32)
    misses = np.cos(np.array([_closest_free(inside > 0.5), mirrored]) - turn) - 1
    aims = np.exp(np.maximum(misses / _AIM**2, -30)) / (_AIM * math.sqrt(2 * math.pi))
    return taken, np.stack([inside, *(1 - inside) * aims], axis=1)


def _closest_free(free: np.ndarray) -> np.ndarray:
    """For each row and each of `TURNS`, the closest turn that is free."""
    at = np.arange(CHOICES, dtype=np.int16)
    before = np.maximum.accumulate(np.where(free, at, -2 * CHOICES), axis=1)
    after = np.minimum.accumulate(np.where(free, at, 3 * CHOICES)[:, ::-1], axis=1)[:, ::-1]
    before, after = np.maximum(before, before[:, -1:] - CHOICES), np.minimum(after, after[:, :1] + CHOICES)
    return np.where(at - before <= after - at, before, after).astype(np.float32) * np.float32(_WIDTH)


@dataclass(frozen=True)
class Body:
    """An animal's own spread of turns, and what it does on contact.

    The spread is a mixture of three von Mises, since real turns have heavy tails. `values` are free of bounds: three
    log concentrations, the three parts' log weights, and those of `CONTACTS`.
    """

    values: np.ndarray

    @classmethod
    def guess(cls, turn: np.ndarray) -> "Body":
        """A start for fitting to these turns."""
        spread = np.clip(1.5 * np.median(np.abs(turn)), _WIDTH, 1.5)
        return cls(np.array([*(-2 * np.log(spread * np.array([0.7, 1.3, 4]))), 1, 1, -1.5, 0.5, 0, 0]))

    @property
    def contacts(self) -> np.ndarray:
        """The share of each of `CONTACTS`."""
        return softmax(self.values[6:])

    def density(self, error: np.ndarray) -> np.ndarray:
        """(8, errors): the density a radian, its slope along the mean, and its slopes along the first six `values`."""
        free = np.exp(self.values[:3, None])
        sharpness, shares = free / (1 + free / _SHARPEST), softmax(self.values[3:6])[:, None]
        cosine = np.cos(error)
        parts = np.exp(np.maximum(sharpness * (cosine - 1), -40)) * (shares / (2 * np.pi * i0e(sharpness)))
        whole = parts.sum(axis=0)
        widths = parts * (cosine - i1e(sharpness) / i0e(sharpness)) * (sharpness**2 / free)
        return np.vstack([whole, (sharpness * parts).sum(axis=0) * np.sin(error), widths, parts - shares * whole])


class Likelihood(NamedTuple):
    """For each turn."""

    log: np.ndarray  # of its density a radian
    along_mean: np.ndarray  # the slope of that
    along_body: np.ndarray  # (values, turns)


def likelihood(choices: Choices, body: Body, mean: np.ndarray) -> Likelihood:
    """Of the turns taken, if the animal meant to turn by `mean` (radians) at each."""
    density = np.zeros((2 + len(body.values), len(mean)))  # and its slopes, as `Body.density` orders them
    density[:8] = body.density(choices.turn - mean)
    free, slid, bounced = _expected(choices.outcomes, body.density(TURNS) * _WIDTH, mean[choices.close])
    direct, room = density[:8, choices.close] * choices.inside, free[0] + 1e-9
    again = direct / room
    again[1:] -= again[0] * free[1:] / room
    each, shares = np.array([again, direct + slid, direct + bounced]), body.contacts
    mixed = np.tensordot(shares, each, 1)
    density[:8, choices.close], density[8:, choices.close] = mixed, shares[:, None] * (each[:, 0] - mixed[0])
    total = density[0] + _STRAY
    return Likelihood(np.log(total), density[1] / total, density[2:] / total)


def _expected(outcomes: np.ndarray, weights: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """(contacts, weights, rows): sums over the turns that might have been meant, with `weights` centred on `mean`."""
    below, part = np.divmod(mean / _WIDTH, 1)
    windows = sliding_window_view(outcomes, CHOICES + 1, axis=2)[np.arange(len(mean)), :, below.astype(int) % CHOICES]
    both = np.zeros((2 * len(weights), CHOICES + 1), np.float32)
    both[: len(weights), :-1] = both[len(weights) :, 1:] = weights
    sums = (both @ windows.reshape(-1, CHOICES + 1).T).reshape(2, len(weights), len(mean), len(CONTACTS))
    lower, upper = sums.transpose(0, 3, 1, 2)
    return lower + part * (upper - lower)


def likelihood_of_weights(choices: Choices, contacts: np.ndarray, weights: np.ndarray) -> Likelihood:
    """As `likelihood`, for an animal that means each turn in proportion to any `weights`.

    They are (turns, `CHOICES` + 1): for each of `TURNS`, and then for the turn taken. `along_mean` is here the slope
    along the log of each weight, and `along_body` has only the contacts' slopes.
    """
    meant, taken, close = weights[:, :-1], weights[:, -1] / _WIDTH, choices.close
    whole, outcomes = meant.sum(axis=1), choices.outcomes[..., :CHOICES]
    free, slid, bounced = (outcomes @ meant[close, :, None])[..., 0].T
    direct, free = taken[close] * choices.inside, free + 1e-9 * whole[close]
    each = np.array([direct / free, (direct + slid) / whole[close], (direct + bounced) / whole[close]])
    density, shared = taken / whole, taken / whole  # the second is the part that is divided by the whole
    density[close], shared[close] = contacts @ each, contacts[1:] @ each[1:]
    total = density + _STRAY
    slopes, along_contacts = np.empty_like(weights), np.zeros((len(CONTACTS), len(weights)))
    slopes[:, :-1], slopes[:, -1] = (-shared / whole / total)[:, None], density / total
    pulls = np.array([-each[0] / free, 1 / whole[close], 1 / whole[close]]) * contacts[:, None] / total[close]
    slopes[close, :-1] += (pulls.T[:, None].astype(np.float32) @ outcomes)[:, 0]
    slopes[close, -1] -= pulls[1] * slid + pulls[2] * bounced
    slopes[:, :-1] *= meant
    along_contacts[:, close] = contacts[:, None] * (each - density[close]) / total[close]
    return Likelihood(np.log(total), slopes, along_contacts)
