import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sspp_mesa as sspp
from sspp_mesa import analysis
from sspp_mesa.errors import InputError
from sspp_mesa.tracks.scenes import Trail
from sspp_mesa.tracks.tanks import Tank

# Each function of a record, and its arguments in an 1,800 px square.
LARGE = {
    "inferred_rule": {"reach": 900},
    "presence": {"reach": 900},
    "wall_following": {"edge": 450},
    "signed_turns": {"near": 150, "far": 450},
    "small_turns": {"far": 450},
    "far_field_noise": {"far": 450},
    "coverage": {"reachable": 3600},
}
STRAIGHT = np.zeros(13)


def square(side):
    return sspp.preset("reference", size=side, speed=30)


def crossing(side):
    """East from the centre to the wall, a cell a step."""
    return sspp.record(square(side), STRAIGHT, [side / 2 + 15, side / 2 + 5, 0])


def through_csv(frame):
    return pd.read_csv(io.StringIO(frame.to_csv()))


def test_a_crossing_covers_its_share_of_a_large_arena_and_is_spread_evenly_over_distance():
    frame = crossing(1800)
    assert analysis.coverage(frame)["coverage"].iloc[-1] == approx(30 / 3600)
    assert analysis.presence(frame).groupby("wall_distance")["count"].sum().tolist() == [1] * 30
    assert analysis.wall_following(frame).loc[0, "edge_share"] == 0.5


def test_mesas_frame_says_its_arena_and_so_does_a_part_of_it():
    model = sspp.ArenaModel(square(1800), genomes=STRAIGHT, starts=[900, 900, 0])
    model.run_model()
    life = model.datacollector.get_agent_vars_dataframe().xs(1, level="AgentID").iloc[::2]
    assert life.attrs == {"reach": 900, "reachable_cells": 3600}


@pytest.mark.parametrize("name", LARGE)
def test_a_large_arena_is_taken_from_the_record_or_asked_for(name):
    measure, frame = getattr(analysis, name), crossing(1800)
    pd.testing.assert_frame_equal(measure(frame), measure(through_csv(frame), **LARGE[name]))
    for side in (1800, 300):
        with pytest.raises(InputError, match=f"Give `{next(iter(LARGE[name]))}`"):
            measure(through_csv(crossing(side)))


@pytest.mark.parametrize("name", LARGE)
def test_the_papers_square_needs_no_arguments_after_a_csv(name):
    measure, frame = getattr(analysis, name), crossing(600)
    pd.testing.assert_frame_equal(measure(through_csv(frame)), measure(frame))


def test_distances_beyond_the_reach_are_refused():
    with pytest.raises(InputError, match="885 px, beyond the reach of 300"):
        analysis.presence(crossing(1800), reach=300)
    with pytest.raises(InputError, match="Give `reach`"):
        analysis.fit_nets(pd.DataFrame({"wall_distance": [10, 800], "wall_angle": 1, "turn": 0.1}))


def test_smaller_cells_make_more_of_them():
    frame = pd.DataFrame({"x": [5, 15, 25], "y": 5})
    assert analysis.coverage(frame, cell=10)["coverage"].iloc[-1] == approx(3 / 3600)


@pytest.mark.parametrize("keep", [lambda frame: frame, through_csv])
def test_the_zones_of_rules_scale_with_their_arena(keep):
    # Distance is an input as a share of the reach, so the same genomes make the same maps in any square.
    genomes = np.random.default_rng(0).normal(0, 3, (3, 13))
    large, papers = keep(analysis.rule_of(square(1800), genomes)), analysis.rule_of(square(600), genomes)
    for measure in (analysis.diversity, analysis.resemblance):
        pd.testing.assert_frame_equal(measure(large), measure(papers, near=50, far=150), atol=1e-4)


def test_fits_keep_the_arena_of_their_samples():
    rule = analysis.FishRule(0.7, 400).rule(reach=900)
    fish, (net,) = analysis.fit_fish_rule(rule), analysis.fit_nets(rule, most=1)
    assert (fish.strength, fish.length) == approx((0.7, 400), rel=0.01)
    assert fish.rule()["wall_distance"].max() == net.rule()["wall_distance"].max() == 892.5


def test_steps_from_a_long_tank_have_the_papers_reach_but_not_its_cells():
    x = np.arange(100.0, 1700, 10)
    steps = Trail(x, np.full(len(x), 105.0), np.array([0]), Tank("rectangle", (0, 0, 1800, 600))).steps(0.1)
    for frame in (steps, through_csv(steps)):
        assert analysis.presence(frame).query("count > 0")["wall_distance"].tolist() == [105]
    with pytest.raises(InputError, match="Give `reachable`"):
        analysis.coverage(through_csv(steps))
