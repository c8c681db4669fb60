import json

import pandas as pd
import pytest
from click.testing import CliRunner

from sspp_mesa.cli.main import main


@pytest.fixture
def sspp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, ["tracks", *arguments], catch_exceptions=False)


def test_the_sample_gives_a_report_in_which_names_stay_text(sspp, tmp_path):
    assert sspp("--write-sample", "sample.csv").exit_code == 0
    assert (tmp_path / "sample.csv").read_text().startswith("SIMULATED")
    tracks = pd.read_csv("sample.csv", skiprows=1)
    names = {1: "<script>alert(1)</script>", 2: "=1+1", 3: "Léa $x_{$ B"}
    tracks.assign(individual=tracks["individual"].map(names), keypoint="=<script>").to_csv("=é 3.csv", index=False)
    result = sspp("=é 3.csv", "--out", "my report")
    assert result.exit_code == 0 and "y assumed down" in result.output
    page = (tmp_path / "my report/report.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "&lt;script&gt;alert(1)" in page
    assert set(pd.read_csv("my report/individuals.csv")["individual"]) == {names[1], "'=1+1", names[3]}
    assert pd.read_csv("my report/files.csv").loc[0, ["file", "keypoint"]].tolist() == ["'=é 3.csv", "'=<script>"]
    summary = json.loads((tmp_path / "my report/summary.json").read_text())
    assert summary["turn_wall_left_deg"] < 0 < summary["turn_wall_right_deg"]
    assert len(pd.read_csv("my report/steps.csv")) == summary["turns"]


def test_a_track_with_no_turns_still_gets_a_report(sspp, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1.5,2.5\n1.6,2.5\n")
    assert sspp("a.csv", "--arena", "circle:0,0,10").exit_code == 0
    summary = json.loads((tmp_path / "runs/tracks-a/summary.json").read_text())
    assert (summary["turns"], summary["turn_wall_left_deg"]) == (0, None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "absent.csv"),
        (["steps.csv", "--step", "0"], "the step cannot be"),
        (["steps.csv", "--arena", "cirle"], 'Did you mean "circle"'),
        (["steps.csv", "--x", "a"], "Name both"),
        (["steps.csv", "--min-likelihood", "60"], "from 0 to 1"),
        (["steps.csv", "--out", "."], "would replace steps.csv"),
        (["--write-sample", "steps.csv"], "already exists"),
    ],
)
def test_bad_input_exits_with_2_and_loses_nothing(sspp, tmp_path, arguments, cause):
    (tmp_path / "steps.csv").write_text(text := "x,y\n1,2\n3,4\n5,1\n")
    result = sspp(*arguments)
    assert result.exit_code == 2 and cause in result.output
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]
