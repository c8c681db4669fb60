"""Rule maps, reports, replays, sweeps and genome files, of agents with noise, a mirror, memory and a sliding wall."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx

import sspp_mesa as sspp
from sspp_mesa import analysis
from sspp_mesa.analysis.rules import rule_caveats
from sspp_mesa.cli.main import main
from sspp_mesa.reports.wall.measures import Measures
from tests import reference_network

OPTIONS = {"turn_noise": 0.4, "variable_noise": True, "sense_noise": 0.05, "mirror": True, "memory": True}
SMALL = {"population": 40, "generations": 2, "max_steps": 60, "sampling": "uniform", "seed": 4}
EXPERIMENT = sspp.preset("reference", wall="slide", contact_cost=0.5, **OPTIONS, **SMALL)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return sspp.evolve(EXPERIMENT, tmp_path_factory.mktemp("options") / "run", workers=1)


def test_a_rule_is_the_first_step_without_noise_and_has_the_width_that_the_brain_asks_for():
    genomes = np.random.default_rng(0).normal(0, 3, (2, EXPERIMENT.genes))
    rules = analysis.rule_of(EXPERIMENT, genomes, (3, 8))
    assert "speed" not in rules
    for row in rules.itertuples():
        own, other = ([[row.wall_distance / 300, side * row.wall_angle / (2 * np.pi) % 1]] for side in (1, -1))
        turn, share = reference_network.think(genomes[row.genome], np.array(own), np.array(other), 3, 2, True)[0]
        assert (row.turn, row.noise) == approx(((turn - 0.5) * 6.28, 0.4 * share), abs=1e-4)
    for mean in (analysis.mean_rule(rules), analysis.mean_rule_of(EXPERIMENT, genomes, (3, 8))):
        assert mean["noise"].to_numpy() == approx(rules["noise"].to_numpy().reshape(2, -1).mean(axis=0))


def test_a_straight_walker_slides_more_in_a_smaller_arena_and_never_dies():
    quiet, straight = EXPERIMENT.replace(turn_noise=1e-20), np.zeros((100, EXPERIMENT.genes))
    lives = analysis.in_other_arenas(quiet, straight, scales=(1, 2)).query("distance_input == 'rescaled'")
    assert (lives["lifetime"] == 1).all()
    small, large = lives.groupby("scale")["contact_share"].mean()
    assert 1 > small > large > 0


def test_a_report_says_what_its_maps_show_and_how_often_agents_slide(run, tmp_path):
    html = sspp.report(run, tmp_path).read_text(encoding="utf-8")
    assert len(rule_caveats(EXPERIMENT)) == 4 and rule_caveats(sspp.preset("reference")) == []
    assert " ".join(rule_caveats(EXPERIMENT)) in html and "only the first step of a life" in html
    assert "given real noise (turn_noise = 0.4, sense_noise = 0.05)" in html
    assert f"{Measures(run).late['contact_share'].mean():.2%} of steps slide" in html
    assert pd.read_csv(tmp_path / "mean_noise.csv")["noise"].between(0, 0.4001).all()


def test_an_exported_champion_replays_the_very_life_with_its_noise(run, tmp_path):
    assert CliRunner().invoke(main, ["export", str(run.path), "--out", str(tmp_path / "best.json")]).exit_code == 0
    life = sspp.replay(tmp_path / "best.json", tmp_path / "life.png")
    pd.testing.assert_frame_equal(life, sspp.record(EXPERIMENT, run.champion(), [300, 300, 0]), check_exact=True)
    assert not life.equals(sspp.record(EXPERIMENT.replace(seed=0), run.champion(), [300, 300, 0]))


def test_a_sweep_says_what_its_maps_show(tmp_path):
    table = sspp.sweep(EXPERIMENT, tmp_path, over={"contact_cost": [0, 1]}, workers=1)
    assert table["status"].tolist() == ["finished"] * 2 and table["lifetime"].tolist() == [1, 1]
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("only the first step of a life") == 1
