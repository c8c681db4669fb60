"""Turning a user's plain Python function into compiled code, with a fingerprint that sees every edit."""

import copy
import hashlib
import inspect
import linecache
import re
import sys
import traceback
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from sspp_mesa.errors import InputError
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.user_maths import FAST

# Numba cannot raise within an `except` block.
_CALLER = """
def caller({all}):
    try:
        return function({named})
    except Exception:
        pass
    raise Failed({number}, {wanted})
"""
_running: dict[int, tuple[FunctionType, list[str]]] = {}  # each compiled function, and the arguments that it takes


def freeze(function: FunctionType) -> tuple[FunctionType, str]:
    """A copy that owns every constant and helper that it uses, and a fingerprint of them all."""
    digest = hashlib.sha256()

    def keep(value: Any) -> Any:
        if isinstance(value, FunctionType) and _is_users(value):
            for code in _codes(value.__code__):
                constants = [sorted(map(repr, c)) if isinstance(c, frozenset) else c for c in code.co_consts]
                constants = [c for c in constants if not isinstance(c, CodeType)]
                digest.update(repr((code.co_code, constants, code.co_names, code.co_varnames)).encode())
            digest.update(repr((value.__defaults__, value.__kwdefaults__)).encode())
            return value
        text = (value.dtype, value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value
        digest.update(repr(getattr(value, "__name__", text)).encode())
        return copy.copy(value) if isinstance(value, np.ndarray) else value

    with np.printoptions(threshold=sys.maxsize):  # or the middle of a large array in a tuple would be left out
        return _rebuild(function, keep, ()), digest.hexdigest()[:16]


def compile_function(function: FunctionType, arguments: tuple[str, ...]) -> Compiled:
    """A compiled function of all the `arguments`, as float32, that passes `function` the ones that it names.

    Its indices are checked. Where it fails, it raises an `InputError` that names the user's line.
    """

    def speed_up(value: Any) -> Any:
        if isinstance(value, FunctionType) and _is_users(value):
            if "flat" in value.__code__.co_names:
                raise InputError(f"{locate(value)} uses .flat, whose indices cannot be checked. Index the array itself")
            return scalar(value, boundscheck=True)
        return FAST.get(value, value) if isinstance(value, Hashable) and callable(value) else value

    wanted = [name for name in arguments if name in inspect.signature(function).parameters]
    _running[id(function)] = function, wanted
    scope = {"function": _rebuild(function, speed_up, ()), "Failed": _Failed, "__name__": __name__}
    named = ", ".join(f"{name}={name}" for name in wanted)
    parts = {"all": ", ".join(arguments), "named": named, "number": id(function), "wanted": ", ".join(wanted)}
    exec(_CALLER.format(**parts), scope)  # our own names only
    caller: Any = scalar(scope["caller"])
    try:
        caller.compile((types.float32,) * len(arguments))
    except (NumbaError, UnsupportedBytecodeError) as error:
        raise InputError(_explain(function, str(error))) from None
    if not isinstance(caller.nopython_signatures[0].return_type, types.Float | types.Integer | types.Boolean):
        raise InputError(f"{locate(function)} must return one number, on every path")
    return caller


class _Failed(InputError):
    """Compiled code keeps no line numbers. So the function that failed is run again in Python, which does."""

    def __init__(self, number: int, *values: float) -> None:
        function, names = _running[number]
        where, cause = locate(function), "fails once compiled. Look for an index past the end of an array"
        try:
            with np.errstate(all="ignore"):
                function(**dict(zip(names, map(np.float32, values), strict=True)))
        except Exception as error:
            frames = traceback.walk_tb(error.__traceback__)
            own = [(frame, line) for frame, line in frames if frame.f_globals.get("__name__") == "__main__"]
            line = traceback.StackSummary.extract(iter(own))[-1]  # `_rebuild` gives users' functions that module
            where = f"{line.filename}, line {line.lineno}: {line.name}"
            cause = f"fails{f' at `{line.line}`' if line.line else ''} with {type(error).__name__}: {error}"
        given = ", ".join(f"{name} = {value:g}" for name, value in zip(names, values, strict=True))
        super().__init__(f"{where} {cause}." + (f" {function.__name__} was given {given}." if given else ""))

    def __reduce__(self) -> tuple[Any, ...]:
        """From a cluster's worker, only the message travels."""
        return InputError, self.args


def locate(function: FunctionType) -> str:
    """The function's file, line and name, to begin a message."""
    return f"{function.__code__.co_filename}, line {function.__code__.co_firstlineno}: {function.__name__}"


def _rebuild(function: FunctionType, convert: Callable[[Any], Any], callers: tuple[FunctionType, ...]) -> Any:
    """`convert` of a copy of `function`, in which all that it reads from outside has been converted too."""
    if function in callers:
        raise InputError(f"{locate(function)} calls itself, which cannot be compiled. Use a loop")
    names = sorted({name for code in _codes(function.__code__) for name in code.co_names})

    def visit(value: Any, modules: tuple[ModuleType, ...] = ()) -> Any:
        value = getattr(value, "py_func", value)  # already compiled by the user
        if _is_random(value):
            raise InputError(
                f"{locate(function)} draws random numbers, so no life could be replayed. Remove them. "
                "A particle's function can take the argument `noise` instead"
            )
        if isinstance(value, ModuleType) and value not in modules:
            used = ModuleType(f"{value.__name__} (copy)")
            vars(used).update({n: visit(vars(value)[n], (*modules, value)) for n in names if n in vars(value)})
            return used
        if isinstance(value, FunctionType) and _is_users(value):
            return _rebuild(value, convert, (*callers, function))
        return convert(value)

    scope = {name: visit(function.__globals__[name]) for name in names if name in function.__globals__}
    cells = tuple(CellType(visit(cell.cell_contents)) for cell in function.__closure__ or ())
    scope |= {"__name__": "__main__", "__builtins__": __builtins__}
    rebuilt = FunctionType(function.__code__, scope, function.__name__, function.__defaults__, cells)
    rebuilt.__kwdefaults__ = function.__kwdefaults__
    return convert(rebuilt)


def _is_users(function: FunctionType) -> bool:
    return (function.__module__ or "").partition(".")[0] not in ("numpy", "numba", "scipy")


def _is_random(value: Any) -> bool:
    module = value.__name__ if isinstance(value, ModuleType) else type(getattr(value, "__self__", value)).__module__
    return "random" in module.split(".")


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _explain(function: FunctionType, report: str) -> str:
    """Numba's pages of report, cut to its first cause and the user's line."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", report)
    file = function.__code__.co_filename
    at = re.search(re.escape(Path(file).name) + r'(?:", line | \()(\d+)', report)
    line = int(at[1]) if at else function.__code__.co_firstlineno
    cause = next((text for text in report.splitlines() if text.strip() and not text.startswith("Failed in")), "")
    source = linecache.getline(file, line).strip()
    return (
        f"{file}, line {line}: {function.__name__} cannot be compiled{f' at `{source}`' if source else ''}. "
        f"{cause.strip()[:160].rstrip(':.')}. Use numbers, arithmetic, if, for and math"
    )
