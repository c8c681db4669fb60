import numpy as np
import pandas as pd
import pytest
from pytest import approx

from sspp_mesa.errors import InputError
from sspp_mesa.tracks.smoothing import fill_gaps, smooth


def line(frames, individual=1):
    return pd.DataFrame({"frame": frames, "individual": individual, "x": 2.0 * np.array(frames), "y": 5.0})


def test_only_short_gaps_of_one_animal_are_filled():
    tracks = pd.concat([line([0, 1, 2, 5, 6, 10, 11]), line([13, 14], 2)])
    filled = fill_gaps(tracks, 2)
    assert filled["frame"].tolist() == [0, 1, 2, 3, 4, 5, 6, 10, 11, 13, 14] and filled.attrs["filled"] == 2
    assert filled["x"].tolist() == approx(2.0 * filled["frame"])


def test_a_gap_that_the_animal_could_not_have_crossed_stays_open():
    tracks = line([0, 1, 2, 4, 5])
    assert len(fill_gaps(tracks.assign(x=tracks["x"] + 90 * (tracks["frame"] > 3)), 5)) == 5


def test_a_file_of_every_fifth_frame_is_filled_at_every_fifth():
    assert fill_gaps(line([0, 5, 10, 20, 25]), 5)["frame"].tolist() == [0, 5, 10, 15, 20, 25]


def test_smoothing_spreads_a_blip_and_moves_nothing_along_a_line_or_across_a_gap():
    tracks = line([*range(7), *range(50, 57)])
    smoothed = smooth(tracks.assign(y=[0, 0, 0, 3, 0, 0, 0, *[9] * 7]), 3)
    assert smoothed["x"].tolist() == approx(tracks["x"])
    assert smoothed["y"].tolist() == approx([0, 0, 1, 1, 1, 0, 0, *[9] * 7], abs=1e-9)
    with pytest.raises(InputError, match="odd number"):
        smooth(tracks, 4)
