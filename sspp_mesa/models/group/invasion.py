"""Would a mutant invade? It would if one alone among residents scores more than a resident would in its place."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sspp_mesa.brains.protocol import checked_genomes
from sspp_mesa.errors import InputError
from sspp_mesa.models.group.problem import GroupProblem
from sspp_mesa.models.group.settings import GroupExperiment
from sspp_mesa.models.group.starts import draw_starts
from sspp_mesa.numerics.arrays import whole_number


@dataclass(frozen=True)
class Invasion:
    """Mean scores in points, and mean catches, for one round."""

    advantage: float  # the mutant's score, less that of residents in groups of their own
    low: float  # of its 95% interval
    high: float
    mutant_catches: float
    resident_catches: float

    @property
    def verdict(self) -> str:
        return "invades" if self.low > 0 else "does not invade" if self.high < 0 else "undecided"

    def __str__(self) -> str:
        return f"{self.verdict}: {self.advantage:+.3g} points a round (95% interval {self.low:.3g} to {self.high:.3g})"


def invasion(experiment: GroupExperiment, resident: Any, mutant: Any, groups: int = 2048, rng: Any = 0) -> Invasion:
    """Drop one mutant into each of many groups of residents, and compare it with residents in groups without one.

    `resident` and `mutant` are genomes. The comparison is with residents' own groups because selection ranks the whole
    population, in which a rare mutant's companions are few.
    """
    problem, rng = GroupProblem(GroupExperiment.require(experiment)), np.random.default_rng(rng)
    pair = [checked_genomes(experiment.brain, genome) for genome in (resident, mutant)]
    if any(len(genomes) != 1 for genomes in pair):
        raise InputError("The resident and the mutant are one genome each.")
    groups, size = whole_number("groups", groups, 32, 1_000_000), experiment.group_size
    places = np.arange(groups) % size  # every place in turn, since the first at a cell gets its food
    mixed = np.where((np.arange(size) == places[:, None])[..., None], pair[1], pair[0])
    invaded, pure = (problem.evaluate(genomes, draw_starts(experiment, rng, groups)) for genomes in (mixed, pair[0]))
    own, usual = invaded.score[places, np.arange(groups)], pure.score.mean(axis=0)
    advantage, margin = own.mean() - usual.mean(), 1.96 * np.sqrt((own.var(ddof=1) + usual.var(ddof=1)) / groups)
    catches = invaded.catches[places, np.arange(groups)].mean(), pure.catches.mean()
    return Invasion(*map(float, (advantage, advantage - margin, advantage + margin, *catches)))
