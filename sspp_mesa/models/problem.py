"""What every model's `Problem` shares: its genes, and playing a user's genomes from a user's starts."""

from typing import Any

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.pool import Pool
from sspp_mesa.evolution.problem import Problem
from sspp_mesa.models.settings import ModelExperiment
from sspp_mesa.numerics.memory import require_memory

_BYTES_A_ROUND = 130.0


class ModelProblem(Problem):
    """An experiment's task. A model writes `draw_starts` and `score`, and may override the rest."""

    def __init__(self, experiment: ModelExperiment) -> None:
        for code in experiment.user_code:
            code.require_loaded()
        self.experiment: Any = experiment
        brain = experiment.brain
        self.genes, self.gene_range, self.bounded = brain.genes, brain.gene_range, brain.bounded

    @classmethod
    def check(cls, experiment: Any) -> None:
        """Refuse an experiment that this back end does not cover."""
        return

    def judge(self, genome: np.ndarray, rng: np.random.Generator, draws: int = 64) -> dict[str, np.ndarray]:
        """One genome's `champion_score`, and any measures of the model's own, on each of many draws of starts."""
        starts = np.concatenate([self.draw_starts(rng, 1) for _ in range(draws)])
        return {"champion_score": self.score(np.tile(genome, (draws, 1)), starts)}

    def evaluate(self, genomes: Any, starts: Any, workers: int | None) -> Any:
        """`sspp.evaluate`: check a user's genomes and starts, and say how each genome does from each start."""
        raise InputError(f"The {self.experiment.model} model has no `evaluate`.")


def paired(genomes: np.ndarray, starts: np.ndarray, *axes: str) -> tuple[np.ndarray, np.ndarray]:
    """Genomes and starts of one length, where either may be one for all.

    `axes` names the starts' axes, such as "agents", "rounds", "3". Those in front may be left out.
    """
    if starts.ndim > len(axes):
        raise InputError(f"starts has shape {starts.shape}. It should be ({', '.join(axes)}), or the end of that.")
    starts = np.array(starts, copy=False, ndmin=len(axes))
    count = len(starts) if len(genomes) == 1 else len(genomes)
    if len(starts) not in (1, count):
        raise InputError(f"There are starts for {len(starts)} {axes[0]}, but {count} genomes. Make them match.")
    genomes, starts = (np.broadcast_to(array, (count, *array.shape[1:])) for array in (genomes, starts))
    return genomes, starts


def in_batches(
    play: Any, genomes: np.ndarray, starts: np.ndarray, lives: tuple[int, int], workers: int | None
) -> np.ndarray:
    """`play(genomes, starts)` on several threads, for starts of shape (agents, rounds, ...).

    `lives` is the least and the most in one batch.
    """
    agents, rounds = starts.shape[:2]
    require_memory(_BYTES_A_ROUND * agents * rounds, f"{agents:,} agents × {rounds:,} rounds", "Pass fewer at once.")
    least, most = (max(1, count // max(rounds, 1)) for count in lives)
    with Pool(workers) as pool:
        batches = pool.map(play, genomes, starts, least=least, most=most) or [play(genomes, starts)]
    return batches[0] if len(batches) == 1 else np.concatenate(batches)


def means_shown(rounds: Any) -> str:
    """The `repr` of a dataclass of arrays that has a `score`."""
    means = ", ".join(f"{name} {values.mean():.4g}" for name, values in vars(rounds).items() if values.size)
    return f"<{type(rounds).__name__} of shape {rounds.score.shape}{means and ', with means: ' + means}>"
