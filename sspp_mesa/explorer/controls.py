"""Between experiments and the page: controls made from the settings, and what a visitor's entries mean."""

import json
import re
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Literal, get_args, get_origin

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.settings import shown
from sspp_mesa.models.experiments import preset, stored_experiment_from
from sspp_mesa.models.table import MODELS

PATHS = ("start_from", "start_trials")  # settings that point into a folder on the server
# Settings that list corners: how deeply their brackets nest, and an example.
_CORNERS = {"outline": (2, "[[0, 0], [600, 0], [300, 500]]"), "obstacles": (3, "[[[90, 90], [150, 90], [150, 150]]]")}
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}([, \u202f]\d{3})+")


def describe(kind: type[Experiment], names: Iterable[str]) -> list[dict[str, Any]]:
    """What `settingsForm` needs to build a control for each of these settings."""
    controls = []
    for name in names:
        declared: Any = kind.model_fields[name]
        annotation, default = declared.annotation, declared.default
        choices = get_args(annotation) if get_origin(annotation) is Literal else None
        shape = "choice" if choices else "switch" if annotation is bool else "number"
        controls.append(
            {
                "name": name,
                "label": name.replace("_", " ").capitalize(),
                "kind": "list" if isinstance(default, tuple) else shape,
                "choices": choices,
                "default": default,
                "unit": declared.json_schema_extra["unit"],
                "needs": {other: value for other, value in kind.needs(name).items() if other not in PATHS},
                "help": declared.description.replace("`", ""),
            }
        )
    return controls


def visitor_experiment(settings: Mapping[str, Any], model: str) -> Any:
    """The experiment of that model that a visitor's settings describe. Values may be text, as typed."""
    for name in PATHS:
        if settings.get(name):
            raise InputError(
                f"{name} points into a folder on the server, so the explorer cannot set it. Use sspp evolve."
            )
    typed = {name: _as_typed(name, value) for name, value in settings.items() if name not in PATHS}
    for name, value in typed.items():
        declared = MODELS[model].experiment.model_fields.get(name)
        if value is None and declared and type(None) not in get_args(declared.annotation):
            raise InputError(f"{name} is empty. Type a value, such as {shown(declared.default)}.")
    # A control that does nothing is hidden, so its value could not be taken back.
    experiment = stored_experiment_from(typed if "preset" in typed else {"model": model, **typed}).without_idle()
    if experiment.model != model:
        raise InputError(f"These settings are for the {experiment.model} model, and this page shows the {model} model.")
    return experiment


def changed_settings(experiment: Experiment) -> dict[str, Any]:
    """The settings that are not at their default, less any path: short enough for a link."""
    return experiment.model_dump(mode="json", exclude_defaults=True, exclude={"model", *PATHS})


def require_at_most(experiment: Experiment, **limits: float) -> None:
    """Refuse an experiment that is larger than a shared server should take."""
    for name, limit in limits.items():
        if (value := getattr(experiment, name)) > limit:
            raise InputError(f"{name} = {value:,}: the explorer takes up to {limit:,}. For more, use sspp evolve.")


def headless_command(experiment: Experiment) -> str:
    """The `sspp evolve` command that gives the identical run."""
    presets = list(experiment.PRESETS)
    start = experiment.name if experiment.name in presets else presets[0]
    base, settings = preset(start).model_dump(mode="json"), experiment.model_dump(mode="json")
    words, own_code = ["sspp", "evolve", start], False
    for name, value in settings.items():
        if name in ("population", "generations", "seed") or (name == "trials" and value != base[name]):
            words += [f"--{name}", str(value)]
        elif value != base[name]:
            parts = value if isinstance(value, list) else [value]
            if parts and isinstance(parts[0], dict):  # users' functions go by name
                own_code, names = True, ",".join(part["name"] for part in parts)
                value = f"[{names}]" if isinstance(value, list) else names
            text = "none" if value is None else shown(value, exact=True)
            words += ["--set", f"{name}={text}"]
    # Double quotes mean the same in every shell, but are only safe around plain data.
    quoted = (f'"{word}"' if re.fullmatch(r"\w+=\[[\w\[\],.+-]*", word) else shlex.quote(word) for word in words)
    return " ".join(quoted) + (" --code FILE.py" if own_code else "")


def _as_typed(name: str, value: Any) -> Any:
    if not isinstance(value, str) or name == "name":
        return value
    text = value.strip().replace("−", "-")
    if name in _CORNERS:
        return _corners(name, text or "[]")
    return re.sub(r"\D", "", text) if _GROUPED_DIGITS.fullmatch(text) else text or None


def _corners(name: str, text: str) -> Any:
    def nests(value: Any, depth: int) -> bool:
        if not depth:
            return type(value) in (int, float)
        return type(value) is list and (depth > 1 or len(value) == 2) and all(nests(each, depth - 1) for each in value)

    depth, example = _CORNERS[name]
    with suppress(ValueError, RecursionError):
        if nests(corners := json.loads(text), depth):
            return corners
    raise InputError(f"{name}: write lists in brackets, with an x and a y for each corner, such as {example}.")
