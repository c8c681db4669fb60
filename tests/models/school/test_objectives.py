"""Each objective on a track whose score can be worked out by hand."""

import numpy as np
import pytest
from pytest import approx

import sspp_mesa as sspp
from sspp_mesa.analysis.groups import group_measures
from sspp_mesa.models.school.kernels.recorder import record
from sspp_mesa.models.school.objectives import OBJECTIVES, score_lives
from sspp_mesa.models.school.problem import SchoolProblem, evaluate
from sspp_mesa.models.school.settings import SchoolExperiment
from sspp_mesa.models.school.starts import draw_starts
from sspp_mesa.models.school.track import Track, first_visits, neighbours, pursuer_distance

SAMPLES = np.arange(1, 31)


def abreast(ys=(0, 5), speed=0.2, z=10, headings=0):
    """Fish that swim east side by side for 300 steps."""
    ys = np.array(ys, float)[:, None]
    parts = np.broadcast_arrays(10 * speed * np.arange(31) + 0.5, ys, z, np.reshape(headings, (-1, 1)), speed)
    return Track(*np.array(parts, float)[:, None])


def score(objective, track, **settings):
    return score_lives(track, SchoolExperiment(objective=objective, **settings)).item()


def test_dispersal_and_aggregation_are_the_neighbour_distance():
    assert (score("disperse", abreast((0, 1, 4))), score("aggregate", abreast((0, 1, 4)))) == approx((5 / 3, -5 / 3))


def test_gaussians_peak_at_one_and_see_heading_across_the_wrap():
    assert score("gaussians", abreast((0, 2.5), 0.15)) == approx(1)
    one_width_apart = abreast((0, 4), 0.2, headings=(np.pi - 0.25, 0.25 - np.pi))
    assert score("gaussians", one_width_apart) == approx((1 + 3 * np.exp(-0.5)) / 4, rel=1e-5)


def test_staged_rewards_gathering_first_and_never_goes_back():
    apart = abreast((0, 20), 0.15)
    assert score("staged", apart) == approx(0.5 / (1 + 100 / 10))
    apart.y[0, 1, 0] = 2
    assert score("staged", apart) == approx(0.5 + 0.5 * 3 / 4)


def test_travel_is_progress_times_togetherness():
    assert score("travel", abreast((0, 2, 4, 6, 8), 0.1)) == approx(0.5 / (1 + (2.4 / 5) ** 2))
    assert score("travel", abreast((0, 0, 4, 6, 10))) == approx(0.6**2 / (1 + (3.2 / 5) ** 2))


def test_roundness_costs_a_line_and_spares_a_square():
    line, square = abreast((0, 2, 4, 6)), abreast((0, 0, 2, 2), z=np.array([[9], [11], [9], [11]]))
    assert score("travel", line, roundness=0.4) == approx(0.6 * score("travel", line))
    assert score("travel", square, roundness=0.4) == approx(score("travel", square))


def test_the_follower_gets_no_food():
    assert score("food", abreast((0, 5))) == 1
    assert score("food", abreast((0, 1.5))) == 0.5


def test_risk_and_forage_at_five_bodies_apart():
    alive = np.exp(-SAMPLES * 0.05 / 1.5**2).mean()
    assert (score("risk", abreast()), score("forage", abreast())) == approx((alive, alive))
    touching = np.exp(-SAMPLES * (0.05 / 4 + 0.02)).mean()
    assert score("forage", abreast((0, 0))) == approx(touching / 2)


def test_the_pursuer_leaves_at_step_200():
    away = 0.5 + 2 * SAMPLES - 0.8 * (SAMPLES - 20)
    hazard = 0.02 + np.where(SAMPLES >= 20, 0.06 / (1 + away / 5), 0)
    assert score("pursuit", abreast((0,))) == approx(np.exp(-hazard.cumsum()).mean())


def test_the_pursuer_takes_the_nearest_and_does_not_overshoot():
    x = np.array([[[-9.0] * 3, [1.5] * 3]])
    assert pursuer_distance(x, 0 * x, 1.0)[0] == approx(np.array([[9, 10, 10.5], [1.5, 0.5, 0]]))


@pytest.mark.parametrize(("objective", "factor"), [("travel", 0.1), ("aggregate", 1.9)])
def test_the_surface_lowers_a_score_of_either_sign(objective, factor):
    assert score(objective, abreast(z=19), surface_penalty=0.9) == approx(factor * score(objective, abreast()))


@pytest.mark.parametrize("objective", ["travel", "forage", "pursuit"])
def test_the_objectives_that_school_never_look_at_heading(objective):
    assert score(objective, abreast(headings=(0, 3))) == score(objective, abreast())


def test_food_and_neighbours_equal_brute_force_far_from_the_origin():
    rng = np.random.default_rng(0)
    track = Track(*rng.normal(0, 9, (5, 3, 6, 50)) - 1e9)
    cells = np.floor(np.stack([track.x, track.y], -1) / 2).transpose(0, 2, 1, 3).reshape(3, -1, 2)
    for life, first in zip(cells, first_visits(track.x, track.y), strict=True):
        assert set(np.flatnonzero(first.T)) == set(np.unique(life, axis=0, return_index=True)[1])
    track = track._replace(z=track.z + 1e9)
    apart = np.sqrt(sum((axis[:, :, None] - axis[:, None]) ** 2 for axis in track[:3]))
    assert neighbours(track).distance == approx(np.sort(apart, axis=2)[:, :, 1], abs=1e-4)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("fish", [1, 2, 9])
def test_a_score_is_finite_and_the_same_in_any_batch(objective, fish):
    steps, roundness = 10 if fish == 2 else 250, 0.5 if objective == "travel" else 0
    experiment = SchoolExperiment(objective=objective, max_steps=steps, fish=fish, roundness=roundness)
    genomes, starts = np.random.default_rng(0).random((33, 143)), draw_starts(experiment, 0, 1)
    scores = evaluate(experiment, genomes, starts)
    assert np.isfinite(scores).all()
    assert scores[7] == evaluate(experiment, genomes[7], starts)


def test_a_genomes_score_is_the_mean_over_its_groups():
    experiment = SchoolExperiment(objective="travel", max_steps=100, rounds=2, extra_groups=[8])
    problem, genomes = SchoolProblem(experiment), np.random.default_rng(0).random((3, 143), np.float32)
    starts = problem.draw_starts(np.random.default_rng(1), 3)
    lives = [evaluate(experiment, genomes, group[None]) for group in np.split(starts[0], [5, 10])]
    assert problem.score(genomes, starts) == approx(np.hstack(lives).mean(axis=1))


@pytest.mark.parametrize("fish", [5, 20, 50])
def test_the_hand_written_controller_schools_and_the_gaussians_approve(fish):
    experiment = sspp.preset("gaussians")
    starts = draw_starts(experiment, 0, 4, fish)
    assert group_measures(record(experiment, "hand-written", starts, every=50))["schools"].all()
    assert evaluate(experiment, "hand-written", starts).min() > 0.8


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda x, age: x - 0.2 * age, 0.5),
        (lambda y, z, speed: y + z * speed, 2.5 + 2),
        (lambda neighbour_distance, centre_distance, company: neighbour_distance + centre_distance + company, 8),
        (lambda heading, neighbour_angle: heading * neighbour_angle, -0.5),
        (lambda polarisation: polarisation, np.cos(0.5)),
    ],
)
def test_an_objective_of_ones_own_is_a_mean_over_fish_and_samples(function, expected):
    assert score(sspp.objective(function), abreast(headings=(0, 1))) == approx(expected, abs=1e-5)


def test_dispersal_written_by_a_user_evolves_as_the_built_in_one(tmp_path):
    @sspp.objective
    def apart(neighbour_distance):
        return neighbour_distance

    usual = sspp.preset("disperse", population=32, generations=3, max_steps=100)
    run = sspp.evolve(usual.replace(objective=apart), tmp_path)
    assert np.array_equal(sspp.open_run(tmp_path).population(), sspp.evolve(usual).population())
    model = sspp.SchoolModel(run.experiment, run.champion(), starts=(start := draw_starts(usual, 0, 1)[0]))
    model.run_model()
    assert model.score == sspp.evaluate(run.experiment, run.champion(), start).item()


def test_cells_are_food_and_mistakes_are_named():
    assert score(sspp.objective(lambda: 1, cells=2), abreast((0, 1.5))) == 2
    with pytest.raises(sspp.InputError, match='unknown argument "wall_distance"'):
        SchoolExperiment(objective=sspp.objective(lambda wall_distance: 0))
    with pytest.raises(sspp.InputError, match="gave NaN or infinity"):
        score(sspp.objective(lambda neighbour_distance: neighbour_distance), abreast((0,)))
