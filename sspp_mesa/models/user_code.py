"""Users' own objectives and senses: the decorators, and how an experiment refers to their code."""

import inspect
from collections.abc import Callable
from functools import lru_cache
from types import FunctionType
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from sspp_mesa.errors import InputError, suggest
from sspp_mesa.numerics.compile import Compiled
from sspp_mesa.numerics.user_functions import compile_function, freeze, locate

ARGUMENTS = ("x", "y", "heading", "wall_distance", "wall_angle", "turn", "speed", "age")

_declared: dict[tuple[str, str], FunctionType] = {}  # the latest function of each role and name
_frozen: dict[str, FunctionType] = {}  # by fingerprint


class UserCode(BaseModel):
    """Names a user's function and fingerprints its code. A run stores this, and never the code."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    role: Literal["objective", "sense"]
    name: str = Field(max_length=200)
    fingerprint: str = Field(max_length=64)
    cells: float = 0.0  # an objective's points for each cell visited

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's workers get the function too."""
        return _arrive, (self.model_dump(), _frozen[self.fingerprint] if self.is_loaded else None)

    @property
    def is_loaded(self) -> bool:
        """Whether this very code has been declared in this process."""
        if self.fingerprint not in _frozen and (function := _declared.get((self.role, self.name))):
            _refer_to(function)
        return self.fingerprint in _frozen

    def compiled(self) -> Compiled:
        """The function of `ARGUMENTS`."""
        if not self.is_loaded:
            state = "has changed since" if (self.role, self.name) in _declared else "is not loaded"
            raise InputError(
                f'This experiment was made with the {self.role} "{self.name}", whose code {state}. '
                "Run or import the original first; commands take it as --code FILE.py."
            )
        return _compile(self.fingerprint)


def objective(function: Any = None, *, cells: float = 0.0) -> Any:
    """Mark a function as an objective: the points for one step, summed over a life.

    It takes any of `ARGUMENTS` by name, as they are after the move: `x`, `y`, `wall_distance` and
    `speed` in px; `heading`, `wall_angle` and `turn` in radians, positive to the left; `age` in steps.
    `@objective(cells=1)` also gives that many points for each cell visited.
    """
    return _declare("objective", cells)(function) if function is not None else _declare("objective", cells)


def sense(function: Any) -> Any:
    """Mark a function as a sense: one more input to the brain, best kept within about [0, 1].

    It takes the same arguments as an objective. `turn` and `speed` are those of the last move.
    """
    return _declare("sense", 0.0)(function)


def declared(role: str) -> list[str]:
    """The names of the objectives, or the senses, that have been declared in this process."""
    return [name for kind, name in _declared if kind == role]


def find_user_code(value: Any, role: str) -> UserCode | None:
    """What a setting means by a decorated function, its name, or its stored record. None if it means nothing."""
    if isinstance(value, UserCode | dict):
        code = UserCode.model_validate(value)
        return code if code.role == role else None
    function: Any = _declared.get((role, value)) if isinstance(value, str) else value
    if getattr(function, "sspp_role", None) != role:
        return None
    code = _refer_to(function)
    code.compiled()  # so that a fault shows before any work
    return code


def _declare(role: str, cells: float) -> Callable[[Any], Any]:
    def mark(function: Any) -> Any:
        if not isinstance(function, FunctionType):
            raise InputError(f"@sspp.{role} goes on a plain Python function, not on {function!r}.")
        for name, parameter in inspect.signature(function).parameters.items():
            if name not in ARGUMENTS and parameter.default is parameter.empty:
                raise InputError(f'{locate(function)} takes an unknown argument "{name}". {suggest(name, ARGUMENTS)}')
        vars(function).update(sspp_role=role, sspp_cells=cells)
        _declared[role, function.__name__] = function
        return function

    return mark


def _refer_to(function: Any) -> UserCode:
    frozen, fingerprint = freeze(function)
    _frozen.setdefault(fingerprint, frozen)
    return UserCode(role=function.sspp_role, name=function.__name__, fingerprint=fingerprint, cells=function.sspp_cells)


def _arrive(record: dict[str, Any], function: FunctionType | None) -> UserCode:
    if function is not None:
        _frozen.setdefault(record["fingerprint"], function)
    return UserCode(**record)


@lru_cache(maxsize=256)
def _compile(fingerprint: str) -> Compiled:
    return compile_function(_frozen[fingerprint], ARGUMENTS)
