"""Which runs `sspp paper --fish` makes."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sspp_mesa.models.experiments import preset
from sspp_mesa.models.school.settings import SchoolExperiment
from sspp_mesa.papers.zaera1996.statistics import shortlist
from sspp_mesa.runs.folder.layout import MANIFEST
from sspp_mesa.runs.run import Run
from sspp_mesa.runs.storing import open_run

TRIALS = 10
TANK_RADIUS = 15.0  # holds the same starts as open water
SIZES = (5, 20, 50)
CHAMPION_RUN = "any-size"  # the run whose best champion is tried at every size

_PAPERS_SEARCH = {"search": "genetic", "population": 128, "generations": 100, "rounds": 1, "scored_steps": None}
_CMA = {"search": "cmaes", "population": 64, "generations": 300, "rounds": 2}

# Each run's preset, and what it changes.
FIRST: dict[str, tuple[str, dict[str, Any]]] = {
    "disperse": ("disperse", {}),
    "aggregate": ("aggregate", {}),
    "tank": ("aggregate", {"tank_radius": TANK_RADIUS}),
    "tank-blind": ("aggregate", {"tank_radius": TANK_RADIUS, "blind": True}),
    "gaussians": ("gaussians", {}),
    "gaussians-rear-grid": ("gaussians", {"senses": "rear-grid"}),
    "gaussians-perfect": ("gaussians", {"senses": "perfect"}),
    "staged": ("gaussians", {"objective": "staged"}),
    "gaussians-cma": ("gaussians", _CMA),
    # A run called gaussians-as-X is X's matched control: the paper's objective, with X's search and set-up.
    "forage": ("forage", {}),
    "gaussians-as-forage": ("forage", {"objective": "gaussians"}),
    "forage-genetic": ("forage", _PAPERS_SEARCH),
    "food": ("forage", {"objective": "food"}),
    "risk": ("forage", {"objective": "risk"}),
    "travel": ("travel", {}),
    "gaussians-as-travel": ("travel", {"objective": "gaussians"}),
    "travel-genetic": ("travel", _PAPERS_SEARCH),
    "pursuit": ("pursuit", {}),
}

# A champion for any size is bred in stages from the `travel` run. Each stage goes on from this many of the best trials
# of the one before, with these changes to the preset.
_LARGE = {"population": 32, "rounds": 1, "sigma": 0.03, "crowding": 4}
# Groups that split do so slowly, so only a longer life tells against it.
_LONG = _LARGE | {"extra_groups": (20, 20, 50), "sigma": 0.02, "crowding": 6, "roundness": 0.3}
# With the shape found, all that is left to ask is that the fish neither split nor touch.
_STEADY = _LARGE | {"extra_groups": (20, 20, 50, 50), "sigma": 0.01, "crowding": 10}
STAGES: dict[str, tuple[int, dict[str, Any]]] = {
    "larger": (8, _LARGE | {"extra_groups": (20, 50), "scored_steps": 800, "generations": 250, "roundness": 0.5}),
    "longer": (1, _LONG | {"scored_steps": 1500, "generations": 800}),
    CHAMPION_RUN: (1, _STEADY | {"scored_steps": 1200, "generations": 250}),
}


@dataclass(frozen=True)
class SchoolPlan:
    """Each run's experiment and folder. A `quick` study has few generations."""

    root: Path
    trials: int = TRIALS
    quick: bool = False

    def first(self) -> dict[str, tuple[SchoolExperiment, Path]]:
        """The runs that start from nothing."""
        return {
            name: (self._experiment(name, *recipe, self.trials), self.root / name) for name, recipe in FIRST.items()
        }

    def stage(self, name: str, before: Run) -> tuple[SchoolExperiment, Path]:
        """One of `STAGES`, once the run before it is finished."""
        most, changes = STAGES[name]
        best = shortlist(before, SIZES)[:most]
        # More trials may change a shortlist, so a folder is named for every shortlist that led to it.
        lineage = [*Path(str(before.path)).name.split("_")[1:], "-".join(map(str, best))]
        folder = self.root / "_".join([name, *lineage])
        # A run keeps its own copy of what it started from, so it goes on though the study has been moved.
        source = open_run(folder).experiment.start_from if (folder / MANIFEST).exists() else str(before.path)
        changes = changes | {"start_from": source, "start_trials": best}
        return self._experiment(name, "travel", changes, len(best)), folder

    def _experiment(self, name: str, base: str, changes: dict[str, Any], trials: int) -> SchoolExperiment:
        full = preset(base, name=name, trials=trials, **changes)
        return full.replace(generations=math.ceil(full.generations / 20)) if self.quick else full
