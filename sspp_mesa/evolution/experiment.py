"""An experiment: the settings of a run and of every search, to which each model adds its own."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

from pydantic import Field

from sspp_mesa.errors import InputError, suggest
from sspp_mesa.evolution.searches.cmaes import CmaSettings
from sspp_mesa.evolution.searches.genetic.settings import GeneticSettings
from sspp_mesa.evolution.settings import shown

Presets = Mapping[str, Mapping[str, Any]]
_OTHER_CODE = "other code for"


class Experiment(CmaSettings, GeneticSettings):
    """Everything that decides a run's result. It is frozen: `replace` gives a changed copy."""

    PRESETS: ClassVar[Presets] = {}  # each as changes to the default settings; the first is the model's usual one
    BRAIN: ClassVar[tuple[str, ...]] = ()  # the settings that give each gene its meaning

    def __repr__(self) -> str:
        """The call that makes it, with only what differs from its preset."""
        calls: list[list[str]] = []
        for preset in [self.name] if self.name in self.PRESETS else self.PRESETS:
            usual = self.from_preset(preset)
            changes = [f"{name}={_typed(value)}" for name, value in self if value != getattr(usual, name)]
            calls.append([repr(preset), *changes])
        calls.sort(key=len)
        return f"sspp.preset({', '.join(calls[0])})" if calls else super().__repr__()

    __str__ = __repr__

    @classmethod
    def from_preset(cls, preset: str, /, **settings: Any) -> Self:
        """One of this model's presets, with `settings` changed."""
        if preset not in cls.PRESETS:
            model = cls.model_fields["model"].default
            raise InputError(f'unknown {model} preset "{preset[:60]}". {suggest(preset[:60], cls.PRESETS)}')
        return cls(**{"name": preset, **cls.PRESETS[preset], **settings})

    @classmethod
    def require(cls, given: Any) -> Self:
        """`given`, if it is an experiment of this model."""
        if not isinstance(given, cls):
            kind = f"{cls.model_fields['model'].default} experiment" if cls is not Experiment else "experiment"
            found = f"one of the {given.model} model" if isinstance(given, Experiment) else f"{given!r:.60}"
            raise InputError(f"This needs the {kind} that sspp.preset or run.experiment gives, not {found}.")
        return given

    def differences(self, other: "Experiment", names: Iterable[str]) -> list[str]:
        """Those of these settings in which `other` differs, each as "a = mine, not theirs"."""
        pairs = {name: (getattr(self, name, None), getattr(other, name, None)) for name in names}
        return [_difference(name, mine, theirs) for name, (mine, theirs) in pairs.items() if mine != theirs]

    def brain_differences(self, other: "Experiment") -> list[str]:
        """The `differences` under which `other`'s genes mean something else than these."""
        found = self.differences(other, ["model"]) or self.differences(other, self.BRAIN)
        return [text for text in found if not text.startswith(_OTHER_CODE)]


def restated(name: str, default: Any, of: type[Experiment] = Experiment) -> Any:
    """A shared setting under one model's own default, with its range, unit and help unchanged."""
    shared = of.model_fields[name]
    field: Any = Field(default, description=shared.description, json_schema_extra=shared.json_schema_extra)
    field.metadata = list(shared.metadata)
    return field


def _difference(name: str, mine: Any, theirs: Any) -> str:
    before, after = shown(mine), shown(theirs)
    return f"{_OTHER_CODE} {name} = {before}" if before == after else f"{name} = {before}, not {after}"


def _typed(value: Any) -> str:
    """As Python, where a user's function goes by its name."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(_typed, value))}]"
    return repr(value) if isinstance(value, str | bool | None) else shown(value)
