"""Which runs `sspp paper --groups` makes."""

import math
from pathlib import Path
from typing import Any

from sspp_mesa.models.experiments import preset
from sspp_mesa.models.group.settings import GroupExperiment

TRIALS = 20
SEED = 1971  # every setting was chosen on seeds below 100
SIZES = (50, 200)  # tried beside the 12 at which they evolved

# A generation of `hunter` plays 32 groups. With clones, that is 32 genomes once each, which on seed 10 gave better
# champions than 16 twice or 8 four times.
_CLONES = {"level": "group", "population": 32, "rounds": 1}

# Each run's preset, and what it changes.
RUNS: dict[str, tuple[str, dict[str, Any]]] = {
    "hunter": ("hunter", {}),
    "safe": ("safe", {}),
    "graze": ("graze", {}),
    "hunter-blind": ("hunter", {"blind": True}),
    "safe-blind": ("safe", {"blind": True}),
    "graze-blind": ("graze", {"blind": True}),
    "confusion": ("confusion", {}),
    "ambush": ("ambush", {}),
    "hunter-group": ("hunter", _CLONES),
    "confusion-group": ("confusion", _CLONES),
    "hunter-group-wide": ("hunter", _CLONES | {"population": 192, "generations": 50}),
    "hunter-x12": ("hunter", {"rounds": 24}),
    "hunter-group-x12": ("hunter", {"level": "group"}),
}

# A run under individual selection, and one under group selection that simulates as many agent-steps.
MATCHES = {
    "same generations": ("hunter", "hunter-group"),
    "same genomes": ("hunter", "hunter-group-wide"),
    "same of both, 12 times the effort": ("hunter-x12", "hunter-group-x12"),
    "with confusion": ("confusion", "confusion-group"),
}
SELFISH, SELFLESS = MATCHES["same generations"]
THOROUGH = MATCHES["same of both, 12 times the effort"]
GALLERY = ("hunter", "safe", "graze", "confusion", "ambush", "hunter-group")


def plan(root: Path, trials: int = TRIALS, quick: bool = False) -> dict[str, tuple[GroupExperiment, Path]]:
    """Each run's experiment and folder. A `quick` study has a fifth of the generations."""
    full = {name: preset(base, name=name, trials=trials, seed=SEED, **own) for name, (base, own) in RUNS.items()}
    return {
        name: (each.replace(generations=math.ceil(each.generations / 5)) if quick else each, root / name)
        for name, each in full.items()
    }


def groups_played(experiment: GroupExperiment) -> int:
    """In one generation."""
    places = experiment.population if experiment.level == "group" else experiment.population / experiment.group_size
    return math.ceil(places) * experiment.rounds


def effort(experiment: GroupExperiment) -> int:
    """The agent-steps that one trial simulates."""
    return experiment.generations * groups_played(experiment) * experiment.group_size * experiment.max_steps
