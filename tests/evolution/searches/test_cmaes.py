from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import sspp_mesa as sspp
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.loop import advance
from sspp_mesa.evolution.pool import Pool
from sspp_mesa.evolution.problem import Problem
from sspp_mesa.evolution.searches.cmaes import CmaSearch
from sspp_mesa.evolution.state import TrialState

FISH = sspp.preset("travel", population=40, generations=12, max_steps=50, trials=2)
WALL = sspp.preset("reference", search="cmaes", population=40, generations=12, max_steps=200, trials=2)


class Bowl(Problem):
    """The best genome is 0.8 throughout."""

    genes, gene_range, bounded, least_batch, most_batch = 6, (0.0, 1.0), True, 1, 100

    def draw_starts(self, rng, agents):
        return np.zeros(agents)

    def score(self, genomes, starts):
        return -((genomes - 0.8) ** 2).sum(axis=1, dtype=float)

    def observe(self, champion, genomes):
        return {}


def search(origin=None, **settings):
    experiment = Experiment(**{"search": "cmaes", "population": 16, "generations": 80, **settings})
    with Pool(1) as pool:
        return list(advance(experiment, Bowl(), TrialState(0), pool, origin))


def same(one, other):
    states = [(one.state(trial), other.state(trial)) for trial in one.trials]
    names = "champions", "population", "scores", "champion"
    return all(np.array_equal(getattr(a, name), getattr(b, name)) for a, b in states for name in names)


def test_it_climbs_to_a_known_optimum():
    assert search()[-1].champion == pytest.approx(0.8, abs=1e-3)


def test_it_starts_in_the_middle_or_from_an_earlier_population():
    first = search(population=2000, generations=1, sigma=0.1)[0].population
    assert (first.mean(), first.std()) == pytest.approx((0.5, 0.1), abs=0.005)
    assert search(np.array([[0.1] * 6, [0.3] * 6]), generations=1)[0].population.mean() == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("experiment", [FISH, WALL], ids=["school", "wall"])
def test_neither_a_resume_nor_workers_nor_blas_threads_change_a_bit(experiment, tmp_path):
    whole = sspp.evolve(experiment, workers=1)
    sspp.evolve(experiment.replace(generations=5), tmp_path, workers=1)
    with threadpool_limits(2):
        assert same(whole, sspp.evolve(experiment, tmp_path, workers=3))
    assert not np.array_equal(whole.champion(0), whole.champion(1))
    assert not same(whole, sspp.evolve(experiment.replace(seed=1), workers=1))


def test_it_improves_the_wall_model():
    means = sspp.evolve(WALL.replace(generations=40, trials=1), workers=1).history["mean"]
    assert means[-5:].mean() > 2 * means[:5].mean()


def test_it_leaves_no_trace(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    before = np.random.get_state()[1].copy(), np.random.get_state()[2]
    search(generations=5)
    assert np.array_equal(np.random.get_state()[1], before[0]) and np.random.get_state()[2] == before[1]
    assert not list(tmp_path.iterdir()) and capsys.readouterr() == ("", "")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("population", [4, 16])
def test_it_goes_on_long_after_converging(population):
    assert search(population=population, generations=600)[-1].champion == pytest.approx(0.8, abs=1e-5)


@pytest.mark.filterwarnings("error")
def test_it_goes_on_when_every_score_ties(monkeypatch):
    monkeypatch.setattr(Bowl, "score", lambda self, genomes, starts: np.zeros(len(genomes)))
    assert np.isfinite(search(generations=400)[-1].population).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("genes", [6, 320])  # from 300 up, the package adapts its step size another way
def test_a_resume_tells_the_search_of_one_generation_at_most_and_changes_nothing(monkeypatch, genes):
    monkeypatch.setattr(Bowl, "genes", genes)
    experiment, whole = Experiment(search="cmaes", population=16, generations=40), search(generations=40)
    told, tell = [], CmaSearch.tell
    monkeypatch.setattr(CmaSearch, "tell", lambda *arguments: told.append(tell(*arguments)))
    with Pool(1) as pool:
        resumed = list(advance(experiment, Bowl(), whole[29], pool))
    assert np.array_equal(resumed[-1].population, whole[-1].population)
    assert len(told) <= 10 + 1


def test_a_state_that_does_not_draw_its_population_is_refused():
    state = search(generations=9)[-1]
    damaged = replace(state, search=state.search | {"sigma": state.search["sigma"] * 1.01})
    with pytest.raises(sspp.InputError, match="does not draw the stored population"), Pool(1) as pool:
        next(advance(Experiment(search="cmaes", population=16), Bowl(), damaged, pool))
