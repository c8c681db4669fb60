"""Other people's files, against values that a separate script worked out. They are not in the repository."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from sspp_mesa.tracks import clean_tracks, read_tracks
from sspp_mesa.tracks.scenes import find_scenes
from sspp_mesa.tracks.tanks import parse_arena

FOLDER = Path(__file__).parents[3] / "shared" / "tracks"
if not FOLDER.exists():
    pytest.skip("the real tracker files are not beside the repository", allow_module_level=True)
EXPECTED = {name: entry for name, entry in json.loads((FOLDER / "expected.json").read_text()).items() if name[0] != "_"}
ARENAS = {"fly-buritrack.dat": "circle:268,251,207", "mouse-ethovision.xlsx": "rectangle"}


@cache
def read(name):
    return read_tracks(FOLDER / name)


@pytest.mark.parametrize("name", EXPECTED)
def test_positions(name):
    tracks, expected = read(name), EXPECTED[name]
    individuals, frames = tracks["individual"].nunique(), np.ptp(tracks["frame"]) + 1
    assert (individuals, frames) == (expected["individuals"], expected["frames"])
    assert individuals * frames - len(tracks) == expected["missing_positions"]
    for axis in "xy":
        assert [tracks[axis].min(), tracks[axis].max()] == approx(expected[f"{axis}_min_max"], abs=1e-3)
    first = tracks[tracks["individual"] == tracks["individual"].min()]
    for row, end in ((0, "first_valid"), (-1, "last_valid")):
        assert first["frame"].iloc[row] - tracks["frame"].min() == expected[end]["index"]
        assert first[["x", "y"]].iloc[row].tolist() == approx(expected[end]["xy"], abs=1e-3)


@pytest.mark.parametrize("step", [0.02, 0.05, 0.1, 0.2])
@pytest.mark.parametrize("name", ARENAS)
def test_turns_near_the_wall(name, step):
    (scene,) = find_scenes(read(name), name, ARENAS[name])
    steps, expected = scene.steps(step), EXPECTED[name]["wall"][f"step_{step}R"]
    assert len(steps) == expected["turns"]
    for side, sign in (("wall_left", -1), ("wall_right", 1)):
        turns = steps["turn"][(steps["wall_distance"] < 60) & (steps["wall_angle"] * sign > 0)]
        assert len(turns) == expected[side]["n"]
        assert np.angle(np.exp(1j * turns).sum(), deg=True) == approx(expected[side]["mean_turn_deg"], abs=0.051)


def test_the_flys_fitted_platform_is_the_one_in_its_protocol():
    (scene,) = find_scenes(clean_tracks(read("fly-buritrack.dat")), "fly")
    assert scene.tank.shape == "circle"
    assert scene.tank.measures == approx((268, 251, 207), abs=4)


def test_a_flys_fitted_arena_is_nearly_right_or_is_not_believed():
    believed = 0
    for file, arena in pd.read_csv(FOLDER / "flies" / "recordings.csv")[["file", "arena"]].to_numpy():
        (scene,) = find_scenes(clean_tracks(read(f"flies/{file}")), file)
        if scene.has_wall:
            believed += 1
            assert scene.tank.measures == approx(parse_arena(arena).measures, abs=10), file
    assert believed >= 5
