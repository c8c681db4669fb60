import json

import pandas as pd
import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.reports.wall.measures import Measures

SMALL = {"population": 60, "generations": 3, "max_steps": 200, "sampling": "uniform"}
ANALYSES = (
    *("learning", "mean_rule", "rule_spread", "inferred_rule", "presence", "turn_sizes", "signed_turns", "small_turns"),
    *("far_field_noise", "wall_following", "coverage", "champions", "diversity", "resemblance", "arena_sizes"),
    "cognitive_difficulty",
)


def with_absent_code(run, role):
    """The run as if it had used code of the user's that is not loaded, and that changed nothing."""
    code = {"role": role, "name": "mine", "fingerprint": "0" * 64}
    experiment = run.experiment.replace(**{"objective": code} if role == "objective" else {"senses": [code]})
    return sspp.Run(experiment, [run.state(trial) for trial in run.trials])


@pytest.fixture(scope="module")
def run():
    return sspp.evolve(sspp.preset("reference", trials=2, **SMALL), workers=1)


def test_a_run_in_progress_beside_one_with_every_other_setting_changed(tmp_path):
    sspp.evolve(sspp.preset("reference", name="=<b>$", trials=2, **SMALL), tmp_path / "a", workers=1)
    manifest = json.loads((tmp_path / "a/run.json").read_text())
    manifest["experiment"] |= {"trials": 3, "generations": 5}  # as raising them does, before any more is evolved
    (tmp_path / "a/run.json").write_text(json.dumps(manifest))
    shape = {
        "outline": [[0, 0], [600, 0], [600, 300], [0, 300]],
        "obstacles": [[[90, 90], [180, 90], [180, 180], [90, 180]]],
    }
    brain = {"hidden": 5, "variable_speed": True, "sense_range": 80, "angle_input": "sincos"}
    sspp.evolve(sspp.preset("slow", arena="polygon", **shape, **brain, **SMALL), tmp_path / "b", workers=1)

    result = CliRunner().invoke(main, ["report", str(tmp_path / "a"), str(tmp_path / "b")])
    assert result.exit_code == 0, result.output
    out = tmp_path / "a" / "comparison"
    for name in ANALYSES:
        assert (out / f"{name}.png").exists() and (out / f"{name}.pdf").exists()
        assert pd.read_csv(out / f"{name}.csv").iloc[:, 0].str.startswith("slow").any()
    html = (out / "report.html").read_text(encoding="utf-8")
    assert "=&lt;b&gt;$ is unfinished. This page shows the 6 of 15 generations" in html and "<b>" not in html
    assert pd.read_csv(out / "mean_rule.csv").groupby("run")["count"].max().to_dict() == {"'=<b>$": 6, "slow": 3}
    assert set(pd.read_csv(out / "mean_speed.csv")["run"]) == {"slow"}
    covered = pd.read_csv(out / "coverage.csv").query("run == 'slow'")
    assert (covered["cells"] / covered["coverage"]).to_numpy() == pytest.approx(200 - 9)


def test_rules_come_from_every_champion_and_paths_from_the_last_ten():
    champions = [[0] * 12 + [0]] * 5 + [[0] * 12 + [50]] * 10  # five go straight, then ten make U-turns
    state = TrialState(0, {"best": pd.Series(range(15)).to_numpy()}, pd.DataFrame(champions).to_numpy("float32"))
    measures = Measures(sspp.Run(sspp.preset("reference", max_steps=50), [state]))
    assert measures.rule["spread"].to_numpy() == pytest.approx((2 * (1 - 5 / 15)) ** 0.5, abs=1e-3)
    assert measures.paths("turn_sizes")["share"].iloc[-1] == 1
    assert measures.paths("wall_following")["generation"].tolist() == list(range(5, 15))


def test_without_a_senses_code_the_learning_curves_remain(run, tmp_path):
    html = sspp.report(with_absent_code(run, "sense"), tmp_path).read_text(encoding="utf-8")
    assert "--code FILE.py" in html
    assert [path.name for path in tmp_path.glob("*.png")] == ["learning.png"]


def test_without_an_objectives_code_champions_are_ranked_by_stored_scores(run):
    measures = Measures(with_absent_code(run, "objective"))
    assert measures.late["score"].tolist() == (run.history["best"] / 4).tolist()
    assert measures.paths("presence").equals(Measures(run).paths("presence"))


def test_runs_with_no_generation_yet_and_the_same_name_are_listed(tmp_path):
    unborn = sspp.Run(sspp.preset("reference"), [])
    assert "0 of 150 generations" in sspp.report([unborn, unborn], tmp_path).read_text(encoding="utf-8")
    assert pd.read_csv(tmp_path / "runs.csv")["run"].tolist() == ["1: reference", "2: reference"]


def test_a_folder_that_is_no_run_is_refused_and_nothing_is_written(tmp_path):
    result = CliRunner().invoke(main, ["report", str(tmp_path)])
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "is not a run" in result.output
