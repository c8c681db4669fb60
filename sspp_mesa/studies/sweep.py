"""`sspp sweep`: evolve every combination of some settings, and tabulate each trial."""

from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.loop import FINAL_DRAWS, LATE_GENERATIONS
from sspp_mesa.evolution.streams import Purpose, stream
from sspp_mesa.store.layout import MANIFEST
from sspp_mesa.store.run import Run
from sspp_mesa.studies.evolve import Progress, evolve_all
from sspp_mesa.studies.models import problem_of
from sspp_mesa.studies.runs import RUNS, folder_name, open_run
from sspp_mesa.studies.sweep_plan import Cell, read_sweep
from sspp_mesa.studies.sweep_report import write_report
from sspp_mesa.wall.problem import evaluate


def sweep_folder(path: Path) -> Path:
    """Where a sweep file's results go by default."""
    return RUNS / f"{folder_name(path.stem)}-sweep"


def sweep(
    path: str | PathLike[str],
    out: str | PathLike[str] | None = None,
    settings: dict[str, Any] | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    progress: Callable[[Progress], None] | None = None,
    evolve: bool = True,
    backend: str = "cpu",
) -> pd.DataFrame:
    """Run a sweep file, write `results.csv` and `report.html`, and return the table: a row for each trial.

    It resumes, and a trial that fails is reported in its row. With `evolve=False` it only reports on
    what is stored. `settings` replace the file's fixed ones.
    """
    path = Path(path)
    cells, root = read_sweep(path, settings or {}), sweep_folder(path) if out is None else Path(out)
    if (root / MANIFEST).exists():
        raise InputError(f"{root} holds a single run. Choose another --out for the sweep.")
    errors: dict[tuple[int, int], str] = {}

    def note(index: int, trial: int, error: Exception) -> None:
        errors[index, trial] = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"

    if evolve:
        plan = [(cell.experiment, cell.folder(root)) for cell in cells]
        runs = evolve_all(plan, workers, scheduler, progress, note, backend)
    elif not root.is_dir():
        raise InputError(f"{root} does not exist, so there is nothing to report on. Run the sweep first.")
    else:
        runs = [_stored(cell, root) for cell in cells]
    table = pd.DataFrame(
        row
        for index, (cell, run) in enumerate(zip(cells, runs, strict=True))
        for row in _rows(index, cell, run, errors)
    )
    write_report(root, path.stem, list(cells[0].levels), runs, table)
    return table


def _stored(cell: Cell, root: Path) -> Run:
    return open_run(cell.folder(root)) if (cell.folder(root) / MANIFEST).exists() else Run(cell.experiment, [])


def _rows(index: int, cell: Cell, run: Run, errors: dict[tuple[int, int], str]) -> Iterator[dict[str, Any]]:
    late = run.history.groupby("trial").tail(LATE_GENERATIONS).groupby("trial").mean()
    finished = set(run.finished)
    for trial in range(run.experiment.trials):
        row = {**cell.levels, "trial": trial, "status": "unfinished", "late_best": np.nan, "late_mean": np.nan}
        row |= {"champion_score": np.nan, "coverage": np.nan, "lifetime": np.nan}
        error = errors.get((index, trial), "")
        if trial in finished:
            try:
                row |= {"status": "finished", "late_best": late["best"][trial], "late_mean": late["mean"][trial]}
                row |= _judge(run, trial)
            except InputError as fault:  # a user's function may give NaN only from these starts
                error = str(fault)
        yield row | ({"status": "failed"} if error else {}) | {"error": error, "folder": run.path and run.path.name}


def _judge(run: Run, trial: int) -> dict[str, float]:
    """The trial's champion on starts that nothing was chosen on, the same ones for every trial."""
    problem, rng = problem_of(run.experiment), stream(run.experiment.seed, 0, 0, Purpose.JUDGING)
    starts = np.concatenate([problem.draw_starts(rng, 1) for _ in range(FINAL_DRAWS)])
    genomes = np.tile(run.champion(trial), (FINAL_DRAWS, 1))
    if run.experiment.model != "wall":
        return {"champion_score": problem.score(genomes, starts).mean()}
    rounds = evaluate(run.experiment, genomes, starts, workers=1)
    measures = {"coverage": rounds.coverage.mean(), "lifetime": rounds.steps.mean() / run.experiment.max_steps}
    return {"champion_score": rounds.score.sum(axis=1).mean(), **measures}
