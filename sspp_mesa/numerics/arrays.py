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


def genome_array(genomes: Any, genes: int) -> np.ndarray:
    """One genome or many, as a writable, contiguous float32 array of shape (agents, genes)."""
    array = finite_array(genomes, "genomes")
    if array.ndim not in (1, 2) or array.shape[-1] != genes:
        raise InputError(f"genomes has shape {array.shape}, but this brain has {genes} genes: pass (agents, {genes}).")
    if np.abs(array).max(initial=0) > LARGEST_GENE:
        raise InputError(f"genomes holds a gene beyond ±{LARGEST_GENE:g}. Evolved genes are within a few hundred.")
    return np.require(np.atleast_2d(array), np.float32, ["C", "W"])
