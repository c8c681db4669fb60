"""The paper's three experiments, then three that school, as changes to the default settings."""

from typing import Any

_CMA: dict[str, Any] = {"search": "cmaes", "population": 64, "rounds": 2, "surface_penalty": 0.9}

PRESETS: dict[str, dict[str, Any]] = {
    "disperse": {"objective": "disperse"},
    "aggregate": {"objective": "aggregate", "min_thrust": 0.25},  # or they stop dead, where the paper's keep moving
    "gaussians": {"objective": "gaussians"},
    # Scoring only the start of a life buys more generations. Under `forage` that would let lone fish get away with it.
    "travel": {"objective": "travel", **_CMA, "scored_steps": 600, "generations": 600},
    "forage": {"objective": "forage", **_CMA, "generations": 300},
    "pursuit": {"objective": "pursuit", **_CMA, "scored_steps": 1200, "generations": 350},
}
