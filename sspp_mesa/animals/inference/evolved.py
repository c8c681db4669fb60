"""Agents that are evolved, not fitted: the 2023 paper's explorers, and those that the inferred goal rewards."""

from dataclasses import dataclass

from sspp_mesa.animals.inference.goal import noise_of
from sspp_mesa.animals.inference.particles import PARTICLE, Particle
from sspp_mesa.animals.inference.rungs import NoWallSense
from sspp_mesa.animals.inference.situations import Situations
from sspp_mesa.errors import InputError
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.runs.evolve import evolve


@dataclass(frozen=True)
class Explorers:
    """How the paper's hypothesis is tried. Of all the trials at all the costs, the closest champion stands for it."""

    turn_costs: tuple[float, ...] = (0.0, 0.1, 0.33)
    population: int = 64
    generations: int = 40
    trials: int = 1

    def experiments(self, world: WallExperiment, **noise: float) -> list[WallExperiment]:
        if not self.turn_costs:
            raise InputError("turn_costs is empty. Give at least one, such as (0.33,).")
        size = {"population": self.population, "generations": self.generations, "trials": self.trials}
        settings = PARTICLE | size | noise | {"wall": "fatal", "search": "cmaes", "max_steps": 500}
        return [world.replace(**settings, turn_penalty=cost) for cost in self.turn_costs]


def explorers(world: WallExperiment, seen: Situations, plan: Explorers) -> list[Particle]:
    """Rewarded for new cells and killed by the wall, as in the paper, with the animal's own noise."""
    noise = noise_of(NoWallSense().fit(seen).policy.body)
    runs = [evolve(experiment, workers=1) for experiment in plan.experiments(world, **noise)]
    return [
        Particle(run.experiment.replace(wall="slide"), run.champions(trial)[-1])
        for run in runs
        for trial in range(plan.trials)
    ]


def evolved(experiment: WallExperiment) -> Particle:
    return Particle(experiment, evolve(experiment, workers=1).champion())
