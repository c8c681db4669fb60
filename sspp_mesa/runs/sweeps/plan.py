"""Reading a sweep file: an experiment file with a `[sweep]` table of values to cross."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.models.experiments import experiment_from, read_toml, setting_names, stored_experiment_from
from sspp_mesa.runs.storing import default_folder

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
    combinations = []
    for numbered in itertools.product(*map(enumerate, axes.values())):
        levels = {name: _level(value, number) for name, (number, value) in zip(axes, numbered, strict=True)}
        swept = {name: _setting(value) for name, (_, value) in zip(axes, numbered, strict=True)}
        with _naming(levels):
            combinations.append((levels, swept, stored_experiment_from(fixed | swept).idle()))
    # A fixed setting goes only to the runs that use it, so that one file can give each swept arena its size.
    used = {name for name in fixed if any(name not in idle for *_, idle in combinations)}
    cells: dict[Path, Cell] = {}
    seen = set()
    for levels, swept, idle in combinations:
        shared = {name: value for name, value in fixed.items() if not (name in idle and name in used)}
        with _naming(levels) as label:
            cell = Cell(levels, experiment_from({**shared, **swept, "name": label[:200]}))
        # 5 and 5.0 are one value, and its trials would count twice. Presets may differ in name alone.
        same = (cell.experiment.digest(), cell.experiment.generations, str(swept.get("preset")).lower())
        if same in seen or cells.setdefault(cell.folder(Path()), cell) is not cell:
            raise InputError(f"{label} comes up twice. Remove the repeated value.")
        seen.add(same)
    if (trials := sum(cell.experiment.trials for cell in cells.values())) > MOST_TRIALS:
        raise InputError(f"the sweep has {trials:,} trials, and the limit is {MOST_TRIALS:,}. Lower trials.")
    return list(cells.values())


@contextmanager
def _naming(levels: dict[str, Any]) -> Iterator[str]:
    """A combination's label, which any error meanwhile begins with."""
    label = ", ".join(f"{name} = {level}" for name, level in levels.items())
    try:
        yield label
    except InputError as error:
        raise InputError(f"with {label}: {error}") from None


def _setting(value: Any) -> Any:
    """TOML has no way to leave a swept setting unset, so "none" does, as with `--set`."""
    return None if str(value).strip().lower() == "none" else value


def _level(value: Any, number: int) -> Any:
    """A value fit for a table's cell. A long list, such as an outline, is known by its place."""
    if not isinstance(value, list | dict):
        return value
    return str(value) if len(str(value)) <= _LONGEST_LEVEL else f"option {number + 1}"
