"""Real animals, measured as simulated agents are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa import analysis
from sspp_mesa.analysis.animals import NEAR, HeldOutFits, fish_rule_of_each, held_out_fits, wall_turns
from sspp_mesa.animals.groups import compare_groups
from sspp_mesa.runs.display import summary_html
from sspp_mesa.tracks.loading import Recordings, Source, load_recordings
from sspp_mesa.tracks.scenes import Scene, Trail, check_step, step_share
from sspp_mesa.tracks.simulation import random_walks
from sspp_mesa.tracks.tanks import RADIUS, Tank

BINS = (10, 12)  # 0.1 R by 30°: an animal gives far fewer turns than a run does
MOST_DETAILED = 50  # individuals that get tables of their own; all count in the pooled ones

PATH_TABLES: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "rule": lambda steps: analysis.inferred_rule(steps, bins=BINS),
    "presence": lambda steps: analysis.presence(steps, bins=BINS),
    "turn_sizes": analysis.turn_sizes,
    "signed_turns": lambda steps: analysis.signed_turns(steps, near=NEAR, bins=36),
    "small_turns": analysis.small_turns,
}


@dataclass(frozen=True)
class Measurement:
    """Lengths are in model px, where R is 300, and angles in radians, unless a column's name says otherwise."""

    recordings: Recordings
    step: float  # as a share of R; for kicks, their median
    kicks: bool
    steps: pd.DataFrame  # a row a turn
    arenas: pd.DataFrame
    wall_turns: pd.DataFrame  # pooled, then by individual
    baselines: pd.DataFrame  # what staying inside alone gives
    individuals: pd.DataFrame
    tables: dict[str, pd.DataFrame]  # those of `PATH_TABLES`: pooled, then by individual
    fits: HeldOutFits | None
    groups: pd.DataFrame

    def __repr__(self) -> str:
        from sspp_mesa.animals.words import headline

        return f"<{self._heading()}. {headline(self)}>"

    def _repr_html_(self) -> str:
        from sspp_mesa.animals.words import arena_doubts, headline

        table = self.wall_turns.astype({"individual": object}).fillna({"individual": "all together"})
        return summary_html(self._heading(), headline(self), *arena_doubts(self.arenas), table=table)

    def _heading(self) -> str:
        cut = "kicks" if self.kicks else f"steps of {self.step:.3g} R"
        return f"Measurement of {self.steps['individual'].nunique():,} animal(s): {len(self.steps):,} turns, in {cut}"

    def pooled(self, table: str) -> pd.DataFrame:
        """One of `tables`, for all animals together."""
        rows = self.tables[table]
        return rows[rows["individual"].isna()].drop(columns="individual")

    @property
    def summary(self) -> dict[str, Any]:
        """The headline figures, as `summary.json` holds them."""
        summary: dict[str, Any] = {"step": self.step, "kicks": self.kicks, "turns": len(self.steps)}
        for row in self.wall_turns.head(2).itertuples():
            summary[f"turn_wall_{row.wall}_deg"] = row.turn_deg
            summary[f"turn_wall_{row.wall}_interval_deg"] = [row.low_deg, row.high_deg]
            summary[f"turns_wall_{row.wall}"] = row.turns
        summary["baseline_following_deg"], summary["baseline_random_walk_deg"] = self.baselines["turn_away_deg"]
        if self.fits:
            summary["smallest_sufficient_net"] = self.fits.hidden
            summary["equation_2_1"] = {
                "strength_deg": np.degrees(self.fits.fish.strength),
                "strength_interval_deg": np.degrees(self.fits.fish_interval).tolist(),
                "length_r": self.fits.fish.length / RADIUS,
                "held_out_r_squared": self.fits.table["r_squared"].iloc[-1],
            }
        tables = {"files": self.recordings.files, "arenas": self.arenas, "groups": self.groups}
        return summary | {name: table.to_dict("records") for name, table in tables.items()}


def measure_tracks(
    sources: Source | Sequence[Source],
    step: float | str = 0.1,
    body_length: float | None = None,
    full: bool = False,
    **reading: Any,
) -> Measurement:
    """Read files or frames of tracks, cut them into steps, and analyse them.

    `step` is a share of the arena's radius or half-width, or "kicks". `body_length` is in the files' units, and
    lets neighbour distances be compared with the evolved schools'. `reading` may have `arena` (as `--arena` takes
    it), `y_down`, `clean`, and the options of `read_tracks` and `clean_tracks`. Only the 50 longest paths get fits
    and tables of their own, unless `full`.
    """
    asked = check_step(step)
    recordings = load_recordings(sources, **reading)
    scenes, share = recordings.scenes, step_share(recordings.scenes, asked)
    groups = compare_groups(scenes, body_length)
    steps = _steps(scenes, asked)
    detailed = steps if full else _longest(steps, MOST_DETAILED)
    each, pooled = wall_turns(steps)
    return Measurement(
        recordings=recordings,
        step=share,
        kicks=asked is None,
        steps=steps,
        arenas=describe_arenas(scenes),
        wall_turns=_individual_first(pd.concat([pooled, _in_order_of(steps, each)])),
        baselines=_baselines(scenes[0], share, steps),
        individuals=_individuals(steps, detailed),
        tables=_path_tables(steps, detailed),
        fits=held_out_fits(steps),
        groups=groups,
    )


def describe_arenas(scenes: list[Scene]) -> pd.DataFrame:
    """A row for each arena: its `Scene.description`."""
    return pd.DataFrame([scene.description for scene in scenes])


def following_turn(tank: Tank, step: float) -> float:
    """Degrees a step, on average, of a mover that keeps 0.1 R from the wall: one whole turn in each lap."""
    return 360 * step * tank.radius / tank.outline.buffer(-0.1 * tank.radius).length


def _steps(scenes: list[Scene], step: float | None) -> pd.DataFrame:
    """All scenes' steps, with each individual under a name of its own."""
    parts: list[pd.DataFrame] = []
    names: list[str] = []
    pieces = 0
    for scene in scenes:
        part = scene.steps(step)
        who, own = pd.factorize(part["individual"])
        parts.append(part.assign(individual=who + len(names), piece=part["piece"] + pieces))
        pieces += len(scene.trail.starts)
        names += [str(name) if len(scenes) == 1 else f"{scene.name}: {name}" for name in own]
    steps = pd.concat(parts, ignore_index=True)
    return steps.assign(individual=pd.Categorical.from_codes(steps["individual"], names))


def _longest(steps: pd.DataFrame, most: int) -> pd.DataFrame:
    """The steps of the `most` individuals that take the most."""
    counts = steps["individual"].value_counts()
    return steps if len(counts) <= most else steps[steps["individual"].isin(counts.index[:most])]


def _individuals(steps: pd.DataFrame, detailed: pd.DataFrame) -> pd.DataFrame:
    table = analysis.wall_following(steps, edge=NEAR)
    table = table.join(analysis.far_field_noise(detailed).set_index("individual").add_prefix("far_turn_"), "individual")
    return _in_order_of(steps, table.join(fish_rule_of_each(detailed).set_index("individual"), "individual"))


def _path_tables(steps: pd.DataFrame, detailed: pd.DataFrame) -> dict[str, pd.DataFrame]:
    parts = [(None, steps), *detailed.groupby("individual", observed=True)]
    return {
        name: _individual_first(pd.concat([measure(part).assign(individual=who) for who, part in parts]))
        for name, measure in PATH_TABLES.items()
    }


def _in_order_of(steps: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Individuals as the files have them, not by the alphabet, which puts 10 before 2."""
    order = steps["individual"].cat.categories.get_indexer
    return table.sort_values("individual", key=order, kind="stable", ignore_index=True)


def _individual_first(table: pd.DataFrame) -> pd.DataFrame:
    return table[["individual", *table.columns.drop("individual")]].reset_index(drop=True)


def _baselines(scene: Scene, step: float, steps: pd.DataFrame) -> pd.DataFrame:
    """The mean turn away from the wall that two movers get just by staying inside the first scene's arena."""
    tank = scene.tank.in_model(scene.y_down)
    open_water = steps["turn"][steps["wall_distance"] >= NEAR].to_numpy()
    agreement = abs(np.exp(1j * open_water).mean()) if len(open_water) > 10 else 0.9
    spread = np.sqrt(-2 * np.log(np.clip(agreement, 0.01, 0.995)))  # of the wrapped normal with that agreement
    walks = random_walks(tank, step * RADIUS, np.full(120, spread), 400, np.random.default_rng(0))
    trail = Trail(walks.real.ravel(), walks.imag.ravel(), np.arange(0, walks.size, walks.shape[1]), tank)
    left, right = wall_turns(trail.steps(step))[1]["turn_deg"]
    rows = [
        ("following the wall at 0.1 R", following_turn(tank, step)),
        (f"a random walk that stays inside, with turns of SD {np.degrees(spread):.0f}°", (right - left) / 2),
    ]
    return pd.DataFrame(rows, columns=["baseline", "turn_away_deg"])
