"""Splitting turns into attraction and alignment, by their symmetry (Calovi et al. 2018).

Attraction is odd in the neighbour's bearing and even in its relative heading. Alignment is the other way round.
In a school the two angles are correlated, so a plain mean over one would credit it with the other's effect.
Both parts are therefore fitted at once, by least squares, in each ring of distance.
"""

import numpy as np
import pandas as pd

from sspp_mesa.analysis.tables import bin_of, centres, complete, ratio
from sspp_mesa.errors import InputError
from sspp_mesa.evolution.blas import one_blas_thread

RINGS = 10
# Where a rule may bend, in radians. A school's relative headings are small, so theirs crowd near 0.
_BEARING_KNOTS = np.arange(8, dtype=np.float32) * np.float32(np.pi / 8)
_HEADING_KNOTS = np.array([0, 0.1, 0.2, 0.4, 0.8, 1.6], np.float32)
# The terms of each part. The first is the plain sine of its angle, and term 0 is any bias to one side.
PARTS = {"attraction": slice(1, 14), "alignment": slice(14, 27)}
_TERMS = 27
_LEAST = 100  # turns in a ring
BLOCKS = 20  # stretches of the record, for the jackknife
_NEEDED = ("distance", "bearing", "relative_heading", "turn")


@one_blas_thread()  # more only wait for each other on matrices this small
def neighbour_responses(
    pairs: pd.DataFrame, null: pd.DataFrame | None = None, reach: float | None = None, bins: int = RINGS
) -> pd.DataFrame:
    """A row for each `part` and ring of `distance`, with its `count`, `strength` and standard `error`.

    `strength` is in radians a step. It is a for a turn of a sin(bearing), or of a sin(relative_heading), so it is
    negative for repulsion. It is NaN in a ring with under 100 turns, or where the parts cannot be told apart.
    With `null`, shuffled pairs, there are also `null_count`, `null_strength` and `null_error`.
    """
    reach = neighbour_reach(pairs, reach)
    distance = centres(0, reach, bins)
    table = pd.DataFrame({"part": np.repeat(list(PARTS), bins), "distance": np.tile(distance, len(PARTS))})
    for prefix, source in with_null(pairs, null).items():
        products = _products(source, reach, bins)
        whole = products.sum(axis=1)
        # Successive turns are not independent, so the error comes from leaving out long stretches of the record.
        others = _strengths(whole[:, None] - products)
        strength = np.where(whole[:, 0, 0] >= _LEAST, _strengths(whole), np.nan)
        error = np.where(np.isnan(strength), np.nan, np.sqrt((BLOCKS - 1) * others.var(axis=-1)))
        table[f"{prefix}count"] = np.tile(whole[:, 0, 0].astype(int), len(PARTS))
        table[f"{prefix}strength"], table[f"{prefix}error"] = strength.ravel(), error.ravel()
    return table


@one_blas_thread()
def part_of_turns(pairs: pd.DataFrame, part: str, reach: float, bins: int = RINGS) -> np.ndarray:
    """Each turn, less all that the fit puts down to anything but `part`. NaN where there is no fit."""
    whole = _products(pairs, reach, bins).sum(axis=1)
    weights = (_inverse(whole) @ whole[:, :-1, -1:])[..., 0]
    weights[:, PARTS[part]] = 0
    weights[(whole[:, 0, 0] < _LEAST) | np.isnan(_strengths(whole)[list(PARTS).index(part)])] = np.nan
    rows, (distance, bearing, relative, turn) = complete(pairs, *_NEEDED)
    ring, rest = _ring(distance, reach, bins), np.full(len(turn), np.nan)
    for at, some in enumerate(_members(ring, bins)):
        rest[some] = turn[some] - np.einsum("t,tr->r", weights[at], _terms(bearing[some], relative[some]))
    turns = np.full(len(pairs), np.nan)
    turns[rows] = rest
    return turns


def neighbour_reach(pairs: pd.DataFrame, reach: float | None) -> float:
    """`reach` if given, or else a distance, rounded up to two digits, that holds 95% of the neighbours."""
    if reach is not None:
        if not 0 < reach < np.inf:
            raise InputError(f"reach is {reach}. Give a positive distance, in bodies.")
        return float(reach)
    _, (distance,) = complete(pairs, "distance")
    if not (distance > 0).any():
        raise InputError("No animal has both a heading and a neighbour. Check the record, `wall` and `still`.")
    most = np.quantile(distance[distance > 0], 0.95)
    digit = 10 ** (np.floor(np.log10(most)) - 1)
    return float((np.floor(most / digit) + 1) * digit)


def with_null(pairs: pd.DataFrame, null: pd.DataFrame | None) -> dict[str, pd.DataFrame]:
    """The pairs and any null, by the prefix of their columns."""
    if not isinstance(null, pd.DataFrame | None):
        raise InputError(f'null is {null!r}. Pass the pairs from `neighbour_pairs(record, shuffle="time")`.')
    return {"": pairs} if null is None else {"": pairs, "null_": null}


def _terms(bearing: np.ndarray, relative: np.ndarray) -> np.ndarray:
    """(terms, rows), in float32, whose sines are several times as quick."""
    bearing, relative = bearing.astype(np.float32), relative.astype(np.float32)
    attraction, alignment = _odd(bearing, _BEARING_KNOTS), _odd(relative, _HEADING_KNOTS)
    # Each part's two sines may also grow and shrink with the other angle.
    attraction += [sine * np.cos(relative) for sine in attraction[:2]]
    alignment += [sine * even for even in (np.cos(bearing), np.cos(2 * bearing)) for sine in alignment[:2]]
    return np.array([np.ones_like(bearing), *attraction, *alignment])


def _odd(angle: np.ndarray, knots: np.ndarray) -> list[np.ndarray]:
    """Two sines, a jump at 0, and a ramp from each knot. What sines alone miss would leak into the other part."""
    side, size = np.sign(angle), np.abs(angle)
    return [np.sin(angle), np.sin(2 * angle), side, *(side * np.maximum(size - knots[:, None], 0))]


def _ring(distance: np.ndarray, reach: float, bins: int) -> np.ndarray:
    """Each distance's ring, and `bins` beyond the reach."""
    return np.where(distance <= reach, bin_of(distance, 0, reach, bins), bins)


def _members(label: np.ndarray, count: int) -> list[np.ndarray]:
    """The rows with each label below `count`."""
    order = np.argsort(label.astype(np.min_scalar_type(label.max(initial=0))), kind="stable")  # small types sort fast
    return np.split(order, np.bincount(label, minlength=count)[:count].cumsum())[:count]


def _products(pairs: pd.DataFrame, reach: float, bins: int) -> np.ndarray:
    """The summed products of the terms and, last, the turn: (rings, blocks, terms + 1, terms + 1)."""
    _, (distance, bearing, relative, turn) = complete(pairs, *_NEEDED)
    cell = _ring(distance, reach, bins) * BLOCKS + np.arange(len(turn)) * BLOCKS // max(len(turn), 1)
    products = np.zeros((bins * BLOCKS, _TERMS + 1, _TERMS + 1))
    for at, some in enumerate(_members(cell, bins * BLOCKS)):
        values = np.vstack([_terms(bearing[some], relative[some]), turn[some]], dtype=float)
        products[at] = values @ values.T
    return products.reshape(bins, BLOCKS, _TERMS + 1, _TERMS + 1)


def _inverse(products: np.ndarray) -> np.ndarray:
    # In a polarised school several terms of one part are all but equal. Only their sum matters.
    return np.linalg.pinv(products[..., :-1, :-1], 1e-11, hermitian=True)


def _strengths(products: np.ndarray) -> np.ndarray:
    """(parts, ...): the slope of each fitted part against the sine of its angle, over the angles that were seen."""
    inverse, gram = _inverse(products), products[..., :-1, :-1]
    strengths = []
    for terms in PARTS.values():
        slopes = np.zeros(gram.shape[:-1])
        slopes[..., terms] = ratio(gram[..., terms.start, terms], gram[..., terms.start, terms.start, None])
        solved = (inverse @ slopes[..., None])[..., 0]
        # If the data cannot tell the parts apart, the pseudo-inverse would quietly share the turn between them.
        known = np.abs((gram @ solved[..., None])[..., 0] - slopes).max(axis=-1) < 0.01
        strengths.append(np.where(known, (solved * products[..., :-1, -1]).sum(axis=-1), np.nan))
    return np.array(strengths)
