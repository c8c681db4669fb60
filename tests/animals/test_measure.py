import os
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sspp_mesa as sspp
from benchmarks.animal_statistics import RECTANGLE, Walker, table_of, unwalled
from sspp_mesa.animals.measure import describe_arenas
from sspp_mesa.animals.sample import sample_tracks
from sspp_mesa.animals.words import arena_doubts, headline
from sspp_mesa.tracks.loading import load_recordings
from sspp_mesa.tracks.scenes import Trail
from sspp_mesa.tracks.tanks import Tank


def circling(radius, individual=1, phase=0.0, frames=600):
    points = radius * np.exp(1j * (phase + np.arange(frames) / 50))
    return pd.DataFrame({"frame": range(frames), "individual": individual, "x": points.real, "y": points.imag})


@pytest.mark.parametrize("settings", [{}, {"arena": "circle"}])
def test_an_agents_path_gives_back_its_own_record(settings):
    experiment = sspp.preset("reference", **settings)
    life = sspp.record(experiment, sspp.gallery.load("reference").genome, [280, 310, 0.3], steps=40)
    tank = Tank("circle", (300, 300, 300)) if settings else Tank("rectangle", (0, 0, 600, 600))
    x, y = life["x"].to_numpy(), life["y"].to_numpy()
    # Each move is a trail's own piece with the next, so that float32 rounding cannot add up.
    rows = (np.arange(len(life) - 2)[:, None] + [0, 1, 2]).ravel()
    steps = Trail(x[rows], y[rows], np.arange(0, len(rows), 3), tank).steps(49.99 / 300).groupby("piece").first()
    assert len(steps) > 5
    for name in ("turn", "wall_angle", "heading"):
        assert np.exp(1j * steps[name].to_numpy()) == approx(
            np.exp(1j * life[name].to_numpy()[steps.index + 1]), abs=0.01
        )
    assert steps["wall_distance"].to_numpy() == approx(life["wall_distance"].to_numpy()[steps.index + 1], abs=0.05)


def test_the_samples_known_rule_and_arena_are_recovered():
    result = sspp.measure_tracks(sample_tracks())
    summary = result.summary
    assert result.recordings.scenes[0].tank.measures == approx((640, 360, 300), abs=12)
    assert summary["files"][0]["wild_jumps"] in range(7, 10)
    assert summary["turn_wall_left_deg"] < -20 < 20 < summary["turn_wall_right_deg"]
    low, high = summary["equation_2_1"]["strength_interval_deg"]
    assert low < 57.3 < high < low + 30
    assert summary["wall_response"] == "avoids the wall"
    assert summary["equation_2_1"]["length_r"] == approx(0.24, rel=0.2)
    assert result.groups["polarisation"][0] == approx(0.5, abs=0.1)  # three unrelated headings
    assert result.pooled("turn_sizes")["count"].sum() * 2 == result.tables["turn_sizes"]["count"].sum()


def test_a_mill_turns_as_the_baseline_does_and_y_down_swaps_the_side():
    mill = pd.concat([circling(9, i, i * np.pi / 2, 100) for i in range(4)])
    up, down = (sspp.measure_tracks(mill, arena="circle:0,0,10", y_down=flag, body_length=2) for flag in (False, True))
    assert up.summary["turn_wall_right_deg"] == approx(6.37, abs=0.01)
    assert down.summary["turn_wall_left_deg"] == approx(-6.37, abs=0.01)
    assert up.summary["baseline_following_deg"] == approx(6.37, abs=0.01)
    group = up.groups.iloc[0]
    assert (group["polarisation"], group["milling"]) == approx((0, 1), abs=1e-6)
    assert group["neighbour_distance_bodies"] == approx(9 * np.sqrt(2) / 2)
    evolved = up.groups[up.groups["kind"] == "evolved"]
    assert len(evolved) == 4
    assert evolved[["polarisation", "milling", "neighbour_distance_bodies"]].notna().all(axis=None)


@pytest.mark.parametrize("animals", [2, 4])
def test_slow_fish_in_parallel_are_polarised_despite_tracking_noise(animals):
    rng, frames = np.random.default_rng(0), np.arange(600)
    paths = [0.5 * frames + 20j * i + rng.normal(0, 1, (600, 2)) @ [1, 1j] for i in range(animals)]
    tracks = pd.concat([table_of(path).assign(individual=i) for i, path in enumerate(paths)])
    assert sspp.measure_tracks(tracks, arena="circle:150,30,300").groups["polarisation"][0] > 0.98


def test_fish_at_rest_have_no_polarisation():
    noise = np.random.default_rng(0).normal(0, 1, (3, 300, 2)) @ [1, 1j]
    tracks = pd.concat([table_of(20 * i + own).assign(individual=i) for i, own in enumerate(noise)])
    group = sspp.measure_tracks(tracks, arena="circle:0,0,300").groups.iloc[0]
    assert np.isnan(group["polarisation"]) and group["note"] == "too few"
    assert group["neighbour_distance_file_units"] == approx(20, abs=1)


def test_nothing_is_said_of_a_wall_that_the_path_does_not_show():
    result = sspp.measure_tracks(table_of(unwalled(0.02, 3000, 1, np.random.default_rng(0))[0]))
    assert len(result.steps) > 1000 and result.fits is None
    assert result.wall_turns["turn_deg"].isna().all() and result.baselines["turn_away_deg"].isna().all()
    assert result.arenas.filter(like="share_within").isna().all(axis=None)
    assert result.individuals["wall_response"].tolist() == ["no wall"]
    assert "does not show one" in headline(result)


def test_the_order_of_the_files_changes_nothing():
    rng = np.random.default_rng(0)
    files = [next(walker.scenes(1, rng)).tracks for walker in (Walker(steps=800), Walker(steps=800, tank=RECTANGLE))]
    one, other = (sspp.measure_tracks(order) for order in (files, files[::-1]))
    pd.testing.assert_frame_equal(one.baselines, other.baselines)
    assert one.fits.rule.interval == approx(other.fits.rule.interval)
    assert 4.3 < one.summary["baseline_following_deg"] < 6  # 3.9° in the rectangle, and 6.4° in the circle


def test_separate_files_and_separate_arenas_are_not_a_group():
    pair = [circling(9, frames=150), circling(8, 2, frames=150)]
    for sources in (pair, pd.concat(pair).assign(arena=lambda table: table["individual"])):
        result = sspp.measure_tracks(sources, arena="circle:0,0,10")
        assert result.groups.empty
        assert len(result.individuals) == len(result.arenas) == 2


def test_a_still_animal_in_a_plate_is_left_out_and_counted():
    wells = [circling(9), circling(9, 2), circling(0.05, 3), circling(0, 4)]
    recordings = load_recordings(pd.concat(wells).assign(arena=lambda table: table["individual"]))
    assert [scene.tank.radius for scene in recordings.scenes] == approx([9, 9], abs=0.01)
    assert recordings.files["too_still"].tolist() == [2]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_file_name_that_is_not_utf_8_is_shown_escaped(tmp_path):
    circling(9).to_csv(path := tmp_path / os.fsdecode(b"caf\xe9.csv"), index=False)
    assert load_recordings(path).scenes[0].name == r"caf\xe9.csv"


def test_trex_files_of_one_video_are_one_group(tmp_path):
    for name in ("a_fish0", "a_fish1", "b_fish0"):
        np.savez(tmp_path / name, **circling(9)[["frame", "x", "y"]])
    files = load_recordings(sorted(tmp_path.iterdir())).files
    assert files[["file", "individuals"]].to_numpy().tolist() == [["a_*.npz", 2], ["b_fish0.npz", 1]]


@pytest.mark.parametrize(("arena", "doubts"), [("rectangle:0,0,40,20", 0), ("rectangle:0,0,400,200", 1)])
def test_a_given_arena_in_other_units_is_doubted(arena, doubts):
    angle = np.arange(2000) / 30
    path = {"frame": range(2000), "individual": 1, "x": 20 + 19.5 * np.cos(angle), "y": 10 + 9.5 * np.sin(angle)}
    scenes = load_recordings(pd.DataFrame(path), arena=arena).scenes
    assert ["other units" in doubt for doubt in arena_doubts(describe_arenas(scenes))] == [True] * doubts
