import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.animals.inference.cache import cached
from sspp_mesa.animals.inference.library import NULL, agent_lives, evolve_library
from sspp_mesa.animals.inference.ranking import NONE_FITS, model_tank, rank_candidates
from sspp_mesa.cli.main import main
from sspp_mesa.tracks.loading import load_recordings
from sspp_mesa.tracks.simulation import random_walks, simulate_tracker
from sspp_mesa.tracks.tanks import Tank

TANK = Tank("circle", (300, 300, 300))
SIZE = {"population": 100, "generations": 10, "trials": 8}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("library")


@pytest.fixture(scope="module")
def library(folder):
    return evolve_library(TANK, 0.1, folder, (0.0,), SIZE, workers=1)


def tracks_of(animals):
    rng, parts = np.random.default_rng(0), []
    for i, lives in enumerate(animals):
        frames, points = simulate_tracker(lives, rng, 1, 0.5, 1e9)
        parts.append(pd.DataFrame({"frame": frames, "individual": i, "x": points.real, "y": points.imag}))
    return pd.concat(parts)


def walkers(*habit):
    return tracks_of([walk] for walk in random_walks(TANK, 30, np.full(3, 0.4), 400, np.random.default_rng(1), *habit))


def rank(library, tracks):
    return rank_candidates(load_recordings(tracks, str(TANK)), library)


def test_survivors_from_unseen_trials_are_recognised(library):
    experiment = library.runs["survive"].experiment.replace(seed=99, trials=5)
    run = sspp.evolve(experiment, workers=1)
    lives = agent_lives(experiment, np.array([run.champion(t) for t in run.trials]), 400, np.random.default_rng(0))
    assert rank(library, tracks_of(lives)).ranking["candidate"][0] == "survive"


def test_random_walkers_are_the_null_and_one_that_hardly_moves_is_left_out(library):
    tracks = walkers()
    result = rank(library, pd.concat([tracks, tracks.head(9).assign(individual=7)]))
    assert result.verdict == NULL
    assert result.skipped == ["tracks 1: 7"]
    assert result.ranking["support"].sum() == pytest.approx(1, abs=0.001)
    assert result.ranking.eval("low <= support <= high").all()


def test_a_rule_outside_the_set_fits_none(library):
    assert rank(library, walkers(lambda step, *_: (-1) ** (step // 2) * 1.2)).verdict == NONE_FITS


def test_the_command_reuses_the_library_and_writes_its_report(library, folder, tmp_path):
    walkers().to_csv(tmp_path / "a.csv", index=False)
    rank(library, walkers())
    stored = {path: path.stat().st_mtime_ns for path in folder.rglob("*.npz")}
    options = [f"--{name}={value}" for name, value in SIZE.items()] + ["--turn-cost=0", f"--arena={TANK}"]
    arguments = ["infer", str(tmp_path / "a.csv"), *options, f"--library={folder}", f"--out={tmp_path / 'out'}"]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert "Best match: random walk" in result.output
    assert stored and stored == {path: path.stat().st_mtime_ns for path in folder.rglob("*.npz")}
    assert json.loads((tmp_path / "out/summary.json").read_text())["verdict"] == NULL
    assert pd.read_csv(tmp_path / "out/ranking.csv")["candidate"][0] == NULL


def test_cached_measures_come_back_as_they_were_and_damage_costs_only_time(tmp_path):
    index = pd.MultiIndex.from_product([["survive", "explore, cost 0"], range(2)], names=["candidate", "trial"])
    table = pd.DataFrame({"turns of 4°": [0.1, 0.2, 0.3, 1 / 3], "bias": 0.0}, index)
    cached(tmp_path, "circle", lambda: table)
    pd.testing.assert_frame_equal(cached(tmp_path, "circle", lambda: table + 1), table)
    (path,) = tmp_path.iterdir()
    assert cached(tmp_path, "square", lambda: table + 2).equals(table + 2)
    path.write_bytes(path.read_bytes()[:-30])
    assert cached(tmp_path, "circle", lambda: table + 3).equals(table + 3)


def test_too_short_a_path_is_refused_before_anything_is_evolved(tmp_path):
    with pytest.raises(sspp.InputError, match="No animal travels 64 steps"):
        sspp.infer_goal(walkers().head(30), arena=str(TANK), library=tmp_path / "library")
    assert not (tmp_path / "library").exists()


def test_like_rectangles_share_an_arena_and_unlike_ones_are_refused():
    def scenes(*arenas):
        return [load_recordings(walkers(), arena).scenes[0] for arena in arenas]

    assert model_tank(scenes("rectangle:0,0,600,890", "rectangle:0,0,920,600")).measures == (0, 0, 900, 600)
    with pytest.raises(sspp.InputError, match="differ in shape"):
        model_tank(scenes("rectangle:0,0,600,600", str(TANK)))
