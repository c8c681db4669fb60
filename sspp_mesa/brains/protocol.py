"""All that a model knows of a brain."""

from collections.abc import Hashable
from typing import Any, NamedTuple, Protocol

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.numerics.arrays import LARGEST_GENE, finite_array
from sspp_mesa.numerics.compile import Compiled, scalar

Wiring = list[tuple[int | None, int]]


@scalar
def _nothing_to_remember(s: np.ndarray) -> None:
    pass


class BrainStages(NamedTuple):
    """A brain's compiled parts. `s` is the state of all lanes, and `i` is one lane."""

    load: Compiled  # (s, i, genome)
    reset: Compiled  # (s, i): forget an earlier life
    think: Compiled  # (s): fill every lane's outputs from its inputs
    read: Compiled  # (s, i, values): each hidden neuron's value at the last `think`
    remember: Compiled = _nothing_to_remember  # (s): a step has been made. Until then, `think` may be asked again


class Brain(Hashable, Protocol):
    """A kind and size of brain, such as a frozen dataclass. Equal brains share their compiled code.

    Its rows of the state begin with one for each input, then one for each output. A brain that also judges the mirrored
    scene then has a row for each of its `sided` inputs, as they would be there. The rest are its own affair.
    """

    @property
    def inputs(self) -> int: ...

    @property
    def hidden(self) -> int: ...

    @property
    def outputs(self) -> int: ...

    @property
    def genes(self) -> int:
        """The genome's length."""

    @property
    def rows(self) -> int:
        """How many rows of the state it takes."""

    @property
    def gene_range(self) -> tuple[float, float]:
        """Where the genes of a first generation are drawn."""

    @property
    def bounded(self) -> bool:
        """Whether genes must stay in that range."""

    def build(self, first_row: int, lanes: int) -> BrainStages:
        """Its stages, for rows that begin at `first_row`."""

    def wiring(self) -> Wiring:
        """For each gene, the neuron that it leads from (None for a bias) and to: inputs, hidden, then outputs."""


@scalar
def no_memory(s: np.ndarray, i: int) -> None:
    """The `reset` of a brain that remembers nothing."""


@scalar
def no_neurons(s: np.ndarray, i: int, values: np.ndarray) -> None:
    """The `read` of a brain that has no hidden neurons."""


def checked_genomes(brain: Brain, genomes: Any) -> np.ndarray:
    """A user's genome, or many, as a writable, contiguous float32 array of shape (agents, genes)."""
    array, genes = finite_array(genomes, "genomes"), brain.genes
    if array.ndim not in (1, 2) or array.shape[-1] != genes:
        raise InputError(f"genomes has shape {array.shape}, but this brain has {genes} genes: pass (agents, {genes}).")
    if np.abs(array).max(initial=0) > LARGEST_GENE:
        raise InputError(f"genomes holds a gene beyond ±{LARGEST_GENE:g}. Evolved genes are within a few hundred.")
    low, high = np.round(brain.gene_range, 6)
    if brain.bounded and ((array < low) | (array > high)).any():
        raise InputError(f"genomes holds a gene outside {low:g} to {high:g}, the range of this kind of brain.")
    return np.require(np.atleast_2d(array), np.float32, ["C", "W"])
