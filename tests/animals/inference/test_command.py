"""`sspp infer` from a sheet to its files, and what those files do."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx

import sspp_mesa as sspp
from benchmarks.recovery import tracked
from sspp_mesa.analysis.portraits import distance_between, portrait
from sspp_mesa.cli.main import main
from sspp_mesa.explorer.pages import watch
from sspp_mesa.explorer.visitor import Visitor
from sspp_mesa.tracks.loading import load_recordings

ARENA = "circle:530,-170,30"
CANDIDATES = ["no wall sense", "equation 2.1", "survive", "goal", "twin", "evolved explorers", "evolved under the goal"]
SMALL = {"turn_costs": [0.33], "generations": 5}


def animal(seed, share=0.4):
    """One that keeps to a band, in other units than the model's."""
    tracks = tracked("values a band", seed)[0]
    return tracks.head(int(share * len(tracks))).eval("x = 500 + x / 10\ny = y / 10 - 200")


def steps_of(source):
    return load_recordings(source, ARENA).scenes[0].trail.steps(0.1)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for name, tracks in {"a": animal(0), "b": animal(1), "still": animal(3, 0.01)}.items():
        tracks.to_csv(folder / f"{name}.csv", index=False)
    rows = {"file": ["a.csv", "b.csv", "still.csv"], "treatment": ["=<i>$x", "fed", "fed"], "arena": ARENA}
    pd.DataFrame(rows).to_csv(folder / "sheet.csv", index=False)
    arguments = ["--sheet", folder / "sheet.csv", "--out", folder / "out", "--turn-cost", 0.33, "--generations", 5]
    result = CliRunner().invoke(main, ["infer", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return folder, result.output


def test_each_animal_and_the_pool_get_a_ladder_and_a_short_one_is_named(study):
    folder, printed = study
    ladders = pd.read_csv(folder / "out" / "ladders.csv")
    assert ladders.groupby("subject", sort=False)["candidate"].agg(list).to_dict() == dict.fromkeys(
        ["all animals", "a.csv", "b.csv"], CANDIDATES
    )
    pooled = ladders[ladders["number"] == 1].set_index("candidate")
    assert (pooled["distance"][["goal", "twin"]] < 0.7 * pooled["distance"]["no wall sense"]).all()
    assert "Verdict: goal." in printed and "still.csv: it has under 100 steps" in printed
    assert json.loads((folder / "out" / "summary.json").read_text())["verdict"] == "goal"
    best = pd.read_csv(folder / "out" / "goals.csv").query("number == 1").set_index("distance_r")["low_rad2"]
    assert best.idxmax() == 0.12 and best.max() > 0


def test_a_treatments_name_stays_text(study):
    out = study[0] / "out"
    assert "<i>" not in (out / "report.html").read_text(encoding="utf-8")
    assert pd.read_csv(out / "individuals.csv")["treatment"].tolist() == ["'=<i>$x", "fed"]


@pytest.mark.parametrize("name", ["goal", "twin"])
def test_a_simulated_track_read_like_any_other_is_as_close_as_the_report_says(study, name):
    folder = study[0]
    steps, animals = steps_of(folder / "out" / f"{name}-track.csv"), pd.concat([steps_of(animal(k)) for k in (0, 1)])
    said = pd.read_csv(folder / "out" / "ranking.csv").set_index("candidate")["whole_distance"][name]
    assert len(steps) > 19_900
    assert distance_between(portrait(steps), portrait(animals)) == approx(said, abs=0.015)


def test_the_twin_runs_in_mesa_and_on_watch(study):
    file = study[0] / "out" / "twin.json"
    twin = sspp.load_genomes(file)
    model = sspp.ArenaModel(twin.experiment, genomes=twin.genome, starts=[300, 300, 0], max_steps=200)
    model.run_model()
    brain = watch.load(Visitor(), "twin.json", file.read_bytes())
    assert (twin.experiment.speed, twin.experiment.arena, model.steps) == (30, "circle", 200)
    assert np.array_equal(np.float32(brain["genome"]), twin.genome)


def test_the_goal_evolves_agents_that_keep_to_the_places_that_it_values(study):
    goal = sspp.load_experiment(study[0] / "out" / "goal.toml")

    def share_in_the_band(experiment):
        lives = sspp.record(goal, sspp.evolve(experiment).champion(), sspp.draw_starts(goal, 32, 0))
        return lives["wall_distance"].between(21, 60).mean()

    assert share_in_the_band(goal) > share_in_the_band(goal.replace(place_values=[0] * 7)) + 0.1


def test_python_gives_an_animal_the_same_answer_on_any_number_of_threads(study):
    answer = sspp.infer_goal(study[0] / "b.csv", arena=ARENA, workers=1, **SMALL)
    stored = pd.read_csv(study[0] / "out" / "ladders.csv").query("subject == 'b.csv'").sort_values("distance")
    assert answer.ranking["candidate"].tolist() == stored["candidate"].tolist()
    assert answer.ranking["distance"].tolist() == approx(stored["distance"].tolist(), rel=1e-5)
    assert repr(answer) == f"<Inference for b.csv: {answer.verdict}>" and "Verdict:" in answer._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"arena": "auto"}, "no wall was given, and the path does not show one"),
        ({}, "under 100 steps"),
        ({"step": 0.8}, "too long to show a goal"),
        ({"turn_costs": []}, "turn_costs is empty"),
        ({"population": 2}, "CMA-ES takes 4"),
    ],
)
def test_what_cannot_be_answered_is_refused_with_the_cause(options, message):
    with pytest.raises(sspp.InputError, match=message):
        sspp.infer_goal(animal(3, 0.01), **{"arena": ARENA, **options})
