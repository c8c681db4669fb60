"""What a run's numbers mean, for a model in which they do not mean the usual."""

from typing import Any, NamedTuple


class Words(NamedTuple):
    progress: str = "best"  # the column of the history that shows how a trial is going
    champion: str = ""  # what one is, unless it is the best genome
    learning: str = ""  # how to read the learning curve


WORDS = {
    "group": Words(
        "mean",
        "A group run's champion is its population's mean genome, and plays in groups of its clones.",
        "Where individuals are selected within groups, the best score is mostly luck. The mean need not rise, as an "
        "agent also gains by leaving the danger or the hunger to another. So judge such a run by how its groups move.",
    )
}


def words_for(experiment: Any) -> Words:
    return WORDS.get(experiment.model, Words())
