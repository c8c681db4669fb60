"""Named numbers in flat float32 arrays, which is how compiled code holds all that it knows.

Many agents share one array, each in its own *lane*: row r of lane i is at `r × lanes + i`. As the offsets are
constants, the compiler can prove that rows do not overlap, and so puts each loop over the lanes in SIMD.
"""

from collections.abc import Callable
from functools import cache
from itertools import count
from typing import Any, TypeVar, get_type_hints

import numpy as np
from llvmlite import ir
from numba import types

from sspp_mesa.numerics.compile import Compiled, instruction

Names = TypeVar("Names", bound=tuple)


def offsets(names: Callable[..., Names], lanes: int = 1, first_row: int = 0) -> Names:
    """Where each row of a NamedTuple class begins, so that a stage can write `s[at.heading + i]`."""
    return names(*(row * lanes for row in range(first_row, first_row + row_count(names))))


def row_count(*names: Any) -> int:
    """How many rows these NamedTuple classes take."""
    return sum(len(each._fields) for each in names)


def pack(values: tuple) -> np.ndarray:
    """A NamedTuple as one float32 array, which is far quicker to pass from Python. Its `reader` gives it back."""
    parts = [pack(value) if isinstance(value, tuple) else np.ravel(value) for value in values]
    return np.concatenate(parts).astype(np.float32)


@cache
def reader(names: Any, lanes: int = 1, first_row: int = 0) -> Compiled:
    """`read(s, lane)`, which gives one lane's rows as a NamedTuple of floats, or of further NamedTuples.

    A last field of type `np.ndarray` points to the rest of `s`. A real array there would be reference counted,
    which takes a loop out of SIMD.
    """
    result = _compiled_type(names)

    @instruction
    def read(_: Any, array: Any, lane: Any) -> Any:
        def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            data, rows = data_of(context, builder, array, args[0]), count(first_row)

            def value(kind: Any) -> Any:
                if hasattr(kind, "types"):
                    return context.make_tuple(builder, kind, [value(part) for part in kind.types])
                place = builder.gep(data, [builder.add(args[1], args[1].type(next(rows) * lanes))])
                return builder.load(place) if kind == types.float32 else place

            return value(result)

        return result(array, types.intp), emit

    return read


@cache
def scratch(size: int) -> Compiled:
    """`new()`, which points to that many float32s on the stack. They are not cleared, and last until the return."""

    @instruction
    def new(_: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
            with builder.goto_entry_block():
                block = builder.alloca(ir.FloatType(), size)
                block.align = 64
            return block

        return types.CPointer(types.float32)(), emit

    return new


def data_of(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """For an emitter: the address of an array's numbers, or a pointer itself."""
    return value if isinstance(kind, types.CPointer) else context.make_array(kind)(context, builder, value).data


def _compiled_type(kind: Any) -> Any:
    if hasattr(kind, "_fields"):
        return types.BaseTuple.from_types([_compiled_type(part) for part in get_type_hints(kind).values()], kind)
    return types.CPointer(types.float32) if kind is np.ndarray else types.float32
