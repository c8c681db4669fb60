"""The table of models. A new model is a folder and one line here."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.problem import Problem
from sspp_mesa.evolution.settings import Experiment
from sspp_mesa.models.school.presets import PRESETS as SCHOOL_PRESETS
from sspp_mesa.models.school.problem import SchoolProblem
from sspp_mesa.models.school.settings import SchoolExperiment
from sspp_mesa.models.wall.kernels.gpu import GpuWallProblem
from sspp_mesa.models.wall.presets import PRESETS as WALL_PRESETS
from sspp_mesa.models.wall.problem import WallProblem
from sspp_mesa.models.wall.settings import WallExperiment

if TYPE_CHECKING:
    import pandas as pd

BACKENDS = ("cpu", "cuda")


class Model(NamedTuple):
    experiment: type[Experiment]
    problems: dict[str, Callable[[Any], Problem]]  # by back end
    presets: dict[str, dict[str, Any]]  # each as changes to the default settings


MODELS = {
    "wall": Model(WallExperiment, {"cpu": WallProblem, "cuda": GpuWallProblem}, WALL_PRESETS),
    "school": Model(SchoolExperiment, {"cpu": SchoolProblem}, SCHOOL_PRESETS),
}


def problem_of(experiment: Experiment, backend: str = "cpu") -> Problem:
    """The experiment's task, as the evolution loop sees it."""
    backend = checked_backend(backend, [experiment])
    return MODELS[experiment.model].problems[backend](experiment)


def checked_backend(backend: str, experiments: Iterable[Any]) -> str:
    """The back end's name, if it covers all these experiments. That is said before anyone is told to install it."""
    name = str(backend).strip().lower()
    if name not in BACKENDS:
        raise InputError(f'backend = {backend!r:.60}: choose "cpu", or "cuda" for an NVIDIA GPU.')
    for experiment in experiments:
        if name not in MODELS[Experiment.require(experiment).model].problems:
            raise InputError(f'backend = "{name}" does not cover model = "{experiment.model}". Use backend = "cpu".')
        if name == "cuda":
            GpuWallProblem.check(experiment)
    return name


def evaluate(experiment: Any, genomes: Any, starts: Any, workers: int | None = None, backend: str = "cpu") -> Any:
    """Play every genome from every start on the fast path: on all cores, or with `backend="cuda"` on the GPU.

    `genomes` is (agents, genes). For the wall model, `starts` is (rounds, 3), or (agents, rounds, 3) to give each
    agent its own: x and y in px, and heading in radians counter-clockwise from +x. It returns `Rounds`.
    For fish, a start is (fish, 4) in place of 3, as x, y, z and heading. It returns the scores, (agents, rounds).
    """
    return problem_of(experiment, backend).evaluate(genomes, starts, workers)


def record(experiment: Any, genomes: Any, starts: Any, steps: int | None = None, **options: Any) -> "pd.DataFrame":
    """The frame that the model's DataCollector would give, from compiled code.

    For the wall model, `genomes` is (agents, genes) and `starts` is (agents, 3); either may be one row for all.
    For fish they are (groups, genes) and (groups, fish, 4), and `every=` thins the steps. `steps` cuts lives short.
    """
    recorder = import_module(f"sspp_mesa.models.{Experiment.require(experiment).model}.kernels.recorder")
    return recorder.record(experiment, genomes, starts, steps, **options)
