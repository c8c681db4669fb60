"""The Fish page: one group's life, stepped in Mesa and sent in chunks."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from mesa import DataCollector
from pydantic import Field, NonNegativeInt

from sspp_mesa import gallery
from sspp_mesa.analysis.groups import SCHOOLING, group_order
from sspp_mesa.errors import InputError
from sspp_mesa.explorer import library
from sspp_mesa.explorer.visitor import Visitor, call
from sspp_mesa.models.school.hand_written import HAND_WRITTEN
from sspp_mesa.models.school.kernels.recorder import COLUMNS
from sspp_mesa.models.school.model import SchoolModel
from sspp_mesa.models.school.motion import DEPTH
from sspp_mesa.models.school.objectives import score_lives
from sspp_mesa.models.school.senses import INPUT_NAMES
from sspp_mesa.models.school.settings import SAMPLE_EVERY, SchoolExperiment
from sspp_mesa.reports.school.judging import measure

MOST_FISH = 100
STEPS = 2000
_TURN = 3000  # fish-steps in one turn of the shared pool
_SCORED = ("disperse", "aggregate", "gaussians", "travel", "forage")
_ORDER = ["polarisation", "milling", "spread", "neighbour_distance"]

# Each group of the list, with its brains' labels.
BRAINS = {
    "Schools": {
        "any-size": "Travel, in groups of up to 50",
        "travel": "Travel",
        "forage": "Forage",
        "pursuit": "Pursuit",
    },
    "As in 1996": {"disperse": "Disperse", "aggregate": "Aggregate", "gaussians": "Sum of Gaussians"},
    "Controls": {
        "food": "Food alone",
        "risk": "Risk alone",
        "tank-blind": "Evolved blind, in a tank",
        HAND_WRITTEN: "Hand-written",
        "random": "Not evolved",
    },
}

Event = tuple[Annotated[int, Field(ge=0, le=STEPS)], Literal["blind", "see", "scramble"]]


@call
def catalogue(visitor: Visitor) -> dict[str, Any]:
    """What can be watched."""
    brains = [{"group": group, "choices": list(labels.items())} for group, labels in BRAINS.items()]
    return {"brains": brains, "runs": library.names("school"), "mostFish": MOST_FISH, "verdict": asdict(SCHOOLING)}


@call
def swim(
    visitor: Visitor,
    brain: str = "any-size",
    run: str | None = None,
    trial: NonNegativeInt = 0,
    fish: Annotated[int, Field(ge=1, le=MOST_FISH)] = 5,
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0,
    events: Annotated[tuple[Event, ...], Field(max_length=200)] = (),
    watched: NonNegativeInt = 0,
    since: NonNegativeInt = 0,
) -> Iterator[dict[str, Any]]:
    """A life's setting, then its chunks, then its verdict.

    `events` are what the visitor did, and at which step, so a link gives the same life again. The browser already
    has the steps before `since`. Senses are sent for the `watched` fish alone.
    """
    experiment, genome, trials = _chosen(brain, run, trial, seed)
    model = SchoolModel(experiment, genome, fish, rng=seed, max_steps=STEPS, scored_steps=None)
    model.datacollector = DataCollector()  # its rows would take ten times the memory of `states`
    school, inputs = list(model.agents), INPUT_NAMES[model.variant.senses]
    chosen = school[min(watched, fish - 1)]
    SchoolModel(experiment, genome, 1, rng=0).step()  # any compiling is then done while the page shows that it is busy
    setting = {"steps": STEPS, "depth": DEPTH, "tank": experiment.tank_radius, "blind": experiment.blind}
    yield {"setting": setting | {"inputs": inputs, "trials": trials}}

    states, felt = np.empty((STEPS + 1, fish, len(COLUMNS))), np.empty((STEPS + 1, len(inputs) + 3))
    length = min(_TURN // fish, 500)
    for first in range(0, STEPS + 1, length):
        end = min(first + length, STEPS + 1)
        for step in range(first, end):
            for event in (event for at, event in events if at == step):
                if event == "scramble":
                    model.scramble()
                else:
                    model.blind = event == "blind"
            states[step] = [(each.x, each.y, each.z, each.heading) for each in school]
            senses = chosen.inputs.values()
            chosen.decide()
            felt[step] = *senses, *chosen.outputs
            if step < STEPS:
                model.step()
        if end <= since:
            yield {}
            continue
        order = group_order(_frame(states[first:end]), least=1)[_ORDER].to_numpy()
        yield {"first": first, "states": states[first:end], "felt": felt[first:end], "order": order}

    measures = measure(pd.concat({0: _frame(states[::SAMPLE_EVERY], SAMPLE_EVERY)}, names=["group"]))
    track = model.track
    assert track is not None
    yield {
        "verdict": measures.iloc[0].to_dict(),
        "passed": SCHOOLING.criteria(measures).iloc[0].to_dict(),
        "scores": {name: score_lives(track, SchoolExperiment(objective=name))[0] for name in _SCORED},
    }


def warm_up() -> None:
    for brain in "travel", HAND_WRITTEN:
        list(swim(Visitor(), brain, fish=2))


def _chosen(brain: str, run: str | None, trial: int, seed: int) -> tuple[SchoolExperiment, Any, list[int]]:
    """The experiment and genome to watch, and the trials to choose among."""
    if run is not None:
        opened = library.load(run)
        if not isinstance(opened.experiment, SchoolExperiment):
            raise InputError(f'"{run[:100]}" is a run of the wall model. Open it on the Watch page.')
        return opened.experiment, opened.champion(trial), opened.trials
    plain = SchoolExperiment()
    if brain in ("random", HAND_WRITTEN):
        return plain, np.random.default_rng([seed, 1]).random(plain.genes) if brain == "random" else brain, []
    if brain not in gallery.names("school"):
        raise InputError(f'There is no fish brain called "{brain[:60]}". Choose one from the list.')
    champion = gallery.load(brain)
    return SchoolExperiment(**champion.settings), champion.genome, []


def _frame(states: np.ndarray, every: int = 1) -> pd.DataFrame:
    steps, fish, _ = states.shape
    index = pd.MultiIndex.from_product([every * np.arange(steps), range(fish)], names=["Step", "AgentID"])
    return pd.DataFrame(states.reshape(steps * fish, -1), index, list(COLUMNS))
