"""SIMD stand-ins for the `math` and NumPy functions that users write. Angles are in radians, as theirs are."""

import math
from typing import Any

import numpy as np

from sspp_mesa.numerics import maths
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import TAU, F, cos_sin, direction, fma


@scalar
def exp(x: float) -> float:
    return maths.exp(F(x))


@scalar
def _cos_sin(x: float) -> tuple[float, float]:
    turns = x * (1 / TAU)  # float64, so that large angles keep their precision
    return cos_sin(F(turns - np.rint(turns)))


@scalar
def cos(x: float) -> float:
    return _cos_sin(x)[0]


@scalar
def sin(x: float) -> float:
    return _cos_sin(x)[1]


@scalar
def tan(x: float) -> float:
    return sin(x) / cos(x)


@scalar
def tanh(x: float) -> float:
    return F(1) - F(2) / (exp(F(2) * F(x)) + F(1))


@scalar
def atan2(y: float, x: float) -> float:
    return direction(F(x), F(y)) * F(TAU)


@scalar
def atan(x: float) -> float:
    return atan2(x, F(1))


@scalar
def hypot(x: float, y: float) -> float:
    return np.sqrt(x * x + y * y)


@scalar
def log(x: float) -> float:
    value = F(x)
    bits = np.int32(F(value).view(np.int32))
    exponent = np.int32(np.int32(bits - 0x3F3504F3) >> 23)  # leaves a mantissa within [√½, √2)
    mantissa: Any = np.int32(bits - (exponent << 23)).view(np.float32)
    r = (mantissa - F(1)) / (mantissa + F(1))
    series = r * fma(fma(F(0.41517705), r * r, F(0.6664408)), r * r, F(2.000001))
    result = fma(F(exponent), F(0.6931472), series)
    return result if (value > F(0)) & (value < F(np.inf)) else (F(-np.inf) if value == F(0) else np.sqrt(value))


_NUMPY_NAMES = {"atan2": "arctan2", "atan": "arctan"}

FAST: dict[Any, Compiled] = {
    original: fast
    for fast in (exp, cos, sin, tan, tanh, atan2, atan, hypot, log)
    for original in (getattr(math, fast.__name__), getattr(np, _NUMPY_NAMES.get(fast.__name__, fast.__name__)))
}
