"""All that the evolution loop knows of a search."""

from typing import Protocol

import numpy as np

from sspp_mesa.evolution.state import TrialState


class Search(Protocol):
    """One trial's search. It is made as `Search(experiment, problem, origin)`, and then asked and told in turn."""

    def ask(self, rng: np.random.Generator) -> np.ndarray:
        """The next generation, (agents, genes), drawn from `rng` alone."""

    def tell(self, genomes: np.ndarray, scores: np.ndarray) -> None:
        """Take in how the generation last asked for did. Higher is better."""

    def state(self) -> dict[str, np.ndarray]:
        """What it remembers between `ask` and `tell`, as plain arrays that it will not change."""

    def restore(self, stored: TrialState) -> None:
        """Be as it was when `stored.population` had been asked for, or raise an `InputError` that says why not."""
