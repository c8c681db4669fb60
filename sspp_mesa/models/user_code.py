"""Users' own objectives and senses: the decorators, and how an experiment refers to their code."""

import inspect
import pickle
from collections.abc import Callable
from functools import lru_cache
from types import FunctionType
from typing import Any, Literal

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple
from pydantic import BaseModel, ConfigDict, Field

from sspp_mesa.errors import InputError, suggest
from sspp_mesa.numerics.compile import Compiled, kernel
from sspp_mesa.numerics.user_functions import compile_function, freeze, locate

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
        """A cluster's workers, and a pickle, get the function too. Plain pickle would store only its name."""
        import cloudpickle

        return _arrive, (self.model_dump(), cloudpickle.dumps(_frozen[self.fingerprint]) if self.is_loaded else None)

    @property
    def is_loaded(self) -> bool:
        """Whether this very code has been declared in this process."""
        if self.fingerprint not in _frozen and (function := _declared.get((self.role, self.name))):
            _refer_to(function)
        return self.fingerprint in _frozen

    def require_loaded(self) -> None:
        if not self.is_loaded:
            state = "has changed since" if (self.role, self.name) in _declared else "is not loaded"
            raise InputError(
                f'This experiment was made with the {self.role} "{self.name}", whose code {state}. '
                "Run or import the original first; commands take it as --code FILE.py."
            )

    def compiled(self, arguments: tuple[str, ...]) -> Compiled:
        """The function of all the `arguments` that its model offers."""
        self.require_loaded()
        return _compile(self.fingerprint, arguments)

    def apply(self, arguments: tuple[str, ...], values: list[np.ndarray]) -> np.ndarray:
        """The function at every element of arrays of one shape, one for each of the `arguments`."""
        table = np.stack(values, axis=-1, dtype=np.float32)
        results = np.empty(table.shape[:-1], np.float32)
        _over_rows(self.compiled(arguments), len(arguments))(table.reshape(-1, len(arguments)), results.ravel())
        require_finite(results, [self])
        return results


def require_finite(results: np.ndarray, codes: list[UserCode]) -> None:
    if codes and not np.isfinite(results).all():
        names = " or ".join(f'"{code}"' for code in codes)
        raise InputError(f"{names} gave NaN or infinity. Look for a division by zero, or a log or root of a negative.")


def objective(function: Any = None, *, cells: float = 0.0) -> Any:
    """Mark a function as an objective: the points for one agent at one moment. It takes by name what it needs.

    In the wall model, points are summed over a life. After each move it may take `x`, `y`, `wall_distance` and
    `speed` in px; `heading`, `wall_angle` and `turn` in radians, positive to the left; and `age` in steps.
    `@objective(cells=1)` also gives that many points for each cell visited.

    For fish, points are averaged over the fish and every tenth step. It may take `x`, `y`, `z`, `heading`, `speed`,
    `age`, `neighbour_distance`, `neighbour_angle`, `centre_distance`, `polarisation` and `company`.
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


def as_setting(value: Any, role: str, arguments: tuple[str, ...], built_in: tuple[str, ...] = ()) -> str | UserCode:
    """What a setting means by one of the `built_in` names, a decorated function, its name, or its stored record."""
    if isinstance(value, str) and value.strip().lower() in built_in:
        return value.strip().lower()
    if isinstance(value, UserCode | dict) and (code := UserCode.model_validate(value)).role == role:
        return code
    function: Any = _declared.get((role, value)) if isinstance(value, str) else value
    if getattr(function, "sspp_role", None) != role:
        own = f"Your own {role} is a function decorated with @sspp.{role}, which commands load with --code FILE.py"
        raise ValueError(f"no such {role}. {suggest(str(value), built_in) + ' ' if built_in else ''}{own}")
    code = _refer_to(function)
    code.compiled(arguments)  # so that a fault shows before any work
    return code


def _declare(role: str, cells: float) -> Callable[[Any], Any]:
    def mark(function: Any) -> Any:
        if not isinstance(function, FunctionType):
            raise InputError(f"@sspp.{role} goes on a plain Python function, not on {function!r}.")
        vars(function).update(sspp_role=role, sspp_cells=cells)
        _declared[role, function.__name__] = function
        return function

    return mark


def _refer_to(function: Any) -> UserCode:
    frozen, fingerprint = freeze(function)
    _frozen.setdefault(fingerprint, frozen)
    return UserCode(role=function.sspp_role, name=function.__name__, fingerprint=fingerprint, cells=function.sspp_cells)


def _arrive(record: dict[str, Any], function: bytes | None) -> UserCode:
    if function is not None and record["fingerprint"] not in _frozen:
        _frozen[record["fingerprint"]] = pickle.loads(function)
    return UserCode(**record)


@lru_cache(maxsize=256)
def _compile(fingerprint: str, arguments: tuple[str, ...]) -> Compiled:
    function = _frozen[fingerprint]
    for name, parameter in inspect.signature(function).parameters.items():
        if name not in arguments and parameter.default is parameter.empty:
            raise InputError(f'{locate(function)} takes an unknown argument "{name}". {suggest(name, arguments)}')
    return compile_function(function, arguments)


@lru_cache(maxsize=256)
def _over_rows(function: Compiled, count: int) -> Compiled:
    def over_rows(table: np.ndarray, results: np.ndarray) -> None:
        for row in range(len(results)):
            results[row] = function(*to_fixed_tuple(table[row], count))  # type: ignore[call-arg]

    return kernel(over_rows, None)
