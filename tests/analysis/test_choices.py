import numpy as np
import pandas as pd
import pytest
from pytest import approx

from sspp_mesa.analysis.choices import CONTACTS, TURNS, Body, choices_of, likelihood, likelihood_of_weights
from sspp_mesa.geometry.arenas import build_arena
from sspp_mesa.tracks.simulation import random_walks
from sspp_mesa.tracks.steps import turns
from sspp_mesa.tracks.tanks import Tank

SQUARE = build_arena("square", 600.0)
EVERY_TURN = np.radians(np.arange(-180, 180, 0.5))


def body(contacts):
    """With turns of SD 0.35."""
    return Body(np.array([2.12, 2.12, 2.12, 0, 0, 0, *contacts]))


def only(contact):
    return body([0 if each == contact else -20 for each in CONTACTS])


def by_the_east_wall(distance, degrees):
    steps = {"x": 600.0 - distance, "y": 300.0, "heading": np.radians(degrees), "turn": EVERY_TURN, "length": 30.0}
    return choices_of(pd.DataFrame(steps).assign(wall_distance=distance), [SQUARE], np.zeros(720, int))


@pytest.mark.parametrize("contact", CONTACTS)
@pytest.mark.parametrize(("distance", "degrees"), [(100, 0), (15, 40), (5, 90)])
def test_the_chances_of_all_turns_sum_to_one(contact, distance, degrees):
    density = np.exp(likelihood(by_the_east_wall(distance, degrees), only(contact), np.full(720, 0.1)).log)
    assert density.mean() * 2 * np.pi == approx(1, abs=0.01)


@pytest.mark.parametrize(("contact", "likeliest"), [("draw again", 44), ("slide", 40), ("bounce", 140)])
def test_the_likeliest_turn_half_a_step_from_the_wall_and_heading_20_degrees_into_it(contact, likeliest):
    logs = likelihood(by_the_east_wall(15, 20), only(contact), np.zeros(720)).log
    # A step stays inside from a heading of 60°, and the mirrored heading is 160°.
    assert np.degrees(EVERY_TURN[logs.argmax()]) == approx(likeliest, abs=4)


def test_the_slopes_are_those_of_the_likelihood():
    choices, mean = by_the_east_wall(15, 50), np.full(720, 0.13)
    values = np.array([3.5, 2, 0, 0.5, 0, -1, 0.3, 0, -0.2])
    found = likelihood(choices, Body(values), mean)

    def slope(along_body, along_mean):
        up, down = (likelihood(choices, Body(values + e * along_body), mean + e * along_mean) for e in (0.01, -0.01))
        return (up.log - down.log) / 0.02

    assert found.along_mean == approx(slope(0, 1), abs=0.05)
    assert found.along_body == approx(np.array([slope(axis, 0) for axis in np.eye(9)]), abs=0.01)


@pytest.mark.parametrize("contact", CONTACTS)
@pytest.mark.parametrize("tank", [Tank("circle", (300, 300, 300)), Tank("polygon", (0, 0, 900, 0, 400, 800))])
def test_a_walkers_own_way_of_meeting_the_wall_is_the_likeliest(contact, tank):
    walks = random_walks(tank, 30, np.full(20, 0.35), 60, np.random.default_rng(0), contact=contact).ravel()
    steps = turns(walks.real, walks.imag, (np.arange(1200.0), np.arange(1200) // 60))
    steps["wall_distance"] = tank.closest_wall(steps["x"].to_numpy(), steps["y"].to_numpy(), False)[0]
    choices = choices_of(steps, [tank.model_arena], np.zeros(len(steps), int))
    assert max(CONTACTS, key=lambda each: likelihood(choices, only(each), np.zeros(len(steps))).log.sum()) == contact


@pytest.mark.parametrize("contact", CONTACTS)
def test_weights_that_are_the_body_give_its_likelihood_and_any_others_sum_to_one(contact):
    choices, spread = by_the_east_wall(15, 40), only(contact)
    options = np.column_stack([np.tile(TURNS, (720, 1)), EVERY_TURN])
    weights = spread.density(options.ravel())[0].reshape(options.shape)
    plain, tilted = (
        likelihood_of_weights(choices, spread.contacts, 7 * weights * np.exp(tilt * np.sin(options))).log
        for tilt in (0, 2)
    )
    assert plain == approx(likelihood(choices, spread, np.zeros(720)).log, abs=1e-3)
    assert np.exp(tilted).mean() * 2 * np.pi == approx(1, abs=0.01)
    assert np.abs(tilted - plain).max() > 0.5
