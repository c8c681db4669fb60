"""idTracker's `trajectories.mat`."""

import math
from pathlib import Path

import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.formats.arrays import stack
from sspp_mesa.tracks.formats.columns import Choices, listed
from sspp_mesa.tracks.formats.hdf5 import read_matlab_array


def read_mat(path: Path, choices: Choices) -> pd.DataFrame:
    from scipy.io import loadmat, matlab, whosmat

    with path.open("rb") as file:
        if matlab.matfile_version(file)[0] == 2:  # MATLAB's -v7.3 is HDF5
            return stack(read_matlab_array(path, "trajectories"), choices, "idTracker")
        shapes = {name: shape for name, shape, kind in whosmat(file) if kind in ("double", "single")}
        if "trajectories" not in shapes:
            raise InputError(
                f'it has no array "trajectories", as idTracker saves; found {listed(list(shapes))}. Export it as CSV.'
            )
        limits.check(math.prod(shapes["trajectories"]), limits.ARRAY_VALUES, "values")
        return stack(loadmat(file, variable_names=["trajectories"])["trajectories"], choices, "idTracker")
