import numpy as np
import pandas as pd
import pytest
from pytest import approx

from sspp_mesa.analysis.matching import DECOY, Matcher
from sspp_mesa.analysis.movement import movement_measures
from sspp_mesa.tracks.scenes import Trail
from sspp_mesa.tracks.simulation import random_walks
from sspp_mesa.tracks.tanks import Tank

TANK = Tank("circle", (300, 300, 300))
INDEX = pd.MultiIndex.from_product([["a", "b", DECOY], range(40), range(5)], names=["candidate", "trial", "track"])


def measures(points):
    trail = Trail(points.real, points.imag, np.array([0]), TANK)
    return movement_measures(trail.steps(0.1), 30, len(trail.half_steps(0.1)))


@pytest.fixture(scope="module")
def matcher():
    centres = np.array([[0, 0, 0], [8, 0, 0], [0, 8, 0]]).repeat(200, axis=0)
    return Matcher(pd.DataFrame(np.random.default_rng(0).normal(centres), INDEX))


def test_a_candidates_own_tracks_rank_it_first_and_fit_about_95_times_in_100(matcher):
    support, _, p_fit = matcher.judge(np.random.default_rng(1).normal([8, 0, 0], 1, (500, 3)))
    assert (support.mean(axis=0).argmax(axis=1) == 1).all()
    assert (p_fit >= 0.05).mean(axis=0) == approx([0, 0.95], abs=0.04)


@pytest.mark.parametrize("track", [[0, 0, 9], [0, 8, 0]])
def test_a_track_far_from_all_or_like_a_decoy_fits_none(matcher, track):
    assert (matcher.judge(np.array([track]))[2] < 0.05).all()


def test_kin_do_not_flatter_the_confusion_matrix():
    trials = np.random.default_rng(0).normal(size=(120, 3))  # alike within a trial, and saying nothing of the goal
    confusion = Matcher(pd.DataFrame(trials.repeat(5, axis=0), INDEX)).confusion
    assert np.trace(confusion) / 400 < 0.7


def test_measures_of_a_circle_along_the_wall():
    found = measures(300 + 300j + 255 * np.exp(1j * np.linspace(0, 400, 40_000)))
    assert found["root share of turns of 4 to 8°"] == approx(1, abs=0.001)
    assert found["root share at 0.1 to 0.2 R from the wall"] == approx(1, abs=0.001)
    assert found["bias to one way round"] == approx(1, abs=0.01)
    assert found["straightness over 12 steps"] == approx(2 * 255 * np.sin(12 * np.arcsin(15 / 255)) / 360, abs=0.01)


def test_a_mirror_image_has_the_same_measures():
    (walk,) = random_walks(TANK, 30, np.array([0.5]), 1500, np.random.default_rng(0))
    assert measures(walk.conj() + 600j) == approx(measures(walk), abs=1e-6)


def test_a_shuttle_that_never_gets_a_step_away_has_finite_measures():
    found = measures(np.resize([300 + 300j, 320 + 300j], 100))
    assert np.isfinite(list(found.values())).all()
    assert found["whole steps per two half steps"] == 0
