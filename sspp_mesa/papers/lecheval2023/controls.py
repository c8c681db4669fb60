"""Stand-ins for a run in which nothing has evolved. They go through the same measures and tests as the run itself."""

from collections.abc import Callable

import numpy as np

from sspp_mesa.evolution.state import TrialState
from sspp_mesa.evolution.streams import Purpose, stream
from sspp_mesa.models.table import problem_of
from sspp_mesa.runs.run import Run


def random_brains(run: Run) -> Run:
    """Each trial's late champions replaced by as many genomes drawn as generation 0's are, and never scored.

    Presets that share a seed get the same genomes, so that only their worlds differ.
    """
    problem = problem_of(run.experiment)

    def drawn(trial: int) -> np.ndarray:
        rng = stream(run.experiment.seed, trial, 0, Purpose.BREEDING)
        return rng.uniform(*problem.gene_range, run.state(trial, whole=False).late_champions.shape).astype(np.float32)

    return _with_champions(run, drawn)


def generation_0(run: Run) -> Run:
    """Each trial stopped before any breeding. Its champion is the best of a whole population of random genomes."""
    return _with_champions(run, lambda trial: run.champions(trial)[:1])


def _with_champions(run: Run, champions_of: Callable[[int], np.ndarray]) -> Run:
    champions = {trial: champions_of(trial) for trial in run.trials}
    states = [TrialState(trial, {"best": np.full(len(own), np.nan)}, own) for trial, own in champions.items()]
    return Run(run.experiment, states)


CONTROLS = {"random": random_brains, "generation_0": generation_0}
