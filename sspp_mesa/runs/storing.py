"""Finding, opening and saving runs."""

import re
from os import PathLike
from pathlib import Path

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.searches.given import GivenGenomes
from sspp_mesa.models.experiments import stored_experiment_from
from sspp_mesa.runs.folder.writer import RunWriter
from sspp_mesa.runs.origins import origins_of
from sspp_mesa.runs.run import Run

RUNS = Path("runs")


def open_run(path: str | PathLike[str]) -> Run:
    """The run stored in a folder, finished or not. Opening it imports and executes nothing."""
    return Run.read(Path(path), stored_experiment_from)


def folder_name(name: str) -> str:
    """A name as one harmless part of a path, on any system."""
    return re.sub(r"[^\w]+", "-", name).strip("-")[:50] or "run"


def default_folder(experiment: Experiment, root: Path = RUNS) -> Path:
    """`runs/<name>-<hash>`. The hash leaves out generations and trials, so the same command finds its run again."""
    return root / f"{folder_name(experiment.name)}-{experiment.digest()}"


def save_run(run: Run, path: str | PathLike[str]) -> Run:
    """Store a run that was kept in memory, in a new folder."""
    writer = RunWriter(Path(path), run.experiment, stored_experiment_from)
    if writer.check() is not None:
        raise InputError(f"{path} already holds a run. Choose another name.")
    with writer.held():
        if isinstance(run.experiment.start_from, GivenGenomes):
            writer.keep_origins(origins_of(run.experiment))
        for trial in run.trials:
            writer.record(run.state(trial))
        writer.close()
    return open_run(path)
