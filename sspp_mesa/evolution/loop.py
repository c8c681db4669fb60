"""The one evolution loop."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.pool import Pool
from sspp_mesa.evolution.problem import Problem, as_genomes
from sspp_mesa.evolution.searches.protocol import Search
from sspp_mesa.evolution.searches.table import SEARCHES
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.evolution.streams import Purpose, stream

FINAL_DRAWS = 16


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
        genomes = as_genomes(
            search.ask(stream(experiment.seed, state.trial, state.generations, Purpose.BREEDING)), problem
        )
        scores = _score(problem, genomes, generation_starts(experiment, problem, state.trial, state.generations), pool)
        champion = genomes[best_of(scores, stream(experiment.seed, state.trial, state.generations, Purpose.TIES))]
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
            state = replace(state, champion=_final_champion(experiment, problem, state, pool))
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


def best_of(scores: np.ndarray, rng: np.random.Generator) -> int:
    """The index of the best score. Ties are drawn at random: under `survive` thousands tie."""
    tied = np.flatnonzero(scores == scores.max())
    return int(tied[rng.integers(len(tied))])


def _score(problem: Problem, genomes: np.ndarray, starts: np.ndarray, pool: Pool) -> np.ndarray:
    return np.concatenate(pool.map(problem.score, genomes, starts, least=problem.least_batch, most=problem.most_batch))


def _summary(scores: np.ndarray) -> dict[str, float]:
    """Few passes over the scores: with a GPU, trials mostly wait to take the GIL back after each."""
    ordered, mean = np.sort(scores), scores.mean(keepdims=True)
    median = (ordered[(len(scores) - 1) // 2] + ordered[len(scores) // 2]) / 2
    return {"best": ordered[-1], "mean": mean[0], "median": median, "worst": ordered[0], "std": scores.std(mean=mean)}


def _with_row(rows: np.ndarray, row: np.ndarray) -> np.ndarray:
    return np.vstack([rows, row]) if len(rows) else row[None].copy()


def _final_champion(experiment: Experiment, problem: Problem, state: TrialState, pool: Pool) -> np.ndarray:
    """The late champion that does best on fresh starts. A generation's winner has often just been lucky."""
    late = state.late_champions
    rng = stream(experiment.seed, state.trial, state.generations, Purpose.FINAL)
    starts = np.concatenate([problem.draw_starts(rng, 1).repeat(len(late), axis=0) for _ in range(FINAL_DRAWS)])
    scores = _score(problem, np.tile(late, (FINAL_DRAWS, 1)), starts, pool)
    return late[best_of(scores.reshape(FINAL_DRAWS, -1).sum(axis=0), rng)]
