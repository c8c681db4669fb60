"""Which runs `sspp paper` makes, and how long they will take."""

import math
import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from sspp_mesa import gallery
from sspp_mesa.evolution.pool import Pool, worker_count
from sspp_mesa.models.experiments import preset
from sspp_mesa.models.wall.presets import PRESETS
from sspp_mesa.models.wall.problem import evaluate
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import HEADINGS, draw_starts
from sspp_mesa.runs.folder.layout import MANIFEST
from sspp_mesa.runs.storing import open_run

ANGLE_INPUTS = ("front", "behind", "sincos")
LITERAL = "literal-turn-penalty"
_SIDE_TRIALS = 2 / 3  # of the main study's
_LIVED = 0.7  # an agent costs about this share of the longest life, measured over whole runs of the four presets


def side_name(angle_input: str, name: str) -> str:
    """The name of a preset's smaller run with that angle input."""
    return f"angle-{angle_input}-{name}"


def paper_plan(trials: int | None = None, quick: bool = False) -> dict[str, WallExperiment]:
    """Each run by the name of its folder: the four presets, then the smaller side studies that go past the paper.

    The side studies repeat the default angle input, so that a change of input is not confused with a change of size.
    """
    trials = (4 if quick else 60) if trials is None else trials
    main = {"population": 1500, "generations": 50} if quick else {}
    plan = {name: preset(name, trials=trials, **main) for name in PRESETS}
    side = {"population": 500, "generations": 40} if quick else {"population": 2000, "generations": 60}
    side["trials"] = math.ceil(trials * _SIDE_TRIALS)
    for angle_input in ANGLE_INPUTS:
        plan |= {side_name(angle_input, name): preset(name, angle_input=angle_input, **side) for name in PRESETS}
    return plan | {LITERAL: preset("turn-penalty", selection="literal", **side)}


def seconds_left(plan: Mapping[str, WallExperiment], out: Path, workers: int | None) -> float:
    """A rough forecast for what is not yet evolved in `out`, from a moment's timing of this machine."""
    with Pool(workers) as pool:
        threads = min(pool.workers, worker_count(None))
    agents = 0
    for name, experiment in plan.items():
        done = len(open_run(out / name).history) if (out / name / MANIFEST).exists() else 0
        agents += experiment.population * max(experiment.trials * experiment.generations - done, 0)
    if not agents:
        return 0.0
    experiment = preset("reference")
    genomes = np.tile(gallery.load("reference").genome, (1024, 1))
    starts = draw_starts(experiment, np.random.default_rng(0), len(HEADINGS))
    evaluate(experiment, genomes[:1], starts, workers=1)  # compiles
    began = time.process_time()
    steps = evaluate(experiment, genomes, starts, workers=1).steps.sum()
    each_step = (time.process_time() - began) / steps
    return agents * len(HEADINGS) * experiment.max_steps * _LIVED * each_step / threads
