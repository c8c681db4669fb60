"""Rules: the turn chosen at each distance and angle to the closest wall.

A rule is a frame of `wall_distance` (px), `wall_angle` (radians; 0 faces the wall, positive has it on the right)
and `turn` (radians, positive to the left).
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sspp_mesa.analysis.angles import mean_and_spread
from sspp_mesa.analysis.tables import STATE, Bins, column, in_arena_of, state_grid

if TYPE_CHECKING:
    from sspp_mesa.models.wall.settings import WallExperiment

RULE_BINS = (60, 72)  # 5 px by 5° in the paper's arena
_AT_ONCE = 500_000  # choices; about what the processor's cache holds


def rule_of(experiment: "WallExperiment", genomes: Any, bins: Bins = RULE_BINS) -> pd.DataFrame:
    """The rule of one genome, or of each of many, which `genome` numbers from 0.

    Distance runs to the arena's largest clearance. With variable speed there is also `speed`, in px.
    """
    grid = _grid(experiment, bins)
    turn, length, _ = (np.concatenate(parts) for parts in zip(*_choices(experiment, genomes, grid), strict=True))
    rules = {"genome": np.arange(len(turn)).repeat(len(grid))}
    rules |= {name: np.tile(grid[name], len(turn)) for name in STATE} | {"turn": turn.ravel().astype(float)}
    rules |= {"speed": length.ravel().astype(float)} if experiment.variable_speed else {}
    return in_arena_of(grid, pd.DataFrame(rules))


def mean_rule(rules: pd.DataFrame) -> pd.DataFrame:
    """The circular mean `turn` of concatenated rules at each point, their `spread` and their `count`.

    Spread is the angular deviation: 0 if all agree, and √2 radians (81°) if they cancel out.
    Rules that are themselves means, with `count` and `spread`, pool as their members would.
    """
    turn = column(rules, "turn").astype(float)
    count = np.where(np.isfinite(turn), rules.get("count", 1), 0)
    length = count * (1 - rules["spread"].to_numpy() ** 2 / 2) if "spread" in rules else count
    parts = {"sines": length * np.sin(turn), "cosines": length * np.cos(turn), "count": count}
    parts |= {"speed": count * rules["speed"].to_numpy()} if "speed" in rules else {}
    sums = pd.DataFrame({name: column(rules, name) for name in STATE} | parts).groupby(STATE, as_index=False).sum()
    mean = sums[STATE].assign(**mean_and_spread(sums["sines"], sums["cosines"], sums["count"]))
    return in_arena_of(rules, mean.assign(speed=sums["speed"] / sums["count"]) if "speed" in rules else mean)


def mean_rule_of(experiment: "WallExperiment", genomes: Any, bins: Bins = RULE_BINS) -> pd.DataFrame:
    """`mean_rule(rule_of(experiment, genomes))`, in little memory for any number of genomes."""
    grid = _grid(experiment, bins)
    sums, count = np.zeros((3, len(grid))), 0
    for turn, length, _ in _choices(experiment, genomes, grid):
        sums += [values.sum(axis=0, dtype=float) for values in (np.sin(turn), np.cos(turn), length)]
        count += len(turn)
    mean = grid.assign(**mean_and_spread(sums[0], sums[1], np.full(len(grid), count)))
    return mean.assign(speed=sums[2] / count) if experiment.variable_speed else mean


def _grid(experiment: "WallExperiment", bins: Bins) -> pd.DataFrame:
    from sspp_mesa.models.wall.settings import WallExperiment  # here, so that real animals do not wait for Numba

    return state_grid(WallExperiment.require(experiment).geometry.clearance, bins)


def _choices(experiment: "WallExperiment", genomes: Any, grid: pd.DataFrame) -> Iterator[tuple[np.ndarray, ...]]:
    from sspp_mesa.brains.protocol import checked_genomes
    from sspp_mesa.models.wall.kernels.rules import choices

    genomes = checked_genomes(experiment.brain, genomes)
    for chunk in np.array_split(genomes, len(genomes) * len(grid) // _AT_ONCE + 1):
        yield choices(experiment, chunk, *(grid[name].to_numpy() for name in STATE))
