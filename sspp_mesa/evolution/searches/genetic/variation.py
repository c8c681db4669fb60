"""How children differ from their parents."""

import numpy as np

from sspp_mesa.evolution.searches.genetic.settings import GeneticSettings


def cross(mothers: np.ndarray, fathers: np.ndarray, rate: float, rng: np.random.Generator) -> np.ndarray:
    """One-point crossover: with chance `rate`, a child has its father's genes from a random cut on."""
    agents, genes = mothers.shape
    cuts = np.where(rng.random(agents) < rate, rng.integers(1, genes, agents), genes)
    return np.where(np.arange(genes) < cuts[:, None], mothers, fathers)


def mutate(genomes: np.ndarray, experiment: GeneticSettings, rng: np.random.Generator) -> np.ndarray:
    """A float32 copy with Gaussian noise added through two independent masks, small and large."""
    genes = np.array(genomes, np.float32).ravel()
    small = experiment.mutation_rate, experiment.mutation_size
    large = experiment.large_mutation_rate, experiment.large_mutation_size
    for rate, size in (small, large) if experiment.large_mutation_rate else (small,):
        is_hit = rng.random(genes.size, np.float32) < rate
        noise = np.float32(size) * rng.standard_normal(np.count_nonzero(is_hit), np.float32)
        genes[np.flatnonzero(is_hit) if rate < 1 else slice(None)] += noise
    return genes.reshape(np.shape(genomes))
