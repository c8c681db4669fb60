"""The one evolution loop."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.pool import Pool
from sspp_mesa.evolution.problem import Problem, as_genomes
from sspp_mesa.evolution.searches.protocol import Search
from sspp_mesa.evolution.searches.table import SEARCHES
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.evolution.streams import Purpose, stream


def advance(
    experiment: Experiment, problem: Problem, state: TrialState, pool: Pool, origin: np.ndarray | None = None
) -> Iterator[TrialState]:
    """Take a trial on from `state`, yielding it after each generation. The last state has its `champion`.

    `origin` is an earlier population, (agents, genes), to start from in place of a random one.
    """
    search = search_at(experiment, problem, state, origin)
    while state.generations < experiment.generations:
        if state.generations:
            search.tell(state.population, state.scores[-1])
        draws = partial(stream, experiment.seed, state.trial, state.generations)
        genomes = as_genomes(search.ask(draws(Purpose.BREEDING)), problem)
        scores = problem.score_generation(genomes, draws(Purpose.STARTS), pool)
        champion = problem.champion(genomes, scores, partial(draws, Purpose.TIES))
        row = _summary(scores) | problem.observe(champion, genomes)
        state = TrialState(
            state.trial,
            history={name: np.append(state.history.get(name, ()), value) for name, value in row.items()},
            champions=_with_row(state.champions, champion),
            population=genomes,
            scores=scores[None],
            search=search.state(),
        )
        if state.generations == experiment.generations:
            rng = stream(experiment.seed, state.trial, state.generations, Purpose.FINAL)
            state = replace(state, champion=problem.final_champion(state.late_champions, rng, pool))
        yield state


def search_at(experiment: Experiment, problem: Problem, state: TrialState, origin: np.ndarray | None) -> Search:
    """The trial's search, as it was when it had proposed the state's population."""
    search = SEARCHES[experiment.search](experiment, problem, origin)
    if state.generations:
        search.restore(state)
    return search


def generation_starts(experiment: Experiment, problem: Problem, trial: int, generation: int) -> np.ndarray:
    """The starts on which that generation is scored, so that its lives can be watched again."""
    return problem.draw_starts(stream(experiment.seed, trial, generation, Purpose.STARTS), experiment.population)


def _summary(scores: np.ndarray) -> dict[str, float]:
    """Few passes over the scores: with a GPU, trials mostly wait to take the GIL back after each."""
    ordered, mean = np.sort(scores), scores.mean(keepdims=True)
    median = (ordered[(len(scores) - 1) // 2] + ordered[len(scores) // 2]) / 2
    return {"best": ordered[-1], "mean": mean[0], "median": median, "worst": ordered[0], "std": scores.std(mean=mean)}


def _with_row(rows: np.ndarray, row: np.ndarray) -> np.ndarray:
    return np.vstack([rows, row]) if len(rows) else row[None].copy()
