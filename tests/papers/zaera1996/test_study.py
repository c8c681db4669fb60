"""The shipped champions, the controls, and the commands' school side."""

import json
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.models.school.settings import SchoolExperiment
from sspp_mesa.papers.claims import chance_interval
from sspp_mesa.papers.zaera1996 import plan as school_plan
from sspp_mesa.papers.zaera1996.claims import CLAIMS, SCHOOLS
from sspp_mesa.papers.zaera1996.statistics import on_border
from sspp_mesa.reports.school import judging

DOCS = Path(__file__).parents[3] / "docs"


def shipped(name):
    champion = sspp.gallery.load(name)
    return SchoolExperiment(**champion.settings), champion.genome


def sspp_command(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def published(row):
    """The share of starts, and its interval, in the row of schooling.md that begins so."""
    page = (DOCS / "schooling.md").read_text(encoding="utf-8")
    starts, *ends = re.search(rf"\| {row} \| (\d+) of 128 \| (\S+) to (\S+) \|", page).groups()
    assert list(map(float, ends)) == pytest.approx(list(chance_interval(int(starts), 128).values()), abs=0.0051)
    return pytest.approx(int(starts) / 128, abs=0.01)


# The next two hold the manual to what the shipped champions do. Some of those figures miss our aim of 80%.
@pytest.mark.parametrize("fish", [5, 20, 50])
def test_shipped_figure_of_how_often_the_any_size_champion_schools(fish):
    assert judging.judge(*shipped("any-size"), fish)["schools"] == published(f"`any-size`, {fish} fish")


@pytest.mark.parametrize("name", SCHOOLS)
def test_shipped_figure_of_how_often_a_scrambled_school_forms_again(name):
    experiment, genome = shipped(name)
    lives = judging.sampled_lives(experiment, genome, judging.unseen_starts(experiment))
    again = judging.scrambled(experiment, genome, lives)
    assert sspp.analysis.group_order(again.query("Step == 0"))["polarisation"].mean() < 0.55
    assert judging.summarise(again)["schools"] == published(f"`{name}`, scrambled")


@pytest.mark.parametrize("name", SCHOOLS)
def test_a_shipped_school_is_a_line_on_a_border_of_the_retina_and_needs_its_senses(name):
    experiment, genome = shipped(name)
    starts = judging.unseen_starts(experiment, count=32)
    row, lives = judging.judge_trial(experiment, genome, starts)
    assert row["schools"] >= 0.8 and row["shape"] < 0.2 and row["blinded_schools"] == 0
    assert on_border(judging.last_states(lives)) > 0.8 > 0.2 > on_border(starts)


@pytest.mark.parametrize(
    ("bearing", "rise", "on"), [(31, 0, 1), (-90, 5, 1), (10, -19.5, 1), (-149, 0, 1), (33, 0, 0), (0, 10, 0)]
)
def test_a_pair_is_on_a_border_if_either_sees_the_other_there(bearing, rise, on):
    level = np.cos(np.radians(rise)) * np.exp(1j * (1 + np.radians(bearing)))
    pair = np.array([[0, 0, 10, 1], [level.real, level.imag, 10 + np.sin(np.radians(rise)), 1]])
    assert on_border(pair[None]) == on


@pytest.mark.parametrize("name", ["forage", "travel"])
def test_a_matched_control_differs_only_in_its_objective(name):
    runs = school_plan.SchoolPlan(Path()).first()
    control = runs[f"gaussians-as-{name}"][0]
    assert control.objective == "gaussians" and control.replace(objective=name, name=name) == runs[name][0]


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

    refresh = runpy.run_path(str(DOCS / "refresh.py"))
    old = (DOCS / "schooling.md").read_text(encoding="utf-8")
    page = refresh["with_tables"](old, refresh["fish_tables"](tmp_path / "study"))
    assert "| **`forage`** | 0 of 1 | 0.00 to 0.97 |" in page and page.count("\n") == old.count("\n")

    plan = school_plan.SchoolPlan((tmp_path / "study").rename(tmp_path / "moved") / "runs", 1, quick=True)
    experiment, folder = plan.stage("larger", sspp.open_run(plan.root / "travel"))
    assert experiment == sspp.open_run(folder).experiment
