"""Reading a sweep: an experiment's settings, with a `sweep` table of values to cross."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.settings import shown
from sspp_mesa.models.experiments import experiment_from, read_toml, setting_names, stored_experiment_from
from sspp_mesa.runs.origins import with_file_read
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


def read_sweep(path: Path, settings: dict[str, Any], earlier: Sequence[Cell] = ()) -> list[Cell]:
    """`plan_sweep`, of a file."""
    table = read_toml(path)
    try:
        return plan_sweep(table, settings, earlier)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def plan_sweep(table: Mapping[str, Any], settings: Mapping[str, Any], earlier: Sequence[Cell] = ()) -> list[Cell]:
    """Every combination in a sweep, each checked. `settings` replace its fixed ones.

    `earlier` is the sweep that is being resumed, which knows what a genome file held if that has gone.
    """
    fixed = _named(table)
    swept = fixed.pop("sweep", None)
    fixed |= settings
    return _cross(_axes(swept, fixed), fixed, [cell.experiment for cell in earlier])


def as_table(source: Experiment | Mapping[str, Any], over: Any) -> dict[str, Any]:
    """A sweep as its file would have it. The values in `over` take the place of an experiment's own."""
    if not isinstance(source, Experiment):
        table = _named(source)
        if over is not None and "sweep" in table:
            raise InputError('The values to cross are given twice, as "sweep" and as `over`. Keep one.')
        over = table.get("sweep", over)
    if not isinstance(over, Mapping) or not over:
        raise InputError(
            'A sweep needs values to cross, as in sspp.sweep({"population": 200, "sweep": {"speed": [10, 50]}}) or '
            'sspp.sweep(experiment, over={"speed": [10, 50]}).'
        )
    if isinstance(source, Experiment):
        if "preset" in (swept := _named(over)):
            raise InputError("An experiment already has all its settings. To cross presets, give the sweep as a dict.")
        usual = type(source).model_fields
        table = {name: value for name, value in source if value != usual[name].default and name not in swept}
        table["model"] = source.model
    return table | {"sweep": over}


def _named(table: Mapping[Any, Any]) -> dict[str, Any]:
    return setting_names({str(name): value for name, value in table.items()})


def _axes(table: Any, fixed: dict[str, Any]) -> dict[str, list[Any]]:
    if not isinstance(table, Mapping) or not table:
        raise InputError("it has no [sweep] table. End the file with [sweep] and lines such as hidden = [1, 2, 3].")
    axes = _named(table)
    for name, values in axes.items():
        if name in ("trials", "name", "model"):
            raise InputError(f"{name} cannot be swept. Move it above [sweep].")
        if not _is_series(values) or not len(values):
            raise InputError(f"{name} under [sweep] should be a list of values. Put fixed settings above [sweep].")
        if name in fixed:
            raise InputError(f"{name} is both fixed and swept. Keep one.")
    if (runs := math.prod(map(len, axes.values()))) > MOST_RUNS:
        raise InputError(f"the sweep has {runs:,} runs, and the limit is {MOST_RUNS:,}. Cross fewer values.")
    return {name: list(values) for name, values in axes.items()}


def _is_series(values: Any) -> bool:
    """A list, a tuple, a range, an array or the like."""
    is_unfit = isinstance(values, str | bytes | Mapping | Set) or getattr(values, "ndim", 1) == 0
    return isinstance(values, Collection) and not is_unfit


def _cross(axes: dict[str, list[Any]], fixed: dict[str, Any], earlier: Sequence[Experiment]) -> list[Cell]:
    combinations, named = [], {name: _levels(values) for name, values in axes.items()}
    for numbered in itertools.product(*map(enumerate, axes.values())):
        levels = {name: named[name][number] for name, (number, _) in zip(axes, numbered, strict=True)}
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
            experiment = experiment_from({**shared, **swept, "name": label[:200]})
            cell = Cell(levels, with_file_read(experiment, earlier=earlier))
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


def _levels(values: list[Any]) -> list[Any]:
    """Each value as the table gives it. Different functions may share a name, and are then numbered."""
    levels = [_level(value, number) for number, value in enumerate(values)]
    return [
        f"{level} ({number + 1})"
        if not isinstance(value, str) and isinstance(level, str) and levels.count(level) > 1
        else level
        for number, (value, level) in enumerate(zip(values, levels, strict=True))
    ]


def _level(value: Any, number: int) -> Any:
    """A value fit for a table's cell. A long list, such as an outline, is known by its place."""
    if isinstance(plain := _plain(value), str | int | float):
        return plain
    text = str(plain) if isinstance(plain, list | dict) else shown(plain)
    return text if len(text) <= _LONGEST_LEVEL else f"option {number + 1}"


def _plain(value: Any) -> Any:
    """As a file would have it, where a function goes by its name."""
    if _is_series(value):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic | np.ndarray):
        return value.item()
    return "none" if value is None else str(value) if isinstance(value, Path) else getattr(value, "__name__", value)
