"""A statistic passes within 5 of its standard errors, which true noise leaves about once in two million."""

from itertools import combinations

import numpy as np
import pytest
import scipy

from sspp_mesa.numerics.compile import kernel
from sspp_mesa.numerics.noise import KEYS, fingerprints, normal, repeats, uniform

COUNT = 200_000
ALONG = np.arange(COUNT)
LINES = {  # of keys, steps and channels
    "steps of one life": (12_345, ALONG, 0),
    "neighbouring keys": (ALONG, 7, 0),
    "the last keys and steps": (KEYS - 1 - ALONG, 1_000_000 - ALONG, 3),
    "channels": (ALONG // 100 * 4096, 0, ALONG % 100),
}


def _fill(keys, steps, channels, out):
    for k in range(len(keys)):
        out[0, k], out[1, k] = normal(keys[k], steps[k], channels[k]), uniform(keys[k], steps[k], channels[k])


_fill = kernel(_fill, None)


def draws(keys, steps, channels):
    """The normal draws, then the uniform ones."""
    keys, steps, channels = np.broadcast_arrays(keys, steps, channels)
    _fill(keys.astype(np.float32), steps.astype(np.float32), channels.copy(), out := np.empty((2, len(keys))))
    return out


def dependence(one, other):
    """In standard errors: the larger of their correlation, and the χ² of their joint deciles."""
    table = np.histogram2d(scipy.stats.norm.cdf(one), scipy.stats.norm.cdf(other), 10, [[0, 1]] * 2)[0]
    joint = scipy.stats.norm.isf(scipy.stats.chi2_contingency(table).pvalue)
    return max(abs(np.corrcoef(one, other)[0, 1]) * np.sqrt(len(one)), joint)


def test_the_measure_of_dependence_tells_true_noise_from_a_faint_or_crooked_tie():
    one, other = np.random.default_rng(0).normal(size=(2, COUNT))
    assert dependence(one, other) < 5 < dependence(one, other + 0.02 * one)
    assert dependence(one, other * (1 + 0.05 * np.abs(one))) > 5


@pytest.mark.parametrize("line", LINES)
def test_draws_are_standard_normal_and_uniform(line):
    normals, uniforms = draws(*LINES[line])
    assert scipy.stats.kstest(normals, "norm").pvalue > 1e-4
    assert scipy.stats.kstest(uniforms, "uniform").pvalue > 1e-4
    moments = [np.mean(normals**power) for power in (1, 2, 3, 4)]
    errors = (np.array(moments) - [0, 1, 0, 3]) / np.sqrt(np.array([1, 2, 15, 96]) / COUNT)
    assert np.abs(errors).max() < 5
    assert uniforms.min() > 0 and uniforms.max() < 1


def test_a_normal_draw_is_the_quantile_of_the_uniform_one_far_into_the_tails():
    many = np.arange(4_000_000)
    normals, uniforms = draws(many // 1000, many % 1000, 0)
    exact = scipy.stats.norm.ppf(uniforms)
    assert np.abs(normals - exact)[np.abs(exact) < 4].max() < 0.005
    assert 4.5 < np.abs(normals).max() < 5.4
    expected = 2 * len(many) * scipy.stats.norm.sf(4)
    assert abs((np.abs(normals) > 4).sum() - expected) < 5 * np.sqrt(expected)


@pytest.mark.parametrize("line", LINES)
def test_a_draw_says_nothing_of_those_that_follow(line):
    normals = draws(*LINES[line])[0]
    for lag in (1, 2, 3, 16, 256, 4096, 65_536):
        assert dependence(normals[:-lag], normals[lag:]) < 5, lag


def test_neighbouring_keys_steps_and_channels_are_independent():
    places = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (0, 1, 0), (1, 1, 0), (0, 0, 1), (1, 0, 1), (0, 0, 8), (0, 0, 16)]
    series = {
        place: draws(3 * (ALONG // 500) + place[0], 2 * (ALONG % 500) + place[1], place[2])[0] for place in places
    }
    for one, other in combinations(places, 2):
        assert dependence(series[one], series[other]) < 5, (one, other)


def test_the_sums_of_lives_spread_as_a_random_walks_do():
    lives = draws(ALONG // 100, ALONG % 100, 0)[0].reshape(-1, 100)
    assert abs(lives.sum(axis=1).var() / 100 - 1) < 5 * np.sqrt(2 / len(lives))


def test_a_draw_is_the_same_in_any_order_and_from_scalar_code():
    forwards, backwards = draws(ALONG, ALONG, 2), draws(ALONG[::-1], ALONG[::-1], 2)
    assert np.array_equal(forwards, backwards[:, ::-1])
    assert [normal(np.float32(k), np.float32(k), 2) for k in range(20)] == forwards[0, :20].tolist()


def test_a_fingerprint_depends_on_the_values_their_order_and_the_seed_alone():
    rows = np.array([[1, 2, 0.0], [1, 2, -0.0], [2, 1, 0], [1, 2, 1e-30]])
    prints = fingerprints(rows)
    assert prints[0] == prints[1] == fingerprints(rows[0].astype(np.float32))
    assert len({*prints, *fingerprints(rows, 1), *fingerprints(rows, 2**63 - 1)}) == 9


def test_starts_on_a_grid_get_keys_that_clash_no_more_than_by_chance():
    grid = np.stack(np.meshgrid(np.arange(300), np.arange(300), [0, 0.25]), -1).reshape(-1, 3)
    clashes, expected = len(grid) - len(np.unique(fingerprints(grid) % KEYS)), len(grid) ** 2 / 2 / KEYS
    assert clashes < expected + 5 * np.sqrt(expected)


def test_repeats_count_earlier_equals_in_each_row():
    assert repeats(np.array([[5, 3, 5, 5, 3], [1, 1, 1, 1, 1]])).tolist() == [[0, 0, 1, 2, 1], [0, 1, 2, 3, 4]]
