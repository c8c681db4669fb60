"""The polarisation and milling of animals that ignore each other, whose headings are independent and uniform.

n times the polarisation is the length of a random walk of n unit steps (Kluyver 1906), and n times the milling is the
size of its part along one axis. Both follow from the walk's characteristic function, J0(t) to the power n.
"""

from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import j0, j1

from sspp_mesa.errors import InputError

_COLUMNS = ["chance_polarisation", "chance_polarisation_95", "chance_milling", "chance_milling_95"]
_SHARE = 0.95
_SPACING = 0.05


def chance_order(animals: ArrayLike) -> pd.DataFrame:
    """A row for each distinct number of `animals`, with the mean and the 95th percentile of each measure, from 0 to 1.

    The columns are `chance_polarisation`, `chance_polarisation_95`, `chance_milling` and `chance_milling_95`.
    To put them beside a table from `group_order`: `order.join(chance_order(order["animals"]), on="animals")`.
    """
    sizes = np.ravel(animals)
    if sizes.dtype.kind not in "iuf" or not (np.isfinite(sizes) & (sizes >= 1) & (sizes == np.floor(sizes))).all():
        raise InputError("Chance levels need whole numbers of animals, of 1 or more.")
    index = pd.Index(np.unique(sizes).astype(int), name="animals")
    return pd.DataFrame([_levels(size) for size in index], index, _COLUMNS, float)


@cache
def _levels(n: int) -> tuple[float, float, float, float]:
    if n == 1:
        return 1.0, 1.0, 0.0, 0.0  # a lone animal is its own centroid
    # Lengths are in units of √n. The function of a short walk dies away slowly.
    end, root = 2000 if n < 12 else 40, np.sqrt(n)
    t = np.arange(_SPACING / 2, end, _SPACING)
    walk = j0(t / root) ** n
    mean = (((1 - walk) / t**2).sum() * _SPACING + 1 / end) / root

    def length_within(r: float) -> float:
        # Less a Gaussian's function, whose share is known, what is left sums accurately.
        return 1 - np.exp(-r * r) + r * (j1(r * t) * (walk - np.exp(-t * t / 4))).sum() * _SPACING

    def part_within(r: float) -> float:
        return 2 / np.pi * (np.sin(r * t) / t * walk).sum() * _SPACING

    length, part = (brentq(lambda r, f=f: f(r) - _SHARE, 0.5, 2, xtol=1e-6) for f in (length_within, part_within))
    # For two, the percentile is too close to the greatest length for the sum, but has a closed form.
    polarisation = np.cos((1 - _SHARE) * np.pi / 2) if n == 2 else length / root
    return mean, polarisation, 2 / np.pi * mean, part / root
