"""Each statistic, on made-up pooled evidence whose answer is known."""

from types import SimpleNamespace as Pooled

import numpy as np
from pytest import approx

from sspp_mesa.papers.lecheval2023 import statistics as of

DISTANCE, ANGLE = np.meshgrid(of.DISTANCE, of.ANGLE, indexing="ij")


def with_rule(degrees):
    return Pooled(rule=np.exp(1j * np.radians(degrees + 0 * DISTANCE)))


def test_a_rule_that_avoids_out_to_60_px_and_is_drawn_in_beyond():
    run = with_rule(np.where(DISTANCE < 60, 90, -5) * np.sign(ANGLE))
    assert [of.away_when_close(run), of.antisymmetry(run), of.attraction(run)] == approx([1, 1, 1])
    assert [of.away_everywhere(run), of.onset(run, 0, 30)] == approx([0.2, 60])


def test_a_rule_that_always_turns_left_avoids_on_one_side_only():
    run = with_rule(20 + np.abs(ANGLE) / 10)
    assert [of.away_when_close(run), of.antisymmetry(run), of.onset(run, 45, 90)] == approx([0.5, -1, 150])
    assert of.distance_effect(run) == approx(0, abs=1e-9)


def test_u_turns_either_side_of_180_barely_depend_on_distance_and_all_avoid():
    run = with_rule(np.where(DISTANCE < 150, 178, -178))
    assert [of.distance_effect(run), of.onset(run, 0, 90)] == approx([2, 300])


def test_presence_spread_evenly_over_the_square_sits_on_the_thresholds():
    run = Pooled(presence=300 - DISTANCE)
    assert [of.time_within(run, 0, 150), of.time_within(run, 50, 300)] == approx([0.75, 25 / 36])
    assert [of.facing_when_close(run), of.favoured_angles(run), of.mean_distance(run)] == approx(
        [0.25, 1, 100], rel=1e-3
    )


def test_running_along_the_wall_counts_only_at_the_edge():
    assert of.parallel_at_edge(Pooled(presence=300 - DISTANCE)) == approx(0.5)
    assert of.parallel_at_edge(Pooled(presence=(np.abs(ANGLE) == 92.5) == (DISTANCE < 150))) == 1


def test_reversals_are_counted_among_the_turns_away():
    run = with_rule(np.select([DISTANCE < 10, DISTANCE < 100], [170, 90], -170) * np.sign(ANGLE))
    assert [of.reversals(run, close=True), of.reversals(run, close=False)] == approx([0.2, 0.1])


def test_a_slope_is_no_peak_and_a_bump_is():
    flanks = (45, 75), (105, 135)
    assert of.peak(Pooled(sizes=180 - of.SIZE), (75, 105), *flanks) == approx(90 / 120)
    assert of.peak(Pooled(sizes=1.0 + (np.abs(of.SIZE - 90) < 15)), (75, 105), *flanks) == approx(2)


def test_even_turns_favour_no_side_and_no_size():
    run = Pooled(near=np.ones(72), far=np.ones(72), sizes=np.ones(36), small=np.ones(60) * 100)
    assert [of.close_turns(run, 0, -180), of.close_turns(run, 150, 0), of.small_turns_lead(run)] == approx(
        [1 / 2, 1 / 6, 1]
    )
    assert [of.u_turns(run), of.mean_size(run), of.gaussian_gap(run)] == approx([1 / 9, 90, 1])
