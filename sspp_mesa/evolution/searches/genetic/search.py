"""The genetic algorithm of both papers."""

import numpy as np

from sspp_mesa.evolution.problem import Problem
from sspp_mesa.evolution.searches.genetic.sampling import latin_hypercube
from sspp_mesa.evolution.searches.genetic.selection import chances
from sspp_mesa.evolution.searches.genetic.settings import GeneticSettings
from sspp_mesa.evolution.searches.genetic.variation import cross, mutate
from sspp_mesa.evolution.state import TrialState


class GeneticSearch:
    """Breeds each generation from the last one and its scores, and remembers nothing else."""

    def __init__(self, experiment: GeneticSettings, problem: Problem, origin: np.ndarray | None) -> None:
        self.experiment, self.problem, self.origin = experiment, problem, origin
        self.parents: tuple[np.ndarray, np.ndarray] | None = None

    def ask(self, rng: np.random.Generator) -> np.ndarray:
        return self._first(rng) if self.parents is None else self._breed(*self.parents, rng)

    def tell(self, genomes: np.ndarray, scores: np.ndarray) -> None:
        self.parents = genomes, scores

    def state(self) -> dict[str, np.ndarray]:
        return {}

    def restore(self, stored: TrialState) -> None:
        pass

    def _first(self, rng: np.random.Generator) -> np.ndarray:
        agents, genes = self.experiment.population, self.problem.genes
        if self.origin is not None:
            return np.resize(rng.permutation(self.origin), (agents, genes))
        low, high = self.problem.gene_range
        hypercube = self.experiment.sampling == "hypercube"
        unit = latin_hypercube(rng, agents, genes) if hypercube else rng.random((agents, genes))
        return low + (high - low) * unit

    def _breed(self, genomes: np.ndarray, scores: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        experiment = self.experiment
        wheel = chances(scores, experiment).cumsum()
        wheel /= wheel[-1]

        def parents() -> np.ndarray:
            return genomes.take(wheel.searchsorted(rng.random(len(genomes)), "right"), axis=0)

        children = parents()
        if experiment.crossover_rate:
            children = cross(children, parents(), experiment.crossover_rate, rng)
        children = mutate(children, experiment, rng)
        if experiment.elites:
            children[: experiment.elites] = genomes[np.argsort(-scores, kind="stable")[: experiment.elites]]
        return children
