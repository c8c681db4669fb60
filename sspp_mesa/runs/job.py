"""One experiment being evolved, in a folder or in memory."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import numpy as np
import psutil

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.loop import advance, search_at
from sspp_mesa.evolution.pool import Pool
from sspp_mesa.evolution.searches.given import GivenGenomes
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.models.experiments import stored_experiment_from
from sspp_mesa.models.table import problem_of
from sspp_mesa.numerics.memory import require_memory
from sspp_mesa.runs.folder.layout import ORIGIN
from sspp_mesa.runs.folder.writer import RunWriter
from sspp_mesa.runs.origins import origins_of, require_as_given, with_file_read
from sspp_mesa.runs.run import Run
from sspp_mesa.runs.storing import open_run


class Job:
    """Making one checks all that can be checked, and writes nothing."""

    def __init__(self, experiment: Experiment, out: Path | None, backend: str = "cpu") -> None:
        self.experiment = experiment = with_file_read(experiment, out)
        self.problem = problem_of(_without_genomes(experiment), backend)
        size = experiment.population * (48.0 * self.problem.genes + 150)  # the first generation's sampling is the peak
        kept = 4.0 * experiment.population * self.problem.genes * experiment.trials if out is None else 0
        require_memory(size + kept, f"population = {experiment.population:,}", "Lower it.")
        self.at_once = max(1, int(psutil.virtual_memory().available / 2 / size))  # trials that fit in memory together
        self._writer = None if out is None else RunWriter(out, experiment, stored_experiment_from)
        self._states: dict[int, TrialState] = {}
        self._origins: list[np.ndarray] = []
        stored = None if self._writer is None else self._writer.check()
        if (start := experiment.start_from) is not None:
            copied = [] if self._writer is None else self._writer.origins()
            if copied and out is not None and isinstance(start, GivenGenomes):
                require_as_given(start, copied[0], out / ORIGIN)
            self._origins = copied or origins_of(experiment)
        if self._writer is not None and stored is not None:
            self._check_searches(self._writer, stored.trials)

    def held(self) -> AbstractContextManager[None]:
        """Own the folder meanwhile."""
        return nullcontext() if self._writer is None else self._writer.held()

    def prepare(self) -> list[int]:
        """Create or extend the folder. Returns how many generations each trial already has."""
        if self._writer is None:
            return [0] * self.experiment.trials
        with self.held():
            if self.experiment.start_from is not None:
                self._writer.keep_origins(self._origins)
            return [self._writer.load(trial).generations for trial in range(self.experiment.trials)]

    def advance(self, trial: int, pool: Pool) -> Iterator[TrialState]:
        """Take one trial to its end, yielding it after each generation."""
        with self.held():
            stored = TrialState(trial) if self._writer is None else self._writer.load(trial)
            for state in advance(self.experiment, self.problem, stored, pool, self._origin(trial)):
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

    def _origin(self, trial: int) -> np.ndarray | None:
        return self._origins[trial % len(self._origins)] if self._origins else None

    def _check_searches(self, writer: RunWriter, trials: int) -> None:
        for trial in range(trials):
            if 0 < writer.load(trial, whole=False).generations < self.experiment.generations:
                stored = writer.load(trial)
                try:
                    search_at(self.experiment, self.problem, stored, self._origin(trial))
                except InputError as error:
                    raise InputError(
                        f"{writer.folder}: {error}. Nothing was changed. Go on with it where it was made or, if it is "
                        "finished, begin a new run from it with start_from."
                    ) from None


def _without_genomes(experiment: Experiment) -> Experiment:
    """A problem goes to a cluster with every batch, and scoring does not need the genomes that a run started from."""
    start = experiment.start_from
    return experiment.replace(start_from=start.holding(None)) if isinstance(start, GivenGenomes) else experiment
