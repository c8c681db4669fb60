"""Random numbers with no state: each is a hash of a life's key, the step, and a channel that says what it is for.

So they vectorise, and every driver gets the same draws in whatever order it asks.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from sspp_mesa.numerics.compile import instruction, scalar
from sspp_mesa.numerics.maths import F, floor, fma

KEYS = 2**24  # a key is a whole number below this, which float32 holds exactly
_GOLDEN = 0x9E3779B97F4A7C15


@instruction
def _hashed(_: Any, key: Any, step: Any, channel: Any) -> Any:
    """An odd whole number between ±2^23. The mixing constants are those of Wellons's lowbias32."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        word = ir.IntType(32)
        key, step = (builder.fptosi(value, word) for value in args[:2])
        counter = builder.add(step, builder.shl(builder.trunc(args[2], word), word(20)))
        x = builder.add(builder.mul(key, word(_GOLDEN >> 32)), counter)
        for shift, factor in (16, 0x7FEB352D), (15, 0x846CA68B):
            x = builder.mul(builder.xor(x, builder.lshr(x, word(shift))), word(factor))
        return builder.sitofp(builder.or_(builder.ashr(x, word(8)), word(1)), ir.FloatType())

    return types.float32(types.float32, types.float32, types.int64), emit


@instruction
def _bits_as_number(_: Any, value: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.sitofp(builder.bitcast(args[0], ir.IntType(32)), ir.FloatType())

    return types.float32(types.float32), emit


@scalar
def uniform(key: float, step: float, channel: int) -> float:
    """A draw between 0 and 1, and never either."""
    return fma(_hashed(key, step, channel), F(2.0**-24), F(0.5))


@scalar
def normal(key: float, step: float, channel: int) -> float:
    """A standard normal draw, by a fit to its quantiles that is within 0.005 up to ±4. None is beyond ±5.4."""
    u = _hashed(key, step, channel) * F(2.0**-23)
    rough = fma(_bits_as_number(fma(-u, u, F(1))), F(2.0**-23), F(-127))  # log2(1 - u²), exact at powers of 2
    part = rough - floor(rough)
    w = fma(fma(-part, part, part), fma(F(-0.1563861), part, F(0.4208645)), rough)
    high = fma(fma(F(1.115982e-06), w, F(6.589317e-05)), w, F(0.001340575))
    return u * fma(fma(fma(high, w, F(0.007423928)), w, F(-0.2288278)), w, F(1.252869))


def fingerprints(rows: np.ndarray, seed: int = 0) -> np.ndarray:
    """A uint64 hash of each row, along the last axis, of an array taken as float32."""
    bits = (np.asarray(rows, np.float32) + F(0)).view(np.uint32).astype(np.uint64)  # adding 0 makes -0 into 0
    weights = _mixed(np.arange(1, bits.shape[-1] + 1, dtype=np.uint64)) | np.uint64(1)
    return _mixed(np.atleast_1d(bits @ weights) + _mixed(np.array([seed], np.uint64))).reshape(bits.shape[:-1])


def repeats(values: np.ndarray) -> np.ndarray:
    """For each value, how many equal ones come before it along the last axis."""
    order = np.argsort(values, kind="stable")
    ordered, places = np.take_along_axis(values, order, -1), np.arange(values.shape[-1])
    firsts = np.where(ordered != np.roll(ordered, 1, -1), places, 0)
    counts = np.empty(values.shape, np.int64)
    np.put_along_axis(counts, order, places - np.maximum.accumulate(firsts, axis=-1), -1)
    return counts


def _mixed(x: np.ndarray) -> np.ndarray:
    """The last step of SplitMix64."""
    x = x + np.uint64(_GOLDEN)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        x = (x ^ x >> np.uint64(shift)) * np.uint64(factor)
    return x ^ x >> np.uint64(31)
