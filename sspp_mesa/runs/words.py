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
        "In a group run, the best score is mostly luck. Under individual selection the mean need not rise either, as "
        "an agent also gains by leaving the danger or the hunger to another. So judge it by how its groups move.",
    )
}


def words_for(experiment: Any) -> Words:
    return WORDS.get(experiment.model, Words())
