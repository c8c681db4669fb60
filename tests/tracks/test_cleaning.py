import numpy as np
import pandas as pd
import pytest

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import clean_tracks
from sspp_mesa.tracks.cleaning import piece_starts


def walk(x, **columns):
    return pd.DataFrame({"frame": range(len(x)), "individual": 1, "x": np.array(x, float), "y": 5.0} | columns)


def lost(tracks, **options):
    return sorted(set(tracks["frame"]) - set(clean_tracks(tracks, **options)["frame"]))


def test_low_likelihoods_are_dropped_and_counted_but_unknown_ones_stay():
    tracks = walk(range(4), likelihood=[0.99, 0.1, np.nan, 0.6])
    assert lost(tracks) == [1]
    assert clean_tracks(tracks).attrs["dropped"] == {"low likelihood": 1, "wild jump": 0, "identity swap": 0}
    assert len(tracks) == 4 and not tracks.attrs


@pytest.mark.parametrize("frames", [[20], [20, 21, 22], [0], [39], [10, 14]])
def test_a_visit_to_a_reflection_is_dropped_and_nothing_else(frames):
    x = np.arange(40.0)
    x[frames] += 500
    assert lost(walk(x)) == frames


def test_a_spike_of_a_few_moves_is_dropped_at_a_low_frame_rate():
    x = 10 * np.sin(np.arange(40) / 3)
    x[19] += 15
    assert lost(walk(x)) == [19]


def test_a_swap_of_identities_leaves_a_gap():
    assert piece_starts(clean_tracks(walk([*range(50), *range(500, 550)]))).tolist() == [0, 50]


def test_a_dash_between_rests_is_kept():
    jitter = np.random.default_rng(0).normal(0, 0.05, 210)
    assert lost(walk(np.cumsum([0] * 100 + [20] * 10 + [0] * 100) + jitter)) == []


def test_walking_on_while_lost_is_no_jump():
    tracks = walk(range(200))
    assert lost(tracks[(tracks["frame"] < 20) | (tracks["frame"] > 150)]) == []


def test_a_stated_jump_replaces_the_default():
    assert lost(walk([0, 1, 4, 5]), max_jump=2) == [2]
    with pytest.raises(InputError, match="max_jump"):
        clean_tracks(walk([0, 1]), max_jump=0)


@pytest.mark.parametrize(
    ("frames", "starts"), [([0, 1, 10, 11], [0, 2]), ([0, 5, 10, 20], [0, 3]), ([0, 2, 3], [0, 1])]
)
def test_pieces_end_at_missing_frames(frames, starts):
    assert piece_starts(walk(frames, frame=frames)).tolist() == starts


def test_interleaved_animals_are_cleaned_one_by_one():
    tracks = pd.concat([walk(range(30)), walk(range(500, 530), individual=2)]).sort_values("frame")
    assert piece_starts(clean_tracks(tracks)).tolist() == [0, 30]
