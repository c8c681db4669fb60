"""A trial's champions, handed to the page a stretch at a time, with how the last of each stretch behaves."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from sspp_mesa.explorer.group.worlds import MOST_GENERATIONS, MOST_MEMBERS
from sspp_mesa.models.group.settings import GroupExperiment
from sspp_mesa.reports.group.measures import measure

GROUPS = 16  # on which a champion is measured
_EARLY = (0, 2, 5, 10, 15, 20, 30, 40, 60, 80)  # most changes come early
_LATER = 50


def stretches(experiment: GroupExperiment, champions: Iterable[np.ndarray], count: int) -> Iterator[dict[str, Any]]:
    """`champions` gives `count` genomes. Of a longer run than the page evolves, only every few are sent."""
    stride, kept = -(-count // MOST_GENERATIONS), {}
    for number, genome in enumerate(champions):
        place, is_last = number // stride, number == count - 1
        if number % stride and not is_last:
            continue
        kept[number] = genome
        if is_last or place in _EARLY or (place % _LATER == 0 and place > _EARLY[-1]):
            measures = measure(experiment, genome, min(experiment.group_size, MOST_MEMBERS), GROUPS)
            yield {"numbers": list(kept), "genomes": np.array(list(kept.values())), "measures": measures}
            kept = {}
