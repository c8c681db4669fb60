"""What the wall pages draw: arenas, rules, paths and scores, as plain data and arrays."""

import math
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.analysis.rules import rule_of
from sspp_mesa.evolution.streams import Fresh, fresh_stream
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


def arena_view(experiment: WallExperiment) -> dict[str, Any]:
    arena = experiment.geometry
    shape = {"width": arena.width, "height": arena.height, "rings": [ring.tolist() for ring in arena.rings]}
    shape |= {"cell": CELL, "cells": arena.reachable_cells}
    return shape | {"speed": experiment.speed, "range": experiment.sense_range, "steps": experiment.max_steps}


def rule_view(experiment: WallExperiment, rule: pd.DataFrame) -> dict[str, Any]:
    """One rule on a grid, as (distances, angles) arrays."""
    shape = -1, rule["wall_angle"].nunique()
    maps = {name: rule[name].to_numpy().reshape(shape) for name in ("turn", "speed", "spread") if name in rule}
    return {**maps, "reach": experiment.geometry.clearance, "fastest": experiment.speed}


def hidden_maps(experiment: WallExperiment, genome: np.ndarray) -> np.ndarray:
    """Each hidden neuron's activation over the rule map, (hidden, distances, angles).

    It is read through brains whose turn listens to that neuron alone, so the network is not written twice.
    """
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
    frame = record(experiment, genomes, starts, steps)
    step, agent = (np.asarray(codes, np.intp) for codes in frame.index.codes)
    rows = np.zeros((steps + 1, len(genomes)), np.intp)
    rows[step, agent] = np.arange(len(frame))
    last = np.bincount(agent) - 1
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
