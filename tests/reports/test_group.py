"""Reports, replays and sweeps of group runs."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.colors import to_rgb
from PIL import Image

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.plots.style import HUNTER_COLOUR
from sspp_mesa.reports.group import measures
from sspp_mesa.reports.group.measures import is_school, measure, unseen_starts
from tests.reports.test_report import with_absent_code

HUNTER = sspp.preset("hunter")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    experiment = sspp.preset("hunter", population=24, generations=3, trials=2, max_steps=40)
    return sspp.evolve(experiment, tmp_path_factory.mktemp("group") / "run", workers=1)


def replay(run, *arguments):
    return CliRunner().invoke(main, ["replay", str(run.path), *map(str, arguments)])


def shows_the_hunter(picture):
    difference = np.asarray(picture.convert("RGB")) - 255 * np.array(to_rgb(HUNTER_COLOUR))
    return (np.abs(difference).max(axis=-1) < 20).any()


def test_a_rectangle_of_agents_that_go_straight_measures_as_worked_out_by_hand(monkeypatch):
    experiment = sspp.preset("safe", turn_noise=0, body=10, max_steps=10)
    corners = [[200 + x, 300 + y, 0] for x in (0, 40) for y in (0, 30)]
    monkeypatch.setattr(measures, "unseen_starts", lambda *_: np.array([corners], float))
    expected = {"polarisation": 1, "milling": 0, "neighbour_distance": 3, "spread": 2.5, "shape": 0.75, "contacts": 0}
    assert measure(experiment, np.zeros(experiment.genes)) == pytest.approx(expected | {"schools": True}, abs=1e-5)


def test_agents_that_wander_at_random_are_at_chance_and_the_shipped_champion_schools_only_with_sight():
    wandering = measure(sspp.preset("safe", turn_noise=1.0), np.zeros(HUNTER.genes), groups=128)
    assert (wandering["polarisation"], wandering["milling"]) == pytest.approx((0.257, 0.164), abs=0.02)
    genome = sspp.gallery.load("hunter").genome
    assert [measure(HUNTER.replace(blind=blind), genome)["schools"] for blind in (False, True)] == [True, False]


def test_catches_are_an_agents_in_a_round():
    genome, twice = np.zeros(HUNTER.genes), HUNTER.replace(max_steps=500)
    caught = sspp.evaluate(twice, genome, unseen_starts(HUNTER)).catches.mean()
    assert measure(HUNTER, genome)["catches"] == pytest.approx(caught / 2) and caught > 0


@pytest.mark.parametrize(
    "fault", [{"polarisation": 0.79}, {"shape": 0.34}, *({"neighbour_distance": each} for each in (0.9, 4.1, np.nan))]
)
def test_each_test_of_a_school_can_fail_it(fault):
    school = {"polarisation": 0.8, "neighbour_distance": 2, "shape": 0.35}
    assert is_school(school) and not is_school(school | fault)


def test_the_report_sets_each_champion_beside_its_controls(run):
    page = sspp.report(run)
    trials = pd.read_csv(page.with_name("group_trials.csv")).set_index(["trial", "genome"])["polarisation"]
    cases = {
        "champion": (run.experiment, run.champion(1)),
        "blinded": (run.experiment.replace(blind=True), run.champion(1)),
        "generation 0": (run.experiment, run.champions(1)[0]),
    }
    assert dict(trials[1]) == pytest.approx({name: measure(*case)["polarisation"] for name, case in cases.items()})
    assert trials.nunique() == 6
    assert pd.read_csv(page.with_name("group_generations.csv"))["generation"].tolist() == [0, 1, 2] * 2
    assert set(pd.read_csv(page.with_name("group_neighbours_1.csv"))["part"]) == {"attraction", "alignment"}
    assert "mean genome" in (text := page.read_text(encoding="utf-8")) and "mostly luck" in text


def test_a_lone_genome_from_elsewhere_has_no_generation_0_and_no_maps(tmp_path):
    experiment = sspp.preset("safe", group_size=1, max_steps=5)
    page = sspp.report(np.zeros(experiment.genes), tmp_path, experiment=experiment)
    assert pd.read_csv(tmp_path / "group_medians.csv")[["genome", "that_school"]].to_numpy().tolist() == [
        ["champion", 0],
        ["blinded", 0],
    ]
    assert "no maps of neighbours" in page.read_text(encoding="utf-8")


def test_a_report_without_the_code_of_a_sense_says_so_and_keeps_the_learning_curve(run, tmp_path):
    page = sspp.report(with_absent_code(run, "sense"), tmp_path)
    assert "so it cannot play" in page.read_text(encoding="utf-8")
    assert [(tmp_path / name).exists() for name in ("learning.csv", "group_trials.csv")] == [True, False]


def test_a_sweep_tabulates_how_each_champion_moves(tmp_path):
    settings = {
        "preset": "safe",
        "population": 24,
        "generations": 2,
        "max_steps": 30,
        "sweep": {"hunter": [False, True], "food": [2]},
    }
    table = sspp.sweep(settings, tmp_path, workers=1)
    hunted = sspp.open_run(tmp_path / "runs" / table["folder"][1])
    expected = measure(hunted.experiment, hunted.champion())
    expected |= {"eaten": expected["food"], "food": 2}
    assert dict(table.loc[1, list(expected)]) == expected and np.isnan(table["catches"][0])
    assert "polarisation" in pd.read_csv(tmp_path / "effects.csv")
    assert shows_the_hunter(Image.open(tmp_path / "group_ends.png"))


@pytest.mark.parametrize("agents", [None, 1, 30])
def test_a_replays_table_is_what_mesa_collects_to_the_last_digit(run, tmp_path, agents):
    more = () if agents is None else ("--agents", agents)
    assert replay(run, "--trial", 1, "--seed", 5, "--out", tmp_path / "life.csv", *more).exit_code == 0
    model = sspp.GroupModel(run.experiment, run.champion(1), n_agents=agents, rng=5)
    model.run_model()
    written = np.loadtxt(tmp_path / "life.csv", delimiter=",", skiprows=1)
    assert np.array_equal(written, model.datacollector.get_agent_vars_dataframe().reset_index())
    assert len(written) == 41 * (agents or 12)


@pytest.mark.parametrize("name", ["life.png", "life.gif"])
@pytest.mark.parametrize("preset", ["hunter", "safe"])
def test_a_replay_shows_the_hunter_if_there_is_one(tmp_path, preset, name):
    sspp.replay(np.zeros(HUNTER.genes), tmp_path / name, steps=3, experiment=sspp.preset(preset))
    with Image.open(tmp_path / name) as picture:
        assert shows_the_hunter(picture) == (preset == "hunter")


def test_a_model_whose_agents_come_and_go_plays(tmp_path):
    model = sspp.GroupModel(n_agents=3, rng=0)
    model.step()
    model.particles[0].remove()
    model.step()
    with Image.open(sspp.play(model).save(tmp_path / "life.gif")) as film:
        assert film.n_frames == 3 and shows_the_hunter(film)


def test_agents_counts_fish_too_and_is_refused_where_each_lives_alone(run, tmp_path):
    fish = sspp.replay(sspp.gallery.load("any-size"), tmp_path / "fish.csv", steps=2, agents=7)
    assert fish.index.unique("AgentID").size == 7
    with pytest.raises(sspp.InputError, match="each agent lives alone"):
        sspp.play(sspp.gallery.load("slow"), agents=7)
    with pytest.raises(sspp.InputError, match="takes only `steps`"):
        sspp.play(sspp.GroupModel(), agents=7)
    assert "agents = 0" in replay(run, "--agents", 0, "--out", tmp_path / "life.csv").output
