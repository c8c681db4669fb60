import numpy as np
import pandas as pd

from sspp_mesa.plots.arenas import arenas_figure
from sspp_mesa.tracks.scenes import find_scenes


def test_each_of_many_recordings_has_its_whole_path_and_no_line_across_a_gap():
    # Two long moves along the bottom and the top of the video, with a gap between them.
    tracks = pd.DataFrame({"frame": [0, 1, 9, 10], "individual": 1, "x": [1, 9, 1, 9], "y": [9, 9, 1, 1]})
    scenes = [find_scenes(tracks, f"${number}", "rectangle:0,0,10,10")[0] for number in range(41)]
    (ax,) = arenas_figure(scenes).axes
    assert len(ax.images) == 41 and ax.texts[-1].get_text().startswith(r"\$40")
    inked = (np.asarray(ax.images[-1].get_array()) < 255).any(axis=2).mean(axis=1)
    assert np.count_nonzero(inked) == 2 and inked.max() > 0.7
