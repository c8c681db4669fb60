"""Real animals, measured as simulated agents are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa import analysis
from sspp_mesa.analysis.animals import LEAST, NEAR, wall_turns
from sspp_mesa.analysis.wall_rule import HeldOutFits, WallRule, clear_turns, fit_wall_rule, held_out_fits
from sspp_mesa.animals.groups import compare_groups
from sspp_mesa.animals.nulls import baselines, wall_response
from sspp_mesa.animals.units import with_units
from sspp_mesa.evolution.forks import side_by_side
from sspp_mesa.runs.display import summary_html
from sspp_mesa.tracks.loading import Recordings, Source, load_recordings
from sspp_mesa.tracks.scenes import Scene, check_step, step_share
from sspp_mesa.tracks.tanks import RADIUS

BINS = (10, 12)  # 0.1 R by 30°: an animal gives far fewer turns than a run does
MOST_DETAILED = 50  # individuals that get tables of their own; all count in the pooled ones
NO_WALL = "no wall"
_LEAST_SHARED = 20_000  # turns, for a second core to repay its start
_LEAST_IN_CELL = 5  # turns, for a cell of the rule to have a mean


def measured_rule(steps: pd.DataFrame) -> pd.DataFrame:
    """`inferred_rule`, with no mean in cells of too few turns."""
    rule = analysis.inferred_rule(steps, bins=BINS)
    rule.loc[rule["count"] < _LEAST_IN_CELL, ["turn", "spread"]] = np.nan
    return rule


PATH_TABLES: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "rule": measured_rule,
    "presence": lambda steps: analysis.presence(steps, bins=BINS),
    "turn_sizes": analysis.turn_sizes,
    "signed_turns": lambda steps: analysis.signed_turns(steps, near=NEAR, bins=36),
    "small_turns": analysis.small_turns,
}


@dataclass(frozen=True)
class Measurement:
    """A column's name carries its unit, except in `steps` and `tables`, which go wherever an agent's record does.

    There, lengths are in model px, where R is 300, and angles are in radians.
    """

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
    clear: pd.DataFrame  # the `clear_turns`, to which rules are fitted
    rules: dict[str, WallRule | None]  # each fitted individual's

    def __repr__(self) -> str:
        from sspp_mesa.animals.words import headline

        return f"<{self._heading()}. {headline(self)}>"

    def _repr_html_(self) -> str:
        from sspp_mesa.animals.words import arena_doubts, headline

        table = self.wall_turns.astype({"individual": object}).fillna({"individual": "all together"})
        return summary_html(self._heading(), headline(self), *arena_doubts(self.arenas), table=table)

    @property
    def wall_response(self) -> str:
        """One of "avoids the wall", "drawn to the wall", "none shown", "too few" and "no wall"."""
        rule = self.fits.rule if self.fits else None
        return wall_response(rule, self.baselines) if self.arenas["has_wall"].any() else NO_WALL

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
        names = ("following", "random_walk", "slide", "bounce")
        summary |= {f"baseline_{n}_deg": turn for n, turn in zip(names, self.baselines["turn_away_deg"], strict=True)}
        summary["wall_response"] = self.wall_response
        if self.fits:
            summary["smallest_sufficient_net"] = self.fits.hidden
            summary["equation_2_1"] = {
                "strength_deg": np.degrees(self.fits.fish.strength),
                "strength_interval_deg": np.degrees(self.fits.rule.interval).tolist(),
                "length_r": self.fits.fish.length / RADIUS,
                "turns": self.fits.rule.turns,
                "held_out_r_squared": self.fits.table["r_squared"].iloc[-1],
            }
        tables = {"files": self.recordings.files, "arenas": self.arenas, "groups": self.groups}
        return summary | {name: table.to_dict("records") for name, table in tables.items()}


def measure_tracks(
    sources: Source | Sequence[Source] | Recordings,
    step: float | str = 0.1,
    body_length: float | None = None,
    full: bool = False,
    **reading: Any,
) -> Measurement:
    """Read files or frames of tracks, cut them into steps, and analyse them.

    `step` is a share of the arena's radius or half-width, or "kicks". `body_length` is in the files' units, and
    lets neighbour distances be compared with the evolved schools'. `reading` may have `arena` (as `--arena` takes
    it), `y_down`, `clean`, and the options of `read_tracks` and `clean_tracks`. Only the 50 longest paths get tables
    of their own, unless `full`. So it is with fits, unless there are treatments to compare.
    """
    asked = check_step(step)
    recordings = load_recordings(sources, **reading)
    scenes, share = recordings.scenes, step_share(recordings.scenes, asked)
    steps = _steps(recordings, asked)
    detailed = steps if full else _longest(steps, MOST_DETAILED)
    arenas = [scene.tank.in_model(scene.y_down).model_arena for scene in scenes]
    in_any_order = _by_content(steps)
    clear = clear_turns(in_any_order, arenas, share * RADIUS)
    fitted = steps if recordings.animals["treatment"].nunique() > 1 else detailed

    def pooled_fits() -> tuple[HeldOutFits | None, pd.DataFrame]:
        fits = held_out_fits(clear, arenas, share * RADIUS)
        return fits, baselines(scenes, in_any_order, share, fits.rule if fits else None)

    def own_fits() -> dict[str, WallRule | None]:
        rows = clear.groupby("individual", observed=True).indices
        names = fitted["individual"].unique()
        return {name: fit_wall_rule(clear.iloc[rows.get(name, [])], arenas, share * RADIUS) for name in names}

    (fits, nulls), rules, groups, tables, (each, pooled) = measured_at_once(
        steps,
        pooled_fits,
        own_fits,
        lambda: compare_groups(scenes, body_length),
        lambda: _path_tables(steps, detailed),
        lambda: wall_turns(steps),
    )
    return Measurement(
        recordings=recordings,
        step=share,
        kicks=asked is None,
        steps=steps,
        arenas=describe_arenas(scenes),
        wall_turns=_individual_first(pd.concat([pooled, _in_order_of(steps, each)])),
        baselines=nulls,
        individuals=_individuals(steps, detailed, rules, nulls),
        tables=tables,
        fits=fits,
        groups=groups,
        clear=clear,
        rules=rules,
    )


def measured_at_once(steps: pd.DataFrame, *jobs: Callable[[], Any]) -> list[Any]:
    """Each job's result, from several cores if there are many `steps`."""
    return side_by_side(jobs, None if len(steps) >= _LEAST_SHARED else 1)


def describe_arenas(scenes: list[Scene]) -> pd.DataFrame:
    """A row for each arena: its `Scene.description`."""
    return pd.DataFrame([scene.description for scene in scenes])


def _steps(recordings: Recordings, step: float | None) -> pd.DataFrame:
    """All scenes' steps, with each individual under a name of its own, and its `recording` and `tank`."""
    parts: list[pd.DataFrame] = []
    names: list[str] = []
    scenes, pieces = recordings.scenes, 0
    for scene in scenes:
        part = scene.steps(step)
        who, own = pd.factorize(part["individual"])
        parts.append(part.assign(individual=who + len(names), piece=part["piece"] + pieces))
        pieces += len(scene.trail.starts)
        names += [str(name) if len(scenes) == 1 else f"{scene.name}: {name}" for name in own]
    steps = pd.concat(parts, ignore_index=True)
    place = np.arange(len(scenes)).repeat([len(part) for part in parts])
    steps.insert(0, "recording", pd.Categorical.from_codes(place, pd.Index([scene.name for scene in scenes])))
    steps.insert(0, "tank", pd.Categorical(recordings.animals.groupby("scene")["group"].first()).take(place))
    return steps.assign(individual=pd.Categorical.from_codes(steps["individual"], names))


def _by_content(steps: pd.DataFrame) -> pd.DataFrame:
    """The recordings in an order that the files' order does not change, and so neither does any draw or split."""
    place = steps["recording"].cat.codes.to_numpy()
    return steps.iloc[np.argsort(np.bincount(place, steps["x"])[place], kind="stable")] if place.any() else steps


def _longest(steps: pd.DataFrame, most: int) -> pd.DataFrame:
    """The steps of the `most` individuals that take the most."""
    counts = steps["individual"].value_counts()
    return steps if len(counts) <= most else steps[steps["individual"].isin(counts.index[:most])]


def _individuals(
    steps: pd.DataFrame, detailed: pd.DataFrame, rules: dict[str, WallRule | None], nulls: pd.DataFrame
) -> pd.DataFrame:
    table = analysis.wall_following(steps, edge=NEAR).set_index("individual")
    walled = table["steps"] > 0
    table.loc[table["steps"] < LEAST, table.columns.drop("steps")] = np.nan
    table.loc[table["steps"] * table["edge_share"] < LEAST, ["parallel_share", "handedness"]] = np.nan
    far = analysis.far_field_noise(detailed).set_index("individual")
    far.loc[far["count"] < LEAST, far.columns.drop("count")] = np.nan
    table = table.assign(steps=steps["individual"].value_counts()).join(far.add_prefix("far_turn_"))
    fitted = {
        name: (*np.degrees([rule.fish.strength, *rule.interval]), rule.fish.length / RADIUS)
        for name, rule in rules.items()
        if rule
    }
    columns = ["strength_deg", "strength_low_deg", "strength_high_deg", "length_r"]
    table = table.join(pd.DataFrame(list(fitted.values()), list(fitted), columns, float))
    verdicts = pd.Series({name: wall_response(rule, nulls) for name, rule in rules.items()}, dtype=object)
    table["wall_response"] = verdicts.reindex(table.index).where(walled, NO_WALL)
    return with_units(_in_order_of(steps, table.rename_axis("individual").reset_index()))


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
