"""Statistics of angles, which wrap at ±π."""

from typing import Any

import numpy as np

from sspp_mesa.geometry.angles import resultant_length


def circular_mean(angles: Any, axis: int | None = None) -> Any:
    """The direction of the mean unit vector, in radians: 179° and -179° average to 180°, not to 0."""
    return np.arctan2(np.sin(angles).sum(axis), np.cos(angles).sum(axis))


def mean_and_spread(sines: Any, cosines: Any, count: Any) -> dict[str, np.ndarray]:
    """The `count`, `turn` and `spread` columns of a rule, from sums of sines and cosines. NaN where count is 0.

    Spread is the angular deviation √(2(1 − R)), in radians: the standard deviation while that is
    small, and √2 (81°) when the turns cancel out.
    """
    some = np.where(count > 0, count, np.nan)
    spread = np.sqrt(2 * np.maximum(1 - resultant_length(sines, cosines, some), 0))
    return {"count": count, "turn": np.arctan2(sines / some, cosines / some), "spread": spread}
