"""Float32 maths from plain arithmetic. One call to libm would take a loop out of SIMD.

The coefficients are minimax fits. Angles are in turns, where wrapping and the compass points are exact.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function

from sspp_mesa.numerics.compile import instruction, scalar

F: Any = np.float32
TAU = 2 * np.pi
LOG2_E = F(1.4426950408889634)

# Adding this rounds to a whole number, and leaves it in the low bits as a biased exponent.
_ROUNDER = F(1.5 * 2**23 + 127)


def _is_gpu(builder: Any) -> bool:
    return builder.module.triple.startswith("nvptx")


def _exact(name: str, count: int) -> Any:
    """The signature and emitter of an exact float32 operation, on a CPU or on a GPU, which lacks NumPy's."""
    single = ir.FloatType()

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        symbol = f"__nv_{name}f" if _is_gpu(builder) else f"llvm.{name}.f32"
        return builder.call(
            get_or_insert_function(builder.module, ir.FunctionType(single, [single] * count), symbol), args
        )

    return types.float32(*[types.float32] * count), emit


@instruction
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a × b + c in float32, rounded once. It is explicit so that no compiler gets to choose."""
    return _exact("fma", 3)


@instruction
def floor(_: Any, value: Any) -> Any:
    return _exact("floor", 1)


@instruction
def trunc(_: Any, value: Any) -> Any:
    return _exact("trunc", 1)


@instruction
def _rint(_: Any, value: Any) -> Any:
    return _exact("rint", 1)


@instruction
def _copysign(_: Any, size: Any, sign: Any) -> Any:
    return _exact("copysign", 2)


@instruction
def _divide(_: Any, a: Any, b: Any) -> Any:
    """a / b, correctly rounded, where all three are between 2^-70 and 2^70.

    A GPU divides by these very steps, then branches for numbers outside that range. The branch would keep a
    layer's units from overlapping. A test compares the two for every input of the sigmoid.
    """

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        if not _is_gpu(builder):
            return builder.fdiv(*args)
        (a, b), single = args, ir.FloatType()
        minus_b = builder.fsub(single(-0.0), b)
        guess = builder.asm(ir.FunctionType(single, [single]), "rcp.approx.ftz.f32 $0, $1;", "=f,f", [b], False)
        per_b = builder.fma(guess, builder.fma(minus_b, guess, single(1)), guess)
        rough = builder.fmul(a, per_b)
        return builder.fma(per_b, builder.fma(minus_b, rough, a), rough)

    return types.float32(types.float32, types.float32), emit


@instruction
def _low_bits_as_exponent(_: Any, value: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        word = ir.IntType(32)
        return builder.bitcast(builder.shl(builder.bitcast(args[0], word), word(23)), ir.FloatType())

    return types.float32(types.float32), emit


@scalar
def lesser(a: float, b: float) -> float:
    """One machine instruction, where the builtin min takes several. A NaN on either side gives `b`."""
    return a if a < b else b


@scalar
def greater(a: float, b: float) -> float:
    """As `lesser`, for max."""
    return a if a > b else b


@instruction
def either(_: Any, condition: Any, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise`, with no branch. A branch between two reads can become a slow gather."""
    return then(types.boolean, then, then), lambda _context, builder, _signature, args: builder.select(*args)


@instruction
def bits_of(_: Any, value: Any) -> Any:
    """A float32 as a uint32. For numbers that are not negative, the order is the same."""
    return types.uint32(types.float32), lambda _c, builder, _s, args: builder.bitcast(args[0], ir.IntType(32))


def _by_bits(name: str) -> Any:
    word = ir.IntType(32)

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        choose = get_or_insert_function(builder.module, ir.FunctionType(word, [word, word]), f"llvm.{name}.i32")
        return builder.bitcast(builder.call(choose, [builder.bitcast(value, word) for value in args]), ir.FloatType())

    return types.float32(types.float32, types.float32), emit


@instruction
def smaller_size(_: Any, a: Any, b: Any) -> Any:
    """The lesser of two numbers that are not negative. To update an array, `lesser` becomes a slow masked store."""
    return _by_bits("umin")


@instruction
def larger_size(_: Any, a: Any, b: Any) -> Any:
    """As `smaller_size`, for the greater."""
    return _by_bits("umax")


@scalar
def clamp(value: float, low: float, high: float) -> float:
    """`value` within [low, high]. A NaN stays NaN."""
    return lesser(high, greater(low, value))


@scalar
def _power_of_two(t: float) -> tuple[float, float, float]:
    """2^t as scale × above / below, for abs(t) <= 126. The division is left for callers that divide anyway."""
    rounded = t + _ROUNDER
    f = t - (rounded - _ROUNDER)
    even = fma(f, f, F(25.03898))
    return _low_bits_as_exponent(rounded), fma(F(8.677795), f, even), fma(F(-8.677795), f, even)


@scalar
def saturate(t: float) -> float:
    """`t` within ±60, where `falling_sigmoid` and its square are still normal numbers. Denormals are slow."""
    return greater(lesser(t, F(60)), F(-60))


@scalar
def falling_sigmoid(t: float) -> float:
    """1 / (1 + 2^t) of a saturated `t`, within 2.5e-7. With t = -z × log2(e) it is the logistic sigmoid of z."""
    scale, above, below = _power_of_two(t)
    return _divide(below, fma(scale, above, below))


@scalar
def exp(z: float) -> float:
    """e^z, within 1.5e-6 relative for abs(z) <= 10 and 8e-6 beyond. It stops at 2^±120."""
    scale, above, below = _power_of_two(clamp(z * LOG2_E, F(-120), F(120)))
    return scale * (above / below)


@scalar
def wrap(turns: float) -> float:
    """The same angle within [-0.5, 0.5] turns."""
    return turns - _rint(turns)


@scalar
def cos_sin(turns: float) -> tuple[float, float]:
    """Cosine and sine of an angle within [-0.5, 0.5] turns: within 3e-7, and exact at the compass points."""
    q = F(0.25) - abs(turns)
    u = q * q
    odd = fma(fma(fma(fma(F(39.485924), u, F(-76.54337)), u, F(81.60074)), u, F(-41.34165)), u, F(6.283185))
    even = fma(fma(fma(fma(F(56.242966), u, F(-85.24362)), u, F(64.9349)), u, F(-19.73918)), u, F(1))
    return q * odd, _copysign(even, turns)


@scalar
def direction(x: float, y: float) -> float:
    """The angle of (x, y) counter-clockwise from +x, in [-0.5, 0.5] turns, within 1e-7. The origin gives 0."""
    z = lesser(abs(x), abs(y)) / greater(greater(abs(x), abs(y)), F(1e-30))
    u = z * z
    high = fma(fma(fma(F(0.0010841308), u, F(-0.0053482787)), u, F(0.012672502)), u, F(-0.02106152))
    angle = z * fma(fma(fma(high, u, F(0.031525116)), u, F(-0.053026237)), u, F(0.15915433))
    angle = F(0.25) - angle if abs(y) > abs(x) else angle
    return _copysign(F(0.5) - angle if x < F(0) else angle, y)


@scalar
def in_own_frame(x: float, y: float, cos: float, sin: float) -> tuple[float, float]:
    """A vector as ahead and to the left of the heading with this cosine and sine."""
    return fma(x, cos, y * sin), fma(y, cos, -x * sin)


def to_turns(radians: Any) -> np.ndarray:
    """Public float64 radians as the kernels' float32 turns, within [-0.5, 0.5]. `to_radians` round-trips exactly."""
    turns = np.asarray(radians, float) / TAU
    return (turns - np.rint(turns)).astype(F)


def to_radians(turns: Any) -> np.ndarray:
    """The kernels' float32 turns as public float64 radians."""
    return np.asarray(turns, float) * TAU
