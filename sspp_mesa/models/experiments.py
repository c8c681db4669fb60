"""Experiments from a preset's name, a TOML file or plain settings."""

import tomllib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from sspp_mesa.errors import InputError, suggest
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.models.table import MODELS

LARGEST_FILE = 1_000_000


def preset_names() -> list[str]:
    """Every model's presets."""
    return [name for model in MODELS.values() for name in model.experiment.PRESETS]


def preset(name: str, /, **settings: Any) -> Any:
    """A published experiment, with any setting changed by keyword."""
    return experiment_from({**settings, "preset": name})


def experiment_from(settings: Mapping[str, Any]) -> Any:
    """The new experiment that plain settings describe. They may name a `preset` to start from, or a `model`."""
    kind, whole = _class_and_settings(settings)
    return kind(**whole)


def stored_experiment_from(settings: Mapping[str, Any]) -> Any:
    """As `experiment_from`, for the settings of a run or a genome, which may have some that do nothing."""
    kind, whole = _class_and_settings(settings)
    return kind.stored(whole)


def _class_and_settings(given: Mapping[str, Any]) -> tuple[type[Experiment], dict[str, Any]]:
    settings = dict(given)
    if "preset" in settings:
        key = str(settings.pop("preset")).strip().lower().replace("_", "-")
        for model in MODELS.values():
            if key in model.experiment.PRESETS:
                return model.experiment, {"name": key, **model.experiment.PRESETS[key], **settings}
        raise InputError(f'unknown preset "{key[:60]}". {suggest(key[:60], preset_names())}')
    kind = str(settings.get("model", "wall")).strip().lower()
    if kind not in MODELS:
        raise InputError(f'unknown model "{kind[:60]}". {suggest(kind[:60], MODELS)}')
    return MODELS[kind].experiment, settings


def load_experiment(path: str | PathLike[str], /, **settings: Any) -> Any:
    """The experiment in a TOML file, named after the file, with any setting changed by keyword."""
    path = Path(path)
    if not (table := read_toml(path)):
        raise InputError(f'{path} has no settings. Save it with at least one, such as preset = "reference".')
    try:
        return experiment_from({"name": path.stem, **setting_names(table), **settings})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file's table, as any editor may have saved it."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is over {LARGEST_FILE // 1_000_000} MB, so it is not an experiment file.")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from None
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Write lines such as speed = 5 and arena = "circle".'
        ) from None


def setting_names(table: Mapping[str, Any]) -> dict[str, Any]:
    """The table with names as people type them, such as Turn-Penalty, spelled as the settings are."""
    spelled: dict[str, Any] = {}
    for typed, value in table.items():
        name = typed.strip().lower().replace("-", "_").replace(" ", "_")
        if name in spelled:
            raise InputError(f'"{name}" is set twice. Keep one.')
        spelled[name] = value
    return spelled
