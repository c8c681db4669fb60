"""Neighbours: cases worked by hand, and simulated groups whose rule is known."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy import pi
from pytest import approx

from sspp_mesa import InputError
from sspp_mesa.analysis import (
    chance_order,
    group_order,
    neighbour_density,
    neighbour_pairs,
    neighbour_responses,
    neighbour_turns,
)

TANK, ZONE, SPEED = 8.0, 3.0, 0.4  # the wall acts within ZONE of it


@cache
def swim(attraction=0.0, alignment=0.0, tank=None, groups=40, animals=6, steps=400, seed=0):
    """Each animal turns by attraction sin(bearing) + alignment sin(relative heading), noise, and any wall."""
    rng = np.random.default_rng(seed)
    place = rng.uniform(-4, 4, (groups, animals)) + 1j * rng.uniform(-4, 4, (groups, animals))
    heading, states = rng.uniform(-pi, pi, place.shape), []
    for _ in range(steps):
        states.append((place.real, place.imag, heading, (tank or np.inf) - abs(place)))
        gaps = abs(place[:, None] - place[..., None]) + np.diag(np.full(animals, np.inf))
        other = np.arange(groups)[:, None], gaps.argmin(axis=-1)
        turn = attraction * np.sin(np.angle(place[other] - place) - heading)
        turn += alignment * np.sin(heading[other] - heading) + rng.normal(0, 0.1, place.shape)
        if tank:
            outward = np.angle(np.exp(1j * (heading - np.angle(place))))
            turn += 0.8 * np.clip(1 - (tank - abs(place)) / ZONE, 0, None) * np.sign(outward) * (abs(outward) < 1.8)
        heading = heading + turn
        place = place + SPEED * np.exp(1j * heading)
    index = pd.MultiIndex.from_product(
        [range(steps), range(groups), range(animals)], names=["Step", "group", "AgentID"]
    )
    return pd.DataFrame(np.moveaxis(states, 1, -1).reshape(-1, 4), index, ["x", "y", "heading", "wall_distance"])


def frame(rows, columns=("Step", "AgentID", "x", "y", "heading")):
    return pd.DataFrame(rows, columns=list(columns))


def school(rule, correlation=0.8, rows=100_000):
    """Pairs in which the relative heading is small, and follows the bearing."""
    rng = np.random.default_rng(1)
    distance, bearing = rng.uniform(0, 4, rows), rng.uniform(-pi, pi, rows)
    relative = 0.3 * (correlation * 2**0.5 * np.sin(bearing) + (1 - correlation**2) ** 0.5 * rng.normal(size=rows))
    turn = rule(distance, bearing, relative) + rng.normal(0, 0.05, rows)
    place = {"ahead": distance * np.cos(bearing), "left": distance * np.sin(bearing)}
    return pd.DataFrame({"distance": distance, "bearing": bearing, "relative_heading": relative, "turn": turn, **place})


def assert_recovers(table, attraction, alignment):
    """Every ring is within four standard errors of the truth, and they are small enough to mean something."""
    truth = table["part"].map({"attraction": attraction, "alignment": alignment})
    assert (abs(table["strength"] - truth) < 4 * table["error"]).all()
    assert table["error"].max() < 0.015


def test_heading_north_a_neighbour_to_the_west_is_on_the_left():
    record = frame([(0, "a", 0, 0, pi / 2), (0, "b", -6, 8, pi), (0, "c", 50, 0, 0), (1, "a", 0, 1, pi / 2 + 0.1)])
    pair = neighbour_pairs(record, body=2).iloc[0]
    names = ["distance", "ahead", "left", "bearing", "relative_heading", "turn"]
    assert list(pair[names]) == approx([5, 4, 3, np.arctan(3 / 4), pi / 2, 0.1])


def test_a_turn_goes_the_short_way_and_never_spans_a_gap():
    steps = {0: 3.1, 10: -3.1, 20: -3.0, 40: 0.0}
    record = frame([(step, animal, animal, 0, heading) for step, heading in steps.items() for animal in (0, 1)])
    turns = neighbour_pairs(record).query("AgentID == 0")["turn"]
    assert list(turns) == approx([2 * pi - 6.2, 0.1, np.nan, np.nan], nan_ok=True)


def test_a_still_animal_is_a_neighbour_with_no_heading():
    walker = [(step, 0, *place) for step, place in enumerate([(0, 0), (1, 0), (1, 1)])]
    record = frame(walker + [(step, 1, 3, 0.01 * step) for step in range(3)], ("Step", "AgentID", "x", "y"))
    pairs = neighbour_pairs(record, still=0.05)
    assert list(pairs["AgentID"]) == [0, 0]
    assert list(pairs.loc[0, ["ahead", "turn"]]) == approx([2, pi / 2])
    assert pairs["relative_heading"].isna().all()


@pytest.mark.parametrize("animals", [5, 450])
@pytest.mark.parametrize("shuffle", [None, "time", "group"])
def test_the_neighbour_is_the_closest_other_animal_of_the_partner_moment(animals, shuffle):
    place = np.random.default_rng(2).normal(size=(2, 4, animals, 2))
    index = pd.MultiIndex.from_product(map(range, place.shape[:3]), names=["group", "Step", "AgentID"])
    record = pd.DataFrame(place.reshape(-1, 2), index, ["x", "y"]).assign(heading=0.0).sample(frac=1, random_state=0)
    partners = {None: place, "time": place[:, [2, 3, 0, 1]], "group": place[::-1]}[shuffle]
    gaps = np.linalg.norm(place[:, :, :, None] - partners[:, :, None], axis=-1) + np.diag(np.full(animals, np.inf))
    assert np.allclose(neighbour_pairs(record, shuffle=shuffle)["distance"], gaps.min(axis=-1).ravel())


RULES = {"attraction": (0.15, 0), "alignment": (0, 0.3), "both": (0.15, 0.3), "repulsion": (-0.15, 0), "none": (0, 0)}


@pytest.mark.parametrize("rule", RULES)
def test_the_rule_is_recovered_in_a_tank_away_from_its_wall(rule):
    pairs = neighbour_pairs(swim(*RULES[rule], TANK), wall=ZONE)
    assert_recovers(neighbour_responses(pairs, reach=4, bins=4), *RULES[rule])


def test_the_rule_is_recovered_in_a_polarised_school_in_open_water():
    record = swim(0.1, 0.5, animals=3)
    assert group_order(record)["polarisation"].median() > 0.9
    assert_recovers(neighbour_responses(neighbour_pairs(record), bins=4), 0.1, 0.5)


def test_the_rule_is_recovered_from_tracks_in_mm_with_losses_and_no_heading():
    tracks = 30 * swim(0.15, 0.3, animals=2, groups=120)[["x", "y"]].sample(frac=0.9, random_state=3)
    assert_recovers(neighbour_responses(neighbour_pairs(tracks, body=30), reach=2, bins=3), 0.15, 0.3)


@pytest.mark.parametrize("shuffle", ["time", "group"])
def test_animals_that_only_avoid_the_wall_show_nothing_beyond_their_null(shuffle):
    record = swim(tank=5.0)
    pairs, null = neighbour_pairs(record), neighbour_pairs(record, shuffle=shuffle)
    table = neighbour_responses(pairs, null, bins=5)
    assert (abs(table["strength"]) > 8 * table["error"]).any()  # the wall alone does look like a response
    assert (abs(table["strength"] - table["null_strength"]) < 4 * np.hypot(table["error"], table["null_error"])).all()
    density = neighbour_density(pairs, null, bins=4)
    assert abs(density["density"] - density["null_density"]).max() < 0.1 * density["density"].max()


def test_shuffled_partners_lose_a_real_attraction():
    null = neighbour_pairs(swim(0.15, 0, TANK), wall=ZONE, shuffle="time")
    assert abs(neighbour_responses(null, reach=3, bins=1)["strength"]).max() < 0.15 / 5


@pytest.mark.parametrize(
    ("rule", "attraction", "alignment"),
    [
        (lambda d, b, r: 0.2 * np.sin(b), 0.2, 0),
        (lambda d, b, r: 0.3 * np.sin(r) + 0.05, 0, 0.3),
        (lambda d, b, r: 0.1 * np.sign(b), 0.4 / pi, 0),  # a square wave's first Fourier term
        (lambda d, b, r: 0.05 * b, 0.1, 0),  # a sawtooth's
        (lambda d, b, r: 0.1 * np.sin(b) * (abs(b) < 2.5), 0.1 * (2.5 - np.sin(5) / 2) / pi, 0),
        (lambda d, b, r: 0.3 * np.sin(r) * (1 + np.cos(b)), 0, 0.3),
    ],
    ids=[
        "attraction",
        "alignment with a bias",
        "fixed turn",
        "turn in proportion",
        "blind behind",
        "alignment to those ahead",
    ],
)
def test_correlated_angles_do_not_leak_one_part_into_the_other(rule, attraction, alignment):
    assert_recovers(neighbour_responses(school(rule), reach=4, bins=2), attraction, alignment)


def test_the_curve_follows_repulsion_near_and_attraction_far():
    table = neighbour_responses(school(lambda d, b, r: 0.1 * (d - 2) * np.sin(b), rows=400_000), reach=4, bins=4)
    assert list(table["strength"][:4]) == approx([-0.15, -0.05, 0.05, 0.15], abs=0.005)


def test_parts_that_cannot_be_told_apart_have_no_strength():
    pairs = school(lambda d, b, r: 0.2 * np.sin(b), rows=5000)
    assert neighbour_responses(pairs.assign(relative_heading=pairs["bearing"]))["strength"].isna().all()


def test_the_maps_of_the_parts_recover_both_terms_of_the_rule():
    pairs = school(lambda d, b, r: 0.2 * np.sin(b) + 0.3 * np.sin(r))
    pull = neighbour_turns(pairs, over=("bearing", "distance"), part="attraction", reach=4).query("count > 200")
    match = neighbour_turns(pairs, over=("bearing", "relative_heading"), part="alignment", bins=60).query("count > 400")
    assert min(len(pull), len(match)) > 100
    assert np.allclose(pull["turn"], 0.2 * np.sin(pull["bearing"]), atol=0.02)
    assert np.allclose(match["turn"], 0.3 * np.sin(match["relative_heading"]), atol=0.02)


def test_maps_count_and_average_in_the_right_cell():
    pairs = pd.DataFrame({"left": [1, 1, -1, 9], "ahead": [-1, -1, 1, 0], "turn": [0.1, 0.3, np.nan, 1]})
    turns = neighbour_turns(pairs, reach=4, bins=2).set_index(["left", "ahead"])
    assert turns["turn"].dropna().to_dict() == approx({(2, -2): 0.2})
    assert list(neighbour_density(pairs, reach=4, bins=2)["density"]) == approx([0, 1 / 64, 2 / 64, 0])


def test_lone_animals_and_empty_records_have_no_pairs():
    lone = frame([(0, 0, 0, 0, 0), (1, 0, 1, 0, 0)])
    for record in lone, lone[:0]:
        for shuffle in None, "time":
            assert neighbour_pairs(record, shuffle=shuffle).empty
    with pytest.raises(InputError, match="a neighbour"):
        neighbour_turns(neighbour_pairs(lone))
    assert neighbour_responses(neighbour_pairs(lone), reach=1)["strength"].isna().all()


TWO = frame([(0, 0, 0, 0, 0), (0, 1, 1, 0, 0)])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: neighbour_pairs(TWO.drop(columns="y")), "no y"),
        (lambda: neighbour_pairs(TWO.assign(x="far")), "numbers"),
        (lambda: neighbour_pairs(TWO, body=0), "body"),
        (lambda: neighbour_pairs(TWO, wall=1), "wall_distance"),
        (lambda: neighbour_pairs(TWO, shuffle="group"), "two groups"),
        (lambda: neighbour_pairs(TWO, shuffle="time"), "two steps"),
        (lambda: neighbour_pairs(TWO, shuffle=True), "shuffle"),
        (lambda: neighbour_turns(TWO), "distance"),
        (lambda: neighbour_turns(neighbour_pairs(TWO), "time"), "null"),
        (lambda: neighbour_turns(neighbour_pairs(TWO), over=("left", "left")), "over"),
        (lambda: neighbour_turns(neighbour_pairs(TWO), part="atraction"), '"attraction"'),
        (lambda: neighbour_density(neighbour_pairs(TWO), reach=-1), "reach"),
        (lambda: neighbour_responses(neighbour_pairs(TWO), bins=0), "bins"),
        (lambda: chance_order([3, 0]), "whole numbers"),
        (lambda: chance_order(2.5), "whole numbers"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_chance_levels_with_closed_forms():
    levels = chance_order([5000, 1, 2, 2])
    assert list(levels.loc[1]) == [1, 1, 0, 0]
    assert list(levels.loc[2])[:3] == approx([2 / pi, np.cos(pi / 40), 4 / pi**2], abs=1e-4)
    rayleigh_and_normal = np.array([pi**0.5 / 2, np.log(20) ** 0.5, pi**-0.5, 1.95996 / 2**0.5]) / 5000**0.5
    assert list(levels.loc[5000]) == approx(rayleigh_and_normal, rel=1e-3)


@pytest.mark.parametrize("animals", [2, 3, 12, 50])
def test_chance_levels_are_what_group_order_finds_for_random_headings(animals):
    steps = 4000
    index = pd.MultiIndex.from_product([range(steps), range(animals)], names=["Step", "AgentID"])
    record = pd.DataFrame(np.random.default_rng(4).uniform(-pi, pi, (len(index), 3)), index, ["x", "y", "heading"])
    order = group_order(record, least=2).join(chance_order(animals), on="animals")
    for name in "polarisation", "milling":
        assert order[name].mean() == approx(order[f"chance_{name}"].mean(), abs=4 * order[name].sem())
        assert (order[name] > order[f"chance_{name}_95"]).mean() == approx(0.05, abs=4 * (0.05 * 0.95 / steps) ** 0.5)
