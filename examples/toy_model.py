"""A new model, from outside the package, in plain NumPy: an agent on a line must find its way home.

sspp evolve homing --code examples/toy_model.py
"""

from typing import Literal

import numpy as np
from scipy.special import expit

from sspp_mesa.brains.perceptron import Perceptron
from sspp_mesa.evolution.settings import setting
from sspp_mesa.models.problem import ModelProblem
from sspp_mesa.models.settings import ModelExperiment
from sspp_mesa.models.table import MODELS, Model


class HomingExperiment(ModelExperiment):
    PRESETS = {"homing": {"population": 200, "generations": 20}}

    model: Literal["homing"] = setting("homing", "Which model is evolved")
    steps: int = setting(20, "Length of a life", "steps", ge=1, le=1000)

    @property
    def brain(self) -> Perceptron:
        return Perceptron(inputs=1, hidden=2, outputs=1)


class HomingProblem(ModelProblem):
    def draw_starts(self, rng: np.random.Generator, agents: int) -> np.ndarray:
        """Eight places between -1 and 1, which a generation shares."""
        return np.broadcast_to(rng.uniform(-1, 1, 8), (agents, 8))

    def score(self, genomes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Minus the mean distance from 0 at the end. A step is at most 0.1 either way."""
        net, x = self.experiment.brain.layers(genomes), np.array(starts)
        for _ in range(self.experiment.steps):
            hidden = expit(x[:, :, None] * net.incoming + net.hidden_bias[:, None])
            x += 0.2 * (expit((hidden * net.outgoing).sum(axis=2) + net.output_bias) - 0.5)
        return -np.abs(x).mean(axis=1)


MODELS["homing"] = Model(HomingExperiment, {"cpu": HomingProblem})
