"""One experiment being evolved, in a folder or in memory."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import numpy as np
import psutil

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.loop import advance
from sspp_mesa.evolution.pool import Pool
from sspp_mesa.evolution.settings import Experiment
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.numerics.memory import require_memory
from sspp_mesa.store.layout import ORIGIN
from sspp_mesa.store.run import Run
from sspp_mesa.store.writer import RunWriter
from sspp_mesa.studies.experiments import experiment_from
from sspp_mesa.studies.models import problem_of
from sspp_mesa.studies.runs import open_run


class Job:
    """Making one checks all that can be checked, and writes nothing."""

    def __init__(self, experiment: Experiment, out: Path | None, backend: str = "cpu") -> None:
        self.experiment, self.problem = experiment, problem_of(experiment, backend)
        size = experiment.population * (48.0 * self.problem.genes + 150)  # the first generation's sampling is the peak
        kept = 4.0 * experiment.population * self.problem.genes * experiment.trials if out is None else 0
        require_memory(size + kept, f"population = {experiment.population:,}", "Lower it.")
        self.at_once = max(1, int(psutil.virtual_memory().available / 2 / size))  # trials that fit in memory together
        self._writer = None if out is None else RunWriter(out, experiment, experiment_from)
        self._states: dict[int, TrialState] = {}
        self._origins: list[np.ndarray] = []
        if self._writer is not None:
            self._writer.check()
        if experiment.start_from is not None and not (out and (out / ORIGIN).exists()):
            self._origins = self._earlier_populations(experiment.start_from)

    def held(self) -> AbstractContextManager[None]:
        """Own the folder meanwhile."""
        return nullcontext() if self._writer is None else self._writer.held()

    def prepare(self) -> list[int]:
        """Create or extend the folder. Returns how many generations each trial already has."""
        if self._writer is None:
            return [0] * self.experiment.trials
        with self.held():
            if self.experiment.start_from is not None:
                self._origins = self._writer.origins(lambda: self._origins)
            return [self._writer.load(trial).generations for trial in range(self.experiment.trials)]

    def advance(self, trial: int, pool: Pool) -> Iterator[TrialState]:
        """Take one trial to its end, yielding it after each generation."""
        origin = self._origins[trial % len(self._origins)] if self._origins else None
        with self.held():
            stored = TrialState(trial) if self._writer is None else self._writer.load(trial)
            for state in advance(self.experiment, self.problem, stored, pool, origin):
                if self._writer is None:
                    self._states[trial] = state
                else:
                    self._writer.record(state)
                yield state

    def close(self) -> None:
        """Store what has been done."""
        if self._writer is not None:
            self._writer.close()

    def result(self) -> Run:
        return Run(self.experiment, self._states.values()) if self._writer is None else open_run(self._writer.folder)

    def _earlier_populations(self, folder: str) -> list[np.ndarray]:
        try:
            run = open_run(folder)
        except InputError as error:
            raise InputError(f"start_from: {error}") from None
        if len(run.finished) < run.experiment.trials:
            raise InputError(f"start_from: {folder} is not finished. Finish it first, so that the start is repeatable.")
        populations = [run.population(trial) for trial in self.experiment.start_trials or run.trials]
        if run.experiment.model != self.experiment.model or populations[0].shape[1] != self.problem.genes:
            raise InputError(
                f"start_from: {folder} has {run.experiment.model} brains of {populations[0].shape[1]} genes, "
                f"and this experiment needs {self.experiment.model} brains of {self.problem.genes}. Use the same brain."
            )
        return populations
