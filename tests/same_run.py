import numpy as np
import pandas as pd


def assert_same_run(one, other):
    pd.testing.assert_frame_equal(one.history, other.history, check_exact=True)
    for trial in one.trials:
        for part in ("champions", "champion", "population"):
            assert np.array_equal(getattr(one, part)(trial), getattr(other, part)(trial)), (part, trial)
