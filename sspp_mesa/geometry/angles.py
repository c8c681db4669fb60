"""Angles in radians, which wrap at ±π. Compiled code works in turns instead: see `numerics.maths`."""

from typing import Any

import numpy as np


def wrapped(angle: Any) -> np.ndarray:
    """The same direction, within [-π, π)."""
    return angle - 2 * np.pi * np.floor(angle / (2 * np.pi) + 0.5)


def resultant_length(cosines: Any, sines: Any, count: Any) -> Any:
    """The length of the mean unit vector, from sums over `count` angles. Of a group's headings it is the polarisation.

    It is 1 if all agree, and 0 if they cancel out.
    """
    return np.hypot(cosines, sines) / count
