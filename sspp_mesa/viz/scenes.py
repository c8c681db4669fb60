"""What each kind of model looks like from above, without its agents. A new kind needs one row in `SCENES`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.models.group.model import GroupModel
from sspp_mesa.models.mesa_base.model import SmartModel
from sspp_mesa.models.school.model import SchoolModel
from sspp_mesa.models.wall.model import ArenaModel


class Scene(NamedTuple):
    walls: list[np.ndarray]  # the outline, then each obstacle, as (corners, 2); none in open water
    unit: str  # of length
    hunter: Any = None  # with x, y and heading


def _arena(model: ArenaModel) -> Scene:
    return Scene(model.experiment.geometry.rings, "px")


def _shared_arena(model: GroupModel) -> Scene:
    return _arena(model)._replace(hunter=model.hunter)


def _water(model: SchoolModel) -> Scene:
    radius, angles = model.experiment.tank_radius, np.linspace(0, 2 * np.pi, 129)
    return Scene([radius * np.column_stack([np.cos(angles), np.sin(angles)])] if radius else [], "bodies")


SCENES: dict[type[SmartModel], Callable[[Any], Scene]] = {
    ArenaModel: _arena,
    GroupModel: _shared_arena,
    SchoolModel: _water,
}


def scene_of(model: SmartModel) -> Scene:
    for kind in type(model).__mro__:
        if kind in SCENES:
            return SCENES[kind](model)
    known = " or ".join(kind.__name__ for kind in SCENES)
    raise InputError(f"sspp.viz.space cannot draw a {type(model).__name__}. It should be a subclass of {known}.")
