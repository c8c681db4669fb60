"""A new kind of brain, from outside the package: no hidden layer, just a weighted sum of the inputs.

sspp evolve linear --code examples/toy_brain.py
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sspp_mesa.brains.protocol import BrainStages, Wiring, no_memory, no_neurons
from sspp_mesa.evolution.settings import setting
from sspp_mesa.models.table import MODELS
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import F, clamp
from sspp_mesa.reports.models import REPORTS


@dataclass(frozen=True)
class Linear:
    """Its rows are the inputs, the one output, a weight for each input, and a bias."""

    inputs: int
    hidden, outputs, gene_range, bounded = 0, 1, (-2.0, 2.0), False

    @property
    def genes(self) -> int:
        return self.inputs + 1

    @property
    def rows(self) -> int:
        return self.inputs + self.outputs + self.genes

    def wiring(self) -> Wiring:
        return [(source, self.inputs) for source in (*range(self.inputs), None)]

    def build(self, first_row: int, lanes: int) -> BrainStages:
        inputs, INPUT = self.inputs, first_row * lanes
        OUTPUT = INPUT + inputs * lanes
        WEIGHT = OUTPUT + lanes
        BIAS = WEIGHT + inputs * lanes

        @scalar
        def load(s: np.ndarray, i: int, genome: np.ndarray) -> None:
            for gene in range(inputs + 1):
                s[WEIGHT + gene * lanes + i] = genome[gene]

        @scalar
        def think(s: np.ndarray) -> None:
            for i in range(lanes):
                total = s[BIAS + i]
                for k in range(inputs):
                    total += s[WEIGHT + k * lanes + i] * s[INPUT + k * lanes + i]
                s[OUTPUT + i] = clamp(total, F(0), F(1))

        return BrainStages(load, no_memory, think, no_neurons)


class LinearExperiment(WallExperiment):
    PRESETS = {"linear": {"population": 500, "generations": 20, "mutation_size": 0.1, "large_mutation_rate": 0}}

    model: Literal["linear"] = setting("linear", "Which model is evolved")  # type: ignore[assignment]

    @property
    def brain(self) -> Linear:
        return Linear(super().brain.inputs)


MODELS["linear"] = MODELS["wall"]._replace(experiment=LinearExperiment)
REPORTS["linear"] = REPORTS["wall"]
