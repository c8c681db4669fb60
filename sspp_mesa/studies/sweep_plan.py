"""Reading a sweep file: an experiment file with a `[sweep]` table of values to cross."""

import itertools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.settings import Experiment
from sspp_mesa.studies.experiments import experiment_from, read_toml, setting_names
from sspp_mesa.studies.runs import default_folder
from sspp_mesa.wall.settings import ARENA_SETTINGS

MOST_RUNS = 5_000
MOST_TRIALS = 100_000
_LONGEST_LEVEL = 24


@dataclass(frozen=True)
class Cell:
    """One combination of the swept values."""

    levels: dict[str, Any]  # a number or a short text for each swept setting
    experiment: Experiment

    def folder(self, root: Path) -> Path:
        """Its run's place within the sweep's folder. It stays the same when values are added to the sweep."""
        folder = default_folder(self.experiment, root / "runs")
        # The hash leaves out generations, so that a run can be extended.
        return Path(f"{folder}-{self.experiment.generations}") if "generations" in self.levels else folder


def read_sweep(path: Path, settings: dict[str, Any]) -> list[Cell]:
    """Every combination in a sweep file, each checked. `settings` replace the file's fixed ones."""
    table = read_toml(path)
    try:
        fixed = setting_names(table)
        return _cross(_axes(fixed.pop("sweep", None), {**fixed, **settings}), {**fixed, **settings})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _axes(table: Any, fixed: dict[str, Any]) -> dict[str, list[Any]]:
    if not isinstance(table, dict) or not table:
        raise InputError("it has no [sweep] table. End the file with [sweep] and lines such as hidden = [1, 2, 3].")
    axes = setting_names(table)
    for name, values in axes.items():
        if name in ("trials", "name", "model"):
            raise InputError(f"{name} cannot be swept. Move it above [sweep].")
        if not isinstance(values, list) or not values:
            raise InputError(f"{name} under [sweep] should be a list of values. Put fixed settings above [sweep].")
        if name in fixed:
            raise InputError(f"{name} is both fixed and swept. Keep one.")
    if (runs := math.prod(map(len, axes.values()))) > MOST_RUNS:
        raise InputError(f"the sweep has {runs:,} runs, and the limit is {MOST_RUNS:,}. Cross fewer values.")
    return axes


def _cross(axes: dict[str, list[Any]], fixed: dict[str, Any]) -> list[Cell]:
    cells: dict[Path, Cell] = {}
    seen = set()
    for numbered in itertools.product(*map(enumerate, axes.values())):
        levels = {name: _level(value, number) for name, (number, value) in zip(axes, numbered, strict=True)}
        swept = {name: _setting(value) for name, (_, value) in zip(axes, numbered, strict=True)}
        label = ", ".join(f"{name} = {level}" for name, level in levels.items())
        # So that one file can give each swept arena its size.
        others = [
            names for kind, names in ARENA_SETTINGS.items() if kind != str(swept.get("arena", kind)).strip().lower()
        ]
        shared = {name: value for name, value in fixed.items() if not any(name in names for names in others)}
        try:
            cell = Cell(levels, experiment_from({**shared, **swept, "name": label[:200]}))
        except InputError as error:
            raise InputError(f"with {label}: {error}") from None
        # 5 and 5.0 are one value, and its trials would count twice. Presets may differ in name alone.
        same = (cell.experiment.digest(), cell.experiment.generations, str(swept.get("preset")).lower())
        if same in seen or cells.setdefault(cell.folder(Path()), cell) is not cell:
            raise InputError(f"{label} comes up twice. Remove the repeated value.")
        seen.add(same)
    if (trials := sum(cell.experiment.trials for cell in cells.values())) > MOST_TRIALS:
        raise InputError(f"the sweep has {trials:,} trials, and the limit is {MOST_TRIALS:,}. Lower trials.")
    return list(cells.values())


def _setting(value: Any) -> Any:
    """TOML has no way to leave a swept setting unset, so "none" does, as with `--set`."""
    return None if str(value).strip().lower() == "none" else value


def _level(value: Any, number: int) -> Any:
    """A value fit for a table's cell. A long list, such as an outline, is known by its place."""
    if not isinstance(value, list | dict):
        return value
    return str(value) if len(str(value)) <= _LONGEST_LEVEL else f"option {number + 1}"
