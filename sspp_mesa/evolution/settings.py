"""The settings that every experiment shares. Default, range, unit and help are declared here once."""

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, Self, get_origin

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

LARGEST_CMA_POPULATION = 10_000
_NOT_SETTINGS = {
    "sweep": "A file with a [sweep] table is run by `sspp sweep`.",
    "genome": "ArenaModel calls it `genomes`, as each agent has its own.",
    "genomes": "SchoolModel calls it `genome`, as its fish are clones.",
    **{
        name: f"It changes no result, so it is an option: --{name}, or {name}= in sspp.evolve."
        for name in ("backend", "workers", "scheduler", "out")
    },
}


ABOVE_ZERO = "above 0"
UNSET = None
_GENETIC: dict[str, Any] = {"search": "genetic"}


def setting(default: Any, help: str, unit: str = "", needs: Mapping[str, Any] | None = None, **limits: Any) -> Any:
    """Declare a setting. It does nothing unless others have the values in `needs`. `limits` are pydantic's."""
    return Field(default, description=help, json_schema_extra={"unit": unit, "needs": dict(needs or {})}, **limits)


def restated(name: str, default: Any) -> Any:
    """A shared setting under one model's own default, with its range, unit and help unchanged."""
    shared = Experiment.model_fields[name]
    field: Any = Field(default, description=shared.description, json_schema_extra=shared.json_schema_extra)
    field.metadata = list(shared.metadata)
    return field


def shown(value: Any) -> str:
    """A setting's value as a message gives it."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(shown, value))}]"
    return "unset" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def _to_meet(name: str, wanted: Any) -> str:
    return (
        f"unset {name}" if wanted is UNSET else f"set {name} " + (wanted if wanted == ABOVE_ZERO else f'= "{wanted}"')
    )


class Experiment(BaseModel):
    """Everything that decides a run's result. It is frozen: `replace` gives a changed copy."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    BRAIN: ClassVar[tuple[str, ...]] = ()  # the settings that give each gene its meaning

    model: str = setting("", "Which model is evolved")
    name: str = setting("experiment", "A label for folders and figures", min_length=1, max_length=200)
    population: int = setting(20_000, "Genomes in each generation", "agents", ge=1, le=100_000_000)
    generations: int = setting(150, "Generations in each trial", ge=1, le=100_000)
    trials: int = setting(1, "Independent repeats of the whole evolution", ge=1, le=10_000)
    seed: int = setting(0, "Fixes every random draw", ge=0, lt=2**63)

    search: Literal["genetic", "cmaes"] = setting("genetic", "The search algorithm")
    sampling: Literal["hypercube", "uniform"] = setting(
        "hypercube", "How the first generation is drawn", needs=_GENETIC | {"start_from": UNSET}
    )
    start_from: str | None = setting(None, "An earlier run's folder, whose last population replaces the first draw")
    start_trials: tuple[NonNegativeInt, ...] = setting(
        (), "With `start_from`, the trials to go on from, in turn; empty is all", max_length=10_000
    )
    selection: Literal["roulette", "literal", "rank", "tournament"] = setting(
        "roulette", "How parents are chosen", needs=_GENETIC
    )
    tournament_size: int = setting(
        3, "Rivals in each tournament", "agents", _GENETIC | {"selection": "tournament"}, ge=1, le=1000
    )
    elites: int = setting(0, "Best genomes copied unchanged", "agents", _GENETIC, ge=0, le=100_000_000)
    crossover_rate: float = setting(0.0, "Chance that a child has two parents", needs=_GENETIC, ge=0, le=1)
    mutation_rate: float = setting(0.33, "Chance of a small mutation", "per gene", _GENETIC, ge=0, le=1)
    mutation_size: float = setting(
        0.5, "Standard deviation of a small mutation", needs=_GENETIC | {"mutation_rate": ABOVE_ZERO}, ge=0, le=1000
    )
    large_mutation_rate: float = setting(0.01, "Chance of a large mutation", "per gene", _GENETIC, ge=0, le=1)
    large_mutation_size: float = setting(
        5.0,
        "Standard deviation of a large mutation",
        needs=_GENETIC | {"large_mutation_rate": ABOVE_ZERO},
        ge=0,
        le=1000,
    )
    sigma: float = setting(
        0.05, "First step size of CMA-ES", "share of the gene range", {"search": "cmaes"}, gt=0, le=1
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

    def brain_differences(self, other: "Experiment") -> list[str]:
        """The settings under which `other`'s genes mean something else than these, each as "a = mine, not theirs"."""
        pairs = {
            name: (shown(getattr(self, name)), shown(getattr(other, name, None))) for name in ("model", *self.BRAIN)
        }
        differences = [f"{name} = {mine}, not {theirs}" for name, (mine, theirs) in pairs.items() if mine != theirs]
        return differences if self.model == other.model else differences[:1]

    @classmethod
    def require(cls, given: Any) -> Self:
        """`given`, if it is an experiment of this model."""
        if not isinstance(given, cls):
            kind = f"{cls.model_fields['model'].default} experiment" if cls is not Experiment else "experiment"
            found = f"one of the {given.model} model" if isinstance(given, Experiment) else f"{given!r:.60}"
            raise InputError(f"This needs the {kind} that sspp.preset or run.experiment gives, not {found}.")
        return given

    @classmethod
    def for_mesa(cls, given: Any, presets: Mapping[str, dict[str, Any]], settings: Mapping[str, Any]) -> Self:
        """An experiment or a preset's name, with `settings` changed. Mesa's tools pass `seed=None` for no change."""
        settings = {name: value for name, value in settings.items() if name != "seed" or value is not None}
        if not isinstance(given, str):
            return cls.require(given).replace(**settings)
        if given not in presets:
            model = cls.model_fields["model"].default
            raise InputError(f'unknown {model} preset "{given[:60]}". {suggest(given[:60], presets)}')
        return cls(**{"name": given, **presets[given], **settings})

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
        return {**changed, "model": self.model}

    def digest(self) -> str:
        """A short hash of `identity`."""
        return hashlib.sha256(json.dumps(self.identity(), sort_keys=True).encode()).hexdigest()[:8]

    @field_validator("*", mode="before")
    @classmethod
    def _plain(cls, value: Any, info: ValidationInfo) -> Any:
        value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        kind = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and kind is not bool:
            raise ValueError("it is not a yes-or-no setting")
        return value.strip().lower() if isinstance(value, str) and get_origin(kind) is Literal else value

    @model_validator(mode="after")
    def _search_is_possible(self) -> Self:
        if self.elites > self.population:
            raise ValueError(f"elites = {self.elites} is more than population = {self.population}")
        if self.start_trials and self.start_from is None:
            raise ValueError("start_trials needs start_from, the earlier run's folder")
        if self.search == "cmaes" and not 4 <= self.population <= LARGEST_CMA_POPULATION:
            raise ValueError(
                f"population = {self.population}: CMA-ES takes 4 to {LARGEST_CMA_POPULATION:,}. Try population = 64"
            )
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
