"""The sampled states of many lives, and what objectives ask of them that NumPy cannot do quickly."""

from typing import NamedTuple

import numpy as np

from sspp_mesa.numerics.compile import kernel
from sspp_mesa.numerics.maths import F, fma, lesser

FOOD_CELL = 2.0


class Track(NamedTuple):
    """Each is float64, (lives, fish, samples). Heading is in radians, and speed is horizontal, in bodies a step."""

    x: np.ndarray
    y: np.ndarray
    z: np.ndarray
    heading: np.ndarray
    speed: np.ndarray


class Neighbours(NamedTuple):
    """Each is float32, (lives, fish, samples)."""

    distance: np.ndarray  # to the nearest; infinite for a lone fish
    heading: np.ndarray  # the nearest's; a lone fish's own
    company: np.ndarray  # Σ 1 / (1 + (d / 5)⁴) over all the others


def _neighbours(x: np.ndarray, y: np.ndarray, z: np.ndarray, heading: np.ndarray, found: np.ndarray) -> None:
    lives, fish, samples = x.shape
    own = np.empty((4, fish, samples), np.float32)  # twice as many float32 fit in a vector
    for life in range(lives):
        for me in range(fish):
            for t in range(samples):
                own[0, me, t], own[1, me, t] = x[life, me, t] - x[life, 0, t], y[life, me, t] - y[life, 0, t]
            for t in range(samples):
                own[2, me, t], own[3, me, t] = z[life, me, t], heading[life, me, t]
        for me in range(fish):
            least, theirs, company = found[0, life, me], found[1, life, me], found[2, life, me]
            for t in range(samples):
                least[t], theirs[t], company[t] = np.inf, own[3, me, t], 0
            for other in range(fish):
                if other == me:
                    continue
                for t in range(samples):
                    dx, dy = own[0, other, t] - own[0, me, t], own[1, other, t] - own[1, me, t]
                    dz = own[2, other, t] - own[2, me, t]
                    square, before = fma(dx, dx, fma(dy, dy, dz * dz)), least[t]
                    # Arithmetic, since a choice here would compile to a masked store, which is slow.
                    closer = F(1) if square < before else F(0)
                    theirs[t] = fma(closer, own[3, other, t], (F(1) - closer) * theirs[t])
                    least[t] = lesser(square, before)
                    company[t] += F(1) / fma(square * F(1 / 625), square, F(1))
            for t in range(samples):
                least[t] = np.sqrt(least[t])


def _first_visits(x: np.ndarray, y: np.ndarray, first: np.ndarray) -> None:
    lives, fish, samples = x.shape
    # A hash table of the cells eaten, because the plane has no edge for a grid to end at.
    bits = int(np.log2(fish * samples)) + 2
    table = np.empty((1 << bits, 2), np.int64)
    owner = np.full(1 << bits, -1, np.int32)
    for life in range(lives):
        for t in range(samples):
            for me in range(fish):
                column, row = int(np.floor(x[life, me, t] / FOOD_CELL)), int(np.floor(y[life, me, t] / FOOD_CELL))
                slot = (column * 0x2545F4914F6CDD1D + row * 0x5851F42D4C957F2D) >> (64 - bits) & (len(owner) - 1)
                while owner[slot] == life and (table[slot, 0] != column or table[slot, 1] != row):
                    slot = (slot + 1) & (len(owner) - 1)
                first[life, me, t] = owner[slot] != life
                table[slot, 0], table[slot, 1], owner[slot] = column, row, life


def _chase(x: np.ndarray, y: np.ndarray, stride: float, away: np.ndarray) -> None:
    lives, fish, samples = x.shape
    for life in range(lives):
        px = py = 0.0
        for t in range(samples):
            prey = 0
            for me in range(fish):
                away[life, me, t] = np.sqrt((x[life, me, t] - px) ** 2 + (y[life, me, t] - py) ** 2)
                prey = me if away[life, me, t] < away[life, prey, t] else prey
            share = stride / max(away[life, prey, t], stride)
            px, py = px + share * (x[life, prey, t] - px), py + share * (y[life, prey, t] - py)


_NEIGHBOURS, _FIRST_VISITS, _CHASE = (kernel(function, ()) for function in (_neighbours, _first_visits, _chase))


def neighbours(track: Track) -> Neighbours:
    """Who is near each fish at each sample."""
    found = np.empty((3, *track.x.shape), np.float32)
    _NEIGHBOURS(track.x, track.y, track.z, track.heading, found)
    return Neighbours(*found)


def first_visits(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Whether each fish is the first ever sampled in its 2 × 2 cell of the plane. A tie goes to the earlier fish."""
    first = np.empty(x.shape, bool)
    _FIRST_VISITS(np.ascontiguousarray(x), np.ascontiguousarray(y), first)
    return first


def pursuer_distance(x: np.ndarray, y: np.ndarray, stride: float) -> np.ndarray:
    """Each fish's horizontal distance from a pursuer that leaves (0, 0), a `stride` towards the nearest each sample."""
    away = np.empty(x.shape)
    _CHASE(np.ascontiguousarray(x), np.ascontiguousarray(y), stride, away)
    return away
