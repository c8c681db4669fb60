import numpy as np
import pandas as pd
from pytest import approx
from scipy.signal import lfilter

from sspp_mesa.analysis.animals import held_out_fits, wall_turns


def beside_the_wall(turn, individual=1):
    return pd.DataFrame({"individual": individual, "wall_distance": 10.0, "wall_angle": 1.0, "turn": turn})


def scattered(rng, count=6000):
    states = {"wall_distance": rng.uniform(0, 300, count), "wall_angle": rng.uniform(-np.pi, np.pi, count)}
    return pd.DataFrame(states).assign(individual=1, turn=rng.normal(0, 0.2, count))


def test_the_mean_is_circular_and_counts_only_turns_near_the_wall_on_that_side():
    steps = pd.DataFrame(
        {"wall_distance": [10, 59, 61, 10], "wall_angle": [1, 2, 1, -1], "turn": np.radians([170, -160, 0, -30])}
    )
    _, pooled = wall_turns(steps)
    assert pooled["wall"].tolist() == ["left", "right"]
    assert pooled["turns"].tolist() == [1, 2]
    assert pooled["turn_deg"].tolist() == approx([-30, -175])
    assert pooled["low_deg"].isna().all()  # one block says nothing of its own error


def test_intervals_cover_the_truth_when_successive_turns_are_alike():
    turns = lfilter([1], [1, -0.8], np.random.default_rng(0).normal(0, 0.2, (300, 2500))) + 0.1
    each, _ = wall_turns(beside_the_wall(turns.ravel(), np.arange(300).repeat(2500)))
    right = each[each["wall"] == "right"]
    covered = (right["low_deg"] < np.degrees(0.1)) & (np.degrees(0.1) < right["high_deg"])
    assert 0.9 < covered.mean() < 0.99  # intervals that took turns as independent would cover a half


def test_the_pooled_interval_allows_for_animals_that_differ():
    means = np.array([0.0, 0.1, 0.2, 0.3])
    _, pooled = wall_turns(beside_the_wall(means.repeat(1000), np.arange(4).repeat(1000)))
    assert pooled["high_deg"][1] == approx(np.degrees(0.15 + 3.182 * means.std(ddof=1) / 2), rel=0.01)


def test_equation_2_1_is_recovered_and_needs_a_net():
    steps = scattered(np.random.default_rng(0))
    steps["turn"] += 0.8 * np.sin(steps["wall_angle"]) * np.exp(-((steps["wall_distance"] / 90) ** 2))
    fits = held_out_fits(steps, most=4)
    assert (fits.fish.strength, fits.fish.length) == approx((0.8, 90), rel=0.05)
    assert fits.fish_interval[0] < fits.fish.strength < fits.fish_interval[1] < 0.9
    assert fits.hidden >= 2


def test_noise_needs_no_net():
    fits = held_out_fits(scattered(np.random.default_rng(1)), most=3)
    assert fits.hidden == 0
    assert fits.table["r_squared"].max() < 0.005
