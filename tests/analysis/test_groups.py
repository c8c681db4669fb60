import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.spatial.distance import cdist

from sspp_mesa.analysis.groups import Verdict, group_measures, group_order
from sspp_mesa.errors import InputError

TRACKS = Path(__file__).parents[3] / "shared" / "tracks"
TIME = np.arange(101.0)[:, None]
AROUND = np.arange(4) * np.pi / 2


def record(positions, heading=None):
    steps, animals, axes = np.shape(positions)
    index = pd.MultiIndex.from_product([range(steps), range(animals)], names=["Step", "AgentID"])
    frame = pd.DataFrame(np.reshape(positions, (-1, axes)), index, list("xyz")[:axes])
    return frame if heading is None else frame.assign(heading=np.broadcast_to(heading, (steps, animals)).ravel())


def square(side=2.0, speed=0.15):
    """Four animals at the corners of a square, all going east."""
    return np.dstack([np.array([0, side, 0, side]) + speed * TIME, np.array([0, 0, side, side]) + 0 * TIME])


def test_a_square_that_travels_is_a_school():
    found = group_measures(record(square())).iloc[0]
    expected = {"animals": 4, "polarisation": 1, "milling": 0, "neighbour_distance": 2, "spread": 2**0.5}
    expected |= {"collisions": 0, "shape": 1, "straightness": 1, "speed": 0.75, "schools": True}
    assert found.to_dict() == approx(expected)


def test_a_ring_mills_and_is_not_polarised():
    angle = AROUND + 0.05 * TIME
    found = group_measures(record(np.dstack([3 * np.cos(angle), 3 * np.sin(angle)]))).iloc[0]
    assert (found.milling, found.polarisation, found.straightness) == approx((1, 0, 0), abs=0.03)
    assert not found.schools


def test_circling_in_step_is_polarised_but_no_school():
    angle = 2 * np.pi * TIME / 50
    positions = square(speed=0) + np.dstack([np.cos(angle), np.sin(angle)])
    found = group_measures(record(positions, angle + np.pi / 2)).iloc[0]
    assert (found.polarisation, found.straightness, found.schools) == approx((1, 0, False))


@pytest.mark.parametrize(
    ("fault", "frame"),
    [
        ("spread", record(square(side=6.4))),  # 4.53 against 5 × sqrt(4 / 5) = 4.47
        ("speed", record(square(speed=0.05))),
        ("collisions", record(square(side=0.9))),
        ("polarisation", record(square(), [0, 0, 0, np.pi / 2])),  # sqrt(10) / 4 = 0.79
    ],
)
def test_each_criterion_fails_alone(fault, frame):
    measures = group_measures(frame)
    assert [name for name, passed in Verdict().criteria(measures).iloc[0].items() if not passed] == [fault]
    assert not measures["schools"].item()


def test_only_the_second_half_is_judged():
    positions = square()
    positions[:49] *= 100
    assert group_measures(record(positions))["schools"].item()
    assert not group_measures(record(positions), settle=0)["schools"].item()


def test_a_line_has_shape_zero_and_depth_counts():
    positions = np.dstack([0.1 * TIME + np.zeros(3), np.zeros((101, 3)), 0 * TIME + [0, 3, 7]])
    found = group_order(record(positions)).iloc[0]
    assert (found["shape"], found.neighbour_distance) == approx((0, 10 / 3))


def test_shape_and_thickness_are_ratios_of_the_principal_axes():
    ends = np.vstack([np.diag([2.0, 10, 5]), -np.diag([2.0, 10, 5])])
    assert tuple(group_order(record(ends[None], 0)).iloc[0][["shape", "thickness"]]) == approx((0.5, 0.2))


def test_a_lone_animal_has_no_neighbour_and_never_schools():
    found = group_measures(record(square()[:, :1])).iloc[0]
    assert np.isnan(found.neighbour_distance) and not found.schools


def test_no_heading_is_taken_across_a_loss():
    positions = square()[:7]
    positions[3, :2] = np.nan
    assert list(group_order(record(positions)).dropna().index) == [1, 5]
    assert list(group_order(record(positions).dropna()).dropna().index) == [1, 5]


def test_groups_are_measured_apart_and_in_any_row_order():
    both = pd.concat({"near": record(square()), "far": record(square(side=9))}, names=["group"])
    found = group_measures(both.sample(frac=1, random_state=0))
    assert found["neighbour_distance"].to_dict() == approx({"near": 2, "far": 9})
    with pytest.raises(InputError, match="two positions at step 0"):
        group_measures(both.droplevel("group"))


def test_neighbour_distance_equals_brute_force():
    positions = np.random.default_rng(0).normal(0, 50, (20, 30, 3))
    expected = [np.sort(cdist(points, points))[:, 1].mean() for points in positions]
    assert list(group_order(record(positions, 0))["neighbour_distance"]) == approx(expected)


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match="has no y"):
        group_order(record(square())[["x"]])


@pytest.mark.skipif(not TRACKS.exists(), reason="needs the sample tracks")
def test_real_zebrafish_match_the_reference_values():
    name = "zebrafish5-idtracker.txt"
    positions = pd.read_csv(TRACKS / name, sep="\t").iloc[:, :15].to_numpy().reshape(-1, 5, 3)[:, :, :2]
    order = group_order(record(positions))
    expected = json.loads((TRACKS / "expected.json").read_text())[name]["group"]
    found = [order["polarisation"].count(), *order[["polarisation", "milling", "neighbour_distance"]].median()]
    assert found == approx(list(expected.values()), abs=0.006)
