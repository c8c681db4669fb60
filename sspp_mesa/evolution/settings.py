"""How a setting is declared, once, with its default, range, unit and help; and those that every run has."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from typing import Any, Literal, Self, get_origin

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from sspp_mesa.errors import InputError, suggest
from sspp_mesa.evolution.searches.given import GivenGenomes

_NOT_SETTINGS = {
    "sweep": "A file with a [sweep] table is run by `sspp sweep`.",
    **{
        name: f"It changes no result, so it is an option: --{name}, or {name}= in sspp.evolve."
        for name in ("backend", "workers", "scheduler", "out")
    },
}


ABOVE_ZERO = "above 0"
UNSET = None


def setting(default: Any, help: str, unit: str = "", needs: Mapping[str, Any] | None = None, **limits: Any) -> Any:
    """Declare a setting. It does nothing unless others have the values in `needs`. `limits` are pydantic's."""
    return Field(default, description=help, json_schema_extra={"unit": unit, "needs": dict(needs or {})}, **limits)


def shown(value: Any, exact: bool = False) -> str:
    """A setting's value as messages, tables and reports give it. If `exact`, it is one word that `--set` reads back."""
    if isinstance(value, tuple | list):
        return f"[{(',' if exact else ', ').join(shown(item, exact) for item in value)}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "unset" if value is None else f"{value:.15g}" if isinstance(value, float) and not exact else str(value)


def _to_meet(name: str, wanted: Any) -> str:
    if wanted in (UNSET, ABOVE_ZERO):
        return f"unset {name}" if wanted is UNSET else f"set {name} {wanted}"
    return f"set {name} = {json.dumps(wanted)}"


def _as_start(value: Any) -> str | GivenGenomes | None:
    """A path, the record of some genomes as it was stored, or genomes: bare, or with what made them."""
    if isinstance(value, str | GivenGenomes | None):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        try:
            return GivenGenomes.model_validate(value)
        except ValidationError:
            raise ValueError("it should be a path, or an array (agents, genes)") from None
    if hasattr(value, "genomes"):  # sspp.Genomes
        return GivenGenomes.of(value.genomes, value.experiment.settings())
    if hasattr(value, "genome"):  # from the gallery
        return GivenGenomes.of(value.genome, getattr(value, "settings", None))
    if hasattr(value, "champions"):
        raise ValueError("give the run's folder, or its genomes, such as run.population()")
    return GivenGenomes.of(value)


class Settings(BaseModel):
    """What every search and every model may count on. It is frozen: `replace` gives a changed copy."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: str = setting("", "Which model is evolved")
    name: str = setting("experiment", "A label for folders and figures", min_length=1, max_length=200)
    population: int = setting(20_000, "Genomes in each generation", "agents", ge=1, le=100_000_000)
    generations: int = setting(150, "Generations in each trial", ge=1, le=100_000)
    trials: int = setting(1, "Independent repeats of the whole evolution", ge=1, le=10_000)
    seed: int = setting(0, "Fixes every random draw", ge=0, lt=2**63)

    search: Literal["genetic", "cmaes"] = setting("genetic", "The search algorithm")
    start_from: str | GivenGenomes | None = setting(
        None, "An earlier run's folder, a genome file or an array, whose genomes replace the first draw"
    )
    start_trials: tuple[NonNegativeInt, ...] = setting(
        (), "With `start_from`, the trials to go on from, in turn; empty is all", max_length=10_000
    )

    def __init__(self, allowed: Callable[[str], bool] = lambda _: False, /, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            raise InputError(" ".join(self._explain(fault) for fault in error.errors()[:3])) from None
        if faults := [fault for fault in self.faults() if not allowed(fault)]:
            raise InputError(" ".join(faults[:3]))

    @classmethod
    def stored(cls, settings: Mapping[str, Any]) -> Self:
        """The experiment that a run or a genome was made with, whatever its `faults`."""
        return cls(lambda _: True, **settings)

    def faults(self) -> list[str]:
        """Why this would mislead as a new experiment, though it can run. A stored one is taken as it is."""
        return [
            f"{name} = {shown(getattr(self, name))} does nothing with {other} = {shown(getattr(self, other))}. "
            f"Leave it out, or {_to_meet(other, self.needs(name)[other])}."
            for name, other in self.idle().items()
            if getattr(self, name) != type(self).model_fields[name].default
        ]

    @classmethod
    def needs(cls, name: str) -> dict[str, Any]:
        """The values that other settings must have for this one to do anything."""
        declared: Any = cls.model_fields[name].json_schema_extra
        return declared["needs"]

    def idle(self) -> dict[str, str]:
        """Each setting that has no effect here, and the other setting that is the reason."""
        return {
            name: other
            for name in type(self).model_fields
            for other, wanted in reversed(self.needs(name).items())
            if not (getattr(self, other) > 0 if wanted == ABOVE_ZERO else getattr(self, other) == wanted)
        }

    def without_idle(self) -> Self:
        """The same experiment as a new one, with each setting that has no effect back at its default."""
        idle = self.idle()
        return type(self)(**{name: value for name, value in self if name not in idle})

    def replace(self, **settings: Any) -> Self:
        """A checked copy with some settings changed."""
        return type(self)(self.faults().__contains__, **{**dict(self), **settings})

    def settings(self) -> dict[str, Any]:
        """Every setting that has a value, as plain data fit for TOML or JSON."""
        return self.model_dump(mode="json", exclude_none=True)

    def identity(self) -> dict[str, Any]:
        """The settings that decide what each trial does, leaving out those at their default.

        So a setting added by a later release does not change which run this is.
        """
        changed = self.model_dump(mode="json", exclude_defaults=True, exclude={"name", "generations", "trials"})
        if isinstance(self.start_from, GivenGenomes):
            changed["start_from"] = {"checksum": self.start_from.checksum}
        return {**changed, "model": self.model}

    def digest(self) -> str:
        """A short hash of `identity`."""
        return hashlib.sha256(json.dumps(self.identity(), sort_keys=True).encode()).hexdigest()[:8]

    @field_validator("*", mode="before")
    @classmethod
    def _plain(cls, value: Any, info: ValidationInfo) -> Any:
        if info.field_name == "start_from":
            return _as_start(value)
        value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        kind = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and kind is not bool:
            raise ValueError("it is not a yes-or-no setting")
        return value.strip().lower() if isinstance(value, str) and get_origin(kind) is Literal else value

    @model_validator(mode="after")
    def _start_is_possible(self) -> Self:
        if self.start_trials and not isinstance(self.start_from, str):
            raise ValueError("start_trials needs start_from, the earlier run's folder")
        return self

    @classmethod
    def _explain(cls, fault: Mapping[str, Any]) -> str:
        cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
        if not fault["loc"]:
            return f"{cause}."
        name = str(fault["loc"][0])
        if fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1:
            return f'unknown setting "{name[:60]}". {_NOT_SETTINGS.get(name) or suggest(name[:60], cls.model_fields)}'
        return f"{name} = {fault['input']!r:.60}: {cause}{'' if cause.endswith('?') else '.'}"
