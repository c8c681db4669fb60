import numpy as np
import pandas as pd
import pytest
from pytest import approx

from sspp_mesa import analysis
from sspp_mesa.errors import InputError


def circle(radius, steps=72, clockwise=False):
    """Once round a circle about the middle of a tank of radius 300."""
    sign = -1 if clockwise else 1
    bearing = sign * np.arange(steps) * 2 * np.pi / steps
    place = {"x": 300 + radius * np.cos(bearing), "y": 300 + radius * np.sin(bearing)}
    # Arriving along a chord, the heading is half a turn short of the tangent.
    senses = {"wall_distance": 300.0 - radius, "wall_angle": sign * (np.pi / 2 - np.pi / steps)}
    return pd.DataFrame(place | senses | {"turn": sign * 2 * np.pi / steps})


def test_a_circle_shows_one_cell_of_a_rule_and_leaves_the_rest_empty():
    rule = analysis.inferred_rule(circle(275)).dropna()
    assert len(rule) == 1
    cell = rule.iloc[0]
    assert (cell.wall_distance, cell["count"]) == (25, 72)
    assert np.degrees([cell.wall_angle, cell.turn, cell.spread]) == approx([85, 5, 0], abs=1e-4)


def test_inferred_turns_either_side_of_180_average_to_a_u_turn():
    frame = pd.DataFrame({"wall_distance": 5.0, "wall_angle": 0.1, "turn": np.radians([170, -170])})
    cell = analysis.inferred_rule(frame).dropna().iloc[0]
    assert abs(cell.turn) == approx(np.pi)
    assert cell.spread == approx(2 * np.sin(np.radians(5)))


def test_presence_shares_follow_time_spent_and_keep_the_very_centre():
    frame = pd.concat([circle(275, 60), circle(0, 20, clockwise=True)])
    seen = analysis.presence(frame).query("count > 0")
    assert seen[["wall_distance", "share"]].to_numpy().tolist() == [[25, 0.75], [295, 0.25]]
    assert np.sign(seen["wall_angle"]).tolist() == [1, -1]


def test_an_angle_given_from_0_to_360_lands_where_its_signed_twin_does():
    frame = circle(275, clockwise=True)
    assert analysis.presence(frame.assign(wall_angle=frame["wall_angle"] + 2 * np.pi)).equals(analysis.presence(frame))


def test_wall_following_tells_a_rim_circle_from_an_inner_one_and_from_bouncing():
    bouncing = pd.DataFrame({"wall_distance": [10.0, 60.0], "wall_angle": [0.1, -3.0]})
    paths = {"rim": circle(275), "back": circle(275, clockwise=True), "inner": circle(50), "bounce": bouncing}
    table = analysis.wall_following(pd.concat(paths, names=["individual"])).set_index("individual")
    assert table["following"].to_dict() == {"rim": 1, "back": 1, "inner": 0, "bounce": 0}
    assert table["edge_share"].to_dict() == {"rim": 1, "back": 1, "inner": 0, "bounce": 1}
    assert table.loc[["rim", "back", "bounce"], "handedness"].tolist() == [1, -1, 0]
    assert table.loc["inner", "wall_distance"] == 250


def test_a_life_that_has_ended_keeps_its_coverage():
    frame = pd.DataFrame({"AgentID": [1, 2, 1, 2, 1], "cells": [1, 1, 2, 2, 3]})
    table = analysis.coverage(frame, reachable=10)
    assert table["coverage"].tolist() == approx([0.1, 0.2, 0.25])
    assert table["alive"].tolist() == [1, 1, 0.5]


def test_coverage_counts_cells_from_positions_and_not_returns_or_gaps():
    frame = pd.DataFrame({"x": [5, 35, 5, np.nan, 65], "y": 5.0})
    assert analysis.coverage(frame)["cells"].tolist() == [1, 2, 2, 2, 3]


def test_tables_of_chunks_pool_to_the_table_of_the_whole():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        rng.uniform([0, -3, -3], [300, 3, 3], (3000, 3)), columns=["wall_distance", "wall_angle", "turn"]
    )
    for measure in (analysis.presence, analysis.turn_sizes, analysis.signed_turns, analysis.small_turns):
        parts = pd.concat([measure(frame[:700]).assign(chunk=0), measure(frame[700:]).assign(chunk=1)])
        pd.testing.assert_frame_equal(analysis.pool_counts(parts, "chunk"), measure(frame))
    parts = pd.concat([analysis.inferred_rule(frame[:700]), analysis.inferred_rule(frame[700:])])
    pd.testing.assert_frame_equal(analysis.mean_rule(parts), analysis.inferred_rule(frame), atol=1e-6)


@pytest.mark.parametrize(
    "name", ["inferred_rule", "presence", "turn_sizes", "signed_turns", "small_turns", "wall_following", "coverage"]
)
def test_an_empty_record_gives_an_empty_table_and_a_wrong_one_is_refused(name):
    table = getattr(analysis, name)(circle(100)[:0])
    assert table.empty or table["count" if "count" in table else "steps"].sum() == 0
    with pytest.raises(InputError, match="has no column"):
        getattr(analysis, name)(pd.DataFrame({"other": [1.0]}))
