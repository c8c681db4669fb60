"""What the wall pages draw: arenas, rules, paths and scores, as plain data and arrays."""

import math
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.analysis.rules import rule_of
from sspp_mesa.evolution.streams import Fresh, fresh_stream
from sspp_mesa.explorer.wall import brains
from sspp_mesa.geometry.arenas import CELL
from sspp_mesa.models.wall.kernels.recorder import record
from sspp_mesa.models.wall.objectives import Rounds, score_rounds
from sspp_mesa.models.wall.problem import WallProblem
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import draw_starts

TEST_ROUNDS = 64
SWARM_FRAMES = 80
FINE_BINS = (100, 144)  # for a rule that is drawn large
_THUMBNAIL_BINS = (32, 32)
_NETWORK_NOTES = {
    "mirror": "It also judges the mirrored scene, and turns by half the difference. The neurons show the real scene.",
    "memory": "Dashed lines carry a neuron's value from the step before.",
    "sense_noise": "The inputs' circles include noise; the readings beside them do not.",
    "turn_noise": "Noise is added to the turn that it chooses.",
}


def arena_view(experiment: WallExperiment) -> dict[str, Any]:
    arena = experiment.geometry
    shape = {"width": arena.width, "height": arena.height, "rings": [ring.tolist() for ring in arena.rings]}
    shape |= {"cell": CELL, "cells": arena.reachable_cells}
    return shape | {"speed": experiment.speed, "range": experiment.sense_range, "steps": experiment.max_steps}


def rule_view(experiment: WallExperiment, rule: pd.DataFrame) -> dict[str, Any]:
    """One rule on a grid, as (distances, angles) arrays."""
    shape = -1, rule["wall_angle"].nunique()
    maps = {name: rule[name].to_numpy().reshape(shape) for name in ("turn", "speed", "spread") if name in rule}
    noisy = experiment.turn_noise or experiment.sense_noise
    caveats = ["with a blank memory"] * experiment.memory + ["without noise"] * bool(noisy)
    return {**maps, "reach": experiment.geometry.clearance, "fastest": experiment.speed, "caveat": ", ".join(caveats)}


def network_view(experiment: WallExperiment, genome: np.ndarray) -> dict[str, Any]:
    """The brain as it is drawn. A neuron with a memory has no map, as the wall alone does not decide its value."""
    return {
        "layers": [experiment.inputs, experiment.hidden, experiment.outputs],
        "neurons": brains.neuron_names(experiment),
        "genes": brains.gene_names(experiment),
        "wiring": experiment.brain.wiring(),
        "maps": None if experiment.memory else _hidden_maps(experiment, genome),
        "mirror": experiment.mirror,
        "notes": [note for name, note in _NETWORK_NOTES.items() if getattr(experiment, name)],
    }


def _hidden_maps(experiment: WallExperiment, genome: np.ndarray) -> np.ndarray:
    """Each hidden neuron's activation over the rule map, (hidden, distances, angles).

    It is read through brains whose turn listens to that neuron alone, so the network is not written twice.
    """
    whole, experiment = experiment, experiment.replace(mirror=False, variable_noise=False)
    genome = brains.rewired(genome, whole, experiment)
    turn_neuron = experiment.inputs + experiment.hidden
    listeners = np.tile(genome, (experiment.hidden, 1))
    for gene, (source, target) in enumerate(experiment.brain.wiring()):
        if target == turn_neuron:
            listeners[:, gene] = np.arange(experiment.inputs, turn_neuron) == source
    output = rule_of(experiment.replace(max_turn=1), listeners, _THUMBNAIL_BINS)["turn"].to_numpy() + 0.5
    return np.log(output / (1 - output)).reshape(experiment.hidden, *_THUMBNAIL_BINS)


def play(experiment: WallExperiment, genomes: np.ndarray, starts: np.ndarray) -> Rounds:
    """Every genome from every start, on this thread. The score is NaN where a run's own objective is not loaded."""
    absent = experiment.objective in experiment.absent_code
    problem = WallProblem(experiment.replace(objective="explore") if absent else experiment)
    return score_rounds(experiment, problem.play(genomes, np.broadcast_to(starts, (len(genomes), *starts.shape))))


def standard_starts(experiment: WallExperiment) -> np.ndarray:
    """The same `TEST_ROUNDS` starts for every brain in an arena, so that their averages compare."""
    return draw_starts(experiment, fresh_stream(0, Fresh.EXPLORER), TEST_ROUNDS)


def life_view(experiment: WallExperiment, genome: np.ndarray, start: np.ndarray) -> dict[str, Any]:
    """One whole life, a column an array, from the compiled recorder."""
    frame = record(experiment, genome, start)
    return {name: frame[name].to_numpy() for name in frame}


def swarm_view(experiment: WallExperiment, genomes: np.ndarray, starts: np.ndarray) -> dict[str, Any]:
    """The opening of many lives. `places` is (frames, agents, 2), in 65,535ths of the arena's longer side.

    Frames are `stride` steps apart, so that slow agents get as far as quick ones. An agent stays where it was last
    alive, and `last` is that step.
    """
    side = max(experiment.geometry.width, experiment.geometry.height)
    stride = int(np.clip(round(side / 12 / experiment.speed), 1, 10))
    steps = min(SWARM_FRAMES * stride, experiment.max_steps)
    # `record` would give twins different noise, where evolution gave them one life.
    _, distinct, twin = np.unique(np.hstack([genomes, starts]), return_index=True, return_inverse=True, axis=0)
    frame = record(experiment, genomes[distinct], starts[distinct], steps)
    step, agent = (np.asarray(codes, np.intp) for codes in frame.index.codes)
    rows = np.zeros((steps + 1, len(distinct)), np.intp)
    rows[step, agent] = np.arange(len(frame))
    rows, last = rows[:, twin.ravel()], np.bincount(agent)[twin.ravel()] - 1
    shown = rows[np.minimum(np.arange(math.ceil(steps / stride) + 1)[:, None] * stride, last), np.arange(len(last))]
    places = np.stack([frame[name].to_numpy()[shown] for name in "xy"], axis=-1)
    final = rows[last, np.arange(len(last))]
    return {
        "places": np.clip(places * (65_535 / side), 0, 65_535).round().astype(np.uint16),
        "last": last,
        "exit": frame["heading"].to_numpy()[final] + frame["turn"].to_numpy()[final],
        "stride": stride,
        "steps": steps,
    }
