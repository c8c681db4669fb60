import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.problem import best_of
from sspp_mesa.evolution.searches.genetic.selection import chances

SCHEMES = ["roulette", "literal", "rank", "tournament"]


def chance(scores, selection, **settings):
    return chances(np.array(scores, float), Experiment(selection=selection, **settings))


def test_roulette_floors_at_zero_then_scales_min_max():
    assert chance([-65_000, -1, 100, 300], "roulette") == approx([0, 0, 0.25, 0.75])
    assert chance([100, 200, 400], "roulette") == approx([0, 0.25, 0.75])


def test_literal_selection_is_blinded_by_one_very_low_score():
    assert chance([-65_000, 0, 100, 300], "literal") == approx([0, 1 / 3, 1 / 3, 1 / 3], abs=0.002)


def test_roulette_still_prefers_the_better_when_no_score_is_positive():
    assert chance([-30, -20, 0], "roulette") == approx([0, 0.25, 0.75])


def test_rank_is_quadratic_and_shares_ties():
    assert chance([5, -1, 70], "rank") == approx(np.array([4, 1, 9]) / 14)
    assert chance([5, 5, 70], "rank") == approx(np.array([2.5, 2.5, 9]) / 14)


def test_a_tournament_of_two_gives_the_chances_counted_by_hand():
    # Of the nine ordered pairs, the best is in five, and the worst wins only against itself.
    assert chance([2, 3, 1], "tournament", tournament_size=2) == approx([3 / 9, 5 / 9, 1 / 9])


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("scores", [[7, 7, 7, 7], [0, 0, 0, 0], [-3, -3, -3, -3], [5]])
def test_equal_scores_give_equal_chances(scheme, scores):
    assert chance(scores, scheme) == approx([1 / len(scores)] * len(scores))


@given(st.sampled_from(SCHEMES), st.lists(st.integers(-70_000, 2000), min_size=1, max_size=30))
def test_a_better_score_never_has_a_lower_chance(scheme, scores):
    result = chance(sorted(scores), scheme)
    assert result.sum() == approx(1)
    assert (np.diff(result) >= -1e-12).all()


def test_tied_champions_are_drawn_at_random():
    rng = np.random.default_rng(0)
    assert {best_of(np.array([9.0, 1, 9, 9]), rng) for _ in range(50)} == {0, 2, 3}
