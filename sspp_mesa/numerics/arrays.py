"""Kernels check nothing, so every array that a user passes comes through here."""

from typing import Any

import numpy as np

from sspp_mesa.errors import InputError

LARGEST_GENE = 1e9  # sums of such weights stay finite in float32


def finite_array(values: Any, name: str) -> np.ndarray:
    """`values` as a float64 or float32 array of finite numbers."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "fiubO":
            raise TypeError
        array = array if array.dtype == np.float32 else array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be an array of real numbers, with rows of equal length.") from None
    if not np.isfinite(array).all():
        where = ", ".join(map(str, np.argwhere(~np.isfinite(np.atleast_1d(array)))[0]))
        raise InputError(f"{name}[{where}] is NaN or infinite. Every value must be a finite number.")
    return array


def whole_number(name: str, value: Any, least: int, most: float = np.inf) -> int:
    """`value`, if it is a whole number in that range."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not least <= value <= most:
        span = f", {least} or more" if most == np.inf else f" from {least} to {most:,}"
        raise InputError(f"{name} = {value!r:.60}: it should be a whole number{span}.")
    return int(value)
