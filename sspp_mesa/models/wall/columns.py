"""What is recorded of each agent at each step, by the DataCollector and the compiled recorder alike."""

from collections.abc import Hashable
from typing import Any

from sspp_mesa.models.wall.particle_settings import ParticleExperiment
from sspp_mesa.models.wall.settings import WallExperiment

COLUMNS = ("x", "y", "heading", "wall_distance", "wall_angle", "turn", "cells")


def columns_of(experiment: WallExperiment) -> tuple[str, ...]:
    """Row t holds the state after t moves, the senses there, and the turn (and any speed) then chosen.

    The turn includes its noise. `contacts` counts the steps so far that slid.
    """
    return (*COLUMNS, *["speed"] * experiment.variable_speed, *["contacts"] * (experiment.wall == "slide"))


def attrs_of(experiment: ParticleExperiment) -> dict[Hashable, Any]:
    """What a record says of its arena, in `DataFrame.attrs`, from which the analysis takes its defaults."""
    return {"reach": float(experiment.geometry.clearance), "reachable_cells": experiment.geometry.reachable_cells}


def signed(angle: Any) -> Any:
    """A wall angle in [0, 1] turns, within [-0.5, 0.5): 0 faces the wall, and positive has it on the right."""
    return angle - (angle >= 0.5)
