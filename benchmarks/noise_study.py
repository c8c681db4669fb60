"""What noise, a mirror and memory do to the agents of the 2023 paper. docs/noise.md reads the page that it writes.

    python -m benchmarks.noise_study

Runs are kept in `--out`, so the same command resumes. Each trial gives its champion and that of its generation 0.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import scipy
from matplotlib.figure import Figure

import sspp_mesa as sspp
from sspp_mesa import analysis, plots
from sspp_mesa.analysis.fits import SUFFICIENT
from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.tracks.simulation import Habit, random_walks
from sspp_mesa.tracks.tanks import RADIUS, Tank

PRESETS = ("reference", "turn-penalty", "slow")
NOISE = 0.2  # rad
BRAINS = {
    "plain": {},
    "noise": {"turn_noise": NOISE},
    "mirror": {"mirror": True},
    "noise and mirror": {"turn_noise": NOISE, "mirror": True},
    "sincos": {"turn_noise": NOISE, "mirror": True, "angle_input": "sincos"},  # added once the others had been seen
    "memory": {"memory": True},  # 22 genes
    "five neurons": {"hidden": 5},  # 21 genes, and no memory
}
CONTRASTS = [
    *((brain, "plain") for brain in ("noise", "mirror", "noise and mirror", "memory")),
    ("sincos", "noise and mirror"),
    ("memory", "five neurons"),
]
# Walkers whose rule is known. The first knows nothing of walls until it meets one, so it is the chance level.
WALKERS: dict[str, Habit] = {
    "random walker": lambda t, d, a, last: 0.0,
    "fish-rule walker": lambda t, d, a, last: analysis.FishRule().predict(d * RADIUS, a),
    "wall follower": lambda t, d, a, last: 0.5 * wrapped(np.pi / 2 + np.clip(2 * (0.15 - d), -1, 1) - a),
}
MEASURES = ["map_fit", "path_fit", "parallel_150", "parallel_60", "within_60", "coverage", "lifetime"]
LIVES, WALKS, WALK_STEPS = 32, 24, 5000
SQUARE = Tank("rectangle", (0, 0, 600, 600))


def fish_fit(rule: pd.DataFrame) -> float:
    """R² of equation 2.1, with its strength and range fitted. A fit that turns towards the wall counts as 0."""
    fit = analysis.fit_fish_rule(rule, RADIUS)
    return float(np.nan_to_num(max(analysis.r_squared(fit, rule), 0))) if fit.strength > 0 else 0.0


def of_paths(lives: pd.DataFrame) -> dict[str, float]:
    """The fit to the rule that the paths show, and the share of steps by the wall that run within 45° of parallel."""
    wide, close = (analysis.wall_following(lives.assign(individual=0), edge).iloc[0] for edge in (150, 60))
    row = {"path_fit": fish_fit(analysis.inferred_rule(lives, RADIUS)), "within_60": close["edge_share"]}
    return row | {"parallel_150": wide["parallel_share"], "parallel_60": close["parallel_share"]}


def of_genome(experiment: WallExperiment, genome: np.ndarray, trial: int) -> dict[str, float]:
    """Starts have any heading: with one of evolution's four, a mirrored brain may meet a wall exactly head-on."""
    rng = np.random.default_rng(trial)
    starts = np.column_stack([experiment.geometry.draw_points(rng, LIVES), rng.uniform(-np.pi, np.pi, LIVES)])
    rounds = sspp.evaluate(experiment, genome, starts, workers=1)
    row = {"coverage": rounds.coverage.mean(), "lifetime": rounds.steps.mean() / experiment.max_steps}
    row["map_fit"] = np.nan if experiment.memory else fish_fit(analysis.rule_of(experiment, genome))
    return row | of_paths(sspp.record(experiment, genome, starts))


def walkers(speed: float, habit: Habit) -> Iterator[pd.DataFrame]:
    """Records of three walkers each, one for each way of meeting a wall."""
    walks = random_walks(SQUARE, speed, np.full(WALKS, NOISE), WALK_STEPS, np.random.default_rng(0), habit)
    for three in walks.reshape(-1, 3, WALK_STEPS):
        here, heading = three[:, 1:-1].ravel(), np.angle(np.diff(three))
        distance, normal = SQUARE.closest_wall(here.real, here.imag, False)
        angle, turn = wrapped(heading[:, :-1].ravel() - normal), wrapped(np.diff(heading).ravel())
        yield pd.DataFrame({"wall_distance": distance, "wall_angle": angle, "turn": turn})


def of_known_rules() -> pd.DataFrame:
    """The measures where the answer is known: the walkers, a net fitted to equation 2.1, and no brain at all."""
    net, rows = analysis.fit_nets(analysis.FishRule().rule(), 3)[-1], []
    for speed in (50, 5):
        for name, habit in WALKERS.items():
            rows += [{"speed": speed, "rule": name, **of_paths(lives)} for lives in walkers(speed, habit)]
        noisy = sspp.preset("reference", speed=speed, turn_noise=NOISE)
        agents = {"fitted net": (noisy, net.genome), "sliding walker": (noisy.replace(wall="slide"), 0 * net.genome)}
        for name, agent in agents.items():
            rows += [{"speed": speed, "rule": name, **of_genome(*agent, trial)} for trial in range(WALKS // 3)]
    return pd.DataFrame(rows).groupby(["speed", "rule"], sort=False)[MEASURES].agg(with_margin)


def of_run(run: sspp.Run) -> pd.DataFrame:
    return pd.DataFrame(
        {"generation": generation, "trial": trial, **of_genome(run.experiment, genome, trial)}
        for trial in run.finished
        for generation, genome in (("first", run.champions(trial)[0]), ("last", run.champion(trial)))
    )


def with_margin(values: pd.Series) -> str:
    """The mean, and half its 95% interval by Student's t."""
    margin = scipy.stats.t.ppf(0.975, values.count() - 1) * values.sem()
    return f"{values.mean():.2f} ± {margin:.2f}".replace("-", "−") if values.count() > 1 else "–"


def summary(trials: pd.DataFrame) -> pd.DataFrame:
    groups = trials.groupby(["generation", "preset", "brain"], sort=False)
    passes = groups[["map_fit", "path_fit"]].agg(lambda fits: (fits >= SUFFICIENT).sum()).add_suffix("_passes")
    return groups[MEASURES].agg(with_margin).join(passes)


def contrasts(trials: pd.DataFrame) -> pd.DataFrame:
    """Differences between evolved champions, paired by trial: those of one number met the same starts."""
    last = trials[trials["generation"] == "last"].set_index(["brain", "preset", "trial"])[MEASURES]
    differences = {f"{one} − {other}": last.loc[one] - last.loc[other] for one, other in CONTRASTS}
    return pd.concat(differences, names=["contrast"]).groupby(["contrast", "preset"], sort=False).agg(with_margin)


def rules_figure(runs: dict[tuple[str, str], sspp.Run]) -> Figure:
    """The mean rule of the champions, for four of the brains."""
    brains = ["plain", "mirror", "noise and mirror", "sincos"]
    figure, axes = plots.new_figure(len(PRESETS), len(brains))
    for preset, row in zip(PRESETS, axes, strict=True):
        for brain, ax in zip(brains, row, strict=True):
            run = runs[preset, brain]
            rule = analysis.mean_rule_of(run.experiment, [run.champion(trial) for trial in run.finished])
            plots.draw_rule(ax, rule, f"{preset}, {brain}")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/noise-study"))
    parser.add_argument("--population", type=int, default=1000)
    parser.add_argument("--generations", type=int, default=40)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    size = {name: getattr(options, name) for name in ("population", "generations", "trials", "seed")}
    runs = {
        (preset, brain): sspp.evolve(
            sspp.preset(preset, **size, **settings), options.out / f"{preset}, {brain}", workers=options.workers
        )
        for preset in PRESETS
        for brain, settings in BRAINS.items()
    }
    trials = pd.concat({key: of_run(run) for key, run in runs.items()}, names=["preset", "brain"])
    trials = trials.reset_index(["preset", "brain"]).sort_values("generation", kind="stable")
    page = plots.Report(options.out, "Noise, mirror and memory")
    page.figure("rules", rules_figure(runs), "The mean rule of each run's champions.")
    page.table("known_rules", of_known_rules().reset_index(), "Each measure, of rules that are known.")
    page.table("champions", summary(trials).reset_index(), f"Means over trials. A fit passes at {SUFFICIENT} or more.")
    page.table("contrasts", contrasts(trials).reset_index(), "Differences between evolved champions.")
    page.data("trials", trials, "Every champion:")
    print(f"Wrote {page.write()}.")


if __name__ == "__main__":
    main()
