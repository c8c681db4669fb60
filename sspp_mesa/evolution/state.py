"""Where a trial has got to."""

from dataclasses import dataclass, field

import numpy as np

LATE_GENERATIONS = 10  # those by which a trial is judged, since any one of them may have been lucky


def _nothing() -> np.ndarray:
    return np.empty((0, 0), np.float32)


@dataclass(frozen=True)
class TrialState:
    """A trial after a whole number of generations: its record, and all that is needed to go on exactly."""

    trial: int
    history: dict[str, np.ndarray] = field(default_factory=dict)  # each column is (generations,)
    champions: np.ndarray = field(default_factory=_nothing)  # (generations, genes)
    population: np.ndarray = field(default_factory=_nothing)  # the last generation, (agents, genes)
    scores: np.ndarray = field(default_factory=_nothing)  # the last row is its scores; see `CmaSearch.restore`
    champion: np.ndarray | None = None  # set when the trial ends
    search: dict[str, np.ndarray] = field(default_factory=dict)  # what the search remembers besides

    @property
    def generations(self) -> int:
        """How many generations have been scored."""
        return len(self.champions)

    @property
    def late_champions(self) -> np.ndarray:
        """Those of the last ten generations."""
        return self.champions[-LATE_GENERATIONS:]
