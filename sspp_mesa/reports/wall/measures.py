"""Every analysis of one run of the wall model, a trial at a time. Reports and the paper's claims both read these."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial

import numpy as np
import pandas as pd
import shapely

from sspp_mesa.analysis import paths, turns
from sspp_mesa.analysis.arenas import LONGEST_RECORD, in_other_arenas
from sspp_mesa.analysis.individuals import equally_good, resemblance
from sspp_mesa.analysis.rules import RULE_BINS, mean_rule, mean_rule_of, rule_of
from sspp_mesa.analysis.tables import FAR, NEAR, REACH, pool_counts, ratio, tidy
from sspp_mesa.evolution.streams import Fresh, fresh_stream
from sspp_mesa.models.wall.kernels.recorder import record
from sspp_mesa.models.wall.problem import evaluate
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import HEADINGS, draw_starts
from sspp_mesa.runs.run import Run

FRESH_STARTS = 16
MOST_COMPARED = 1000  # equally good champions
TRIALS_AT_ONCE = 64  # whose tables, of 0.5 MB a trial, wait to be merged
_COMPARED_AT_ONCE = 100
_COVERAGE_POINTS = 100
_POOLS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    **dict.fromkeys(("rule", "good_rule", "inferred_rule"), mean_rule),
    **dict.fromkeys(("presence", "turn_sizes", "signed_turns", "small_turns"), pool_counts),
}
_by_trial = partial(tidy, key="trial")


class _Tally:
    """Trials' tables as one: merged by `pool`, whose result does not grow with the trials, or else stacked."""

    def __init__(self, pool: Callable[[pd.DataFrame], pd.DataFrame] | None) -> None:
        self._pool = pool
        self._merged: list[pd.DataFrame] = []
        self._waiting: dict[int, pd.DataFrame] = {}

    def add(self, trial: int, table: pd.DataFrame) -> None:
        if len(self._waiting) == TRIALS_AT_ONCE:
            self._merged = [self.table()] if self._pool else [*self._merged, _by_trial(self._waiting)]
            self._waiting = {}
        self._waiting[trial] = table

    def table(self) -> pd.DataFrame:
        if self._pool:
            return self._pool(pd.concat([*self._merged, *self._waiting.values()], ignore_index=True))
        return pd.concat([*self._merged, _by_trial(self._waiting)], ignore_index=True)


class Measures:
    """Each table is worked out when first read, and has a `trial` column unless it is pooled.

    Rules come from the champions of all generations. Paths come from each trial's last ten, on four fresh starts each.
    The paper's zones, under 50 px and over 150 px from the wall, scale with the arena's clearance.
    What is pooled forgets each trial's own table, unless `keep_trials`.
    """

    def __init__(self, run: Run, keep_trials: bool = False) -> None:
        self.run, self.experiment = run, run.experiment
        self.reach = self.experiment.geometry.clearance
        self.near, self.far = self.reach * NEAR / REACH, self.reach * FAR / REACH
        self._late = run.late_history
        self._steps = min(self.experiment.max_steps, LONGEST_RECORD)
        self._paths: dict[str, pd.DataFrame] = {}
        self._kept: dict[str, dict[int, pd.DataFrame]] | None = {} if keep_trials else None

    @cached_property
    def rule(self) -> pd.DataFrame:
        """The mean rule of the champions of all generations and trials."""
        return self._mean_rule("rule", ((trial, self.run.champions(trial)) for trial in self.run.trials))

    @cached_property
    def genomes(self) -> np.ndarray:
        """The late champions, in the order of `late`."""
        return self.run.late_champions()

    @cached_property
    def late(self) -> pd.DataFrame:
        """The late champions' `trial`, `generation`, mean `score` and median `cells` a round, on the same fresh starts.

        Where the objective's code is absent, the score is that stored for the champion's own generation. Where walls
        are slid along, there is also the `contact_share` of the steps.
        """
        absent = self.experiment.absent_code
        experiment = self.experiment.replace(objective="explore") if absent else self.experiment
        rounds = evaluate(experiment, self.genomes, draw_starts(experiment, self._rng(), FRESH_STARTS))
        score = self._late["best"] / len(HEADINGS) if absent else rounds.score.mean(axis=1)
        late = self._late[["trial", "generation"]].assign(score=score, cells=np.median(rounds.cells, axis=1))
        contact_share = rounds.contacts.mean(axis=1) / experiment.max_steps
        return late.assign(contact_share=contact_share) if experiment.wall == "slide" else late

    @cached_property
    def equally_good(self) -> pd.DataFrame:
        """The rows of `late` that are equally good, best first."""
        return equally_good(self.late)

    @cached_property
    def good(self) -> pd.DataFrame:
        """The first of those, with their `resemblance` to the mean rule."""
        good = self.equally_good.head(MOST_COMPARED)
        every, bins = np.concatenate([self.run.champions(trial) for trial in self.run.trials]), paths.PATH_BINS
        mean = mean_rule_of(self.experiment, every, bins)
        table = pd.concat(
            resemblance(rule_of(self.experiment, self.genomes[rows], bins), mean, self.near, self.far)
            for rows in np.array_split(good.index.to_numpy(), len(good) // _COMPARED_AT_ONCE + 1)
        )
        return good.join(table.drop(columns="genome").set_index(good.index))

    @cached_property
    def good_rule(self) -> pd.DataFrame:
        """The mean rule of the equally good champions."""
        trials = self.good.groupby("trial").groups
        return self._mean_rule("good_rule", ((trial, self.genomes[rows]) for trial, rows in trials.items()))

    @cached_property
    def examples(self) -> list[int]:
        """Rows of `late` to draw: the best champion of each of the three best trials.

        Under `survive` nearly all tie, so a tie goes to the most typical in cells visited.
        """
        ranked = self.late.assign(oddness=(self.late["cells"] - self.late["cells"].median()).abs())
        return list(
            ranked.sort_values(["score", "oddness"], ascending=[False, True]).drop_duplicates("trial").index[:3]
        )

    @cached_property
    def arenas(self) -> pd.DataFrame:
        """`in_other_arenas`, of the late champions."""
        table = in_other_arenas(self.experiment, self.genomes, seed=self.experiment.seed)
        return self._late[["trial", "generation"]].join(table.set_index("genome")).reset_index(drop=True)

    def paths(self, name: str) -> pd.DataFrame:
        """A path statistic, by the name of the function that gives it. Counts and the inferred rule come pooled."""
        self.measure_paths(name)
        return self._paths[name]

    def measure_paths(self, *names: str) -> None:
        """Work out these path statistics, or else all, from one recording of the lives, which is too large to keep."""
        statistics: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
            "inferred_rule": partial(paths.inferred_rule, reach=self.reach),
            "presence": partial(paths.presence, reach=self.reach, bins=RULE_BINS),
            "turn_sizes": turns.turn_sizes,
            "signed_turns": partial(turns.signed_turns, near=self.near, far=self.far),
            "small_turns": partial(turns.small_turns, far=self.far),
            "far_field_noise": partial(turns.far_field_noise, far=self.far),
            "wall_following": partial(paths.wall_following, edge=self.far),
            "coverage": self._coverage,
        }
        tallies = {name: _Tally(_POOLS.get(name)) for name in names or statistics if name not in self._paths}
        if not tallies:
            return
        for trial, rows in self._late.groupby("trial").groups.items():
            lives = self._lives(trial, rows)
            for name, tally in tallies.items():
                tally.add(trial, self._keep(name, trial, statistics[name](lives)))
        for name, tally in tallies.items():
            self._paths[name] = tally.table().rename(columns={"individual": "generation"})

    def by_trial(self, name: str) -> pd.DataFrame:
        """Each trial's `count`, and any `turn` and `spread`, behind "rule", "good_rule" or a pooled path statistic."""
        if self._kept is None:
            raise ValueError(f'The trials behind "{name}" are not kept. Use Measures(run, keep_trials=True).')
        if name in ("rule", "good_rule"):
            getattr(self, name)
        else:
            self.measure_paths(name)
        return _by_trial(self._kept[name])

    @cached_property
    def pooled_noise(self) -> pd.DataFrame:
        """One row of `far_field_noise`, for all the late champions together."""
        each, fit = self.paths("far_field_noise"), turns.gaussian_fit(self.paths("small_turns"))
        return fit.assign(left_share=ratio((each["count"] * each["left_share"]).sum(), each["count"].sum()))

    def even_edge_share(self) -> float:
        """The `edge_share` of a walker that is spread evenly over the arena."""
        shape = self.experiment.geometry.shape
        return 1 - shapely.buffer(shape, -self.far).area / shape.area

    def life(self, genome: np.ndarray, experiment: WallExperiment | None = None) -> pd.DataFrame:
        """A life in the run's own arena or another, from a fresh start that is the same for all."""
        experiment = experiment or self.experiment
        return record(experiment, genome, draw_starts(experiment, self._rng(), 1), LONGEST_RECORD)

    def title(self, row: int) -> str:
        """Which champion that row of `late` is."""
        trial, generation, score = self.late.loc[row, ["trial", "generation", "score"]]
        return f"trial {trial:.0f}, generation {generation:.0f}: score {score:.4g}"

    def _mean_rule(self, name: str, trials: Iterable[tuple[int, np.ndarray]]) -> pd.DataFrame:
        tally = _Tally(_POOLS[name])
        for trial, genomes in trials:
            tally.add(trial, self._keep(name, trial, mean_rule_of(self.experiment, genomes)))
        return tally.table()

    def _keep(self, name: str, trial: int, table: pd.DataFrame) -> pd.DataFrame:
        """`table`, noted for `by_trial` without its grid, which is the same in every trial."""
        if self._kept is not None and name in _POOLS:
            self._kept.setdefault(name, {})[trial] = table.filter(["count", "turn", "spread"])
        return table

    def _rng(self, *key: int) -> np.random.Generator:
        return fresh_stream(self.experiment.seed, Fresh.WALL_REPORTING, *key)

    def _lives(self, trial: int, rows: pd.Index) -> pd.DataFrame:
        """The record of those rows of `late`. An `individual` is known by its generation."""
        rounds = len(HEADINGS)
        starts = draw_starts(self.experiment, self._rng(trial), rounds * len(rows))
        frame = record(self.experiment, self.genomes[rows].repeat(rounds, axis=0), starts, self._steps)
        frame["individual"] = self._late["generation"][rows].to_numpy().repeat(rounds)[frame.index.codes[1]]
        return frame

    def _coverage(self, lives: pd.DataFrame) -> pd.DataFrame:
        shown = np.unique(np.round(np.linspace(0, 1, _COVERAGE_POINTS) ** 2 * self._steps).astype(int))
        coverage = paths.coverage(lives, self.experiment.geometry.reachable_cells).set_index("step")
        # After its last life ends a trial keeps its coverage, so that every trial has every step.
        return coverage.reindex(range(self._steps + 1)).fillna({"alive": 0}).ffill().loc[shown].reset_index()
