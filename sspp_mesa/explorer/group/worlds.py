"""A visitor's worlds and brains: their controls, their limits, and where brains come from."""

from typing import Any

import numpy as np
from pydantic import BaseModel

from sspp_mesa import gallery
from sspp_mesa.brains.protocol import checked_genomes
from sspp_mesa.errors import InputError
from sspp_mesa.explorer.controls import PATHS, changed_settings, describe, require_at_most, visitor_experiment
from sspp_mesa.models.group.settings import GroupExperiment

MOST_GENERATIONS = 500
MOST_MEMBERS = 50  # of a group that evolves here
MOST_WORK = 3  # times a generation of the usual size under group selection
UNEVOLVED = "random"

CONTROLS = {
    "Danger": ("hunter", "hunter_speed", "hunter_turn", "confusion", "ambush_cost"),
    "Food, noise and sight": ("food", "turn_noise", "sense_noise", "blind"),
    "Evolution": ("level", "population", "rounds", "group_size", "generations", "seed"),
}
_LABELS = {"level": "Who is selected"}

Settings = dict[str, Any]


class Brain(BaseModel):
    """A genome, and the settings that it was evolved under."""

    settings: Settings
    genome: list[float]


def control_groups() -> dict[str, list[dict[str, Any]]]:
    groups = {title: describe(GroupExperiment, names) for title, names in CONTROLS.items()}
    return {
        title: [control | {"label": _LABELS.get(control["name"], control["label"])} for control in controls]
        for title, controls in groups.items()
    }


def experiment_of(settings: Settings) -> GroupExperiment:
    return visitor_experiment(settings, "group")


def housed(settings: Settings, brain: Brain) -> tuple[GroupExperiment, np.ndarray]:
    """That world with that brain's shape, so that any brain can be put in any world, and the checked genome."""
    own = experiment_of(brain.settings)
    shape = {name: getattr(own, name) for name in own.BRAIN}
    world = experiment_of(settings)
    if own.variable_noise and not world.turn_noise:
        raise InputError("This brain sets its own share of the turn noise, so that must be above 0.")
    experiment = world.replace(**shape)
    return experiment, checked_genome(experiment, brain.genome)


def checked_genome(experiment: GroupExperiment, genome: Any) -> np.ndarray:
    if len(genome) != experiment.genes:
        raise InputError(f"This brain needs {experiment.genes} genes, and the genome has {len(genome)}.")
    return checked_genomes(experiment.brain, genome)[0]


def small_enough(experiment: GroupExperiment) -> GroupExperiment:
    """The experiment, if a shared server can evolve it."""
    require_at_most(experiment, generations=MOST_GENERATIONS, group_size=MOST_MEMBERS, max_steps=2000, rounds=50)
    usual = GroupExperiment(level="group")
    require_at_most(experiment, population=int(MOST_WORK * usual.population * _cost(usual) / _cost(experiment)))
    return experiment


def settings_view(experiment: GroupExperiment) -> Settings:
    """Settings as the page and its link hold them. The page shows one trial, however many there were."""
    return {name: value for name, value in changed_settings(experiment).items() if name != "trials"}


def brain_view(experiment: GroupExperiment, genome: np.ndarray) -> dict[str, Any]:
    """A `Brain`. Each gene has the fewest digits that give the same float32."""
    return {"settings": settings_view(experiment), "genome": [float(str(gene)) for gene in genome.astype(np.float32)]}


def from_file(champion: gallery.Champion) -> dict[str, Any]:
    """The brain in a genome file. A bare list of genes is taken to be the usual brain, in the usual world."""
    settings = {name: value for name, value in champion.settings.items() if name not in PATHS}
    experiment = experiment_of(settings or {"preset": "hunter"})
    return brain_view(experiment, checked_genome(experiment, champion.genome))


def from_gallery(name: str) -> dict[str, Any]:
    if name != UNEVOLVED:
        return from_file(gallery.load(name))
    experiment = GroupExperiment.from_preset("hunter")
    return brain_view(experiment, np.random.default_rng(0).uniform(*experiment.brain.gene_range, experiment.genes))


def _cost(experiment: GroupExperiment) -> float:
    """What one genome costs in a generation: its agents' steps, times their weights, neighbours and walls."""
    agents = experiment.rounds * (experiment.group_size if experiment.level == "group" else 1)
    corners = len(experiment.outline) + sum(map(len, experiment.obstacles))
    return agents * experiment.max_steps * (experiment.genes + 5 * experiment.group_size + 3 * corners)
