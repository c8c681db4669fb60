"""How functions are compiled: `scalar` for the pieces, `kernel` for what Python calls."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic

Compiled = Callable[..., Any]

# No fastmath: strict IEEE keeps vector and scalar results equal. The NumPy error model drops the
# zero-division branch, which would stop vectorisation. Without the GIL, threads and visitors run at once.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}


def scalar(function: Compiled, **options: Any) -> Compiled:
    """Compile a piece that is inlined into its callers. Pass it float32: a Python float compiles a float64 twin."""
    inlined = {"nopython": True, "forceinline": True, "no_cpython_wrapper": True}
    return _Piece(function, targetoptions=inlined | _OPTIONS | options)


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


def kernel(function: Compiled, variant: object) -> Compiled:
    """Compile an entry point built from `scalar` pieces, and keep the machine code on disk.

    `repr(variant)` must name everything that the function closes over. None keeps nothing on disk,
    which is the only safe choice when a piece comes from outside this package.
    """
    compiled: Any = njit(**_OPTIONS)(function)
    if variant is not None:
        keep_on_disk(compiled, function, variant, FunctionCache)
    return compiled


def keep_on_disk(compiled: Any, piece: Compiled, variant: object, numbas_cache: type) -> None:
    """Store `compiled` under a name made from `variant`, this folder's source, and that of `piece`'s folder."""
    function, folder = compiled.py_func, Path(sys.modules[piece.__module__].__file__ or "").parent
    identity = f"{_digest(folder)} {_digest(Path(__file__).parent)} {variant!r}"
    # Numba names its cache files after this, so variants never share one.
    function.__qualname__ = f"{function.__name__}_{hashlib.sha256(identity.encode()).hexdigest()[:20]}"
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = type("NamedCache", (_ByName, numbas_cache), {})(function)


@cache
def _digest(package: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(package.glob("*.py")))).hexdigest()


class _ByName:
    """Numba's own key misses on every closure, and overlooks edits to functions inlined from other files."""

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, Any]:
        return sig, codegen.magic_tuple()

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs only a recompile
            super().save_overload(sig, data)  # type: ignore[misc]
