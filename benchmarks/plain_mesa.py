"""The wall model as one would write it in Mesa alone: the baseline that the fast path replaces."""

import math

import numpy as np
from mesa import Model
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent

NORMALS = (-math.pi / 2, 0, math.pi / 2, math.pi)


def sigmoid(z: float) -> float:
    return 0.5 + 0.5 * math.tanh(z / 2)


class Particle(ContinuousSpaceAgent):
    def __init__(self, model: "PlainModel", genome: list[float], start: list[float]) -> None:
        super().__init__(model.space, model)
        self.genome, self.position, self.heading, self.visited = genome, start[:2], start[2], set()

    def step(self) -> None:
        (x, y), w = self.position.tolist(), self.genome
        gaps = (y, 600 - x, 600 - y, x)
        distance, angle = min(gaps) / 300, (self.heading - NORMALS[gaps.index(min(gaps))]) / math.tau % 1
        total = sum(w[6 + j] * sigmoid(w[j] * distance + w[3 + j] * angle + w[9 + j]) for j in range(3))
        self.heading += (sigmoid(total + w[12]) - 0.5) * 6.28
        x, y = x + self.model.speed * math.cos(self.heading), y + self.model.speed * math.sin(self.heading)
        if 0 <= x <= 600 and 0 <= y <= 600:
            self.position = x, y
            self.visited.add((min(x // 30, 19), min(y // 30, 19)))
        else:
            self.remove()


class PlainModel(Model):
    def __init__(self, genomes: np.ndarray, starts: np.ndarray, speed: float) -> None:
        super().__init__(rng=0)
        self.speed, self.moves = speed, 0
        self.space = ContinuousSpace([[0, 600], [0, 600]], random=self.random, n_agents=len(genomes))
        for genome, start in zip(genomes.tolist(), starts.tolist(), strict=True):
            Particle(self, genome, start)

    def step(self) -> None:
        self.agents.do("step")
        self.moves += len(self.agents)
