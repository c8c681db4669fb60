from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx

from benchmarks.neighbours import ARENA, tracked_groups
from sspp_mesa.analysis.fits import FishRule
from sspp_mesa.animals.activity import measure_activity
from sspp_mesa.animals.study import measure_study
from sspp_mesa.cli.main import main
from sspp_mesa.errors import InputError
from sspp_mesa.tracks.loading import load_recordings
from sspp_mesa.tracks.recording import Recording
from sspp_mesa.tracks.sheet import read_sheet
from sspp_mesa.tracks.simulation import random_walks, simulate_tracker
from sspp_mesa.tracks.tanks import Tank

FLIES = Path(__file__).parents[3] / "shared" / "tracks" / "flies" / "recordings.csv"
TANK = {"arena": "circle:0,0,200", "arena_cm": 20, "fps": 25}  # 0.05 cm a px


def laps(radius=180, speed=4, moving=1000, resting=0):
    """Round the centre at so many px a frame, and then at rest."""
    path = radius * np.exp(1j * speed / radius * np.minimum(np.arange(moving + resting + 1), moving))
    return pd.DataFrame({"frame": range(len(path)), "individual": 1, "x": path.real, "y": path.imag})


def activity(tracks, bin_width=None, **reading):
    return measure_activity(load_recordings(tracks, **TANK | reading), [0.1], bin_width)


def test_laps_along_the_wall_and_then_a_rest():
    result = activity(laps(resting=500), bin_width=20)
    row = result.animals.iloc[0]
    expected = {"tracked_s": 60, "distance_cm": 200, "speed_cm_per_s": 200 / 60, "near_wall_share": 1}
    assert row[list(expected)].tolist() == approx(list(expected.values()), rel=1e-3)
    assert row["still_s"] == approx(20, abs=0.6)
    assert row["turn_away_deg"] == approx(np.degrees(20 / 180), abs=0.05)
    assert result.bins["speed_cm_per_s"].tolist() == approx([5, 5, 0], rel=1e-3)
    assert result.bins["start_s"].tolist() == [0, 20, 40]


def test_no_time_or_distance_is_counted_in_a_gap_unless_it_is_filled():
    tracks = laps(radius=100).query("not 100 < frame < 110")
    assert activity(tracks).animals.loc[0, ["tracked_s", "distance_cm"]].tolist() == approx([39.6, 198], rel=1e-3)
    row = activity(tracks, fill_gaps=9).animals.iloc[0]
    assert row[["tracked_s", "distance_cm", "near_wall_share"]].tolist() == approx([40, 200, 0], rel=1e-3)


def test_jitter_is_still_and_smoothing_takes_most_of_its_distance():
    tracks = laps(speed=0)
    tracks[["x", "y"]] += np.random.default_rng(0).normal(0, 0.5, (1001, 2))
    raw, smoothed = (activity(tracks, smooth=window, clean=False).animals.iloc[0] for window in (1, 9))
    assert raw["still_share"] > 0.99 and smoothed["distance_cm"] < raw["distance_cm"] / 7


def test_a_window_counts_from_the_first_row():
    tracks = laps(resting=500)
    row = activity(tracks.assign(frame=tracks["frame"] + 9000), start=30, end=50).animals.iloc[0]
    assert row[["positions", "distance_cm"]].tolist() == approx([500, 50], rel=1e-3)
    with pytest.raises(InputError, match="Give its fps"):
        activity(tracks, start=30, fps=None)


@pytest.mark.parametrize(("time", "options"), [("time (ms)", {}), ("time_ms", {}), ("time", {"time_unit": "ms"})])
def test_units_come_from_the_header(tmp_path, time, options):
    table = laps()[["frame", "x", "y"]] * [40, 1, 1]
    table.to_csv(tmp_path / "a.csv", index=False, header=[time, "x (mm)", "y (mm)"])
    row = activity(tmp_path / "a.csv", fps=None, arena_cm=None, **options).animals.iloc[0]
    assert row[["tracked_s", "distance_cm"]].tolist() == approx([40, 400], rel=1e-3)


def test_a_rings_scale_comes_from_its_whole_diameter():
    assert activity(laps(), arena="ring:0,0,130,200").animals.loc[0, "distance_cm"] == approx(200, rel=1e-3)


@pytest.mark.parametrize(("size", "share"), [(0.79, 0), (0.81, 1)])
def test_near_an_ellipses_wall_is_outside_four_fifths_of_it(size, share):
    tracks = laps(radius=size * 100).eval("x = 2 * x")
    assert activity(tracks, arena="ellipse:0,0,200,100").animals.loc[0, "near_wall_share"] == share


def test_a_wall_response_that_starts_halfway_shows_in_its_bins():
    def habit(step, distance, angle, _last):
        return FishRule(np.radians(40) * (step >= 2000)).predict(distance * 300, angle)

    rng, tank = np.random.default_rng(0), Tank("circle", (300, 300, 300))
    walk = random_walks(tank, 30, np.array([0.35]), 4000, rng, habit, "draw again")[0]
    frames, path = simulate_tracker([walk], rng, 5, 0.5, 500)
    tracks = pd.DataFrame({"frame": frames, "individual": 1, "x": path.real, "y": path.imag})
    study = measure_study([tracks], arena=str(tank), fps=25, bin_width=400)
    assert study.bins["strength_deg"].tolist() == approx([0, 40], abs=12)


def test_a_sheets_groups_are_the_replicates_of_the_pooled_turn():
    radii = (165, 178, 195)  # each gives a turn of 20 px over its radius, in radians
    rows = [Recording(laps(radius), group=str(radius), end=30 + i) for radius in radii for i in range(3)]
    right = measure_study(rows, y_down=False, **TANK).measurement.wall_turns.iloc[1]
    turns = np.degrees(20 / np.array(radii))
    assert right["high_deg"] - right["turn_deg"] == approx(4.303 * turns.std(ddof=1) / np.sqrt(3), rel=0.02)


def test_groups_that_align_are_more_polarised_and_each_treatment_has_its_own_maps():
    rng, rules = np.random.default_rng(0), {"alone": {}, "school": {"attraction": 15, "alignment": 20}}
    rows = [Recording(tank, name) for name, rule in rules.items() for tank in tracked_groups(rng, 3, 2000, **rule)]
    study = measure_study(rows, arena=ARENA)
    verdicts = study.comparisons.set_index("measure")["verdict"]
    assert verdicts["polarisation"] == "higher" and "strength_deg" in verdicts
    means = study.neighbours.responses.query("kind == 'tracked' and distance_r.isna()")
    assert means["verdict"].tolist() == ["none shown", "none shown", "attracted", "aligns"]


def test_a_sheet_names_the_encoding_of_its_recordings(tmp_path):
    laps().to_csv(tmp_path / "a.txt", index=False, encoding="utf-16")
    (sheet := tmp_path / "sheet.csv").write_text("file,encoding\na.txt,utf-16\n")
    assert load_recordings(read_sheet(sheet)).files["positions"].tolist() == [1001]
    with pytest.raises(InputError, match='column "encoding"'):
        read_sheet(sheet, "utf-16")


def test_tank_mates_on_rows_of_their_own_are_still_one_replicate(tmp_path):
    pd.concat([laps(), laps(150).assign(individual=2)]).to_csv(tmp_path / "a.csv", index=False)
    for second, groups in ((TANK["arena"], 1), ("circle:0,0,160", 2)):
        rows = [Recording(tmp_path / "a.csv", arena=a, individual=i) for i, a in (("1", TANK["arena"]), ("2", second))]
        animals = load_recordings(rows).animals
        assert (animals["individual"].tolist(), animals["group"].nunique()) == (["1", "2"], groups)


def test_with_no_scale_or_rate_the_columns_say_so():
    row = activity(laps(), fps=None, arena_cm=None).animals.iloc[0]
    assert row["speed_file_units_per_frame"] == approx(4, rel=1e-3) and np.isnan(row["still_share"])


def test_a_home_range_has_no_time_near_a_wall_and_no_scale():
    walk = pd.DataFrame(np.random.default_rng(0).normal(0, 50, (3000, 2)), columns=["x", "y"]).ewm(span=20).mean()
    row = activity(walk.assign(frame=range(3000), individual=1), arena="auto").animals.iloc[0]
    assert row[["near_wall_share", "turn_away_deg"]].isna().all() and "distance_cm" not in row


def test_a_step_in_cm_is_the_same_in_tanks_of_two_sizes_and_a_missing_rate_is_left_empty():
    rows = [Recording(laps(), arena_cm=20, fps=25), Recording(laps(), arena_cm=40)]
    study = measure_study(rows, step="1cm", arena=TANK["arena"])
    assert study.individuals["turn_away_deg"].tolist() == approx(np.degrees([1 / 9, 1 / 18]), abs=0.05)
    assert study.individuals["speed_cm_per_s"].isna().tolist() == [False, True]
    assert "tracks 2: no times" in study.notes[0]


def test_two_windows_of_each_file_are_paired(tmp_path):
    rows = []
    for i in range(3):
        laps(speed=3 + i, resting=1000).to_csv(tmp_path / f"{i}.csv", index=False)
        rows += [
            Recording(tmp_path / f"{i}.csv", "before", end=40),
            Recording(tmp_path / f"{i}.csv", "after", start=40),
        ]
    row = measure_study(rows, **TANK).comparisons.set_index("measure").loc["speed_cm_per_s"]
    assert (row["paired"], row["groups"], row["difference"]) == (True, 3, approx(-5, rel=1e-3))


def test_from_a_folder_to_a_comparison(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def sspp(*arguments):
        return CliRunner().invoke(main, ["tracks", *arguments], catch_exceptions=False)

    for treatment, speed in (("ctl", 2), ("<b>$drug_{$", 4)):
        (tmp_path / "data" / treatment).mkdir(parents=True)
        for i in (1, 2, 10):
            laps(speed=speed + i / 100, moving=300).to_csv(f"data/{treatment}/fish{i}.csv", index=False)
    Path("data/notes.txt").write_text("Fed at nine, and at five.")
    drafting = ("data", "--write-sheet", "sheet.csv", "--arena", TANK["arena"], "--arena-cm", "20", "--fps", "25")
    assert "Left out data/notes.txt" in sspp(*drafting).output.replace("\\", "/")
    sheet = pd.read_csv("sheet.csv")
    assert sheet["file"].tolist()[3:] == [f"data/ctl/fish{i}.csv" for i in (1, 2, 10)]
    sheet[::-1].to_csv("sheet.csv", index=False)  # the control comes first
    assert "has been changed" in sspp(*drafting).output
    assert "Speed (cm/s), <b>$drug_{$ minus ctl: +2.5 (" in sspp("--sheet", "sheet.csv", "--out", "out").output
    assert pd.read_csv("out/individuals.csv")["file"].tolist() == sheet["file"].tolist()[::-1]
    assert pd.read_csv("out/comparisons.csv").set_index("measure").loc["speed_cm_per_s", "verdict"] == "higher"
    assert "<b>$" not in Path("out/report.html").read_text(encoding="utf-8") and Path("out/treatments.pdf").exists()


@pytest.mark.skipif(not FLIES.exists(), reason="the real tracker files are not beside the repository")
def test_the_ten_flies():
    animals = measure_activity(load_recordings(read_sheet(FLIES)), [0.1] * 10).animals
    shares = [0.727, 0.431, 0.569, 0.585, 0.532, 0.679, 0.336, 0.306, 0.220, 0.657]
    assert animals["near_wall_share"].tolist() == approx(shares, abs=0.0005)
    assert animals["tracked_s"].tolist() == approx([900] * 10, abs=2)
