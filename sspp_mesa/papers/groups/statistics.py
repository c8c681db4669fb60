"""What `sspp paper --groups` measures of each run's champions."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.analysis.chance import chance_order
from sspp_mesa.evolution.streams import Fresh, fresh_stream
from sspp_mesa.models.group.baselines import Couzin, Vicsek
from sspp_mesa.models.group.invasion import invasion
from sspp_mesa.models.group.model import GroupModel
from sspp_mesa.models.group.problem import record
from sspp_mesa.models.group.settings import GroupExperiment
from sspp_mesa.papers.claims import with_intervals
from sspp_mesa.papers.groups import claims
from sspp_mesa.papers.groups.plan import MATCHES, SELFISH, SELFLESS, SIZES, THOROUGH, effort, groups_played
from sspp_mesa.reports.group.measures import MEASURES, is_school, measure, order_of, summarise, unseen_starts
from sspp_mesa.runs.evolve import evolve
from sspp_mesa.runs.run import Run

BASELINES = {"Vicsek": Vicsek, "Couzin": Couzin}
INVADED_GROUPS = 4096  # for each trial and pairing
_CHANCE = ["chance_polarisation", "chance_polarisation_95", "chance_milling"]
_FOLLOWED = np.array([0, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.45, 0.6, 0.8, 1])  # shares of a trial


def median_trial(run: Run) -> int:
    """The middle trial by its population's mean score in the last ten generations; of two, the better."""
    ranked = run.late_history.groupby("trial")["mean"].mean().sort_values(kind="stable")
    return int(ranked.index[len(ranked) // 2])


def trial_table(runs: Mapping[str, Run], groups: int | None = None) -> pd.DataFrame:
    """A row for each condition and trial, with its measures on unseen starts. Each baseline plays `groups` groups."""
    rows: list[dict[str, Any]] = []
    for name, run in runs.items():
        label = {"condition": name, "agents": run.experiment.group_size}
        rows += [label | {"trial": trial} | measure(run.experiment, run.champion(trial)) for trial in run.trials]
        rows += _variations(run) if name == SELFISH else []
    hunted = runs[SELFISH].experiment
    label = {"agents": hunted.group_size, "trial": 0}
    rows += [{"condition": name} | label | measure_rule(hunted, rule, groups) for name, rule in BASELINES.items()]
    table = pd.DataFrame(rows)
    return table.join(chance_order(table["agents"])[_CHANCE], on="agents")


def _variations(run: Run) -> Iterator[dict[str, Any]]:
    """The same trials in larger groups, as the mixed groups in which they evolved, and as two controls."""
    own, size = run.experiment, run.experiment.group_size
    # A run keeps only generation 0's mean genome, which is near zero and would barely turn.
    first = evolve(own.replace(generations=1), workers=1)

    def mixed(trial: int) -> dict[str, Any]:
        groups = own.population // size
        return measure(own, run.population(trial)[: groups * size].reshape(groups, size, -1), groups=groups)

    cases: list[tuple[str, int, Any]] = [
        *((f"{n} agents", n, lambda trial, n=n: measure(own, run.champion(trial), n)) for n in SIZES),
        ("mixed groups", size, mixed),
        ("blinded", size, lambda trial: measure(own.replace(blind=True), run.champion(trial))),
        ("generation 0", size, lambda trial: measure(own, first.population(trial)[0])),
    ]
    for (case, agents, measured), trial in product(cases, run.trials):
        yield {"condition": f"{own.name}, {case}", "agents": agents, "trial": trial} | measured(trial)


def rule_life(experiment: GroupExperiment, rule: Any, start: np.ndarray, steps: int) -> pd.DataFrame:
    """One group's record under a hand-written rule, which only the Mesa model can play."""
    model = GroupModel(experiment.replace(max_steps=steps), np.zeros(experiment.genes), start, rng=0, agent_class=rule)
    model.run_model()
    return model.datacollector.get_agent_vars_dataframe()


def measure_rule(experiment: GroupExperiment, rule: Any, groups: int | None = None) -> dict[str, Any]:
    """As `measure`, for a class of agent."""
    length, starts = experiment.max_steps, unseen_starts(experiment, groups=groups)
    lives = pd.concat(
        dict(enumerate(rule_life(experiment, rule, start, 2 * length) for start in starts)), names=["group"]
    )
    return summarise(experiment, lives, length, 2 * length)


def measure_by_medians(experiment: GroupExperiment, genome: np.ndarray) -> dict[str, Any]:
    """As `measure`, with medians over all moments and agents, which overlook stragglers and brief scatters."""
    length = experiment.max_steps
    lives = record(experiment, genome, unseen_starts(experiment), 2 * length, 10).query(f"Step >= {length}")
    places = (lives[["x", "y"]].to_numpy() @ [1, 1j]).reshape(-1, experiment.group_size) / experiment.body
    nearest = np.sort(np.abs(places[:, :, None] - places[:, None]))[..., 1]
    row = order_of(experiment, lives)[["polarisation", "shape"]].median().to_dict()
    row["neighbour_distance"] = np.median(nearest)
    return row | {"schools": is_school(row)}


def medians_table(runs: Mapping[str, Run]) -> pd.DataFrame:
    """A row for each run that a claim counts, judged by `measure_by_medians`. No claim rests on it."""
    rows = []
    for name in (claim.condition for claim in claims.COUNTS if claim.condition in runs):
        run = runs[name]
        trials = pd.DataFrame(measure_by_medians(run.experiment, run.champion(trial)) for trial in run.trials)
        counted = {"condition": name, "trials": len(trials), "school": trials.pop("schools").sum()}
        rows.append(counted | trials.median().to_dict())
    return with_intervals(pd.DataFrame(rows), "school")


def summary_table(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each condition: how many trials school, the medians of its measures, and the means of its counts."""
    rows = trials.groupby("condition", sort=False)
    counted = pd.DataFrame({"agents": rows["agents"].first(), "trials": rows.size(), "school": rows["schools"].sum()})
    parts = [counted, rows[MEASURES].median(), rows[["catches", "contacts"]].mean(), rows[_CHANCE].first()]
    return with_intervals(pd.concat(parts, axis=1).reset_index(), "school")


def generation_table(run: Run) -> pd.DataFrame:
    """The measures of each trial's mean genome, at generations that are closer together early on."""
    generations = np.unique(np.round(_FOLLOWED * (run.experiment.generations - 1)).astype(int))
    return pd.DataFrame(
        {"trial": trial, "generation": generation} | measure(run.experiment, run.champions(trial)[generation], groups=8)
        for trial, generation in product(run.trials, generations)
    )


def effort_table(runs: Mapping[str, Run], trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each side of each match: what a trial spent, and how often its champions are caught."""
    catches = trials.groupby("condition")["catches"].mean()
    rows = []
    for match, names in MATCHES.items():
        for name in names:
            own = runs[name].experiment
            row = {"match": match, "run": name, "level": own.level, "genomes": own.population}
            row |= {"groups": groups_played(own), "generations": own.generations, "agent_steps": effort(own)}
            rows.append(row | {"catches": catches[name]})
    return pd.DataFrame(rows)


def invasion_table(runs: Mapping[str, Run], groups: int = INVADED_GROUPS) -> pd.DataFrame:
    """A row for each trial and each mutant among residents. Both are champions of the trial of that number."""
    experiment, rows = runs[SELFISH].experiment, []
    pairings = [(SELFISH, SELFLESS), (SELFLESS, SELFISH), (SELFISH, SELFISH), (SELFLESS, SELFLESS)]
    pairings += [THOROUGH, THOROUGH[::-1]]  # added once the others had been seen, so no claim rests on these
    for (number, (mutant, resident)), trial in product(enumerate(pairings), runs[SELFISH].trials):
        rng = fresh_stream(experiment.seed, Fresh.CHAMPIONS, number, trial)
        result = invasion(experiment, runs[resident].champion(trial), runs[mutant].champion(trial), groups, rng)
        label = {"condition": claims.pairing(mutant, resident), "mutant": mutant, "resident": resident, "trial": trial}
        rows.append(label | vars(result) | {"verdict": result.verdict})
    return pd.DataFrame(rows)


def invasion_summary(invasions: pd.DataFrame) -> pd.DataFrame:
    """A row for each pairing: means over trials, and how many trials gave each verdict."""
    verdicts = {
        name: invasions["verdict"] == name.replace("_", " ") for name in ("invades", "undecided", "does_not_invade")
    }
    rows = invasions.assign(**verdicts).groupby(["mutant", "resident"], sort=False)
    table = rows[["advantage", "mutant_catches", "resident_catches"]].mean().assign(trials=rows.size())
    return with_intervals(table.join(rows[list(verdicts)].sum()).reset_index(), "invades")
