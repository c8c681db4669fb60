"""The analysis works in model px and radians. What is written for people is in R and degrees, and says so."""

import numpy as np
import pandas as pd

from sspp_mesa.tracks.tanks import RADIUS

_LENGTHS = ("x", "y", "length", "wall_distance")
_ANGLES = ("heading", "turn", "wall_angle", "spread", "size", "signed_turn", "far_turn_mean", "far_turn_sd")


def with_units(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its lengths as shares of R, in columns that end `_r`, and its angles in ones that end `_deg`."""
    lengths, angles = ([name for name in names if name in table] for names in (_LENGTHS, _ANGLES))
    table = table.assign(
        **{name: table[name] / RADIUS for name in lengths}, **{n: np.degrees(table[n]) for n in angles}
    )
    return table.rename(columns={name: f"{name}_r" for name in lengths} | {name: f"{name}_deg" for name in angles})
