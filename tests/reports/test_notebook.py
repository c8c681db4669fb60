from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.plots.animations import crowd_animation

FIXED = {"population": 20, "generations": 2, "max_steps": 50, "sampling": "uniform"}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def frames_of(playback):
    with Image.open(BytesIO(playback.gif)) as gif:
        return gif.n_frames


def test_a_run_shows_its_name_as_text_and_plots_its_history(tiny):
    run = sspp.evolve(tiny.replace(name="<b>&", trials=1))
    assert "&lt;b&gt;&amp;" in run._repr_html_()
    assert "<b>" not in run._repr_html_()
    best, mean = run.plot().axes[0].lines
    assert (list(best.get_ydata()), list(mean.get_ydata())) == (list(run.history["best"]), list(run.history["mean"]))


def test_a_measurement_is_short_and_shows_names_as_text():
    turn = np.arange(2000) / 20
    tracks = pd.DataFrame({"frame": range(2000), "individual": "<i>", "x": 9 * np.cos(turn), "y": 9 * np.sin(turn)})
    result = sspp.measure_tracks(tracks)
    assert repr(result).startswith("<Measurement of 1 animal(s)")
    assert len(repr(result)) < 400
    assert "&lt;i&gt;" in result._repr_html_()


def test_playing_a_run_gives_the_replays_animation(tmp_path):
    run = sspp.shipped_run("reference")
    playback = sspp.play(run, trial=1, seed=2, steps=5)
    sspp.replay(run, "replay.gif", trial=1, seed=2, steps=5)
    assert playback.save("play.gif").read_bytes() == (tmp_path / "replay.gif").read_bytes()
    assert 'src="data:image/gif;base64,R0lGOD' in playback._repr_html_()
    (tmp_path / "mine.gif").write_text("mine")
    with pytest.raises(sspp.InputError, match="already exists"):
        playback.save("mine.gif")


def test_a_new_model_is_played_on_a_copy_with_its_own_agents():
    class Stopping(sspp.ArenaModel):
        def step(self):
            super().step()
            self.running = self.steps < 4

    model = Stopping(n_agents=3, rng=1, speed=5)
    playback = sspp.play(model)
    assert (model.steps, frames_of(playback)) == (0, 5)
    model.run_model()
    pd.testing.assert_frame_equal(playback.frame, model.datacollector.get_agent_vars_dataframe())


def test_a_school_that_lost_a_fish_is_played_as_far_as_it_got():
    model = sspp.SchoolModel(fish=3, rng=1)
    model.step()
    model.particles[0].remove()
    model.step()
    playback = sspp.play(model)
    assert (frames_of(playback), len(playback.frame), model.steps) == (3, 3 + 3 + 2, 2)


def test_a_cross_marks_where_an_agent_was_last_seen():
    index = pd.MultiIndex.from_tuples([(0, 1), (0, 2), (1, 2)], names=["Step", "AgentID"])
    lives = pd.DataFrame({"x": [1, 2, 3], "y": [4, 5, 6]}, index)
    crosses, *_, clock = crowd_animation(lives, [np.array([[0, 0], [9, 0], [9, 9]])]).draw(1)
    assert (crosses.get_xydata().tolist(), clock.get_text()) == ([[1, 4]], "step 1 of 1: 1 alive")


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: sspp.play(sspp.ArenaModel(), seed=1), "only `steps`"),
        (lambda: sspp.play(sspp.ArenaModel(n_agents=0)), "no agent"),
        (lambda: sspp.play(np.zeros(3)), "Add experiment="),
        (lambda: sspp.play("gone.json"), "Cannot read gone.json"),
        (lambda: sspp.sweep(FIXED), "needs values to cross"),
        (lambda: sspp.sweep({"sweep": {"speed": 5}}), "list of values"),
        (lambda: sspp.sweep({"sweep": {"seed": range(10**9)}}), "limit is 5,000"),
    ],
)
def test_bad_input_is_named(attempt, message, tmp_path):
    with pytest.raises(sspp.InputError, match=message):
        attempt()
    assert not list(tmp_path.iterdir())


def test_a_sweep_from_a_dict_resumes_and_keeps_clear_of_others():
    seen = []
    table = sspp.sweep({**FIXED, "sweep": {"speed": np.array([10, 50])}})
    again = sspp.sweep({**FIXED, "sweep": {"speed": (10, 50)}}, progress=seen.append)
    assert (seen, again.attrs, table["speed"].tolist()) == ([], table.attrs, [10, 50])
    alone = sspp.evolve(sspp.preset("reference", speed=10, **FIXED))
    assert table["late_best"][0] == alone.history["best"].mean()
    for change in ({"generations": 1}, {"sweep": {"speed": range(10, 11)}}):
        assert sspp.sweep({**FIXED, "sweep": {"speed": [10, 50]}, **change}).attrs != table.attrs


def test_an_experiment_is_swept_over_functions_that_share_a_name():
    def worth(points):
        @sspp.objective
        def flat():
            return points

        return flat

    experiment = sspp.preset("reference", **FIXED | {"max_steps": 1, "speed": 0.01})
    table = sspp.sweep(experiment, over={"objective": [worth(1.0), worth(2.0)]})
    assert table["objective"].tolist() == ["flat (1)", "flat (2)"]
    assert table["late_best"].tolist() == [4, 8]  # four rounds of one step


def test_a_genome_file_gets_a_replay_and_a_report_with_no_learning_curve(tmp_path):
    champion = sspp.gallery.load("reference")
    champion.settings["max_steps"] = 100
    (tmp_path / "best.json").write_text(champion.to_json())
    assert CliRunner().invoke(main, ["replay", "best.json", "--steps", "3", "--out", "life.csv"]).exit_code == 0
    assert pd.read_csv("life.csv").loc[0, ["x", "y"]].tolist() == [300, 300]
    assert CliRunner().invoke(main, ["report", "best.json"]).exit_code == 0
    written = {file.stem for file in (tmp_path / "best-report").iterdir()}
    assert "mean_rule" in written
    assert "learning" not in written
    assert list(pd.read_csv("best-report/runs.csv")) == ["run", "model", "genomes", "champion_score", "any_heading"]
