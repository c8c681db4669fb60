"""Each model's part of reports and replays. A model with no entry gets the sections that all share, and no replay."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.numerics.arrays import whole_number
from sspp_mesa.reports.group import replay as group_replay
from sspp_mesa.reports.school import replay as school_replay
from sspp_mesa.reports.wall import replay as wall_replay
from sspp_mesa.runs.run import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sspp_mesa.plots.animations import Animation
    from sspp_mesa.plots.page import Report

# Settings that change what a point means. Scores can be compared only where these agree.
GOALS = {"objective", "preset", "turn_penalty", "energy_cost", "hunter", "confusion", "food"}
GOALS |= {"catch_cost", "contact_cost", "overlap_cost", "ambush_cost", "place_values"}


class Replay(Protocol):
    COLUMNS: tuple[str, ...]  # of the record, that an animation needs

    def life(self, experiment: Any, genome: np.ndarray, seed: int | None, steps: int | None) -> pd.DataFrame: ...

    def picture(self, experiment: Any, frame: pd.DataFrame, title: str) -> "Figure": ...

    def animation(self, experiment: Any, frame: pd.DataFrame, title: str) -> "Animation": ...


class Sections(Protocol):
    FILES: list[str]  # that it always writes

    def add_sections(self, page: "Report", runs: Mapping[str, Run]) -> None:
        """Its part of a report on these runs, each of which has at least one generation."""

    def add_sweep_sections(self, page: "Report", runs: list[Run]) -> None:
        """Its part of a sweep's report, on the runs that have a finished trial."""


class Reports(NamedTuple):
    replay: Replay
    sections: Callable[[], Sections]  # a function, so that a replay to a table does not wait for Matplotlib
    size: str | None = None  # the setting that is the number of agents, where they live together
    measure: Callable[[Any, np.ndarray], dict[str, Any]] | None = None  # of a champion, for a sweep's table


def _wall_sections() -> Sections:
    from sspp_mesa.reports.wall import sections

    return sections


def _school_sections() -> Sections:
    from sspp_mesa.reports.school import sections

    return sections


def _group_sections() -> Sections:
    from sspp_mesa.reports.group import sections

    return sections


def _group_measures(experiment: Any, genome: np.ndarray) -> dict[str, Any]:
    from sspp_mesa.reports.group.measures import measure

    renamed = {"food": "eaten"}  # a sweep over the setting `food` has a column of that name
    return {renamed.get(name, name): value for name, value in measure(experiment, genome).items()}


REPORTS = {
    "wall": Reports(wall_replay, _wall_sections),
    "school": Reports(school_replay, _school_sections, "fish"),
    "group": Reports(group_replay, _group_sections, "group_size", _group_measures),
}


def by_model(runs: Mapping[str, Run]) -> list[tuple[Sections, dict[str, Run]]]:
    """The sections of each model among these runs, with its own runs."""
    models = dict.fromkeys(run.experiment.model for run in runs.values())
    own = {model: {label: run for label, run in runs.items() if run.experiment.model == model} for model in models}
    return [(REPORTS[model].sections(), own[model]) for model in models if model in REPORTS]


def replay_of(experiment: Any) -> Replay:
    if experiment.model not in REPORTS:
        raise InputError(f"The {experiment.model} model has no replay.")
    return REPORTS[experiment.model].replay


def with_agents(experiment: Any, agents: int | None) -> Any:
    """The experiment with that many agents in a group. None leaves it as it is."""
    if agents is None:
        return experiment
    if not (size := experiment.model in REPORTS and REPORTS[experiment.model].size):
        raise InputError(f"In the {experiment.model} model, each agent lives alone. Leave agents out.")
    return experiment.replace(**{size: whole_number("agents", agents, 1)})


def own_measures(experiment: Any, genome: np.ndarray) -> dict[str, Any]:
    """What its model says of a champion, beside its scores."""
    measure = experiment.model in REPORTS and REPORTS[experiment.model].measure
    return measure(experiment, genome) if measure else {}
