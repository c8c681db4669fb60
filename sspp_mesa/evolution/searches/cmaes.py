"""CMA-ES, from the `cma` package."""

from functools import reduce
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.blas import one_blas_thread
from sspp_mesa.evolution.problem import Problem, as_genomes
from sspp_mesa.evolution.settings import Settings, setting
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.evolution.streams import Purpose, stream

LARGEST_POPULATION = 10_000

# The package saves only by pickle. These are the numbers that it carries from one generation to the next, by the
# part of its strategy that holds them. The last part has a matrix only once the covariance has grown very narrow.
_REMEMBERED = {
    "": "mean mean_old mean_after_tell sigma pc pc2 countiter countevals itereigenupdated "
    "_isotropic_mean_shift_iteration",
    "adapt_sigma": "ps _ps_updated_iteration delta s",
    "sigma_vec": "scaling is_identity",
    "sm": "C B D last_update count_tell count_eigen _corr_condition _corr_condition_count_eigen",
    "fit": "median_previous median_got_worse",
    "gp": "isidentity _tf_matrix _tf_matrix_inv",
}
_PATHS = [f"{part}.{name}".lstrip(".") for part, names in _REMEMBERED.items() for name in names.split()]


class CmaSettings(Settings):
    sigma: float = setting(
        0.05, "First step size of CMA-ES", "share of the gene range", {"search": "cmaes"}, gt=0, le=1
    )

    @model_validator(mode="after")
    def _population_suits_it(self) -> Self:
        if self.search == "cmaes" and not 4 <= self.population <= LARGEST_POPULATION:
            raise ValueError(
                f"population = {self.population}: CMA-ES takes 4 to {LARGEST_POPULATION:,}. Try population = 64"
            )
        return self


class CmaSearch:
    """Draws each generation from a normal distribution, which moves and stretches towards the better genomes."""

    def __init__(self, experiment: CmaSettings, problem: Problem, origin: np.ndarray | None) -> None:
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
        self.problem, self.seed, self.version = problem, experiment.seed, cma.__version__

    def ask(self, rng: np.random.Generator) -> np.ndarray:
        self.rng = rng
        with one_blas_thread():
            self.asked = self.strategy.ask()
        return np.array(self.asked)

    def tell(self, genomes: np.ndarray, scores: np.ndarray) -> None:
        """It learns from what it proposed, before any rounding or clipping."""
        with one_blas_thread():
            self.strategy.tell(self.asked, (-scores).tolist())

    def state(self) -> dict[str, np.ndarray]:
        values = {path: getattr(*self._place(path), None) for path in _PATHS}
        return {path: np.array(value) for path, value in values.items() if value is not None}

    def restore(self, stored: TrialState) -> None:
        """The check is that the restored search draws the stored population again."""
        try:
            drawn = self._load(stored) if stored.search else self._replay(stored)
            # Another processor may round the last bit of a draw otherwise.
            is_same = np.allclose(as_genomes(drawn, self.problem), stored.population, rtol=1e-6, atol=1e-9)
        except (ValueError, TypeError, IndexError, AttributeError):  # arrays of another shape
            is_same = False
        if not is_same:
            raise InputError(
                f"CMA-ES cannot go on with trial {stored.trial}: here, with cma {self.version}, it does not draw the "
                "stored population again. The run was made with another version of cma, or on another kind of processor"
            )

    def _load(self, stored: TrialState) -> np.ndarray:
        if stored.generations > 1:  # the package finishes setting itself up when it is first told
            self.tell(self._ask_again(stored, 0), np.arange(float(len(stored.population))))
        for path in _PATHS:
            if path in stored.search:
                value = stored.search[path]
                setattr(*self._place(path), value.copy(order="K") if value.ndim else value.item())
        strategy = self.strategy
        if not strategy.gp.isidentity:
            strategy.gp.tf_pheno, strategy.gp.tf_geno = strategy._tfp, strategy._tfg
        strategy._updateBDfromSM()
        if strategy.pop_injection_directions:  # from 300 genes up, two genomes probe along the mean's last move
            strategy.pop_injection_directions = []
            strategy._prepare_injection_directions()
        return self._ask_again(stored, stored.generations - 1)

    def _replay(self, stored: TrialState) -> np.ndarray:
        """A run in format 1 has no state, but every generation's scores."""
        for generation, scores in enumerate(stored.scores[:-1]):
            self.tell(self._ask_again(stored, generation), scores)
        return self._ask_again(stored, stored.generations - 1)

    def _ask_again(self, stored: TrialState, generation: int) -> np.ndarray:
        return self.ask(stream(self.seed, stored.trial, generation, Purpose.BREEDING))

    def _place(self, path: str) -> tuple[Any, str]:
        *parts, name = path.split(".")
        return reduce(getattr, parts, self.strategy), name

    def _normal(self, *shape: int) -> np.ndarray:
        return self.rng.standard_normal(shape)
