import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.signal import lfilter

from benchmarks.animal_statistics import tank_coverage
from sspp_mesa.analysis.animals import wall_turns


def beside_the_wall(turn, individual=1):
    return pd.DataFrame({"individual": individual, "wall_distance": 10.0, "wall_angle": 1.0, "turn": turn})


def test_the_mean_is_circular_and_counts_only_turns_near_the_wall_on_that_side():
    steps = pd.DataFrame(
        {"wall_distance": [10, 59, 61, 10], "wall_angle": [1, 2, 1, -1], "turn": np.radians([170, -160, 0, -30])}
    )
    _, pooled = wall_turns(pd.concat([steps] * 10))
    assert pooled["wall"].tolist() == ["left", "right"]
    assert pooled["turns"].tolist() == [10, 20]
    assert pooled["turn_deg"].tolist() == approx([-30, -175])


@pytest.mark.parametrize(
    ("turn", "note"),
    [
        ([0.1, 0.2, 0.3], "too few"),
        ([1.5] * 20 + [-1.5] * 20, "too few"),  # the interval would be wider than a circle
        ([0.1] * 15, "too few for an interval"),  # one block says nothing of its own error
        ([0.1] * 60, ""),
    ],
)
def test_too_few_turns_say_so(turn, note):
    for table in wall_turns(beside_the_wall(turn)):
        right = table.iloc[1]
        assert right["note"] == note
        assert (np.isnan(right["turn_deg"]), np.isnan(right["low_deg"])) == (note == "too few", note != "")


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


def test_tanks_are_the_replicates_and_count_equally():
    means, fish = np.array([0.1, 0.2, 0.6]), np.array([8, 8, 16])
    steps = beside_the_wall(means.repeat(100 * fish), np.arange(32).repeat(100))
    right = wall_turns(steps.assign(tank=np.arange(3).repeat(100 * fish)))[1].iloc[1]
    half = 4.303 * means.std(ddof=1) / np.sqrt(3)
    assert [right["turn_deg"], right["high_deg"]] == approx(np.degrees([0.3, 0.3 + half]), rel=0.02)


def test_intervals_cover_the_mean_of_tanks_that_differ():
    assert tank_coverage(4, 60, np.random.default_rng(0)) > 0.85


def test_fish_that_turn_together_in_one_tank_count_as_one():
    turn = np.random.default_rng(0).normal(0.1, 0.3, 900)
    alone = beside_the_wall(turn).assign(recording=0, frame=np.arange(900))
    school = pd.concat([alone.assign(individual=i) for i in range(8)])
    assert wall_turns(school)[1]["high_deg"][1] == approx(wall_turns(alone)[1]["high_deg"][1])
