import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sspp_mesa as sspp
from sspp_mesa import analysis
from sspp_mesa.analysis.fits import shipped_fish_nets


def samples(count, seed, noise=0.0):
    rng = np.random.default_rng(seed)
    distance, angle = rng.uniform(0, 300, count), rng.uniform(-np.pi, np.pi, count)
    turn = 0.7 * np.sin(angle) * np.exp(-((distance / 100) ** 2)) + rng.normal(0, noise, count)
    return pd.DataFrame({"wall_distance": distance, "wall_angle": angle, "turn": turn})


def test_the_fish_turns_left_from_a_wall_on_its_right_and_less_further_off():
    assert analysis.FishRule().predict([0, 72], np.pi / 2) == approx([1, 1 / np.e])


@pytest.mark.parametrize(("count", "noise"), [(100, 0), (50_000, 0.3)])
def test_equation_2_1_is_recovered_from_scattered_samples(count, noise):
    fit = analysis.fit_fish_rule(samples(count, 0, noise))
    assert (fit.strength, fit.length) == approx((0.7, 100), rel=0.03)
    assert analysis.r_squared(fit, samples(500, 1)) > 0.995


def test_the_fish_rule_needs_three_neurons():
    table = analysis.cognitive_difficulty(most=4)
    assert table["r_squared"][:3].tolist() == approx([0.39, 0.72, 0.95], abs=0.01)  # from a separate prototype
    assert table["sufficient"].tolist() == [False, False, True, True]
    assert table["r_squared"].is_monotonic_increasing


def test_the_shipped_nets_fit_the_fish_rule_as_well_as_a_search_does():
    table = analysis.judge_nets(shipped_fish_nets(), analysis.FishRule().rule())
    assert table["r_squared"].tolist() == approx(analysis.cognitive_difficulty()["r_squared"].tolist(), abs=0.003)


@pytest.mark.parametrize("seed", range(10))
def test_any_seed_finds_the_best_fit_of_four_neurons_to_the_fish_rule(seed):
    best = [0.3912, 0.7221, 0.9508, 0.9937]  # from a separate search of many converged random starts
    assert analysis.cognitive_difficulty(most=4, seed=seed)["r_squared"].tolist() == approx(best, abs=3e-4)


def test_more_neurons_never_fit_a_mean_rule_worse():
    run = sspp.shipped_run("reference")
    rule = analysis.mean_rule_of(run.experiment, np.concatenate([run.champions(trial) for trial in run.trials]))
    assert analysis.cognitive_difficulty(rule)["r_squared"].is_monotonic_increasing


def test_rows_that_count_for_nothing_do_not_sway_a_fit():
    ignored = samples(500, 1).assign(turn=2.0, count=0)
    nets = analysis.fit_nets(pd.concat([samples(500, 0).assign(count=1), ignored]), most=1)
    assert nets[0].genome == approx(analysis.fit_nets(samples(500, 0), most=1)[0].genome)


@pytest.mark.parametrize("count", [1, 1000])
def test_one_state_is_fitted_by_its_own_turn(count):
    state = pd.DataFrame({"wall_distance": [10.0] * count, "wall_angle": 1.0, "turn": 0.5})
    assert analysis.fit_nets(state, most=2)[-1].predict(10, 1) == approx(0.5, abs=1e-3)


def test_one_neuron_fits_a_rule_that_one_neuron_made():
    rule = analysis.rule_of(sspp.preset("reference"), [8, 0, 0, -3, 0, 0, 4, 0, 0, -2, 0, 0, -2])
    assert analysis.cognitive_difficulty(rule, most=1).loc[0, "r_squared"] > 0.999


def test_a_fitted_net_makes_the_same_turns_in_the_wall_model():
    net = analysis.fit_nets(samples(300, 0), most=3, restarts=2)[-1]
    in_model = analysis.rule_of(sspp.preset("reference"), net.genome)
    assert in_model["turn"].to_numpy() == approx(net.rule()["turn"].to_numpy(), abs=0.02)


def test_a_rule_that_never_varies_has_no_r_squared():
    assert np.isnan(analysis.r_squared(analysis.FishRule(), samples(10, 0).assign(turn=0.3)))


def test_samples_with_no_turn_are_refused():
    with pytest.raises(sspp.InputError, match="no turn to fit"):
        analysis.fit_nets(samples(10, 0).assign(turn=np.nan))
