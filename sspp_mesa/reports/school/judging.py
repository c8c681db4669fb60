"""Does a genome school? Its measures on starts that evolution never saw, and the controls."""

from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.analysis.groups import group_measures
from sspp_mesa.evolution.streams import Fresh, fresh_stream
from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.models.school.kernels.recorder import record
from sspp_mesa.models.school.objectives import at_edge
from sspp_mesa.models.school.problem import evaluate
from sspp_mesa.models.school.settings import SAMPLE_EVERY, SchoolExperiment
from sspp_mesa.models.school.starts import draw_starts

STARTS = 128
ENOUGH = 0.8  # a champion succeeds if it schools from this share of starts


def unseen_starts(
    experiment: SchoolExperiment, fish: int | None = None, count: int = STARTS, for_choosing: bool = False
) -> np.ndarray:
    """Starts to report on or, `for_choosing`, others on which to pick the champion that is reported."""
    rng = fresh_stream(experiment.seed, Fresh.FISH_CHOOSING if for_choosing else Fresh.FISH_REPORTING)
    return draw_starts(experiment, rng, count, fish)


def sampled_lives(experiment: SchoolExperiment, genome: Any, starts: np.ndarray) -> pd.DataFrame:
    """The lives from `starts`, at every tenth step. Those of over 2,000 steps are sampled about 200 times."""
    return record(experiment, genome, starts, every=SAMPLE_EVERY * max(1, experiment.max_steps // 2000))


def measure(lives: pd.DataFrame) -> pd.DataFrame:
    """`group_measures` of each life, and `at_edge`: its share of time at the surface or the bed."""
    steps = lives.index.get_level_values("Step")
    measures = group_measures(lives[steps >= steps[-1] / 2], settle=0)
    return measures.assign(at_edge=at_edge(lives["z"]).groupby("group").mean())


def summarise(lives: pd.DataFrame) -> dict[str, float]:
    """The median of each measure over the lives, and the share of them that school."""
    measures = measure(lives)
    return {**measures.drop(columns=["animals", "schools"]).median(), "schools": measures["schools"].mean()}


def judge(experiment: SchoolExperiment, genome: Any, fish: int | None = None, count: int = STARTS) -> dict[str, float]:
    """`summarise` for one genome, on unseen starts."""
    return summarise(sampled_lives(experiment, genome, unseen_starts(experiment, fish, count)))


def judge_trial(experiment: SchoolExperiment, genome: Any, starts: np.ndarray) -> tuple[dict[str, float], pd.DataFrame]:
    """A champion's `score`, its `summarise`, and how it does when blinded; and the lives behind that summary."""
    lives = sampled_lives(experiment, genome, starts)
    blinded = summarise(sampled_lives(experiment.replace(blind=True), genome, starts))
    row = {"score": evaluate(experiment, genome, starts).mean(), **summarise(lives)}
    return row | {"blinded_distance": blinded["neighbour_distance"], "blinded_schools": blinded["schools"]}, lives


def last_states(lives: pd.DataFrame) -> np.ndarray:
    """Where each life ends, as starts."""
    last = lives.xs(lives.index.get_level_values("Step")[-1], level="Step")
    return last.to_numpy(copy=True).reshape(last.index.unique("group").size, -1, 4)


def scrambled(experiment: SchoolExperiment, genome: Any, lives: pd.DataFrame) -> pd.DataFrame:
    """What follows `lives` when every fish is stopped where it is, and pointed in a random direction."""
    starts = last_states(lives)
    starts[..., 3] = fresh_stream(experiment.seed, Fresh.FISH_SCRAMBLING).uniform(-np.pi, np.pi, starts.shape[:2])
    return sampled_lives(experiment, genome, starts)


def rotation_error(experiment: SchoolExperiment, genome: Any, starts: np.ndarray) -> float:
    """The most that turning the world about its axis changes one step from `starts`, in bodies or radians."""
    turn = np.exp(2j * np.pi * (np.arange(len(starts))[:, None] + 0.5) / len(starts))

    def turned(states: np.ndarray) -> np.ndarray:
        place, facing = (states[..., 0] + 1j * states[..., 1]) * turn, np.exp(1j * states[..., 3]) * turn
        return np.dstack([place.real, place.imag, states[..., 2], np.angle(facing)])

    def after_one_step(states: np.ndarray) -> np.ndarray:
        return last_states(record(experiment, genome, states, steps=1))

    difference = after_one_step(turned(starts)) - turned(after_one_step(starts))
    difference[..., 3] = wrapped(difference[..., 3])
    return float(np.abs(difference).max())
