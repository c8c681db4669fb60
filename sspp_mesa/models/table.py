"""The table of models, and the public functions that serve them all. A new model is one entry here."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.models.group import problem as group_problem
from sspp_mesa.models.group import starts as group_starts
from sspp_mesa.models.group.settings import GroupExperiment
from sspp_mesa.models.problem import ModelProblem
from sspp_mesa.models.school import starts as school_starts
from sspp_mesa.models.school.kernels import recorder as school_recorder
from sspp_mesa.models.school.problem import SchoolProblem
from sspp_mesa.models.school.settings import SchoolExperiment
from sspp_mesa.models.settings import ModelExperiment
from sspp_mesa.models.wall import starts as wall_starts
from sspp_mesa.models.wall.kernels import recorder as wall_recorder
from sspp_mesa.models.wall.kernels.gpu import GpuWallProblem
from sspp_mesa.models.wall.problem import WallProblem
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.numerics.arrays import whole_number

if TYPE_CHECKING:
    import pandas as pd

BACKENDS = ("cpu", "cuda")


def _not_offered(experiment: Experiment, *_: Any, **__: Any) -> Any:
    raise InputError(f"The {experiment.model} model can be evolved, but does not offer this.")


class Model(NamedTuple):
    experiment: type[ModelExperiment]
    problems: Mapping[str, type[ModelProblem]]  # by back end
    draw_starts: Callable[..., np.ndarray] = _not_offered  # (experiment, rng, count)
    record: Callable[..., "pd.DataFrame"] = _not_offered  # (experiment, genomes, starts, steps, every)


MODELS = {
    "wall": Model(
        WallExperiment, {"cpu": WallProblem, "cuda": GpuWallProblem}, wall_starts.draw_starts, wall_recorder.record
    ),
    "school": Model(SchoolExperiment, {"cpu": SchoolProblem}, school_starts.draw_starts, school_recorder.record),
    "group": Model(
        GroupExperiment, {"cpu": group_problem.GroupProblem}, group_starts.draw_starts, group_problem.record
    ),
}


def model_of(experiment: Any) -> Model:
    return MODELS[Experiment.require(experiment).model]


def problem_of(experiment: Any, backend: str = "cpu") -> ModelProblem:
    """The experiment's task, as the evolution loop sees it."""
    return model_of(experiment).problems[checked_backend(backend, [experiment])](experiment)


def checked_backend(backend: str, experiments: Iterable[Any]) -> str:
    """The back end's name, if it covers all these experiments. That is said before anyone is told to install it."""
    name = str(backend).strip().lower()
    if name not in BACKENDS:
        raise InputError(f'backend = {backend!r:.60}: choose "cpu", or "cuda" for an NVIDIA GPU.')
    for experiment in experiments:
        if name not in model_of(experiment).problems:
            raise InputError(f'backend = "{name}" does not cover model = "{experiment.model}". Use backend = "cpu".')
        model_of(experiment).problems[name].check(experiment)
    return name


def draw_starts(experiment: Any, count: int = 1, rng: Any = None) -> np.ndarray:
    """`count` random starts, drawn as evolution draws them. `rng` is a seed or a generator; None is fresh entropy.

    For the wall model they are (count, 3): x, y and heading, which takes the paper's four headings in turn.
    For fish they are (count, fish, 4): x, y, z and heading. For groups they are (count, group_size, 3).
    """
    count = whole_number("count", count, 0, 100_000_000)
    return model_of(experiment).draw_starts(experiment, np.random.default_rng(rng), count)


def evaluate(experiment: Any, genomes: Any, starts: Any, workers: int | None = None, backend: str = "cpu") -> Any:
    """Play every genome from every start on the fast path: on all cores, or with `backend="cuda"` on the GPU.

    `genomes` is (agents, genes). For the wall model, `starts` is (rounds, 3), or (agents, rounds, 3) to give each
    agent its own: x and y in px, and heading in radians counter-clockwise from +x. It returns `Rounds`.
    For fish, a start is (fish, 4) in place of 3, as x, y, z and heading. It returns the scores, (agents, rounds).
    For groups, `starts` is (rounds, agents, 3), and the agents of a round play together: `genomes` is one for all,
    (agents, genes) or (rounds, agents, genes). It returns `GroupRounds`.
    """
    return problem_of(experiment, backend).evaluate(genomes, starts, workers)


def record(experiment: Any, genomes: Any, starts: Any, steps: int | None = None, every: int = 1) -> "pd.DataFrame":
    """The frame that the model's DataCollector would give, from compiled code.

    For the wall model, `genomes` is (agents, genes) and `starts` is (agents, 3); either may be one row for all.
    For fish they are (groups, genes) and (groups, fish, 4). For groups they are as in `evaluate`.
    `steps` cuts lives short, and `every` thins them.
    """
    return model_of(experiment).record(experiment, genomes, starts, steps, every)
