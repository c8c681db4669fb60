import numpy as np
import pytest
from numba import njit, vectorize

from sspp_mesa.numerics import maths, user_maths

F = np.float32


def over(function, *arrays):
    """The function of each element, as float64."""
    if len(arrays) == 1:
        return vectorize(lambda a: function(a))(*arrays).astype(float)
    return vectorize(lambda a, b: function(a, b))(*arrays).astype(float)


def grid(low, high):
    return np.linspace(low, high, 400_001).astype(F)


def test_sigmoid_is_within_its_stated_bound():
    t = np.concatenate([grid(-60, 60), grid(-2, 2)])
    assert np.abs(over(maths.falling_sigmoid, t) - 1 / (1 + 2 ** t.astype(float))).max() < 2.5e-7


def test_sigmoid_is_exactly_a_half_at_zero_and_saturates():
    assert maths.falling_sigmoid(F(0)) == 0.5
    assert maths.falling_sigmoid(F(maths.saturate(F(-1e30)))) == 1
    assert 0 < maths.falling_sigmoid(F(maths.saturate(F(np.inf)))) < 1e-17


@pytest.mark.parametrize(("reach", "bound"), [(10, 1.5e-6), (80, 8e-6)])
def test_exp_is_within_its_stated_bound(reach, bound):
    z = grid(-reach, reach)
    assert np.abs(over(maths.exp, z) / np.exp(z.astype(float)) - 1).max() < bound


def test_cosine_and_sine_are_within_their_stated_bound():
    turns = grid(-0.5, 0.5)
    radians = 2 * np.pi * turns.astype(float)
    assert np.abs(over(njit(lambda t: maths.cos_sin(t)[0]), turns) - np.cos(radians)).max() < 3e-7
    assert np.abs(over(njit(lambda t: maths.cos_sin(t)[1]), turns) - np.sin(radians)).max() < 3e-7


def test_compass_points_are_exact():
    assert [maths.cos_sin(F(t)) for t in (0, 0.25, 0.5, -0.25, -0.5)] == [(1, 0), (0, 1), (-1, 0), (0, -1), (-1, 0)]


def test_direction_is_within_its_stated_bound():
    x, y = np.random.default_rng(0).normal(size=(2, 400_000)).astype(F)
    assert np.abs(over(maths.direction, x, y) - np.arctan2(y, x, dtype=float) / (2 * np.pi)).max() < 1e-7
    assert maths.direction(F(0), F(0)) == 0


def test_headings_round_trip_exactly():
    turns = grid(-0.5, 0.5)
    assert np.array_equal(maths.to_turns(maths.to_radians(turns)), turns)


@pytest.mark.parametrize(
    ("name", "exact", "low", "high"),
    [
        ("sin", np.sin, -1000, 1000),
        ("cos", np.cos, -1000, 1000),
        ("tan", np.tan, -1, 1),
        ("tanh", np.tanh, -100, 100),
        ("atan", np.arctan, -50, 50),
        ("log", np.log, 1e-3, 1000),
    ],
)
def test_users_functions_are_close_to_the_real_ones(name, exact, low, high):
    x = grid(low, high)
    assert np.abs(over(getattr(user_maths, name), x) - exact(x.astype(float))).max() < 2e-6


def test_users_log_keeps_its_edge_cases():
    assert (user_maths.log(F(0)), user_maths.log(F(np.inf))) == (-np.inf, np.inf)
    assert np.isnan(user_maths.log(F(-1)))
