"""Whether inference finds what is known to be there.

    python -m benchmarks.recovery                 15 simulated animals of each kind, in about 7 minutes of one core
    python -m benchmarks.recovery --animals 3     fewer

Each has 3,000 steps in a circle or, one time in three, a rectangle. It is tracked at 1, 3 or 5 frames a step, with
noise of 2% to 8% of a step and a gap every 120 steps. Seeds below 1,000 were used to develop the method.
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from sspp_mesa.analysis.choices import CONTACTS, Body
from sspp_mesa.animals.inference.evolved import evolved
from sspp_mesa.animals.inference.foresight import foresight_in
from sspp_mesa.animals.inference.goal import noise_of, terms_of, turn_cost
from sspp_mesa.animals.inference.particles import PARTICLE
from sspp_mesa.animals.inference.rungs import EQUATION, GOAL, NO_SENSE, SURVIVE, fit_rungs
from sspp_mesa.animals.inference.subjects import situations_of, world_of
from sspp_mesa.animals.inference.twin import draft_twin
from sspp_mesa.animals.inference.verdicts import TWIN, verdict_of
from sspp_mesa.animals.inference.walking import Policy, walk
from sspp_mesa.evolution.blas import one_blas_thread
from sspp_mesa.tracks.loading import load_recordings
from sspp_mesa.tracks.simulation import random_walks, simulate_tracker
from sspp_mesa.tracks.tanks import Tank

STEP, STEPS = 30.0, 3100  # gaps take about a hundred
CIRCLE, RECTANGLE = Tank("circle", (300, 300, 300)), Tank("rectangle", (0, 0, 900, 600))
PLACE_VALUES = {
    "nothing": [0, 0, 0, 0, 0, 0, 0],
    "the wall": [1, 0.8, 0.4, 0, 0, 0, 0],
    "a band": [0, 0, 0.5, 1, 0.5, 0, 0],
    "the centre": [0, 0, 0, 0.1, 0.3, 0.7, 1],
}
STRENGTHS = 0.4, 1.2  # nats a step, which is about the range that real flies and fish show


class Simulated(NamedTuple):
    path: np.ndarray  # x + iy
    values: np.ndarray | None = None  # of each place, in rad²


def _walker(
    tank: Tank, spread: float, rng: np.random.Generator, contact: str, habit: Callable = lambda *_: 0
) -> Simulated:
    return Simulated(random_walks(tank, STEP, np.array([spread]), STEPS, rng, habit, contact)[0])


def _fish_rule(tank: Tank, spread: float, rng: np.random.Generator) -> Simulated:
    strength, length = np.radians(rng.uniform(20, 60)), rng.uniform(0.2, 0.4)
    return _walker(
        tank, spread, rng, "draw again", lambda _, d, a, __: strength * np.sin(a) * np.exp(-((d / length) ** 2))
    )


def _restless_in_the_open(tank: Tank, spread: float, rng: np.random.Generator) -> Simulated:
    return _walker(tank, spread, rng, "slide", lambda _, d, *__: rng.normal(0, 2.5 * spread) * np.minimum(d / 0.4, 1))


def _seeker(tank: Tank, spread: float, rng: np.random.Generator, liked: str, evolves: bool = False) -> Simulated:
    """It chooses as the fitted model does or, if it `evolves`, is a smart particle that was rewarded for the goal."""
    body = Body(np.array([*(-2 * np.log(spread * np.array([0.7, 1.3, 3.5]))), 1, 1, -1.5, 9, 0, 0]))
    reward, arena = np.array(PLACE_VALUES[liked]) * rng.uniform(*STRENGTHS), tank.model_arena
    if evolves:
        goal = {"objective": "survive", "turn_penalty": turn_cost(body), "contact_cost": 2, "place_values": reward}
        search = {"search": "cmaes", "population": 64, "generations": 60, "max_steps": 300}
        experiment = world_of(tank, 0.1, int(rng.integers(2**31))).replace(
            **PARTICLE, **noise_of(body), **goal, **search
        )
        steps = evolved(experiment).simulate(STEPS, rng, unbroken=True)
    else:
        worth = foresight_in(arena, STEP).worth(body, rng.uniform(0.7, 0.9), np.append(0, reward))[0]
        steps = walk(Policy(body, worth=worth), arena, STEP, STEPS, rng)
    return Simulated((steps["x"] + 1j * steps["y"]).to_numpy(), reward / turn_cost(body))


KINDS: dict[str, tuple[str, Callable[..., Simulated]]] = {
    **{contact: (NO_SENSE, partial(_walker, contact=contact)) for contact in CONTACTS},
    "equation 2.1": (EQUATION, _fish_rule),
    "looks ahead": (SURVIVE, partial(_seeker, liked="nothing")),
    **{f"values {liked}": (GOAL, partial(_seeker, liked=liked)) for liked in list(PLACE_VALUES)[1:]},
    "restless in the open": (TWIN, _restless_in_the_open),
    "evolved to shun contact": (SURVIVE, partial(_seeker, liked="nothing", evolves=True)),
    "evolved for a band": (GOAL, partial(_seeker, liked="a band", evolves=True)),
}


def tracked(kind: str, seed: int) -> tuple[pd.DataFrame, Tank, np.ndarray | None]:
    """What a tracker saves of one animal, its tank, and its true values of place."""
    rng, tank = np.random.default_rng([seed, list(KINDS).index(kind)]), RECTANGLE if seed % 3 == 2 else CIRCLE
    path, values = KINDS[kind][1](tank, np.radians(rng.uniform(12, 30)), rng)
    frames, points = simulate_tracker([path], rng, rng.choice([1, 3, 5]), STEP * rng.uniform(0.02, 0.08), 120)
    return pd.DataFrame({"frame": frames, "individual": "1", "x": points.real, "y": points.imag}), tank, values


def recovered(kind: str, seed: int) -> dict:
    """The verdict and the goal as `sspp.infer_goal` finds them, without its free runs and evolved agents."""
    tracks, tank, values = tracked(kind, seed)
    steps = load_recordings(tracks, str(tank), y_down=False).scenes[0].trail.steps(0.1)
    whole = situations_of([(steps.assign(group=""), tank)], 0.1)
    folds = [fit_rungs(half) | {TWIN: draft_twin(half, world_of(tank, 0.1))} for half in whole.halves]
    verdict = verdict_of(folds, whole.halves)
    row = {"kind": kind, "truth": KINDS[kind][0], "verdict": verdict.rung, "tied": KINDS[kind][0] in verdict.ties}
    if values is not None:
        places = terms_of(fit_rungs(whole)[GOAL], whole).places
        values = values - places["share"] @ values
        row["covered"] = ((places["low_rad2"] <= values) & (values <= places["high_rad2"])).mean()
        row["correlation"] = np.corrcoef(values, places["value_rad2"])[0, 1] if values.any() else np.nan
    return row


def main(animals: int, first_seed: int) -> None:
    rows = []
    with one_blas_thread():
        for seed in range(first_seed, first_seed + animals):
            for kind in KINDS:
                rows.append(recovered(kind, seed))
                print(seed, *rows[-1].values(), sep=", ", flush=True)
    table = pd.DataFrame(rows).eval("right = truth == verdict")
    counts = pd.crosstab(table["kind"], table["verdict"]).reindex(KINDS)
    means = table.groupby("kind")[["right", "tied", "covered", "correlation"]].mean()
    print(f"\n{counts.join(means).round(2).to_string()}")
    nulls = table[table["truth"] == NO_SENSE]
    print(f"The right rung: {table['right'].sum()} of {len(table)}.")
    print(f"Nulls that were given a goal: {nulls['verdict'].isin([SURVIVE, GOAL]).sum()} of {len(nulls)}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--animals", type=int, default=15)
    parser.add_argument("--first-seed", type=int, default=1000)
    main(**vars(parser.parse_args()))
