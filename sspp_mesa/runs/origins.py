"""What `start_from` stands for: an earlier run's populations, or genomes from elsewhere."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from sspp_mesa.brains.protocol import checked_genomes
from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.searches.given import GivenGenomes, checksum_of
from sspp_mesa.models.experiments import stored_experiment_from
from sspp_mesa.runs.folder.layout import MANIFEST
from sspp_mesa.runs.genome_files import is_genome_file, read_genome_file, require_same_brain
from sspp_mesa.runs.run import Run, stored_experiment


def with_file_read(experiment: Any, out: Path | None = None, earlier: Iterable[Experiment] = ()) -> Any:
    """The experiment with a `start_from` file's genomes in place of its name, so that they decide which run it is.

    If the file has gone, its name stands for what it held for the run in `out`, or for one of the `earlier`.
    """
    name = Experiment.require(experiment).start_from
    if not isinstance(name, str) or not is_genome_file(path := Path(name)):
        return experiment
    if not path.exists():
        if out is not None and (out / MANIFEST).exists():
            earlier = [stored_experiment(out, stored_experiment_from)]
        for start in (each.start_from for each in earlier):
            if name == (start.source if isinstance(start, GivenGenomes) else start):
                return experiment.replace(start_from=start)
        raise InputError(f"start_from: {name} does not exist. To go on with a run without it, give that run's folder.")
    try:
        return experiment.replace(start_from=GivenGenomes.of(*read_genome_file(path), source=name))
    except ValueError as error:
        raise InputError(f"start_from: {error}") from None


def origins_of(experiment: Experiment) -> list[np.ndarray]:
    """The populations that trials start from, in turn, each checked against the experiment's brain."""
    start = experiment.start_from
    try:
        if isinstance(start, GivenGenomes):
            return [_given(start, experiment)]
        return [] if start is None else _earlier_populations(start, experiment)
    except InputError as error:
        raise InputError(f"start_from: {error}") from None


def require_as_given(start: GivenGenomes, genomes: np.ndarray, file: Path) -> None:
    if genomes.dtype != np.float32 or checksum_of(genomes) != start.checksum:
        raise InputError(f"{file} does not hold the genomes that its run started from. Restore it.")


def _given(start: GivenGenomes, experiment: Any) -> np.ndarray:
    if start.content is None:
        raise InputError(
            f"these settings name {start}, but do not hold the genes. Set start_from to them again, or to the "
            "origin.npz of the run that started from them."
        )
    genomes, settings = start.content
    if isinstance(file := genomes, Path):
        genomes = read_genome_file(file)[0]
        require_as_given(start, genomes, file)
    try:
        require_same_brain(settings, experiment)
        return checked_genomes(experiment.brain, genomes)
    except InputError as error:
        raise InputError(f"{start.source}: {error}" if start.source else str(error)) from None


def _earlier_populations(folder: str, experiment: Experiment) -> list[np.ndarray]:
    run = Run.read(Path(folder), stored_experiment_from)
    if len(run.finished) < run.experiment.trials:
        raise InputError(f"{folder} is not finished. Finish it first, so that the start is repeatable.")
    if differences := run.experiment.brain_differences(experiment):
        raise InputError(
            f"{folder} was made with {'; '.join(differences)}, so its genes would mean something else here. "
            "Use the same brain."
        )
    return [run.population(trial) for trial in experiment.start_trials or run.trials]
