"""One step of a group, against the model as its specification states it, in float64."""

import numpy as np
import pytest
from pytest import approx

import sspp_mesa as sspp
from tests.reference_model import wrapped

BODY, STRAIGHT = 10.8, np.zeros(60)
QUIET = sspp.preset("hunter", turn_noise=0)


def expected_inputs(poses, hunter, me, reach=np.inf, blind=False):
    places, headings = poses[:, 0] + 1j * poses[:, 1], np.exp(1j * poses[:, 2])
    ways, others = np.delete(places - places[me], me), np.delete(headings, me)
    seen = (abs(ways) < reach) & (not blind)
    weights = seen / (1 + abs(ways / (5 * BODY)) ** 2) ** 2
    centre, heading = (np.average(each, weights=weights) if seen.any() else 0 for each in (ways, others))
    outward, nearest, danger = places[me] - (300 + 300j), ways[abs(ways).argmin()], hunter - places[me]
    near = [
        1 / (1 + ((300 - abs(outward)) / 60) ** 2),
        seen.any() / (1 + abs(nearest) ** 2 / (2 * BODY**2)),
        (abs(danger) < reach) / (1 + abs(danger / (6 * BODY)) ** 2),
    ]
    wall, neighbour, threat = (n * way / abs(way) for n, way in zip(near, (outward, nearest, danger), strict=True))
    cues = np.array([wall, centre / np.hypot(abs(centre), 2 * BODY), heading, neighbour, threat]) / headings[me]
    return np.r_[cues.real, near, cues.imag]


def expected_turn(genome, inputs):
    def squash(z):
        return z / (1 + abs(z))

    incoming, outgoing, bias = genome[:52].reshape(13, 4), genome[52:56], genome[56:]
    own, mirrored = (squash(np.r_[inputs[:8], side * inputs[8:]] @ incoming + bias) @ outgoing for side in (1, -1))
    return 1.5 * squash(0.4 * (own - mirrored))


@pytest.mark.parametrize("settings", [{}, {"blind": True}, {"sense_range": 60}])
def test_cues_and_turns(settings):
    rng = np.random.default_rng(1)
    genomes, poses = rng.normal(0, 1, (9, 60)), rng.uniform([380, 380, -3], [500, 500, 3], (9, 3))
    model = sspp.GroupModel(QUIET, genomes, poses, **settings)
    model.hunter.position = 430, 420
    for me, agent in enumerate(model.particles):
        inputs = expected_inputs(poses, 430 + 420j, me, settings.get("sense_range", np.inf), "blind" in settings)
        assert agent.activations[:13] == approx(inputs, abs=2e-4)
        assert agent.turn == approx(expected_turn(genomes[me], inputs), abs=1e-3)
        apart = np.delete(np.hypot(*(poses[:, :2] - poses[me, :2]).T), me)
        assert agent.cues.crowd == (apart < 4 * BODY).sum()


def test_the_hunter_rests_then_turns_as_far_as_it_can_towards_the_nearest():
    model = sspp.GroupModel(QUIET, STRAIGHT, [[300, 400, 0], [300, 50, 0]], speed=0.01, hunter_speed=1)
    model.hunter.position, model.hunter.heading = (300, 300), 0
    headings = [model.step() or model.hunter.heading for _ in range(36)]
    assert headings[:29] == [0] * 29
    assert headings[29:34] == approx([0.3, 0.6, 0.9, 1.2, 1.5], abs=1e-4)
    assert headings[35] == approx(np.pi / 2, abs=0.01)


@pytest.mark.parametrize(("confusion", "worth"), [(0, 1), (1, 1 / 3)])
def test_a_strike_costs_the_nearest_alone_and_less_in_a_crowd(confusion, worth):
    starts = [[300, 300, 0], [320, 300, 0], [300, 330, 0], [100, 300, 0]]
    model = sspp.GroupModel(QUIET, STRAIGHT, starts, speed=0.01, confusion=confusion, max_steps=50)
    model.hunter.position = 303, 300
    model.run_model()
    assert model.rounds.catches == approx([2 * worth, 0, 0, 0])  # at steps 31 and 46
    assert model.rounds.score == approx([-120 * worth, 0, 0, 0])


def test_overlap_is_paid_for_by_both():
    starts = [[300, 300, 0], [300, 300 + BODY / 4, 0], [300, 100, 0]]
    rounds = sspp.evaluate(QUIET.replace(hunter=False, max_steps=10), STRAIGHT, starts)
    assert rounds.score.ravel() == approx([-2 * 0.75 * 10, -2 * 0.75 * 10, 0], rel=1e-4)


def test_food_goes_to_the_first_and_regrows():
    graze = sspp.preset("graze", turn_noise=0, speed=0.01, max_steps=51)
    food = sspp.evaluate(graze, STRAIGHT, [[305, 305, 0], [325, 325, 0], [105, 305, 0]]).food.ravel()
    assert food == approx([1.5, 0, 1.5], abs=1e-4)


def test_ambushes_fall_by_the_area_nearest_to_each():
    ambush = sspp.preset("ambush", turn_noise=0, speed=0.01, max_steps=4000)
    counts = sspp.evaluate(ambush, STRAIGHT, [[400, 300, np.pi / 2], [500, 300, np.pi / 2]]).ambushes.ravel()
    beyond = (np.arccos(0.5) - 0.5 * np.sqrt(0.75)) / np.pi  # the circle's share past half its radius
    assert counts.sum() == 4000
    assert counts[1] / 4000 == approx(beyond, abs=0.025)


def test_recorded_turns_are_noisy_and_explain_the_headings_away_from_the_wall():
    experiment = sspp.preset("hunter")
    frame = sspp.record(experiment, STRAIGHT, sspp.draw_starts(experiment, 1, 0)[0]).unstack()
    is_free = np.diff(frame.contacts, axis=0) == 0
    assert wrapped(np.diff(frame.heading, axis=0) - frame.turn[:-1].to_numpy())[is_free] == approx(0, abs=1e-5)
    assert frame.turn.to_numpy().std() == approx(0.12, rel=0.05)
    assert np.hypot(np.diff(frame.x, axis=0), np.diff(frame.y, axis=0)) == approx(9, abs=1e-3)
    assert not is_free.all() and np.hypot(frame.x - 300, frame.y - 300).max().max() <= 300
