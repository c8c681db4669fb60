"""Files that could be misread without a word: each is read right, or refused with a question."""

import json

import h5py
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.io import savemat

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import clean_tracks, read_tracks
from sspp_mesa.tracks.cleaning import piece_starts
from sspp_mesa.tracks.loading import load_recordings

FRAMES = np.arange(400)
PATHS = np.array([300 + 200j + (90 + 30 * i) * np.exp(1j * (FRAMES / (30 + 7 * i) + 2 * i)) for i in range(3)]).round(2)
ONE = pd.DataFrame({"x": PATHS[0].real, "y": PATHS[0].imag})
LONG = pd.DataFrame(
    {"frame": np.tile(FRAMES, 3), "id": np.repeat([1, 2, 3], 400), "x": PATHS.real.ravel(), "y": PATHS.imag.ravel()}
)
XY = np.stack([PATHS.real.T, PATHS.imag.T], axis=-1)  # frames, animals, 2


@pytest.fixture
def read(tmp_path):
    def read(table, header=True, **options):
        table.to_csv(tmp_path / "a.csv", index=False, header=header)
        return read_tracks(tmp_path / "a.csv", **options)

    return read


def paths(tracks):
    return (tracks["x"] + 1j * tracks["y"]).to_numpy().reshape(tracks["individual"].nunique(), -1)


@pytest.mark.parametrize("order", ["frame", "id"])
@pytest.mark.parametrize("columns", [["Zeit", "Fisch"], ["Zeit"], ["Fisch"], ["Zeit", "name"]])
def test_several_animals_are_never_one_whatever_their_columns_are_called(read, order, columns):
    table = LONG.sort_values(order, kind="stable").sample(frac=0.9, random_state=0).sort_values([order, "frame"])
    table = table.assign(Zeit=table["frame"] * 0.04, Fisch="F" + table["id"].astype(str), name="pilot")
    with pytest.raises(InputError, match="--individual"):
        read(table[[*columns, "x", "y"]])


def test_rows_that_are_numbered_as_frames_do_not_hide_repeated_times(read):
    table = LONG.sort_values("frame", kind="stable")
    with pytest.raises(InputError, match="times repeat"):
        read(table.assign(time=table["frame"] / 25, frame=range(1200)).drop(columns="id"))


def test_one_animal_with_a_coarse_clock_and_a_behaviour_is_not_doubted(read):
    assert (
        len(read(ONE.assign(Sekunde=FRAMES // 25, doing=np.where(FRAMES % 7, "swim", "feed"), area=FRAMES % 5))) == 400
    )


@pytest.mark.parametrize(
    ("name", "values", "kept"),
    [("score", [0, 1], 400), ("probability", [0, 1], 400), ("score", [0.3, 0.9], 400), ("likelihood", [0.3, 0.9], 200)],
)
def test_only_a_likelihood_is_cut_at_six_tenths(read, name, values, kept):
    assert len(clean_tracks(read(ONE.assign(**{name: values * 200})))) == kept


def test_a_landmark_is_not_followed_unless_asked_for(read):
    noise = np.random.default_rng(0).normal(0, 0.3, (2, 400))
    table = ONE.add_prefix("body_").assign(center_x=300 + noise[0], center_y=200 + noise[1])
    assert paths(read(table)) == approx(PATHS[:1])
    assert read(table, keypoint="center")["x"].std() < 1


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("X_Arena0_Back,Y_Arena0_Back,X_Arena0_Middle,Y_Arena0_Middle", ["Back", "Middle"]),
        ("Item1.Centroid.X,Item1.Centroid.Y,Item2.Centroid.X,Item2.Centroid.Y", ["Item1", "Item2"]),
        ("Item1.Centroid.X,Item1.Centroid.Y,Item2.RegionOfInterest.X,Item2.RegionOfInterest.Y", ["Item1"]),
        ("trajectories1,trajectories2,a,b", [1]),
        ("", [1, 2]),
    ],
)
def test_named_and_headerless_wide_tables(read, header, names):
    tracks = read(pd.DataFrame(XY[:, :2].reshape(400, 4)), header.split(",") if header else False)
    assert tracks["individual"].unique().tolist() == names
    assert paths(tracks) == approx(PATHS[: len(names)])


@pytest.mark.parametrize(
    "table",
    [LONG, LONG.sort_values("frame"), ONE.assign(angle=np.sin(FRAMES), p=0.9), ONE.assign(t=FRAMES / 9, z=70.5)],
)
def test_four_bare_columns_that_may_not_be_two_animals_are_asked_about(read, table):
    with pytest.raises(InputError, match="--x and --y"):
        read(table[["t", "x", "y", "z"]] if "t" in table else table, header=False)


@pytest.mark.parametrize("date", [None, "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"])
def test_a_recording_goes_on_past_midnight(read, date):
    when = pd.date_range("2024-03-01 23:57", periods=400, freq="s")
    table = ONE.assign(time=when.strftime("%H:%M:%S"), **{"date": when.strftime(date)} if date else {})
    tracks = read(table)
    assert paths(tracks) == approx(PATHS[:1]) and tracks["frame"].tolist() == FRAMES.tolist()


@pytest.mark.parametrize("slip", ["96:01:51", "19:01:51", "00:00:01"])
def test_a_slip_of_the_clock_is_refused(read, slip):
    time = list(pd.date_range("2024-03-01 07:00", periods=400, freq="s").strftime("%H:%M:%S"))
    time[111] = slip
    with pytest.raises(InputError, match=r"position 112 .* out of order"):
        read(ONE.assign(time=time))


def test_x_and_y_beside_the_size_of_a_box_are_said_to_be_perhaps_its_corner(read):
    tracks = read(ONE.assign(w=20, h=30))
    assert paths(tracks) == approx(PATHS[:1]) and "corner" in tracks.attrs["notes"][0]


def test_depth_is_said_to_be_ignored(read):
    assert '"z" is ignored' in read(ONE.assign(z=1.5)).attrs["notes"][0]
    assert not read(ONE).attrs["notes"]


def test_swaps_are_named_and_cut(read):
    swapped = LONG["id"].where(~LONG["frame"].between(100, 249), LONG["id"].map({1: 2, 2: 1, 3: 3}))
    cleaned = clean_tracks(read(LONG.assign(id=swapped)))
    assert (cleaned.attrs["swaps"], cleaned.attrs["dropped"]["wild jump"], len(piece_starts(cleaned))) == (2, 0, 7)
    shaken = clean_tracks(read(LONG.assign(x=LONG["x"] + 500 * (LONG["frame"] > 99))))  # the camera was knocked
    assert (shaken.attrs["swaps"], shaken.attrs["dropped"]["wild jump"]) == (0, 3)


@pytest.mark.parametrize(
    ("header", "options", "scenes"), [("#wcentroid", {}, 1), ("", {}, 3), ("", {"together": True}, 1)]
)
def test_a_file_for_each_animal_is_one_group_only_from_trex_or_if_asked(tmp_path, header, options, scenes):
    for i in range(4):
        LONG[LONG["id"] == i].drop(columns="id").to_csv(
            tmp_path / f"clip_fish{i}.csv", index=False, header=["frame", f"X{header}", f"Y{header}"]
        )
    recordings = load_recordings(sorted(tmp_path.iterdir()), "circle:300,200,160", **options)
    assert len(recordings.scenes) == scenes
    assert recordings.animals["file"].tolist() == [f"clip_fish{i}.csv" for i in (1, 2, 3)]
    assert "clip_fish0.csv: Skipped" in recordings.notes[0]


def test_files_filmed_together_are_aligned_by_their_times(tmp_path):
    for name, first in (("ann", 0), ("bob", 50)):
        ONE.assign(time=FRAMES / 25)[first:].to_csv(tmp_path / f"{name}.csv", index=False)
    (scene,) = load_recordings(sorted(tmp_path.iterdir()), "circle:300,200,160", together=True).scenes
    assert scene.tracks.groupby("individual", observed=True)["frame"].min().to_dict() == {"ann": 0, "bob": 50}


@pytest.mark.parametrize(("more", "arenas"), [({}, 3), ({"id": LONG["id"] % 2}, 3), ({"tank": LONG["id"] // 3}, 2)])
def test_animals_of_several_treatments_are_alone_unless_a_tank_is_named(read, more, arenas):
    tracks = read(LONG.assign(treatment=np.where(LONG["id"] < 3, "ctl", "drug"), **more))
    assert (tracks["individual"].nunique(), tracks["arena"].nunique()) == (3, arenas)


def test_sleaps_slots_hold_whichever_animal_they_name(read):
    table = pd.DataFrame({"frame_idx": FRAMES})
    for slot in (0, 1):
        who = (FRAMES // 3 + slot) % 2
        columns = {"track": np.array(["a", "b"])[who], "head.x": XY[FRAMES, who, 0], "head.y": XY[FRAMES, who, 1]}
        table = table.join(pd.DataFrame(columns | {"head.score": 0.4}).add_prefix(f"inst{slot}."))
    assert paths(clean_tracks(read(table))) == approx(PATHS[:2])


def test_sleaps_dims_give_the_order_of_the_axes(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.update({"node_names": [b"tail", b"body"], "tracks": np.stack([XY + 9, XY], 2)})
        file["point_scores"] = np.full((400, 3, 2), 0.4)
        for name, last in (("tracks", ["xy"]), ("point_scores", [])):
            file[name].attrs["dims"] = json.dumps(["frame", "track", "node", *last])
    tracks = read_tracks(tmp_path / "a.h5")
    assert paths(clean_tracks(tracks)) == approx(PATHS)
    assert clean_tracks(tracks, min_likelihood=0.5).empty


def test_the_border_in_idtrackerais_hdf5_is_the_arena(tmp_path):
    around = np.arange(12) * np.pi / 6
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.update(
            {"trajectories": XY, "setup_points/border": 190 * np.c_[np.cos(around), np.sin(around)] + [300, 200]}
        )
    assert load_recordings(tmp_path / "a.h5").scenes[0].tank.measures == approx((300, 200, 190))


def test_idtrackers_mat_in_both_of_matlabs_formats(tmp_path):
    savemat(tmp_path / "old.mat", {"trajectories": XY, "probtrajectories": XY[..., 0]})
    with h5py.File(tmp_path / "new.mat", "w", userblock_size=512) as file:
        file["trajectories"] = XY.T
    with (tmp_path / "new.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    for name in ("old.mat", "new.mat"):
        assert paths(read_tracks(tmp_path / name)) == approx(PATHS)
    content = bytearray((tmp_path / "old.mat").read_bytes())
    content[content.index(b"trajectories") + 16] = 77  # no such type of number
    (tmp_path / "old.mat").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read_tracks(tmp_path / "old.mat")


def test_toxtrac_with_a_box_before_its_label(read):
    table = LONG.assign(arena=0, **dict.fromkeys("abcde", 12.5), label=1)
    assert paths(read(table[["frame", "arena", "id", "x", "y", *"abcde", "label"]], header=False)) == approx(PATHS)


def test_names_that_look_like_numbers_stay_apart(read):
    tracks = read(LONG.assign(id=LONG["id"].map({1: "007", 2: "7", 3: "8"})))
    assert tracks["individual"].unique().tolist() == ["007", "7", "8"]


def test_an_encoding_can_be_named(tmp_path):
    (tmp_path / "a.csv").write_bytes("frame,id,x,y\n0,Рыба,1,2\n".encode("cp1251"))
    assert read_tracks(tmp_path / "a.csv", encoding="cp1251")["individual"].tolist() == ["Рыба"]
    with pytest.raises(InputError, match="not an encoding"):
        read_tracks(tmp_path / "a.csv", encoding="russian")
