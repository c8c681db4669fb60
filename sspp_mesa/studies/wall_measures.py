"""Every analysis of one run of the wall model, a trial at a time. Reports and the paper's claims both read these."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
import pandas as pd
import shapely

from sspp_mesa.analysis import paths, turns
from sspp_mesa.analysis.arenas import LONGEST_RECORD, in_other_arenas
from sspp_mesa.analysis.individuals import equally_good, resemblance
from sspp_mesa.analysis.rules import RULE_BINS, mean_rule, mean_rule_of, rule_of
from sspp_mesa.analysis.tables import FAR, NEAR, REACH, pool_counts, ratio, tidy
from sspp_mesa.evolution.loop import LATE_GENERATIONS
from sspp_mesa.store.run import Run
from sspp_mesa.wall.problem import evaluate
from sspp_mesa.wall.recorder import record
from sspp_mesa.wall.settings import WallExperiment
from sspp_mesa.wall.starts import HEADINGS, random_starts
from sspp_mesa.wall.user_code import UserCode

FRESH_STARTS = 16
MOST_COMPARED = 1000  # equally good champions
_COVERAGE_POINTS = 100
_by_trial = partial(tidy, key="trial")
_FRESH = 2023  # keeps these starts apart from every draw that evolution made


def absent_code(experiment: WallExperiment) -> list[UserCode]:
    """The user's objective and senses that this process has not loaded."""
    named = (experiment.objective, *experiment.senses)
    return [code for code in named if isinstance(code, UserCode) and not code.is_loaded]


class Measures:
    """Each table is worked out when first read, and has a `trial` column unless it is pooled.

    Rules come from the champions of all generations. Paths come from each trial's last ten, on four fresh starts each.
    The paper's zones, under 50 px and over 150 px from the wall, scale with the arena's clearance.
    """

    def __init__(self, run: Run) -> None:
        self.run, self.experiment = run, run.experiment
        self.reach = self.experiment.geometry.clearance
        self.near, self.far = self.reach * NEAR / REACH, self.reach * FAR / REACH
        self._late = run.history.groupby("trial").tail(LATE_GENERATIONS).reset_index(drop=True)
        self._steps = min(self.experiment.max_steps, LONGEST_RECORD)
        self._paths: dict[str, pd.DataFrame] = {}

    @cached_property
    def trial_rules(self) -> pd.DataFrame:
        """Each trial's mean rule."""
        return _by_trial({trial: mean_rule_of(self.experiment, self.run.champions(trial)) for trial in self.run.trials})

    @cached_property
    def rule(self) -> pd.DataFrame:
        """The mean rule of the champions of all generations and trials."""
        return mean_rule(self.trial_rules)

    @cached_property
    def genomes(self) -> np.ndarray:
        """The late champions, in the order of `late`."""
        return np.concatenate([self.run.champions(trial)[-LATE_GENERATIONS:] for trial in self.run.trials])

    @cached_property
    def late(self) -> pd.DataFrame:
        """The late champions' `trial`, `generation`, mean `score` and median `cells` a round, on the same fresh starts.

        Where the objective's code is absent, the score is that stored for the champion's own generation.
        """
        absent = absent_code(self.experiment)
        experiment = self.experiment.replace(objective="explore") if absent else self.experiment
        rounds = evaluate(experiment, self.genomes, random_starts(experiment, self._rng(), FRESH_STARTS))
        score = self._late["best"] / len(HEADINGS) if absent else rounds.score.mean(axis=1)
        return self._late[["trial", "generation"]].assign(score=score, cells=np.median(rounds.cells, axis=1))

    @cached_property
    def good(self) -> pd.DataFrame:
        """The rows of `late` that are equally good, best first, with their `resemblance` to the mean rule."""
        good = equally_good(self.late).head(MOST_COMPARED)
        every, bins = np.concatenate([self.run.champions(trial) for trial in self.run.trials]), paths.PATH_BINS
        rules = rule_of(self.experiment, self.genomes[good.index], bins)
        table = resemblance(rules, mean_rule_of(self.experiment, every, bins), self.near, self.far)
        return good.join(table.drop(columns="genome").set_index(good.index))

    @cached_property
    def good_rules(self) -> pd.DataFrame:
        """The mean rule of each trial's equally good champions."""
        trials = self.good.groupby("trial").groups
        return _by_trial({trial: mean_rule_of(self.experiment, self.genomes[rows]) for trial, rows in trials.items()})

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
        """A path statistic, by the name of the function that gives it."""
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
        tables: dict[str, dict[int, pd.DataFrame]] = {
            name: {} for name in names or statistics if name not in self._paths
        }
        if not tables:
            return
        for trial, rows in self._late.groupby("trial").groups.items():
            lives = self._lives(trial, rows)
            for name in tables:
                tables[name][trial] = statistics[name](lives)
        for name, trials in tables.items():
            self._paths[name] = _by_trial(trials).rename(columns={"individual": "generation"})

    def pooled(self, name: str) -> pd.DataFrame:
        """One of the `paths` tables of counts, or the inferred rule, over all trials."""
        return mean_rule(self.paths(name)) if name == "inferred_rule" else pool_counts(self.paths(name), "trial")

    @cached_property
    def pooled_noise(self) -> pd.DataFrame:
        """One row of `far_field_noise`, for all the late champions together."""
        each, fit = self.paths("far_field_noise"), turns.gaussian_fit(self.pooled("small_turns"))
        return fit.assign(left_share=ratio((each["count"] * each["left_share"]).sum(), each["count"].sum()))

    def even_edge_share(self) -> float:
        """The `edge_share` of a walker that is spread evenly over the arena."""
        shape = self.experiment.geometry.shape
        return 1 - shapely.buffer(shape, -self.far).area / shape.area

    def life(self, genome: np.ndarray, experiment: WallExperiment | None = None) -> pd.DataFrame:
        """A life in the run's own arena or another, from a fresh start that is the same for all."""
        experiment = experiment or self.experiment
        return record(experiment, genome, random_starts(experiment, self._rng(), 1), LONGEST_RECORD)

    def title(self, row: int) -> str:
        """Which champion that row of `late` is."""
        trial, generation, score = self.late.loc[row, ["trial", "generation", "score"]]
        return f"trial {trial:.0f}, generation {generation:.0f}: score {score:.4g}"

    def _rng(self, *key: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence((self.experiment.seed, _FRESH), spawn_key=key))

    def _lives(self, trial: int, rows: pd.Index) -> pd.DataFrame:
        """The record of those rows of `late`. An `individual` is known by its generation."""
        rounds = len(HEADINGS)
        starts = random_starts(self.experiment, self._rng(trial), rounds * len(rows))
        frame = record(self.experiment, self.genomes[rows].repeat(rounds, axis=0), starts, self._steps)
        frame["individual"] = self._late["generation"][rows].to_numpy().repeat(rounds)[frame.index.codes[1]]
        return frame

    def _coverage(self, lives: pd.DataFrame) -> pd.DataFrame:
        shown = np.unique(np.round(np.linspace(0, 1, _COVERAGE_POINTS) ** 2 * self._steps).astype(int))
        coverage = paths.coverage(lives, self.experiment.geometry.reachable_cells).set_index("step")
        # After its last life ends a trial keeps its coverage, so that every trial has every step.
        return coverage.reindex(range(self._steps + 1)).fillna({"alive": 0}).ffill().loc[shown].reset_index()
