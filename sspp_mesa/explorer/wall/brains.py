"""Where wall brains come from: the gallery, the runs shipped with the paper's reproduction, and the runs folder."""

from functools import cache
from typing import Any

import numpy as np

from sspp_mesa import gallery
from sspp_mesa.brains.perceptron import Perceptron
from sspp_mesa.brains.protocol import checked_genomes
from sspp_mesa.errors import InputError
from sspp_mesa.explorer import library
from sspp_mesa.explorer.controls import PATHS, changed_settings, require_at_most, visitor_experiment
from sspp_mesa.models.mesa_base.champions import champion_for
from sspp_mesa.models.wall.presets import PRESETS
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.papers.lecheval2023.champions import SHIPPED, shipped_run
from sspp_mesa.runs.run import Run

MOST_STEPS = 20_000  # of a life; a brain from a run with longer lives is shown for this many


def sources() -> dict[str, list[str]]:
    """The names of each kind. A source is written "kind:name"."""
    shipped = [name for name in PRESETS if (SHIPPED / f"{name}.npz").exists()]
    return {"gallery": list(PRESETS), "paper": shipped, "run": library.names("wall")}


def run_of(source: str) -> Run:
    """The run behind a "paper:" or "run:" source."""
    kind, _, name = source.partition(":")
    run = _shipped(name) if kind == "paper" else library.load(name)
    WallExperiment.require(run.experiment)
    return run


def brain_of(source: str, trial: int = 0) -> tuple[WallExperiment, np.ndarray, list[int]]:
    """A source's experiment, the champion of that trial, and the trials that it has."""
    kind, _, name = source.partition(":")
    if kind == "gallery":
        return *from_file(gallery.load(name)), []
    run = run_of(source)
    return as_shown(run.experiment), run.champion(trial), run.trials


def from_file(champion: gallery.Champion) -> tuple[WallExperiment, np.ndarray]:
    """The brain in a genome file. A bare list of genes is taken to be the paper's kind of brain."""
    settings = {name: value for name, value in champion.settings.items() if name not in PATHS}
    paper = WallExperiment()
    bare = {"hidden": Perceptron.nearest(len(champion.genome), paper.inputs, paper.outputs).hidden}
    experiment = as_shown(visitor_experiment(settings or bare, "wall"))
    return experiment, checked_genome(experiment, champion.genome)


def champion_like(experiment: WallExperiment) -> str:
    """The source of the champion that was evolved for most nearly this goal and body."""
    # The shipped champions all have the paper's brain.
    genome = champion_for(in_world_of(experiment, WallExperiment()), "reference")
    return next(f"gallery:{name}" for name in PRESETS if np.array_equal(gallery.load(name).genome, genome))


def in_world_of(world: WallExperiment, brain: WallExperiment) -> WallExperiment:
    """The arena, body and goal of `world`, with the other's kind of brain."""
    settings = {name: getattr(brain, name) for name in brain.BRAIN}
    if brain.variable_noise and not world.turn_noise:  # its last output would have nothing to set
        settings["turn_noise"] = brain.turn_noise
    return world.replace(**settings)


def as_shown(experiment: WallExperiment) -> WallExperiment:
    return experiment.replace(max_steps=min(experiment.max_steps, MOST_STEPS))


def wall_experiment(settings: dict[str, Any]) -> WallExperiment:
    """The experiment that a visitor's settings describe, with lives short enough to show."""
    experiment = visitor_experiment(settings, "wall")
    require_at_most(experiment, max_steps=MOST_STEPS)
    return experiment


def checked_genome(experiment: WallExperiment, genome: Any) -> np.ndarray:
    if len(genome) != experiment.genes:
        raise InputError(f"The genome has {len(genome)} genes, and this brain needs {experiment.genes}.")
    return checked_genomes(experiment.brain, genome)[0]


def brain_view(experiment: WallExperiment, genome: np.ndarray) -> dict[str, Any]:
    """A brain as pages and links hold it. Each gene has the fewest digits that give the same float32."""
    return {"settings": changed_settings(experiment), "genome": [float(str(g)) for g in genome.astype(np.float32)]}


def input_names(experiment: WallExperiment) -> list[str]:
    angle = ["sin angle", "cos angle"] if experiment.angle_input == "sincos" else ["angle"]
    return ["distance", *angle, *map(str, experiment.senses)]


def output_names(experiment: WallExperiment) -> list[str]:
    return ["turn", *["speed"] * experiment.variable_speed, *["noise"] * experiment.variable_noise]


def neuron_names(experiment: WallExperiment) -> list[str]:
    hidden = [f"neuron {unit + 1}" for unit in range(experiment.hidden)]
    return [*input_names(experiment), *hidden, *output_names(experiment)]


def gene_names(experiment: WallExperiment) -> list[str]:
    names, hidden = neuron_names(experiment), range(experiment.inputs, experiment.inputs + experiment.hidden)

    def name(at: int | None, to: int) -> str:
        if at is None:
            return f"bias of {names[to]}"
        return f"{names[at]}{', a step ago' * (at in hidden and to in hidden)} → {names[to]}"

    return [name(at, to) for at, to in experiment.brain.wiring()]


def rewired(genome: np.ndarray, old: WallExperiment, new: WallExperiment) -> np.ndarray:
    """The genome in a brain of another shape. Genes that both have are kept, and the others start at 0."""
    known = dict(zip(gene_names(old), genome, strict=True))
    return np.array([known.get(name, 0) for name in gene_names(new)], np.float32)


@cache
def _shipped(name: str) -> Run:
    return shipped_run(name)
