"""Working memory for kernels, and the check that a job fits."""

from typing import Any

import numpy as np
import psutil
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function

from sspp_mesa.errors import InputError
from sspp_mesa.numerics.compile import instruction, scalar


@scalar
def aligned_zeros(count: int) -> np.ndarray:
    """`count` float32 zeros that start on a cache line, so that no vector load straddles two."""
    block = np.zeros(count + 16, np.float32)
    return block[np.int64(-block.ctypes.data % np.uint64(64)) // 4 :]


@instruction
def borrowed(_: Any, array: Any) -> Any:
    """The array, with no count of references, which each view of it would lock to update. Keep the owner alive."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        view.meminfo = view.meminfo.type(None)
        return view._getvalue()

    return array(array), emit


@instruction
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Ask for `array[at]` to be brought into the nearest cache. It may be past the end, since nothing is read."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        place, word = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]]), ir.IntType(32)
        place = builder.bitcast(place, ir.IntType(8).as_pointer())
        signature = ir.FunctionType(ir.VoidType(), [place.type, word, word, word])
        for_reading, keep_near, is_data = word(0), word(3), word(1)
        hint = get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(hint, [place, for_reading, keep_near, is_data])
        return context.get_dummy_value()

    return types.none(array, types.intp), emit


def require_memory(size: float, what: str, mend: str) -> None:
    """Refuse a job of about `size` bytes that this machine cannot hold, before the system kills it."""
    if size > 1e8 and size > (free := psutil.virtual_memory().available):
        raise InputError(f"{what} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free. {mend}")
