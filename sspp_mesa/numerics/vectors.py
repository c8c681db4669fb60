"""Several lanes as one value, which stays in a SIMD register.

The compiler vectorises only an innermost loop. Where each lane has a loop of its own, such as over its neighbours,
code uses these instead. They take +, -, * and /, with each other or with a float32, and round as float32 does.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import lower_builtin, models, register_model, type_callable

from sspp_mesa.numerics.compile import Compiled, instruction

Vector = Any
_WIDEST = 16


class _VectorType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector({width})")


@register_model(_VectorType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.width))


class Vectors(NamedTuple):
    """For `for i in range(0, lanes, width)`. `at` counts float32s from the start of a contiguous array."""

    width: int
    load: Compiled  # (array, at)
    store: Compiled  # (array, at, vector)
    filled: Compiled  # (number)


@cache
def vectors(lanes: int) -> Vectors:
    kind = _VectorType(min(lanes, _WIDEST))

    def place(context: Any, builder: Any, array: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        return builder.bitcast(builder.gep(data, [args[1]]), context.get_value_type(kind).as_pointer())

    @instruction
    def load(_: Any, array: Any, at: Any) -> Any:
        return kind(array, types.intp), lambda c, builder, _s, args: builder.load(
            place(c, builder, array, args), align=4
        )

    @instruction
    def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
        def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            builder.store(args[2], place(context, builder, array, args), align=4)
            return context.get_dummy_value()

        return types.none(array, types.intp, kind), emit

    @instruction
    def filled(_: Any, number: Any) -> Any:
        return kind(types.float32), lambda _c, builder, _s, args: _spread(builder, args[0], kind.width)

    return Vectors(kind.width, load, store, filled)


def _spread(builder: Any, value: Any, width: int) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    word = ir.IntType(32)
    first = builder.insert_element(ir.VectorType(value.type, width)(ir.Undefined), value, word(0))
    return builder.shuffle_vector(first, first, ir.VectorType(word, width)([0] * width))


def _lanewise(operation: Callable[..., Any]) -> Any:
    """The emitter of `operation(builder, *vectors)`."""
    return lambda _context, builder, signature, args: operation(
        builder, *(_spread(builder, value, signature.return_type.width) for value in args)
    )


def _result(*kinds: Any) -> Any:
    wide = {kind for kind in kinds if kind != types.float32}
    return wide.pop() if len(wide) == 1 and all(isinstance(kind, _VectorType) for kind in wide) else None


def _call(name: str) -> Callable[..., Any]:
    def operation(builder: Any, *values: Any) -> Any:
        kind = values[0].type
        signature = ir.FunctionType(kind, [kind] * len(values))
        return builder.call(get_or_insert_function(builder.module, signature, f"llvm.{name}.v{kind.count}f32"), values)

    return operation


for _operator, _name in {
    operator.add: "fadd",
    operator.sub: "fsub",
    operator.mul: "fmul",
    operator.truediv: "fdiv",
}.items():
    type_callable(_operator)(lambda _context: lambda a, b: _result(a, b))
    for _kinds in (_VectorType, _VectorType), (_VectorType, types.float32), (types.float32, _VectorType):
        lower_builtin(_operator, *_kinds)(_lanewise(getattr(ir.IRBuilder, _name)))


@instruction
def madd(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a × b + c, rounded once."""
    return _result(a, b, c)(a, b, c), _lanewise(_call("fma"))


@instruction
def root(_: Any, a: Any) -> Any:
    return a(a), _lanewise(_call("sqrt"))


@instruction
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then if a < b else otherwise`, lane by lane."""

    def choose(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return _result(a, b, then, otherwise)(a, b, then, otherwise), _lanewise(choose)
