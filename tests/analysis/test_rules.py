import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sspp_mesa as sspp
from sspp_mesa import analysis

REFERENCE = sspp.preset("reference")


def steady(*degrees):
    """Genomes that make the same turn everywhere."""
    output = 0.5 + np.radians(degrees) / 6.28
    return np.column_stack([np.zeros((len(degrees), 12)), np.log(output / (1 - output))])


def test_a_rule_is_the_papers_net_at_each_distance_and_angle():
    genome = np.random.default_rng(0).normal(0, 3, 13)
    rule = analysis.rule_of(REFERENCE, genome)
    inputs = np.array([rule["wall_distance"] / 300, rule["wall_angle"] % (2 * np.pi) / (2 * np.pi)])
    hidden = 1 / (1 + np.exp(-(genome[:6].reshape(2, 3).T @ inputs + genome[9:12, None])))
    output = 1 / (1 + np.exp(-(genome[6:9] @ hidden + genome[12])))
    assert rule["turn"].to_numpy() == approx((output - 0.5) * 6.28, abs=1e-3)


@pytest.mark.parametrize(
    ("turns", "mean", "spread"), [((170, -170), 180, 9.99), ((10, 50), 30, 19.90), ((0, 120, -120), None, 81.03)]
)
def test_mean_rules_are_circular(turns, mean, spread):
    for rule in (
        analysis.mean_rule(analysis.rule_of(REFERENCE, steady(*turns))),
        analysis.mean_rule_of(REFERENCE, steady(*turns)),
    ):
        assert np.degrees(rule["spread"].to_numpy()) == approx(spread, abs=0.05)
        assert mean is None or np.degrees(rule["turn"].abs().to_numpy()) == approx(mean, abs=0.05)


def test_the_mean_of_many_chunks_is_the_mean_of_all():
    genomes = steady(*[20] * 200, *[110] * 100)
    rule = analysis.mean_rule_of(REFERENCE, genomes)
    assert set(rule["count"]) == {300}
    assert np.degrees(rule["turn"].to_numpy()) == approx(20 + np.degrees(np.arctan(0.5)), abs=0.05)


def test_the_circular_mean_crosses_180():
    assert np.degrees(analysis.circular_mean(np.radians([175, -165]))) == approx(-175)


def test_the_rule_inferred_from_mesas_frame_is_the_genomes_own():
    model = sspp.ArenaModel(REFERENCE.replace(max_steps=30), genomes=steady(100), starts=[300, 300, 0])
    model.run_model()
    inferred = analysis.inferred_rule(model.datacollector.get_agent_vars_dataframe()).dropna()
    assert inferred["count"].sum() == 31
    assert np.degrees(inferred["turn"].to_numpy()) == approx(100, abs=0.05)


def test_rules_that_part_only_far_from_the_wall_are_diverse_only_there():
    grid = analysis.FishRule().rule()
    far = grid["wall_distance"] > 150
    rules = pd.concat([grid.assign(genome=k, turn=np.radians(turn) * far) for k, turn in enumerate((0, 80, -80))])
    spread = analysis.diversity(rules).set_index("zone")["spread"]
    assert spread.to_dict() == approx(
        {"near": 0, "facing": 0, "far": np.sqrt(2 - 2 * (1 + 2 * np.cos(np.radians(80))) / 3)}
    )
    table = analysis.resemblance(rules)
    assert np.degrees(table[["difference", "near", "far"]].to_numpy()[1]) == approx([40, 0, 80])
    assert table["resembles"].tolist() == [True, False, False]


def test_equally_good_is_within_five_per_cent_of_the_best_of_either_sign():
    assert analysis.equally_good(pd.DataFrame({"score": [94, 96, 100]})).index.tolist() == [2, 1]
    assert analysis.equally_good(pd.DataFrame({"score": [-106, -104, -100]})).index.tolist() == [2, 1]
