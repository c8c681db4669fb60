"""How functions are compiled: `scalar` for the pieces, `kernel` for what Python calls."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.extending import intrinsic

from sspp_mesa.numerics.disk_cache import cache_on_disk
from sspp_mesa.numerics.width import WideCompiler

Compiled = Callable[..., Any]

# No fastmath: strict IEEE keeps vector and scalar results equal. The NumPy error model drops the
# zero-division branch, which would stop vectorisation. Without the GIL, threads and visitors run at once.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}


def scalar(function: Compiled, **options: Any) -> Compiled:
    """Compile a piece that is inlined into its callers. Pass it float32: a Python float compiles a float64 twin."""
    inlined = {"nopython": True, "forceinline": True, "no_cpython_wrapper": True}
    return _Piece(function, targetoptions=inlined | _OPTIONS | options, pipeline_class=WideCompiler)


class _Piece(CPUDispatcher):
    """A function's entry from Python is a fifth of its compile time, so here that waits until Python calls it."""

    def __call__(self, *arguments: Any) -> Any:
        return self._entry(*arguments)

    @cached_property
    def _entry(self) -> Compiled:
        return njit(**_OPTIONS)(self.py_func)


def instruction(define: Compiled) -> Compiled:
    """A machine instruction that Numba lacks. `define(context, *types)` returns its signature and its emitter."""
    return intrinsic(define)


def kernel(function: Compiled, variant: object, piece: Compiled | None = None) -> Compiled:
    """Compile an entry point built from `scalar` pieces, and cache the machine code on disk.

    `repr(variant)` must name everything that the function closes over. None caches nothing. Give `piece` if
    the function only wraps that one.
    """
    compiled: Any = njit(**_OPTIONS, pipeline_class=WideCompiler)(function)
    if variant is not None:
        cache_on_disk(compiled, piece or function, variant, _KernelCache)
    return compiled


class _KernelCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that it can compile, SciPy included. Stored code needs only the allocator."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)
