"""idTracker's `trajectories.mat`."""

import io
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.formats.arrays import stack
from sspp_mesa.tracks.formats.columns import Choices, listed
from sspp_mesa.tracks.formats.hdf5 import read_matlab_array

# SciPy's reader crashes the whole process on some damaged files, so it gets one of its own.
_LOAD = """import io, sys, numpy, scipy.io
array = scipy.io.loadmat(sys.argv[1], variable_names=["trajectories"])["trajectories"]
numpy.save(saved := io.BytesIO(), array, allow_pickle=False)
sys.stdout.buffer.write(saved.getbuffer())"""


def read_mat(path: Path, choices: Choices) -> pd.DataFrame:
    from scipy.io import matlab, whosmat

    with path.open("rb") as file:
        if matlab.matfile_version(file)[0] == 2:  # MATLAB's -v7.3 is HDF5
            return stack(read_matlab_array(path, "trajectories"), choices, "idTracker")
        shapes = {name: shape for name, shape, kind in whosmat(file) if kind in ("double", "single")}
        if "trajectories" not in shapes:
            raise InputError(
                f'it has no array "trajectories", as idTracker saves; found {listed(list(shapes))}. Export it as CSV.'
            )
        limits.check(math.prod(shapes["trajectories"]), limits.ARRAY_VALUES, "values")
    loaded = subprocess.run([sys.executable, "-P", "-c", _LOAD, path], capture_output=True, check=False)
    if loaded.returncode:
        raise InputError('its "trajectories" are damaged. Export the tracks again.')
    return stack(np.load(io.BytesIO(loaded.stdout)), choices, "idTracker")
