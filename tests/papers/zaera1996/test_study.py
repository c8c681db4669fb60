"""The shipped champions, the controls, and the commands' school side."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.models.school.settings import SchoolExperiment
from sspp_mesa.papers.zaera1996 import plan as school_plan
from sspp_mesa.papers.zaera1996.claims import CLAIMS
from sspp_mesa.reports.school import judging


def shipped(name):
    champion = sspp.gallery.load(name)
    return SchoolExperiment(**champion.settings), champion.genome


def sspp_command(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(("fish", "share"), [(5, 0.875), (20, 0.797), (50, 0.891)])
def test_the_shipped_champion_schools_as_often_as_the_docs_say(fish, share):
    assert judging.judge(*shipped("any-size"), fish)["schools"] == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize("name", ["travel", "forage", "pursuit"])
def test_schools_need_their_senses_and_form_again_when_scrambled(name):
    experiment, genome = shipped(name)
    lives = judging.sampled_lives(experiment, genome, judging.unseen_starts(experiment, count=32))
    again = judging.scrambled(experiment, genome, lives)
    assert sspp.analysis.group_order(again.query("Step == 0"))["polarisation"].mean() < 0.55
    assert judging.summarise(lives)["schools"] >= 0.8
    assert judging.summarise(again)["schools"] > 0.5  # 90% over all champions, but some are nearer 60%
    assert judging.judge(experiment.replace(blind=True), genome, count=32)["schools"] == 0


@pytest.mark.parametrize("name", ["disperse", "aggregate", "gaussians", "food", "risk"])
def test_the_other_champions_do_not_school(name):
    assert judging.judge(*shipped(name), count=32)["schools"] < 0.1


def test_the_rotation_control_would_notice_a_compass(monkeypatch):
    experiment, genome = shipped("travel")
    starts = judging.unseen_starts(experiment, count=8)
    assert judging.rotation_error(experiment, genome, starts) < 1e-5
    record = judging.record
    monkeypatch.setattr(judging, "record", lambda *given, steps: record(*given, steps=steps).eval("x = x + 0.01"))
    assert judging.rotation_error(experiment, genome, starts) > 0.01


def test_champions_are_chosen_on_other_starts_than_they_are_reported_on():
    experiment = sspp.preset("travel")
    assert not np.isin(judging.unseen_starts(experiment), judging.unseen_starts(experiment, for_choosing=True)).any()


@pytest.mark.parametrize(("preset", "gain"), [("disperse", 30), ("aggregate", 0.5), ("gaussians", 0.1)])
def test_the_papers_algorithm_improves_its_objectives(preset, gain):
    means = sspp.evolve(sspp.preset(preset, generations=25, max_steps=1000), workers=1).history["mean"]
    assert means[-5:].mean() > means[0] + gain


def test_report_and_replay_of_a_run(tmp_path):
    run = tmp_path / "run"
    sspp_command("evolve", "travel", "--generations", 2, "--set", "max_steps=60", "--set", "fish=2", "--out", run)
    sspp_command("report", run, "--out", tmp_path / "report")
    assert len(pd.read_csv(tmp_path / "report" / "school_trials.csv")) == 1
    for suffix in "csv", "png", "gif":
        sspp_command("replay", run, "--out", tmp_path / f"life.{suffix}")
    life = pd.read_csv(tmp_path / "life.csv")
    assert len(life) == 2 * 61 and {"x", "y", "z", "heading"} <= set(life)
    with Image.open(tmp_path / "life.gif") as film:
        assert film.n_frames == 61


def test_the_whole_study_runs_and_resumes_after_a_move(tmp_path, monkeypatch):
    tiny = {"generations": 1, "population": 4, "scored_steps": 10}
    monkeypatch.setattr(school_plan, "preset", lambda name, /, **changes: sspp.preset(name, **changes | tiny))
    draw = judging.draw_starts
    monkeypatch.setattr(judging, "draw_starts", lambda experiment, rng, _, fish: draw(experiment, rng, 1, fish))
    sspp_command("paper", "--fish", "--quick", "--trials", 1, "--workers", 1, "--out", tmp_path / "study")
    claims = pd.read_csv(tmp_path / "study" / "claims.csv").set_index("claim")["verdict"]
    assert (claims[[claim.name for claim in CLAIMS]] == "inconclusive").all()  # one trial settles nothing
    assert (claims["control rotation"], claims["new any size"]) == ("reproduced", "not reproduced")
    assert len(json.loads((tmp_path / "study" / "champions" / "any-size.json").read_text())["genome"]) == 143

    plan = school_plan.SchoolPlan((tmp_path / "study").rename(tmp_path / "moved") / "runs", 1, quick=True)
    experiment, folder = plan.stage("larger", sspp.open_run(plan.root / "travel"))
    assert experiment == sspp.open_run(folder).experiment
