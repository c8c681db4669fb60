"""Rules: the turn chosen at each distance and angle to the closest wall.

A rule is a frame of `wall_distance` (px), `wall_angle` (radians; 0 faces the wall, positive has it on the right)
and `turn` (radians, positive to the left).
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sspp_mesa.analysis.angles import mean_and_spread
from sspp_mesa.analysis.tables import STATE, Bins, column, in_arena_of, state_grid

if TYPE_CHECKING:
    from sspp_mesa.models.wall.settings import WallExperiment

RULE_BINS = (60, 72)  # 5 px by 5° in the paper's arena
_AT_ONCE = 500_000  # choices; about what the processor's cache holds
_OTHER_CHOICES = ("speed", "noise")


def rule_of(experiment: "WallExperiment", genomes: Any, bins: Bins = RULE_BINS) -> pd.DataFrame:
    """The rule of one genome, or of each of many, which `genome` numbers from 0.

    Distance runs to the arena's largest clearance. With variable speed there is also `speed`, in px, and with variable
    noise, `noise`: the standard deviation that it asks for, in radians. See `rule_caveats` for what a rule leaves out.
    """
    grid = _grid(experiment, bins)
    chunks = list(_choices(experiment, genomes, grid))
    count = sum(len(chunk["turn"]) for chunk in chunks)
    rules = {"genome": np.arange(count).repeat(len(grid))} | {name: np.tile(grid[name], count) for name in STATE}
    rules |= {name: np.concatenate([chunk[name] for chunk in chunks], dtype=float).ravel() for name in chunks[0]}
    return in_arena_of(grid, pd.DataFrame(rules))


def rule_caveats(experiment: "WallExperiment") -> list[str]:
    """A sentence for each way in which a rule map is not the whole of what this experiment's agents do."""
    caveats = {
        "With further senses, a map is one slice: a newborn agent due south of the centre.": experiment.senses,
        "With memory, a map shows only the first step of a life, when nothing is remembered yet. Later turns at the "
        "same place may be quite different: the rule inferred from paths shows their mean.": experiment.memory,
        "With noise, a map shows the turn that is chosen without it.": experiment.turn_noise or experiment.sense_noise,
        "With a mirror, a map is antisymmetric, whatever has evolved.": experiment.mirror,
        "With sliding, a map leaves out the turn that the wall forces.": experiment.wall == "slide",
    }
    return [sentence for sentence, applies in caveats.items() if applies]


def mean_rule(rules: pd.DataFrame) -> pd.DataFrame:
    """The circular mean `turn` of concatenated rules at each point, their `spread` and their `count`.

    Spread is the angular deviation: 0 if all agree, and √2 radians (81°) if they cancel out.
    Rules that are themselves means, with `count` and `spread`, pool as their members would.
    """
    turn = column(rules, "turn").astype(float)
    count = np.where(np.isfinite(turn), rules.get("count", 1), 0)
    length = count * (1 - rules["spread"].to_numpy() ** 2 / 2) if "spread" in rules else count
    parts = {"sines": length * np.sin(turn), "cosines": length * np.cos(turn), "count": count}
    others = [name for name in _OTHER_CHOICES if name in rules]
    parts |= {name: count * rules[name].to_numpy() for name in others}
    sums = pd.DataFrame({name: column(rules, name) for name in STATE} | parts).groupby(STATE, as_index=False).sum()
    mean = sums[STATE].assign(**mean_and_spread(sums["sines"], sums["cosines"], sums["count"]))
    return in_arena_of(rules, mean.assign(**{name: sums[name] / sums["count"] for name in others}))


def mean_rule_of(experiment: "WallExperiment", genomes: Any, bins: Bins = RULE_BINS) -> pd.DataFrame:
    """`mean_rule(rule_of(experiment, genomes))`, in little memory for any number of genomes."""
    grid = _grid(experiment, bins)
    sums: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(grid)))
    count = 0
    for chunk in _choices(experiment, genomes, grid):
        turn = chunk.pop("turn")
        for name, values in (chunk | {"sines": np.sin(turn), "cosines": np.cos(turn)}).items():
            sums[name] += values.sum(axis=0, dtype=float)
        count += len(turn)
    mean = mean_and_spread(sums.pop("sines"), sums.pop("cosines"), np.full(len(grid), count))
    return grid.assign(**mean, **{name: total / count for name, total in sums.items()})


def _grid(experiment: "WallExperiment", bins: Bins) -> pd.DataFrame:
    from sspp_mesa.models.wall.settings import WallExperiment  # here, so that real animals do not wait for Numba

    return state_grid(WallExperiment.require(experiment).geometry.clearance, bins)


def _choices(experiment: "WallExperiment", genomes: Any, grid: pd.DataFrame) -> Iterator[dict[str, np.ndarray]]:
    """The turn, and whatever else this brain chooses, as (genomes, points), a few genomes at a time."""
    from sspp_mesa.brains.protocol import checked_genomes
    from sspp_mesa.models.wall.kernels.rules import choices

    genomes = checked_genomes(experiment.brain, genomes)
    is_chosen = True, experiment.variable_speed, experiment.variable_noise
    for chunk in np.array_split(genomes, len(genomes) * len(grid) // _AT_ONCE + 1):
        made = choices(experiment, chunk, *(grid[name].to_numpy() for name in STATE))
        yield dict(compress(zip(("turn", *_OTHER_CHOICES), made, strict=True), is_chosen))
