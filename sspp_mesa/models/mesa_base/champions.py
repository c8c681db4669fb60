"""The shipped champion that suits an experiment."""

from functools import cache
from typing import Any

import numpy as np

from sspp_mesa import gallery
from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment

_SCORING_ONLY = {*Experiment.model_fields, "rounds", "extra_groups", "scored_steps", "max_steps", "own_starts"}


def champion_for(experiment: Any, usual: str) -> np.ndarray:
    """Of the champions with this brain, the one evolved under most of these settings and under no others.

    The one that the experiment is named after also counts, whatever has changed. Failing all, it is the `usual` one.
    """
    evolved = _champions(experiment.__class__)
    fitting = {name: own for name, (own, _) in evolved.items() if not own.brain_differences(experiment)}
    if not fitting:
        why = f" ({'; '.join(experiment.brain_differences(evolved[usual][0]))})" if evolved else ""
        raise InputError(
            f"No shipped champion has this brain{why}. Evolve one and pass it as `genomes`, or ask for unevolved "
            'brains with genomes="random".'
        )

    def suitability(name: str) -> tuple[int, bool, bool]:
        special = fitting[name].identity().keys() - _SCORING_ONLY
        shared = len(special) - len(fitting[name].differences(experiment, special))
        counts = shared == len(special) or name == experiment.name
        return shared if counts else -1, name == experiment.name, name == usual

    return evolved[max(fitting, key=suitability)][1]


@cache
def _champions(kind: Any) -> dict[str, tuple[Experiment, np.ndarray]]:
    champions = {name: gallery.load(name) for name in gallery.names(kind.model_fields["model"].default)}
    return {name: (kind.stored(each.settings), each.genome) for name, each in champions.items()}
