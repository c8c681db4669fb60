"""`sspp sweep`: evolve every combination of some settings, and tabulate each trial."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.reports.models import own_measures
from sspp_mesa.reports.output import Output
from sspp_mesa.reports.sweeps.sections import FILES, write_report
from sspp_mesa.runs.evolve import Progress, evolve_all
from sspp_mesa.runs.folder.layout import MANIFEST
from sspp_mesa.runs.fresh import fresh_scores
from sspp_mesa.runs.run import Run
from sspp_mesa.runs.storing import RUNS, folder_name, open_run
from sspp_mesa.runs.sweeps.plan import Cell, as_table, plan_sweep, read_sweep
from sspp_mesa.runs.sweeps.record import RECORD, folder_of, require_all_kept, stored_cells, write_cells


def sweep_folder(path: Path) -> Path:
    """Where a sweep file's results go by default."""
    return RUNS / f"{folder_name(path.stem)}-sweep"


def sweep(
    path: str | PathLike[str] | Mapping[str, Any] | Experiment,
    out: str | PathLike[str] | None = None,
    settings: dict[str, Any] | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    progress: Callable[[Progress], None] | None = None,
    evolve: bool = True,
    backend: str = "cpu",
    overwrite: bool = False,
    over: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Run a sweep, write `results.csv` and `report.html`, and return the table: a row for each trial.

    `path` is a sweep file; a dict of the same shape, such as `{"population": 200, "sweep": {"speed": [10, 50]}}`; or
    an experiment, with the values to cross in `over`. The table's `attrs["folder"]` says where the results are.

    It resumes, and a trial that fails is reported in its row. `settings` replace the file's fixed ones. With
    `evolve=False` it only reports on the sweep that is stored. A sweep that would drop rows from the stored
    table, or replace a file that it did not write, is refused unless `overwrite`.
    """
    if isinstance(out, Mapping) and over is None:  # sweep(experiment, {"speed": [10, 50]})
        out, over = None, out
    plan_from: Callable[[Sequence[Cell]], list[Cell]]
    if isinstance(path, Mapping | Experiment):
        given = as_table(path, over)
        name, inputs = str(given.get("name", given.get("preset", "experiment"))), []
        plan_from = partial(plan_sweep, given, settings or {})
        root = folder_of(name, plan_from([])) if out is None else Path(out)
    elif isinstance(path, str | PathLike) and over is None:
        path = Path(path)
        name, inputs, plan_from = path.stem, [path], partial(read_sweep, path, settings or {})
        root = sweep_folder(path) if out is None else Path(out)
    else:
        raise InputError(f"A sweep is a file, a dict, or an experiment with `over`, and this is {path!r:.60}.")
    if (root / MANIFEST).exists():
        raise InputError(f"{root} holds a single run. Choose another --out for the sweep.")
    earlier = stored_cells(root, overwrite)
    cells = earlier if earlier and not (evolve or settings) else plan_from(earlier)
    if not overwrite:
        require_all_kept(root, earlier, cells)
    output, record = Output(root, "sweep", FILES, overwrite, inputs), Output(root, "sweep plan", [RECORD], overwrite)
    errors: dict[tuple[int, int], str] = {}

    def note(index: int, trial: int, error: Exception) -> None:
        errors[index, trial] = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"

    def keep_plan() -> None:
        with record.writing() as folder:
            write_cells(folder, cells)

    if evolve:
        plan = [(cell.experiment, cell.folder(root)) for cell in cells]
        runs = evolve_all(plan, workers, scheduler, progress, note, backend, on_start=keep_plan)
    else:
        runs = [_stored(cell, root) for cell in cells]
        if not any(run.path for run in runs):
            raise InputError(
                f"{root} holds none of this sweep's runs, so there is nothing to report on. Run the sweep first, or "
                "give the --set that it was run with."
            )
        if cells != earlier:
            keep_plan()
    table = pd.DataFrame(
        row
        for index, (cell, run) in enumerate(zip(cells, runs, strict=True))
        for row in _rows(index, cell, run, errors)
    )
    with output.writing() as folder:
        write_report(folder, name, list(cells[0].levels), runs, table)
    table.attrs["folder"] = str(root)
    return table


def _stored(cell: Cell, root: Path) -> Run:
    return open_run(cell.folder(root)) if (cell.folder(root) / MANIFEST).exists() else Run(cell.experiment, [])


def _rows(index: int, cell: Cell, run: Run, errors: dict[tuple[int, int], str]) -> Iterator[dict[str, Any]]:
    late = run.late_history.groupby("trial").mean()
    finished = set(run.finished)
    for trial in range(run.experiment.trials):
        row = {**cell.levels, "trial": trial, "status": "unfinished", "late_best": np.nan, "late_mean": np.nan}
        row |= {
            "champion_score": np.nan,
            "margin": np.nan,
            "any_heading": np.nan,
            "coverage": np.nan,
            "lifetime": np.nan,
        }
        error = errors.get((index, trial), "")
        if trial in finished:
            try:
                row |= {"status": "finished", "late_best": late["best"][trial], "late_mean": late["mean"][trial]}
                row |= fresh_scores(run, [trial], workers=1)[0] | own_measures(run.experiment, run.champion(trial))
            except InputError as fault:  # a user's function may give NaN only from these starts
                error = str(fault)
        yield row | ({"status": "failed"} if error else {}) | {"error": error, "folder": run.path and run.path.name}
