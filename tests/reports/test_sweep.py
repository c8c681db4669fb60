import pandas as pd
import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.runs.sweeps.plan import read_sweep
from tests.same_run import assert_same_run

FIXED = 'population = 40\ngenerations = 3\ntrials = 2\nmax_steps = 100\nsampling = "uniform"\n'
CODE = """
import math
import sspp_mesa as sspp
@sspp.objective
def root(speed):
    return math.sqrt(30 - speed)
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, fixed=FIXED):
        (tmp_path / "mine.toml").write_text(fixed + text)
        return "mine.toml"

    return write


def test_a_sweep_is_interleaved_resumes_and_equals_single_runs(write, tmp_path):
    file, seen = write('radius = 200\n[sweep]\narena = ["square", "circle"]\nspeed = [10, 50]'), []

    def stop_halfway(now):
        seen.append(now)
        if now.done == 12:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sspp.sweep(file, workers=1, progress=stop_halfway)
    partial = sspp.sweep(file, evolve=False)
    assert partial.status.tolist() == ["finished", "unfinished"] * 4

    table = sspp.sweep(file, progress=seen.append)
    assert len(seen) == 24
    assert table[["arena", "speed", "trial"]].to_numpy().tolist() == [
        [arena, speed, trial] for arena in ("square", "circle") for speed in (10, 50) for trial in (0, 1)
    ]
    out = tmp_path / "runs" / "mine-sweep"
    alone = sspp.evolve(sspp.load_experiment(write('arena = "circle"\nradius = 200')))
    assert_same_run(sspp.open_run(out / "runs" / table.folder.iloc[-1]), alone)
    assert table.late_best.iloc[-1] == alone.history.query("trial == 1").best.mean()
    assert pd.read_csv(out / "results.csv").champion_score.tolist() == pytest.approx(table.champion_score.tolist())
    assert pd.read_csv(out / "mean_rules.csv").run.nunique() == 4
    effects = pd.read_csv(out / "effects.csv").set_index("value")
    assert effects.coverage["circle"] == pytest.approx(table.coverage[4:].mean())


def test_a_failing_trial_is_reported_and_does_not_stop_the_others(write, tmp_path):
    (tmp_path / "goal.py").write_text(CODE)
    file = write('objective = "root"\n[sweep]\nspeed = [50, 5]')
    result = CliRunner().invoke(main, ["sweep", file, "--code", "goal.py", "--out", "out"])
    assert result.exit_code == 1
    assert '2 trial(s) failed: "root" gave NaN' in result.output
    assert pd.read_csv("out/results.csv").status.tolist() == ["failed", "failed", "finished", "finished"]
    assert "gave NaN" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_none_sweeps_a_setting_that_is_unset(write, tmp_path):
    cells = read_sweep(tmp_path / write('[Sweep]\nSense-Range = [80, "None"]'), {})
    assert [cell.experiment.sense_range for cell in cells] == [80, None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"no \[sweep\] table"),
        ("[sweep]\nspeed = 5", "should be a list"),
        ("[sweep]\nsped = [5]", 'Did you mean "speed"'),
        ("[sweep]\nspeed = [5, 700]", "with speed = 700: the arena is smaller than one step"),
        ("[sweep]\nspeed = [5, 5.0]", "comes up twice"),
        ("[sweep]\ntrials = [1, 2]", "cannot be swept"),
        ("[sweep]\npopulation = [1, 2]", "both fixed and swept"),
        (f"[sweep]\nseed = {list(range(1000))}\nspeed = {list(range(1000))}", "1,000,000 runs"),
    ],
    ids=range(8),
)
def test_a_bad_sweep_is_refused_before_any_work(write, tmp_path, text, message):
    with pytest.raises(sspp.InputError, match=message):
        sspp.sweep(write(text))
    assert not (tmp_path / "runs").exists()


def test_a_sweep_over_a_setting_that_does_nothing_is_refused(write):
    with pytest.raises(sspp.InputError, match=r"sigma = 0\.1 does nothing"):
        sspp.sweep(write("[sweep]\nsigma = [0.1, 0.2]"))


def test_neither_a_report_nor_a_changed_sweep_blanks_the_table(write, tmp_path):
    file, results = write("[sweep]\nspeed = [10, 50]"), tmp_path / "runs/mine-sweep/results.csv"
    table, text = sspp.sweep(file, settings={"seed": 4}), results.read_text()
    pd.testing.assert_frame_equal(sspp.sweep(file, evolve=False), table)
    with pytest.raises(sspp.InputError, match="was made with seed = 4, not 0"):
        sspp.sweep(file)
    with pytest.raises(sspp.InputError, match="would drop 1 of its 2 runs"):
        sspp.sweep(write("[sweep]\nspeed = [10, 20]"), settings={"seed": 4})
    assert results.read_text() == text
    assert len(sspp.sweep(write("[sweep]\nspeed = [10, 20, 50]"), settings={"seed": 4})) == 6
    assert len(sspp.sweep(write("[sweep]\nspeed = [10]"), overwrite=True)) == 2
