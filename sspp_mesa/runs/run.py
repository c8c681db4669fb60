"""A run, as users read it."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.searches.given import Content, GivenGenomes
from sspp_mesa.evolution.state import LATE_GENERATIONS, TrialState
from sspp_mesa.runs.folder.layout import MANIFEST, ORIGIN, read_manifest, read_trial
from sspp_mesa.runs.words import words_for

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Run:
    """An experiment and what its trials have done so far. `path` is None if it was kept in memory."""

    evolved = True  # and so has a history, which genomes from elsewhere lack

    def __init__(self, experiment: Experiment, states: Iterable[TrialState], path: Path | None = None) -> None:
        self.experiment: Any = experiment  # of its model's own class
        self.path = path
        self._states = {state.trial: state for state in sorted(states, key=lambda s: s.trial) if state.generations}

    @classmethod
    def read(cls, folder: Path, parse: Callable[[dict[str, Any]], Experiment]) -> "Run":
        """The run in `folder`. `parse` turns stored settings into their model's experiment."""
        experiment = stored_experiment(folder, parse)
        digest = experiment.digest()
        return cls(experiment, (read_trial(folder, t, digest, whole=False) for t in range(experiment.trials)), folder)

    def __repr__(self) -> str:
        where = f"in {self.path}" if self.path else "in memory"
        return f"<Run {self.experiment.name!r} {where}: {len(self.finished)} of {self.experiment.trials} trials done>"

    def _repr_html_(self) -> str | None:
        from sspp_mesa.runs.display import summary_html

        last = self.history.groupby("trial").tail(1).filter(["trial", "generation", "best", "mean"])
        scores = ["The scores in each trial's latest generation:"] if self.trials else []
        champion = filter(None, [words_for(self.experiment).champion])
        return summary_html(repr(self)[1:-1], repr(self.experiment), *champion, *scores, table=last)

    def plot(self) -> "Figure":
        """The learning curve: the best and mean score of each generation, in each trial."""
        from sspp_mesa.plots.comparisons import draw_learning  # slow to import, and evolving does not need it
        from sspp_mesa.plots.style import new_figure

        if not (self.evolved and self.trials):
            raise InputError("No generation has been evolved here, so there is no learning curve to draw.")
        figure, axes = new_figure(panel=(5.6, 3.8))
        across = f"\nmedian of {len(self.trials):,} trials, each a thin line" if len(self.trials) > 1 else ""
        draw_learning(axes[0, 0], self.history, self.experiment.name + across)
        return figure

    def title(self, trial: int) -> str:
        """What figures call that trial's champion."""
        return f"{self.experiment.name}, trial {trial}"

    @property
    def trials(self) -> list[int]:
        """The trials that have at least one generation."""
        return list(self._states)

    @property
    def finished(self) -> list[int]:
        """The trials that have all their generations."""
        return [trial for trial, state in self._states.items() if state.generations >= self.experiment.generations]

    @cached_property
    def history(self) -> "pd.DataFrame":
        """A row for each trial and generation: best, mean, median, worst and std of the scores, and the model's own."""
        import pandas as pd  # slow to import, and evolving does not need it

        parts = [
            pd.DataFrame({"trial": trial, "generation": np.arange(state.generations), **state.history})
            for trial, state in self._states.items()
        ]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["trial", "generation", "best"])

    @cached_property
    def late_history(self) -> "pd.DataFrame":
        """The rows of `history` for each trial's last ten generations, in the order of `late_champions`."""
        return self.history.groupby("trial").tail(LATE_GENERATIONS).reset_index(drop=True)

    def late_champions(self) -> np.ndarray:
        """The champions of each trial's last ten generations, one trial after another."""
        return np.concatenate([state.late_champions for state in self._states.values()])

    def champions(self, trial: int = 0) -> np.ndarray:
        """The best genome of each generation, (generations, genes). In a group run it is the mean genome."""
        return self._state(trial).champions.copy()

    def champion(self, trial: int = 0) -> np.ndarray:
        """The best late champion on fresh starts, (genes,). Until the trial ends, its latest champion.

        In a group run it is the last generation's mean genome.
        """
        state = self._state(trial)
        return (state.champions[-1] if state.champion is None else state.champion).copy()

    def population(self, trial: int = 0) -> np.ndarray:
        """The trial's last generation, (agents, genes)."""
        return self.state(trial).population.copy()

    def state(self, trial: int = 0, whole: bool = True) -> TrialState:
        """All that is kept of a trial. Unless `whole`, a stored run's population is not read."""
        state = self._state(trial)
        return state if self.path is None or not whole else read_trial(self.path, trial, self.experiment.digest())

    def _state(self, trial: int) -> TrialState:
        if trial not in self._states:
            has = f"Its trials are {self.trials[0]} to {self.trials[-1]}." if self.trials else "Let it evolve first."
            raise InputError(f"{self.path or 'The run'} has no generation of trial {trial}. {has}")
        return self._states[trial]


def stored_experiment(folder: Path, parse: Callable[[dict[str, Any]], Experiment]) -> Experiment:
    """The experiment of the run in `folder`. A setting that it lacks takes its default."""
    manifest = read_manifest(folder)
    try:
        experiment = parse(manifest["experiment"])
    except InputError as error:
        raise InputError(f"{folder / MANIFEST}: {error}") from None
    if experiment.digest() != manifest["digest"]:
        raise InputError(f"{folder / MANIFEST} is damaged or was edited: its settings are not the run's. Restore it.")
    if isinstance(start := experiment.start_from, GivenGenomes):  # so that a changed copy can start from them too
        return experiment.replace(start_from=start.holding(Content(folder.resolve() / ORIGIN, manifest["experiment"])))
    return experiment
