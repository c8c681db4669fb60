"""Single steps, against values worked out by hand and against the float64 model."""

import numpy as np
import pytest
from numpy import pi
from pytest import approx

import sspp_mesa as sspp
from sspp_mesa.models.wall.kernels.rules import choices
from tests import reference_model as reference

EAST, NORTH, WEST, SOUTH = 0, pi / 2, -pi, -pi / 2
STRAIGHT = np.zeros(13)
REFERENCE = sspp.preset("reference")


def agent(x, y, heading, genome=None, **settings):
    experiment = REFERENCE.replace(**settings)
    genome = np.zeros(experiment.genes) if genome is None else genome
    return sspp.ArenaModel(experiment, genomes=genome, starts=[x, y, heading]).particles[0]


def constant_turn(radians):
    output = radians / 6.28 + 0.5
    return [0] * 12 + [np.log(output / (1 - output))]


@pytest.mark.parametrize(
    ("place", "facing", "wall_on_right", "wall_behind", "wall_on_left"),
    [
        ((300, 10), SOUTH, EAST, NORTH, WEST),
        ((590, 300), EAST, NORTH, WEST, SOUTH),
        ((300, 590), NORTH, WEST, SOUTH, EAST),
        ((10, 300), WEST, SOUTH, EAST, NORTH),
    ],
)
def test_signs_for_four_walls_and_four_headings(place, facing, wall_on_right, wall_behind, wall_on_left):
    agents = [agent(*place, heading) for heading in (facing, wall_on_right, wall_behind, wall_on_left)]
    assert [one.wall_distance for one in agents] == [10] * 4
    assert [one.wall_angle for one in agents] == [0, pi / 2, -pi, -pi / 2]
    assert [one.activations[1] for one in agents] == [0, 0.25, 0.5, 0.75]


@pytest.mark.parametrize("heading", [pi, -pi, np.float32(pi), np.float32(-pi), 3 * pi])
def test_facing_the_west_wall_gives_zero_whatever_the_rounding_of_pi(heading):
    assert agent(10, 300, heading).activations[1] == 0


def test_the_centre_heading_east_gives_one_and_a_quarter():
    assert list(agent(300, 300, EAST).activations[:2]) == [1, 0.25]


@pytest.mark.parametrize(("x", "y", "facing"), [(590, 10, SOUTH), (590, 590, EAST), (10, 590, NORTH), (10, 10, SOUTH)])
def test_ties_go_south_east_north_west(x, y, facing):
    assert agent(x, y, facing).wall_angle == 0


def test_a_positive_turn_goes_left_before_the_move():
    turner = agent(300, 300, EAST, constant_turn(pi / 2))
    turner.step()
    assert (turner.x, turner.y, turner.heading) == approx((300, 350, NORTH), abs=1e-4)


def test_the_largest_turn_is_half_of_6_28():
    assert agent(300, 300, EAST, [0] * 12 + [50]).turn == approx(3.14, abs=1e-6)


@pytest.mark.parametrize(("heading", "cells"), [(EAST, 7), (NORTH, 7), (WEST, 7), (SOUTH, 7)])
def test_going_straight_from_the_centre_lands_on_the_wall_and_dies_next(heading, cells):
    rounds = sspp.evaluate(REFERENCE, [STRAIGHT], [[300, 300, heading]])
    assert (rounds.steps.item(), rounds.cells.item(), rounds.turn_cost.item()) == (6, cells, 0)


def test_the_far_edge_belongs_to_the_last_cell():
    assert sspp.evaluate(REFERENCE.replace(speed=10), [STRAIGHT], [[580, 600, EAST]]).cells.item() == 1


def test_a_fatal_move_neither_scores_nor_costs():
    rounds = sspp.evaluate(sspp.preset("turn-penalty"), [constant_turn(0.3)], [[599, 300, EAST]])
    assert (rounds.score.item(), rounds.steps.item(), rounds.turn_cost.item()) == (1, 0, 0)


@pytest.mark.parametrize(
    ("preset", "score"), [("reference", 4), ("survive", 100), ("turn-penalty", 4 - 0.33 * 100 * (pi / 2) ** 2)]
)
def test_a_square_dance_scores_as_worked_out_by_hand(preset, score):
    rounds = sspp.evaluate(sspp.preset(preset, max_steps=100), [constant_turn(pi / 2)], [[305, 305, EAST]])
    assert rounds.score.item() == approx(score, rel=1e-5)
    assert rounds.coverage.item() == 0.01


@pytest.mark.parametrize("hidden", [1, 2, 3, 4, 5, 6, 32])
def test_single_steps_agree_with_float64(hidden):
    rng = np.random.default_rng(hidden)
    experiment = REFERENCE.replace(hidden=hidden)
    genomes = rng.uniform(-5, 5, (2000, experiment.genes)).astype(np.float32)
    x, y, heading = rng.uniform([60, 60, -pi], [540, 540, pi], (2000, 3)).astype(np.float32).astype(float).T
    frame = sspp.record(experiment, genomes, np.column_stack([x, y, heading]), steps=1)
    distance, angle = reference.sense(x, y, heading)
    turn = reference.turn(genomes, distance, angle)
    assert approx(np.array([distance, angle]), abs=1e-4) == frame.loc[0][["wall_distance", "wall_angle"]].to_numpy().T
    assert frame.loc[0].turn.to_numpy() == approx(turn, abs=3e-5)
    landed = [x + 50 * np.cos(heading + turn), y + 50 * np.sin(heading + turn)]
    assert approx(np.array(landed), abs=2e-3) == frame.loc[1][["x", "y"]].to_numpy().T


@pytest.mark.parametrize("preset", ["reference", "slow"])
def test_population_means_agree_with_float64(preset):
    experiment = sspp.preset(preset, population=1500, generations=8, max_steps=1000, sampling="uniform")
    genomes = sspp.evolve(experiment).population()
    starts = np.random.default_rng(0).uniform([0, 0, -pi], [600, 600, pi], (1500, 3))
    ours = sspp.evaluate(experiment, genomes, starts[:, None])
    exact = reference.rounds(genomes, starts, experiment.speed, 1000)
    assert ours.cells.mean() > 50  # or the comparison would be of agents that die at once
    assert [ours.cells.mean(), ours.steps.mean(), ours.turn_cost.mean()] == approx(np.mean(exact, axis=1), rel=0.02)


def test_asking_a_brain_directly_agrees_with_float64():
    genomes = np.random.default_rng(0).uniform(-5, 5, (3, 13))
    distance, angle = np.meshgrid(np.linspace(0, 300, 17), np.linspace(-3, 3, 18))
    turns, lengths, _ = choices(REFERENCE, genomes, distance, angle)
    for genome, ours in zip(genomes, turns, strict=True):
        exact = reference.turn(np.tile(genome, (distance.size, 1)), distance.ravel(), angle.ravel())
        assert ours.ravel() == approx(exact, abs=3e-5)
    assert (lengths == 50).all()


def test_the_other_angle_inputs():
    assert [agent(590, 300, h, angle_input="behind").activations[1] for h in (EAST, NORTH, WEST)] == [0.5, 0.75, 0]
    rich = {"angle_input": "sincos", "variable_speed": True, "sense_range": 100}
    assert list(agent(590, 300, EAST, **rich).activations[1:3]) == [0.5, 1]
    assert list(agent(590, 300, NORTH, **rich).activations[1:3]) == [1, 0.5]


def test_a_wall_out_of_range_is_sensed_at_the_range_and_behind():
    far = agent(450, 300, EAST, angle_input="sincos", variable_speed=True, sense_range=100)
    assert far.activations[:3] == approx([1 / 3, 0.5, 0])
    assert far.wall_distance == 150


def test_two_outputs_agree_with_float64_and_an_agent_can_freeze():
    rich = {"angle_input": "sincos", "variable_speed": True, "sense_range": 100, "energy_cost": 2, "max_steps": 4}
    genome = np.random.default_rng(0).uniform(-3, 3, 20)
    mover = agent(570, 300, NORTH, genome, **rich)
    steering, throttle = reference.think(genome[None], np.array([[0.1, 1, 0.5]]), outputs=2)[0]
    assert (mover.turn, mover.speed) == approx(((steering - 0.5) * 6.28, 50 * throttle), abs=1e-4)
    half, frozen = np.zeros(20), np.r_[np.zeros(19), -50]
    rounds = sspp.evaluate(REFERENCE.replace(objective="survive", **rich), [half, frozen], [[300, 300, EAST]])
    assert rounds.score[:, 0] == approx([4 - 2 * 4 * 0.25, 4])
    assert rounds.cells[:, 0].tolist() == [4, 1]
