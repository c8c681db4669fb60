import numpy as np
import pandas as pd
from pytest import approx

from sspp_mesa import analysis
from sspp_mesa.analysis.turns import looks_like_noise


def turns(degrees, distance=200.0, angle=1.0, **columns):
    return pd.DataFrame({"turn": np.radians(degrees), "wall_distance": distance, "wall_angle": angle, **columns})


def shares(table, name):
    seen = table[table["count"] > 0]
    return dict(zip(np.degrees(seen[name]).round(1), seen["share"], strict=True))


def test_a_zigzag_has_one_turn_size_and_two_signed_turns():
    zigzag = turns([92, -92] * 10)
    assert shares(analysis.turn_sizes(zigzag), "size") == {92.5: 1}
    assert shares(analysis.signed_turns(zigzag), "signed_turn") == {-92.5: 0.5, 92.5: 0.5}


def test_a_whole_u_turn_counts_and_a_missing_turn_does_not():
    assert shares(analysis.turn_sizes(turns([180, -180, np.nan])), "size") == {177.5: 1}


def test_turning_left_with_the_wall_on_the_right_is_away_as_is_its_mirror_image():
    table = analysis.signed_turns(turns([32, -32, 12, 77], [10, 10, 200, 100], [1, -1, -1, 1]))
    assert shares(table[table["zone"] == "near"], "signed_turn") == {32.5: 1}
    assert shares(table[table["zone"] == "far"], "signed_turn") == {-12.5: 1}


def test_a_wall_dead_ahead_or_behind_has_no_side():
    assert analysis.signed_turns(turns([90, 90], 10, [0, -np.pi]))["count"].sum() == 0


def test_the_gaussian_fit_allows_for_the_cut_tails():
    sample = turns(np.random.default_rng(0).normal(5, 40, 100_000))  # the cut sample's own SD is only 30°
    fit = analysis.gaussian_fit(analysis.small_turns(sample)).iloc[0]
    assert np.degrees([fit["mean"], fit["sd"]]) == approx([5, 40], abs=0.7)
    assert fit["gap"] < 0.005


def test_two_spikes_and_a_flat_spread_are_no_gaussian():
    spikes = analysis.gaussian_fit(analysis.small_turns(turns([-20.5, 20.5] * 100))).iloc[0]
    assert spikes["gap"] == approx(0.33, abs=0.03)  # a half, less the Gaussian's share beyond one SD
    flat = analysis.gaussian_fit(analysis.small_turns(turns(np.linspace(-59.9, 59.9, 6000)))).iloc[0]
    assert np.isnan(flat["sd"])


def test_steady_individuals_look_noisy_only_when_pooled():
    rng = np.random.default_rng(0)
    steady = turns(rng.normal(0, 15, 1000).repeat(200), individual=np.arange(1000).repeat(200))
    assert analysis.gaussian_fit(analysis.small_turns(steady)).loc[0, "gap"] < 0.05
    judged = looks_like_noise(analysis.far_field_noise(steady[:4000]))
    assert (len(judged), judged.sum()) == (20, 0)


def test_going_straight_does_not_look_like_noise():
    straight = turns(np.resize([-0.005, 0.005], 400), individual=1)
    assert looks_like_noise(analysis.far_field_noise(straight)).tolist() == [False]


def test_most_truly_noisy_individuals_look_so_from_200_turns():
    noisy = turns(np.random.default_rng(0).normal(0, 12, 20_000), individual=np.arange(100).repeat(200))
    assert 0.8 < looks_like_noise(analysis.far_field_noise(noisy)).mean() < 1
