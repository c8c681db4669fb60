"""The rungs and the twin, against values worked out by hand and against independent walkers."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmarks.recovery import CIRCLE, RECTANGLE, recovered
from sspp_mesa.analysis.choices import CONTACTS, Body
from sspp_mesa.analysis.portraits import distance_between, portrait
from sspp_mesa.animals.inference.foresight import foresight_in
from sspp_mesa.animals.inference.goal import noise_of, turn_cost
from sspp_mesa.animals.inference.grid import DISTANCES, SHAPE
from sspp_mesa.animals.inference.particles import noise_scores, particle_scores
from sspp_mesa.animals.inference.rungs import Equation, Goal, NoWallSense, Survive
from sspp_mesa.animals.inference.subjects import situations_of
from sspp_mesa.animals.inference.walking import Policy, walk
from sspp_mesa.tracks.scenes import Trail
from sspp_mesa.tracks.simulation import random_walks
from sspp_mesa.tracks.tanks import Tank

RING = Tank("ring", (900, 900, 300, 900))


def normal(spread, contact="draw again"):
    sharpness = 1 / (spread**2 - np.radians(3) ** 2)  # a body is never finer than its choices
    return Body(np.array([*np.log([sharpness] * 3), 0, 0, 0, *(0 if each == contact else -30 for each in CONTACTS)]))


def walked(tank, contact, walkers=1, steps=600):
    paths = random_walks(tank, 30.001, np.full(walkers, 0.35), steps, np.random.default_rng(0), contact=contact)[
        :, 100:
    ]
    return Trail(paths.real.ravel(), paths.imag.ravel(), np.arange(walkers) * paths.shape[1], tank).steps(0.1)


@pytest.fixture(scope="module")
def seen():
    return situations_of([(walked(CIRCLE, "slide").assign(group=""), CIRCLE)], 0.1)


def test_a_little_foresight_costs_the_log_of_the_share_of_headings_that_stay_inside():
    any_heading = Body(np.array([-20, -20, -20, 0, 0, 0, 0, 0, 0.0]))
    worth = foresight_in(CIRCLE.model_arena, 30.0).worth(any_heading, 0.001, np.zeros(8))[0].reshape(SHAPE)
    radius = 1 - DISTANCES[5]  # by the cosine rule, a step of 0.1 leaves within this angle of straight out
    blocked = np.arccos((1 - radius**2 - 0.01) / (0.2 * radius)) / np.pi
    assert worth[5] - worth[-1] == approx(0.001 * np.log(1 - blocked), rel=0.02)


def test_with_no_foresight_a_place_is_worth_its_reward():
    reward = np.array([0, 3, 2, 1, 0, -1, 0, 1.0])
    worth = foresight_in(RECTANGLE.model_arena, 30.0).worth(normal(0.3), 0, reward)[0].reshape(SHAPE)
    assert worth[:, 17] == approx(np.interp(DISTANCES, [0, 0.03, 0.07, 0.12, 0.2, 0.4, 1], reward[1:]), abs=1e-6)


@pytest.mark.parametrize("rung", [NoWallSense(), Equation(), Survive(), Goal()], ids=lambda rung: type(rung).__name__)
def test_each_rungs_slopes_are_those_of_its_likelihood(rung, seen):
    centre = np.append(Body.guess(seen.choices.turn).values, rung.centre)
    values = centre + np.random.default_rng(1).normal(0, 0.4, len(centre))
    nudged = [
        [rung.scores(values + way * nudge, seen)[0].sum() for way in (1, -1)] for nudge in np.eye(len(values)) / 50
    ]
    assert rung.scores(values, seen)[1].sum(axis=1) == approx(np.diff(nudged)[:, 0] * -25, rel=0.03, abs=0.3)


def test_a_particles_slopes_are_those_of_its_likelihood_and_far_from_the_wall_those_of_its_noise(seen):
    def scores(mean, log_width, tails):
        return particle_scores(seen, np.full(len(seen), mean, "f"), np.full(len(seen), np.exp(log_width), "f"), tails)

    values, far = np.array([0.05, -1.5, 0.4]), seen.sensed[0] > 40
    nudged = [scores(*values + nudge)[0].sum() - scores(*values - nudge)[0].sum() for nudge in np.eye(3) / 100]
    assert scores(*values)[1].sum(axis=1) == approx(np.array(nudged) * 50, rel=0.01)
    known = noise_scores(seen.choices.turn[far] - 0.05, np.full(far.sum(), np.exp(-1.5)), 0.4)
    assert np.median(np.abs(scores(*values)[1][:, far] - known) / known.std(axis=1, keepdims=True)) < 0.03


def test_a_normal_body_is_noise_with_no_tails_whose_turns_cost_half_their_precision():
    assert noise_of(normal(0.2)) == approx({"turn_noise": 0.2, "turn_tails": 0}, abs=0.02)
    assert turn_cost(normal(0.2)) == approx(0.5 / 0.2**2, rel=0.03)


@pytest.mark.parametrize(("tank", "contact"), [(CIRCLE, "draw again"), (CIRCLE, "bounce"), (RING, "slide")])
def test_a_free_run_is_like_walkers_that_do_the_same_at_the_wall_and_unlike_others(tank, contact):
    path = walk(Policy(normal(0.35, contact)), tank.model_arena, 30, 20_000, np.random.default_rng(0))
    assert np.hypot(np.diff(path["x"]), np.diff(path["y"])) == approx(30, abs=1e-3)
    assert tank.closest_wall(path["x"].to_numpy(), path["y"].to_numpy(), False)[0].min() > -0.01
    other = "slide" if contact == "bounce" else "bounce"
    same, unlike = (
        distance_between(portrait(path), portrait(walked(tank, each, 200, 200))) for each in (contact, other)
    )
    assert same < 0.05 and unlike > 0.1


@pytest.mark.parametrize("kind", ["slide", "bounce", "equation 2.1", "looks ahead", "values a band"])
def test_a_tracked_animal_of_known_kind_gets_its_own_rung(kind):
    """On one development seed each. `python -m benchmarks.recovery` measures how often this holds."""
    row = recovered(kind, 0)
    assert row["verdict"] == row["truth"]
    assert kind != "values a band" or row["correlation"] > 0.7


def test_a_long_path_is_thinned_evenly_and_pooled_animals_count_alike():
    long, short = (walked(CIRCLE, "bounce", walkers, 1102).assign(group=walkers) for walkers in (9, 3))
    steps = situations_of([(long, CIRCLE), (short, CIRCLE)], 0.1, most=4000).steps
    assert steps["group"].value_counts().tolist() == approx([2000, 2000], abs=100)
    assert steps.groupby("group")["piece"].nunique().to_dict() == {9: 9, 3: 3}
    assert pd.crosstab(steps["group"], steps["block"] % 2).to_numpy() == approx(1000, abs=100)
