"""CMA-ES, from the `cma` package."""

import numpy as np

from sspp_mesa.evolution.blas import one_blas_thread
from sspp_mesa.evolution.problem import Problem
from sspp_mesa.evolution.settings import Experiment
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.evolution.streams import Purpose, stream


class CmaSearch:
    """The package saves only by pickle, so a resumed search is rebuilt by replaying the stored scores."""

    keeps_all_scores = True

    def __init__(self, experiment: Experiment, problem: Problem, origin: np.ndarray | None) -> None:
        import cma  # slow to import, and most runs never need it

        low, high = problem.gene_range
        mean = np.full(problem.genes, (low + high) / 2) if origin is None else origin.mean(axis=0, dtype=float)
        # seed = nan stops the package from reseeding NumPy's global generator.
        options = {"popsize": experiment.population, "randn": self._normal, "seed": np.nan, "CMA_mirrors": 0}
        # A network's genes differ widely in how much they matter, and this learns each one's scale far sooner.
        options["CMA_diagonal_decoding"] = 1
        quiet = {"verbose": -9, "verb_log": 0, "signals_filename": ""}
        with one_blas_thread():
            self.strategy = cma.CMAEvolutionStrategy(mean, experiment.sigma * (high - low), options | quiet)
        self.seed = experiment.seed
        self.generation = -1
        self.asked: list[np.ndarray] = []

    def propose(self, state: TrialState) -> np.ndarray:
        """The genomes of the generation that follows `state`."""
        with one_blas_thread():
            while self.generation < state.generations:
                if self.asked:
                    self.strategy.tell(self.asked, (-state.scores[self.generation]).tolist())
                self.generation += 1
                self.rng = stream(self.seed, state.trial, self.generation, Purpose.BREEDING)
                self.asked = self.strategy.ask()
        return np.array(self.asked)

    def _normal(self, *shape: int) -> np.ndarray:
        return self.rng.standard_normal(shape)
