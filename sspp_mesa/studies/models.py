"""The table of models. A new model is a folder and one line here."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sspp_mesa.evolution.problem import Problem
from sspp_mesa.evolution.settings import Experiment
from sspp_mesa.school.presets import PRESETS as SCHOOL_PRESETS
from sspp_mesa.school.problem import SchoolProblem
from sspp_mesa.school.settings import SchoolExperiment
from sspp_mesa.wall.presets import PRESETS as WALL_PRESETS
from sspp_mesa.wall.problem import WallProblem
from sspp_mesa.wall.settings import WallExperiment


class Model(NamedTuple):
    experiment: type[Experiment]
    problem: Callable[[Any], Problem]
    presets: dict[str, dict[str, Any]]  # each as changes to the default settings


MODELS = {
    "wall": Model(WallExperiment, WallProblem, WALL_PRESETS),
    "school": Model(SchoolExperiment, SchoolProblem, SCHOOL_PRESETS),
}


def problem_of(experiment: Experiment) -> Problem:
    """The experiment's task, as the evolution loop sees it."""
    return MODELS[experiment.model].problem(experiment)
