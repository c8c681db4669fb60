"""Where individuals go, and the rule that their paths show. Rows with a missing value are left out.

`reach`, the greatest distance from a wall, and the other measures of the arena are by default the frame's own.
"""

import numpy as np
import pandas as pd

from sspp_mesa.analysis.angles import mean_and_spread
from sspp_mesa.analysis.geometry import CELL, far_of, reach_of, reachable_of
from sspp_mesa.analysis.tables import STATE, Bins, cell_of, column, complete, individuals, ratio, state_grid

PATH_BINS = (30, 36)  # 10 px by 10° in the paper's arena


def inferred_rule(frame: pd.DataFrame, reach: float | None = None, bins: Bins = PATH_BINS) -> pd.DataFrame:
    """The circular mean `turn`, its `spread` and its `count` in each cell of distance and angle to the wall.

    A cell that was never visited has NaN. `mean_rule` pools several of these.
    """
    reach = reach_of(frame, reach)
    grid = state_grid(reach, bins)
    _, (distance, angle, turn) = complete(frame, *STATE, "turn")
    cell = cell_of(distance, angle, reach, bins)
    sines, cosines, count = (np.bincount(cell, weights, len(grid)) for weights in (np.sin(turn), np.cos(turn), None))
    return grid.assign(**mean_and_spread(sines, cosines, count))


def presence(frame: pd.DataFrame, reach: float | None = None, bins: Bins = PATH_BINS) -> pd.DataFrame:
    """The `count` and `share` of steps in each cell of distance and angle to the wall."""
    reach = reach_of(frame, reach)
    grid = state_grid(reach, bins)
    _, (distance, angle) = complete(frame, *STATE)
    count = np.bincount(cell_of(distance, angle, reach, bins), minlength=len(grid))
    return grid.assign(count=count, share=ratio(count, count.sum()))


def wall_following(frame: pd.DataFrame, edge: float | None = None) -> pd.DataFrame:
    """A row for each individual, on its `steps` and their mean `wall_distance`.

    `edge_share` of the steps are within `edge` px of a wall. Of those, `parallel_share` run within 45° of parallel
    to it: a half of random headings, and more of a random walk that stays inside. `following` is the product.
    `handedness` runs from -1, where the wall is always on the left there, to 1, where it is always on the right.
    By default `edge` is half the reach.
    """
    who, names = individuals(frame)
    rows, (distance, angle) = complete(frame, *STATE)
    who, close = who[rows], distance < far_of(frame, edge, "edge")
    parallel = close & (np.abs(np.abs(angle) - np.pi / 2) < np.pi / 4)
    steps, total, at_edge, along, side = (
        np.bincount(who, weights, len(names)) for weights in (None, distance, close, parallel, close * np.sign(angle))
    )
    return pd.DataFrame(
        {
            "individual": names,
            "steps": steps,
            "wall_distance": ratio(total, steps),
            "edge_share": ratio(at_edge, steps),
            "parallel_share": ratio(along, at_edge),
            "following": ratio(along, steps),
            "handedness": ratio(side, at_edge),
        }
    )


def coverage(frame: pd.DataFrame, reachable: int | None = None, cell: float = CELL) -> pd.DataFrame:
    """A row for each `step`: the share of lives still `alive`, their mean `cells`, and that as a `coverage` share.

    A life that has ended keeps its last count. Lives are told apart by `AgentID`, or else `individual`, and their
    rows are in order of time. Without a `cells` column, cells of side `cell` are counted from `x` and `y`.
    `reachable` is how many such cells the arena has.
    """
    has_agents = "AgentID" in frame.columns or "AgentID" in frame.index.names
    life, names = pd.factorize(column(frame, "AgentID")) if has_agents else individuals(frame)
    lives = pd.Series(life).groupby(life)
    step = lives.cumcount().to_numpy()
    if "cells" in frame:
        gained = frame["cells"].to_numpy() - frame["cells"].groupby(life).shift(fill_value=0).to_numpy()
    else:
        places = pd.DataFrame({name: np.floor(column(frame, name) / cell) for name in "xy"}).assign(life=life)
        gained = (~places.duplicated() & places.notna().all(axis=1)).to_numpy()
    if reachable is None:
        reachable = reachable_of(frame, CELL if "cells" in frame else cell)
    cells = np.bincount(step, gained).cumsum() / max(len(names), 1)
    alive = np.bincount(step) / max(len(names), 1)
    return pd.DataFrame({"step": np.arange(len(cells)), "alive": alive, "cells": cells, "coverage": cells / reachable})
