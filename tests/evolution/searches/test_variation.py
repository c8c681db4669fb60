import numpy as np
import pytest
from pytest import approx
from scipy.spatial.distance import pdist

import sspp_mesa as sspp
from sspp_mesa.evolution.blas import one_blas_thread
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.pool import _batches
from sspp_mesa.evolution.searches.genetic.sampling import candidate, closest_pair, latin_hypercube
from sspp_mesa.evolution.searches.genetic.variation import cross, mutate


def test_mutation_has_the_papers_rates_and_sizes():
    change = mutate(np.zeros((40_000, 13)), Experiment(), np.random.default_rng(0))
    assert (change != 0).mean() == approx(1 - 0.67 * 0.99, abs=0.003)
    assert change.var() == approx(0.33 * 0.5**2 + 0.01 * 5**2, rel=0.04)
    assert (np.abs(change) > 3).mean() == approx(0.01 * 0.549, rel=0.06)  # P(|N(0, 5²)| > 3)


def test_crossover_makes_one_cut_at_its_rate():
    children = cross(np.zeros((5000, 6)), np.ones((5000, 6)), 0.7, np.random.default_rng(0))
    assert (np.diff(children) >= 0).all()
    assert not children[:, 0].any()
    assert children[:, -1].mean() == approx(0.7, abs=0.02)


@pytest.mark.parametrize("agents", [1, 2, 3, 257])
def test_the_first_generation_has_one_agent_in_each_interval_of_each_gene(agents):
    points = latin_hypercube(np.random.default_rng(1), agents, 13) * agents
    assert (np.sort(np.floor(points), axis=0) == np.arange(agents)[:, None]).all()
    assert np.ptp(points % 1) > 0.5  # not centred in the intervals


@pytest.mark.parametrize(("agents", "genes"), [(2, 13), (3, 2), (3, 13), (200, 13), (50, 129)])
def test_a_candidate_is_the_one_that_smt_draws(agents, genes):
    sampling = pytest.importorskip("smt.sampling_methods")
    ours, theirs = np.random.default_rng(3), np.random.default_rng(3)
    draw = sampling.LHS(xlimits=np.tile([0.0, 1.0], (genes, 1)), criterion="corr" if agents > 2 else "m", seed=theirs)
    with one_blas_thread():
        assert all(np.array_equal(candidate(ours, agents, genes), draw(agents)) for _ in range(20))


@pytest.mark.parametrize(("agents", "genes"), [(2, 5), (65, 5), (700, 13), (300, 129)])
def test_closest_pair_equals_the_smallest_of_all_distances(agents, genes):
    points = np.random.default_rng(2).random((agents, genes))
    assert closest_pair(points) == approx(pdist(points).min())


def test_maximin_spreads_points_further_than_a_plain_hypercube():
    from scipy.stats.qmc import LatinHypercube

    ours = [pdist(latin_hypercube(np.random.default_rng(seed), 100, 5)).min() for seed in range(20)]
    plain = [pdist(LatinHypercube(5, seed=seed).random(100)).min() for seed in range(20)]
    assert np.mean(ours) > 1.1 * np.mean(plain)


def test_elites_survive_unchanged(tiny):
    settings = {"trials": 1, "elites": 1, "mutation_rate": 1.0}
    before = sspp.evolve(tiny.replace(generations=1, **settings))
    after = sspp.evolve(tiny.replace(generations=2, **settings)).population()
    kept = [(before.population() == genome).all(axis=1).any() for genome in after]
    assert kept == [True] + [False] * 49
    assert np.array_equal(after[0], before.population()[before.state().scores[0].argmax()])


@pytest.mark.parametrize("workers", [1, 2, 7])
@pytest.mark.parametrize("count", [0, 1, 33, 20_000])
def test_batches_cover_every_agent_once_and_are_never_too_long(count, workers):
    batches = [np.arange(count)[batch] for batch in _batches(count, workers, 32, 3000)]
    assert [agent for batch in batches for agent in batch] == list(range(count))
    assert all(0 < len(batch) <= 3000 for batch in batches)
