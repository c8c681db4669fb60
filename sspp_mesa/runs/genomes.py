"""Genomes from elsewhere, in a form that reports and replays take as they take a run."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sspp_mesa.brains.perceptron import Perceptron
from sspp_mesa.brains.protocol import checked_genomes
from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.models.experiments import stored_experiment_from
from sspp_mesa.runs.genome_files import is_genome_file, read_genome_file, require_same_brain
from sspp_mesa.runs.run import Run
from sspp_mesa.runs.storing import open_run

if TYPE_CHECKING:
    import pandas as pd


class Genomes(Run):
    """One genome or many, and the experiment that they live in. Genome k stands as the champion of trial k.

    `genomes` is (agents, genes), and `genome` is the first of them. They have no history.
    """

    evolved = False

    def __init__(self, experiment: Any, genomes: Any, file: Path | None = None) -> None:
        experiment = Experiment.require(experiment)
        self.genomes, self.file = checked_genomes(experiment.brain, genomes).copy(), file
        if not len(self.genomes):
            raise InputError("genomes is empty. Pass at least one.")
        super().__init__(experiment, (TrialState(k, champions=row[None]) for k, row in enumerate(self.genomes)))

    def __repr__(self) -> str:
        count, genes = self.genomes.shape
        source = f" from {self.file}" if self.file else ""
        return f"<{count:,} genome{'s' * (count != 1)} of {genes} genes{source}, in {self.experiment!r}>"

    def _repr_html_(self) -> None:
        """There is no progress to tabulate."""

    @property
    def genome(self) -> np.ndarray:
        return self.genomes[0]

    @property
    def finished(self) -> list[int]:
        return self.trials

    @cached_property
    def history(self) -> "pd.DataFrame":
        """A row for each genome, with no score."""
        import pandas as pd

        return pd.DataFrame({"trial": self.trials, "generation": 0, "best": np.nan})

    def population(self, trial: int = 0) -> np.ndarray:
        return self.genomes.copy()

    def title(self, trial: int) -> str:
        name = self.file.name if self.file else self.experiment.name
        return name if len(self.genomes) == 1 else f"{name}, genome {trial}"

    def _state(self, trial: int) -> TrialState:
        if trial not in self._states:
            raise InputError(f"There is no genome {trial}. Choose a trial from 0 to {len(self.genomes) - 1}.")
        return self._states[trial]


def load_genomes(path: str | PathLike[str], experiment: Any = None) -> Genomes:
    """A genome file's `.genome` and `.experiment`, or the `.genomes` in a NumPy file. Nothing in it is executed.

    `experiment` takes the place of the file's own, and must have the same brain. Where there is neither, the genes
    are taken to be the 2023 paper's kind of brain, in its arena.
    """
    path = Path(path)
    genomes, settings = read_genome_file(path)
    try:
        if experiment is not None:
            require_same_brain(settings, Experiment.require(experiment))
        else:
            # Where its own run started from is no part of where the genome lives, and may be on another machine.
            settings = {name: value for name, value in settings.items() if name not in ("start_from", "start_trials")}
            experiment = stored_experiment_from(settings or _papers_kind(genomes.shape[-1]))
        return Genomes(experiment, genomes, path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def as_run(given: Any, experiment: Any = None) -> Run:
    """Whatever a report or a replay is given: a run, its folder, a genome file, or an array with its `experiment`."""
    if isinstance(given, str | PathLike) and is_genome_file(Path(given)):
        return load_genomes(given, experiment)
    if isinstance(given, Run | str | PathLike):
        if experiment is not None:
            raise InputError("A run has its own experiment. Give one only with arrays and genome files.")
        return given if isinstance(given, Run) else open_run(given)
    if hasattr(given, "genome") and hasattr(given, "settings"):  # from the gallery
        experiment = experiment or stored_experiment_from(given.settings)
        require_same_brain(given.settings, Experiment.require(experiment))
        return Genomes(experiment, given.genome)
    if not isinstance(given, np.ndarray | list | tuple):
        raise InputError(f"This needs a run, its folder, a genome file or an array of genomes, not {given!r:.60}.")
    if experiment is None:
        raise InputError('An array does not say where its agents live. Add experiment=sspp.preset("reference").')
    return Genomes(experiment, given)


def _papers_kind(genes: int) -> dict[str, Any]:
    paper = stored_experiment_from({})
    return {"hidden": Perceptron.nearest(genes, paper.inputs, paper.outputs).hidden}
