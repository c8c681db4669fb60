"""A trial as the Evolve page shows it, and the latest of them, which outlive their tabs so that a reload loses none."""

from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import numpy as np

from sspp_mesa.analysis.rules import rule_of
from sspp_mesa.evolution.loop import generation_starts
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.explorer.wall import brains, views
from sspp_mesa.models.wall.problem import WallProblem
from sspp_mesa.models.wall.settings import WallExperiment

SWARM = 500
MOST_RECENT, MOST_RECENT_BYTES = 300, 250_000_000
_QUANTILES = np.linspace(0, 1, 401)

_recent: dict["Evolution", int] = {}  # with their sizes, the oldest first
_listing = Lock()


@dataclass(frozen=True)
class Generation:
    """What is kept to show a generation again. The swarm's first agent is its best."""

    quantiles: np.ndarray
    genomes: np.ndarray
    starts: np.ndarray


@dataclass(eq=False)
class Evolution:
    experiment: WallExperiment
    # The last two: a pause may come too late to stop a generation, which the page then never shows.
    states: tuple[TrialState, ...] = (TrialState(0),)
    generations: list[Generation] = field(default_factory=list)
    turn: Lock = field(default_factory=Lock)  # a cancelled job may still be in its last turn

    @property
    def state(self) -> TrialState:
        return self.states[-1]

    def state_after(self, generations: int | None) -> TrialState:
        """The state after that many generations if it is still kept, or else the latest."""
        return next((state for state in self.states if state.generations == generations), self.state)

    def keep(self, state: TrialState, problem: WallProblem) -> None:
        """Take in the state after one more generation. Agents come in random order, so the last are a fair sample."""
        scores, number = state.scores[-1], len(self.generations)
        champion = np.flatnonzero((state.population == state.champions[-1]).all(axis=1))[0]
        agents = np.append(champion, np.delete(np.arange(len(scores)), champion)[1 - SWARM :])
        starts = generation_starts(self.experiment, problem, 0, number)
        starts = starts[agents, np.arange(len(agents)) % starts.shape[1]]  # each plays one of its scored rounds
        kept = Generation(np.quantile(scores, _QUANTILES), state.population[agents], starts)
        self.generations.append(kept)
        self.states = self.state, state
        size = (number + 1) * (kept.quantiles.nbytes + kept.genomes.nbytes + kept.starts.nbytes)
        _list(self, size + 2 * (state.population.nbytes + scores.nbytes))

    def report(self, number: int) -> dict[str, Any]:
        """One generation. The last of a finished run also has the run's `champion`, which a saved run opens on."""
        kept, state = self.generations[number], self.state
        scores = {name: state.history[name][number] for name in ("best", "median")}
        report = {"number": number, **scores, "quantiles": kept.quantiles, **self._brain(kept.genomes[0])}
        if state.champion is not None and number == state.generations - 1:
            report["champion"] = self._brain(state.champion)
        return report

    def _brain(self, genome: np.ndarray) -> dict[str, Any]:
        rule = views.rule_view(self.experiment, rule_of(self.experiment, genome))
        return {"rule": rule, "brain": brains.brain_view(self.experiment, genome)}


def recent(experiment: WallExperiment, generations: int, exactly: bool = True) -> Evolution | None:
    """A copy of a recent run of this experiment, after that many generations or, unless `exactly`, more.

    A run is repeatable, so it does not matter whose it was.
    """
    with _listing:
        same = [evolution for evolution in _recent if evolution.experiment == experiment]
    for evolution in reversed(same):
        state = evolution.state_after(generations)
        if state.generations == generations or (state.generations > generations and not exactly):
            return Evolution(experiment, (state,), evolution.generations[: state.generations])
    return None


def _list(evolution: Evolution, size: int) -> None:
    with _listing:
        _recent.pop(evolution, None)
        _recent[evolution] = size
        while len(_recent) > MOST_RECENT or sum(_recent.values()) > MOST_RECENT_BYTES:
            del _recent[next(iter(_recent))]
