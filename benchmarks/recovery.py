"""How often `sspp infer` recovers a known goal, and how often it refuses a rule that is not among its candidates.

    python -m benchmarks.recovery --library runs/candidates

The test agents come from trials with another seed than the library's. Their tracks get tracking noise, gaps and
false detections, and go through the same cleaning and ranking as a file. The first run evolves both sets, which
takes a few minutes for each arena; `--library` keeps them.
"""

import argparse
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from sspp_mesa.animals.inference.library import NULL, Library, agent_lives, candidate_name, evolve_library
from sspp_mesa.animals.inference.ranking import NONE_FITS, rank_candidates
from sspp_mesa.errors import InputError
from sspp_mesa.runs.run import Run
from sspp_mesa.runs.storing import open_run
from sspp_mesa.tracks.loading import load_recordings
from sspp_mesa.tracks.simulation import Habit, random_walks, simulate_tracker
from sspp_mesa.tracks.tanks import Tank

TOO_SHORT = "too short"
ARENAS = {"circle": (Tank("circle", (300, 300, 300)), 0.1), "square": (Tank("rectangle", (0, 0, 600, 600)), 1 / 6)}

# Each rule's noise (radians) and habit. The first four are of the kind that the decoys have; the rest are not.
OUTSIDERS: dict[str, tuple[float, Habit]] = {
    "fish rule with noise": (0.35, lambda t, d, a, last: np.sin(a) * np.exp(-((d / 0.24) ** 2))),
    "seeks the centre": (0.5, lambda t, d, a, last: 0.6 * np.sin(a)),
    "seeks the wall": (0.4, lambda t, d, a, last: -0.5 * np.sin(a)),
    "loops": (0.3, lambda t, d, a, last: 0.6),
    "zigzags": (0.2, lambda t, d, a, last: (-1) ** (t // 2) * 0.9),
    "runs and tumbles": (0.05, lambda t, d, a, last: np.where(np.sin(1e4 * d) > 0.88, 1e3 * a, 0)),
    "meanders": (0.1, lambda t, d, a, last: 0.6 * np.sin(t / 3)),
    "searches in bouts": (0.1, lambda t, d, a, last: (t % 40 < 15) * 2 * np.sin(1e4 * d)),
}


def champion_tracks(runs: Iterable[Run], steps: int, rng: np.random.Generator) -> Iterator[tuple[str, list]]:
    for run in runs:
        champions = np.array([run.champion(trial) for trial in run.finished])
        name = candidate_name(run.experiment.objective, run.experiment.turn_penalty)
        yield from ((name, lives) for lives in agent_lives(run.experiment, champions, steps, rng))


def known_tracks(library: Library, unseen: Library, steps: int, rng: np.random.Generator) -> Iterator[tuple[str, list]]:
    """One track from each unseen trial's champion, and as many from the null and from each outside rule."""
    yield from champion_tracks(unseen.runs.values(), steps, rng)
    count, place = unseen.experiment.trials, (library.tank, library.experiment.speed)
    yield from ((NULL, [walk]) for walk in random_walks(*place, rng.uniform(0.2, 2, count), steps, rng))
    for name, (noise, habit) in OUTSIDERS.items():
        yield from ((name, [walk]) for walk in random_walks(*place, np.full(count, noise), steps, rng, habit))


def judge(library: Library, lives: list[np.ndarray], rng: np.random.Generator) -> tuple[str, str]:
    """The candidate ranked first, and the verdict, for these lives as a tracker would save them."""
    noise = rng.uniform(0.02, 0.08) * library.experiment.speed
    frames, points = simulate_tracker(lives, rng, rng.choice([1, 3, 5]), noise, piece_steps=120)
    false = rng.random(len(points)) < 0.001
    points[false] = rng.uniform(0, 600, (false.sum(), 2)) @ [1, 1j]
    tracks = pd.DataFrame({"frame": frames, "individual": 1, "x": points.real, "y": points.imag})
    try:
        result = rank_candidates(load_recordings(tracks, str(library.tank)), library)
    except InputError:  # an agent that died at once in every life; it counts as a miss
        return TOO_SHORT, TOO_SHORT
    return result.ranking["candidate"][0], result.verdict


def report(results: pd.DataFrame, candidates: list[str]) -> None:
    inside = results[results["truth"].isin(candidates)]
    matrix = pd.crosstab(inside["truth"], inside["first"]).reindex(candidates, fill_value=0)
    matrix = matrix.reindex(columns=[*candidates, TOO_SHORT], fill_value=0)
    matrix[NONE_FITS] = (
        (inside["verdict"] == NONE_FITS).groupby(inside["truth"]).sum().reindex(candidates, fill_value=0)
    )
    print(matrix.to_string())
    right = inside["truth"] == inside["first"]
    print(f"True goal ranked first: {right.sum()} of {len(right)} ({right.mean():.0%})")
    if len(outside := results.drop(inside.index)):
        refused = outside["verdict"] == NONE_FITS
        print(refused.groupby(outside["truth"], sort=False).agg(["sum", "size"]).to_string(header=["refused", "of"]))
        print(f'Outside rules given "{NONE_FITS}": {refused.sum()} of {len(refused)} ({refused.mean():.0%})')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arena", choices=ARENAS, action="append")
    parser.add_argument("--library", type=Path, help="a folder that keeps the evolved candidates")
    parser.add_argument("--trials", type=int, default=30, help="unseen trials of each goal")
    parser.add_argument("--steps", type=int, default=3000, help="in each track")
    parser.add_argument("--seed", type=int, default=2023)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--runs", type=Path, nargs="+", default=[], help="also test these runs, in the paper's square")
    options = parser.parse_args()
    for arena in options.arena or ARENAS:
        began, rng, (tank, step) = time.process_time(), np.random.default_rng(options.seed), ARENAS[arena]
        library = evolve_library(tank, step, options.library, workers=options.workers)
        size = {"trials": options.trials, "seed": options.seed}
        unseen = evolve_library(tank, step, options.library, size=size, workers=options.workers)
        sets = {f"{arena}, step {step:.3g} R": known_tracks(library, unseen, options.steps, rng)}
        if arena == "square" and options.runs:
            sets["the runs given"] = champion_tracks(map(open_run, options.runs), options.steps, rng)
        for title, tracks in sets.items():
            rows = [(truth, *judge(library, lives, rng)) for truth, lives in tracks]
            print(f"\n{title}; tracks of {options.steps} steps ({time.process_time() - began:.0f} s of CPU)")
            report(pd.DataFrame(rows, columns=["truth", "first", "verdict"]), [*library.runs, NULL])


if __name__ == "__main__":
    main()
