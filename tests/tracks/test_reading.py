import os
import pickle

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest

from benchmarks.fuzz_tracks import mutate, samples, survives
from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits, read_tracks

PAIR = [[0, 1.5, 2.5], [1, 2.5, 3.5]]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        path = tmp_path / "tank é.csv"
        path.write_bytes(text.encode(encoding))
        return read_tracks(path, **options)

    return read


def rows(tracks):
    return tracks[["frame", "x", "y"]].to_numpy().tolist()


def animals(tracks):
    return {who: part[["x", "y"]].to_numpy().tolist() for who, part in tracks.groupby("individual", observed=True)}


@pytest.mark.parametrize(
    "text",
    [
        "frame,x,y\n0,1.5,2.5\n1,2.5,3.5",
        "Tank 3, morning\n\nFrame;X;Y\n0;1,5;2,5\n1;2,5;3,5\n",
        "x, y\n\nframe,x,y\n0,1.5,2.5\n1,2.5,3.5\n",
        "sep=;\r\nFRAME;POS_X;POS_Y;\r\n;;;\r\n0;1,5;2,5;\r\n;;;\r\n1;2,5;3,5;\r\n",
        'frame,x,y\r0,"1,5","2,5"\r1,"2,5","3,5"\r',
        "Y (cm)\tX (cm)\n2.5\t1.5\n3.5\t2.5\n",
        "frame,x,y\n,px,px\n1,2.5,3.5\n0,1.5,2.5\nExported on Monday,,\n",
        "frame , xPos , yPos , vx , vy\n0 , 1.5 , 2.5 , 9 , 9\n1 , 2.5 , 3.5 , 9 , 9\n",
        "# x y\n1.5e0  2.5\n 2.5 3.5\n",
        "1,5\t2,5\n2,5\t3,5\n",
        "x,y,target_x,target_y\n1.5,2.5,9,9\n2.5,3.5,9,9\n",
        "nose_x,nose_y,center_x,center_y\n9,9,1.5,2.5\n9,9,2.5,3.5\n",
        "frame,keypoint,x,y\n0,nose,9,9\n0,centre,1.5,2.5\n1,nose,9,9\n1,centre,2.5,3.5\n",
        "track,frame_idx,head.x,head.y,thorax.x,thorax.y\n,0,9,9,1.5,2.5\n,1,9,9,2.5,3.5\n",
        "frame,x,y\n0,1.5,2.5\n0,1.5,2.5\n1,2.5,3.5\n",
        "x,y\n-,-\n1.5,2.5\n2.5,3.5\n",
        "id,frame,x,y\na,0,1.5,2.5\na,1,2.5,3.5\nTotal,1,4,6\n",
        "time,x,y\n2024/12/31 23:59:59,1.5,2.5\n2025/01/01 00:00:00,2.5,3.5\n",
        "time,x,y\n00:00:59.9,1.5,2.5\n00:01:00.0,2.5,3.5\n",
    ],
)
def test_every_way_to_save_a_table_gives_the_same_positions(read, text):
    assert rows(read(text)) == PAIR


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_windows_encodings_keep_animals_apart(read, encoding):
    assert read("frame,id,x,y\n0,Léa,1,2\n0,Lèa,3,4\n", encoding)["individual"].nunique() == 2


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_utf_16_is_read_only_if_it_is_named(read, tmp_path, encoding):
    with pytest.raises(InputError, match="--encoding utf-16"):
        read("frame,id,x,y\n0,Léa,1,2\n", encoding)
    assert read_tracks(tmp_path / "tank é.csv", encoding=encoding)["individual"].tolist() == ["Léa"]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("x1,y1,x2,y2", [1, 2]),
        ("x,y,x,y", [1, 2]),
        ("ann_x,ann_y,bob_x,bob_y", ["ann", "bob"]),
        ("x_a,y_a,x_b,y_b", ["a", "b"]),
        ("ann,,bob,\nx,y,x,y", ["ann", "bob"]),
        ("fish1_head_x,fish1_head_y,fish2_head_x,fish2_head_y", ["fish1", "fish2"]),
    ],
)
def test_a_wide_table_has_an_animal_for_each_pair(read, header, names):
    assert animals(read(f"{header}\n1,2,3,4\n")) == {names[0]: [[1, 2]], names[1]: [[3, 4]]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no positions"),
        ("frame,X,Y,,\n", "no positions"),
        ("x,y\nNaN,NaN\n", "no positions"),
        ("track,frame,x,y\n,0,10,10\n,0,80,80\n", "two positions at frame 0"),
        ("track,frame,x,y\na,0,10,10\n,0,80,80\n", "no individual"),
        ("Tier,x,y\na,1,2\nb,50,60\na,2,2\nb,51,60\n", "Give --individual 1"),
        ("X (px),Y (px),X (mm),Y (mm)\n1,2,3,4\n", "several columns could be x and y"),
        ("x_raw,y_raw,x_smooth,y_smooth\n1,2,3,4\n", "several columns could be x and y"),
        ("bodyparts,a,a,a,a\ncoords,x,y,x,y\n0,1,2,3,4\n", "a body part twice"),
        ("lon,lat\n1,2\n", "no columns say x and y"),
        ("0,1,2\n1,2,3\n", "no columns say x and y"),
        ("frame,x,y\n0,1,5,2,5\n", "more cells than the header"),
        ("frame,x,y\n" + "".join(f"{i},1,2\n" for i in range(400)) + "400,1,5,2,5\n", "do not line up"),
        ("frame,x,y\n0,1,2\n1,#DIV/0!,2\n", '"#DIV/0!" in column "x", data row 2'),
        ("x;y\n1.234;987\n", "decimal or a thousands mark"),
        ("x;y\n1,5;919.600\n", "Use one mark throughout"),
        ("frame,x,y\n0.5,1,2\n", "not a whole number"),
        ("x,y\n1e300,2\n", "no position"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(read, text, cause):
    with pytest.raises(InputError, match=f"tank é.csv: .*{cause}"):
        read(text)


def test_options_name_or_number_columns(read):
    assert rows(read("n,east,north\n0,1.5,2.5\n1,2.5,3.5\n", x="East", y="north", frame="n")) == PAIR
    assert rows(read("0,1.5,2.5\n1,2.5,3.5\n", x=2, y=3, frame=1)) == PAIR
    assert rows(read("x;y\n1.234;987\n", decimal=",")) == [[0, 1234, 987]]
    assert rows(read("nose_x,nose_y,body_x,body_y\n1,2,3,4\n", keypoint="Nose")) == [[0, 1, 2]]


def test_thousands_marks(read):
    assert rows(read("frame;x;y\n19.098;1.234,5;2 000,25\n")) == [[19098, 1234.5, 2000.25]]


def test_lost_marks_are_dropped_and_counted(read):
    tracks = read("x,y\n50,50\n,\nNaN,1\ninf,inf\n-,-\n0,0\n0,0\n52,50\n53,50\n")
    assert tracks["frame"].tolist() == [0, 7, 8]
    assert tracks.attrs["dropped"] == {"marked lost": 4, "lost as 0,0": 2}


@pytest.mark.parametrize(
    ("text", "lost"),
    [
        ("x,y\n-,-\n1,2\n3,4\n", 0),
        ("id,x,y\n-,-,-\na,1,2\na,3,4\n", 0),
        ("x,y\n-,-\n1,2\n-,-\n3,4\n", 2),
        ("frame,x,y\n0,-,-\n1,1,2\n2,3,4\n", 1),
        ("x,y\n1,2\n3,4\nNaN,NaN\n,\n\n,\n", 1),
    ],
)
def test_dashes_for_units_and_separators_below_the_table_are_not_lost_frames(read, text, lost):
    tracks = read(text)
    assert (len(tracks), tracks.attrs["dropped"]["marked lost"]) == (2, lost)


@pytest.mark.parametrize("text", ["-2,0\n-1,0\n0,0\n1,0\n", "0,0\n0,0\n1,1\n2,2\n"])
def test_an_animal_that_walks_through_the_origin_keeps_it(read, text):
    assert len(read("x,y\n" + text)) == 4


def test_rows_missing_from_a_clock_become_a_gap(read):
    assert read("t,x,y\n0,1,1\n0.1,2,1\n0.2,3,1\n0.6,4,1\n0.7,5,1\n")["frame"].tolist() == [0, 1, 2, 6, 7]


def test_rows_that_pandas_dropped_become_a_gap(read):
    assert read(",x,y\n0,1,2\n5,2,3\n6,2,4\n")["frame"].tolist() == [0, 5, 6]


def test_names_stay_text(read):
    names = ["007", "7", "<script>", "=1+1", "Léa B", "NA"]
    tracks = read("frame,id,x,y\n" + "".join(f"0,{name},1,2\n" for name in names))
    assert tracks["individual"].tolist() == names


def test_the_same_identity_in_two_arenas_is_two_animals(read):
    tracks = read("0\t0\t1\t1.5\t2\t1\n0\t1\t1\t3.5\t4\t1\n")
    assert tracks.attrs["format"] == "ToxTrac"
    assert animals(tracks) == {"0/1": [[1.5, 2]], "1/1": [[3.5, 4]]}


def test_ethovision_has_y_up_and_a_sheet_for_each_animal(tmp_path):
    book = openpyxl.Workbook()
    for x in (1, 2):
        sheet = book.create_sheet(f"Subject {x}")
        for row in (
            ["Arena name", f"Arena {x}"],
            ["Trial time", "Recording time", "X center", "Y center"],
            ["s", "s", "cm", "cm"],
            [0, 0, "-", "-"],
            [0.04, 0.04, x, 5.5],
        ):
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    tracks = read_tracks(tmp_path / "a.xlsx")
    assert animals(tracks) == {"Subject 1": [[1, 5.5]], "Subject 2": [[2, 5.5]]}
    assert tracks["arena"].tolist() == ["Arena 1", "Arena 2"]
    assert tracks.attrs["y_down"] is False


@pytest.mark.parametrize(
    ("cell", "value", "cause"), [("A3", "#DIV/0!", '"#DIV/0!" in column "x"'), ("CA1000000", 1, "stray cells")]
)
def test_a_bad_cell_in_a_workbook_is_named(tmp_path, cell, value, cause):
    book = openpyxl.Workbook()
    for row in (["x", "y"], [1, 2], [3, 4]):
        book.active.append(row)
    book.active[cell] = value
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=cause):
        read_tracks(tmp_path / "a.xlsx")


def test_every_format_of_the_fuzzers_samples_holds_the_same_walk(tmp_path):
    for name, content in samples().items():
        (tmp_path / name).write_bytes(content)
        assert rows(read_tracks(tmp_path / name))[:2] == [[0, 10.5, 20.25], [1, 11.5, 22.25]], name


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_pickle_that_names_code_is_refused_and_not_run(tmp_path):
    trap = Trap(tmp_path / "ran")
    np.save(tmp_path / "a.npy", {"trajectories": trap})
    np.savez(tmp_path / "a.npz", trajectories=np.array(trap))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_group("df").attrs["pandas_type"] = "frame_table"
        file["df"].create_dataset("table", data=[1]).attrs["values_block_0_kind"] = np.bytes_(pickle.dumps(trap, 0))
    for name in ("a.npy", "a.npz", "a.h5"):
        with pytest.raises(InputError, match="mkdir, which is not an array"):
            read_tracks(tmp_path / name)
    assert not trap.path.exists()


def test_an_hdf5_file_cannot_point_at_another_file(tmp_path):
    np.ones(4).tofile(tmp_path / "other")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("trajectories", (2, 2), float, external=str(tmp_path / "other"))
    with pytest.raises(InputError, match="another file"):
        read_tracks(tmp_path / "a.h5")


def test_damaged_text_in_an_hdf5_file_is_refused_before_it_can_hang(tmp_path):
    content = bytearray(samples()["sleap.h5"])
    entry = content.index(b"GCOL") + 16
    content[entry : entry + 16] = bytes(16)
    (tmp_path / "a.h5").write_bytes(content)
    with pytest.raises(InputError, match="the text in it is damaged"):
        read_tracks(tmp_path / "a.h5")


def test_a_small_file_that_declares_a_huge_array_is_refused(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("trajectories", (10**10, 2), float, chunks=(10, 2))
    with pytest.raises(InputError, match="the limit is 250,000,000"):
        read_tracks(tmp_path / "a.h5")


@pytest.mark.parametrize("limit", ["FILE_BYTES", "POSITIONS", "INDIVIDUALS", "COLUMNS"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="the limit is 1"):
        read("x1,y1,x2,y2\n1,2,3,4\n")


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match=path.name):
            read_tracks(path)


@pytest.mark.parametrize("seed", range(40))
def test_any_table_survives_being_saved_at_random(read, seed):
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product([range(1, rng.integers(3, 6)), range(12)], names=["individual", "frame"])
    table = pd.DataFrame(rng.uniform(-2000, 2000, (len(index), 2)).round(rng.integers(5)), index, ["x", "y"])
    table[rng.random(len(table)) < 0.2] = np.nan
    if rng.random() < 0.5:
        saved = table.unstack("individual")
        saved.columns = [f"{axis}_{who}" for axis, who in saved.columns]
    else:
        saved = table.sample(frac=1, random_state=seed)
    saved = saved.reset_index().sample(frac=1, axis=1, random_state=seed)
    text = saved.rename(columns=rng.choice([str.upper, str.title])).to_csv(
        index=False,
        sep=rng.choice(list(",;\t|")),
        decimal=rng.choice(list(".,")),
        na_rep=rng.choice(["", "NaN", "-", "NA"]),
        lineterminator=str(rng.choice(["\n", "\r\n", "\r", "\n\n"])),
    )
    tracks = read(rng.choice(["", "Day 2; tank 3, left\n\n"]) + text)
    expected = table.dropna().reset_index()
    np.testing.assert_allclose(tracks[expected.columns], expected)


def test_damaged_files_give_only_clear_errors(tmp_path):
    rng = np.random.default_rng(0)
    for name, content in samples().items():
        for _ in range(0 if name.endswith((".h5", ".mat")) else 12):  # left to the fuzzer, which can outlive a crash
            (tmp_path / name).write_bytes(mutate(content, rng))
            assert survives(tmp_path / name) is None


@pytest.mark.parametrize("header", ["fish1_x,fish1_y,fish2_x,fish2_t", "X1,Y1,W2,Y2"])
def test_an_animal_with_one_coordinate_is_named_and_not_dropped(read, header):
    with pytest.raises(InputError, match=r'"(fish2_x|Y2)" lacks its other coordinate'):
        read(f"{header}\n1,2,3,4\n2,3,4,5\n")


def test_minus_one_marks_a_lost_frame_unless_the_animal_walks_there(read):
    in_a_corner = read("x,y\n0.5,0.5\n1,1\n-1,-1\n-1,-1\n0.5,1\n9,9\n")
    assert in_a_corner["frame"].tolist() == [0, 1, 4, 5] and in_a_corner.attrs["dropped"]["marked lost"] == 2
    assert len(read("x,y\n" + "".join(f"{at},{at}\n" for at in range(-4, 4)))) == 8
