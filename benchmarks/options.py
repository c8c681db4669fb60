"""What each option costs a step, against the paper's square. One that has dropped out of SIMD stands out."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import sspp_mesa as sspp
from benchmarks.timing import best_seconds


@sspp.objective
def with_exp(wall_distance: float) -> float:
    return math.exp(-wall_distance / 50)


@sspp.objective
def with_branch(x: float, y: float, turn: float) -> float:
    if math.hypot(x - 300, y - 300) < 100:
        return 1 - turn**2
    return 0


@sspp.sense
def with_sin(heading: float) -> float:
    return 0.5 + 0.5 * math.sin(heading)


def ring(radii: list[float], x: float = 300, y: float = 300) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return np.column_stack([x + radii * np.cos(angles), y + radii * np.sin(angles)])


def regular(corners: int) -> dict[str, Any]:
    return {"arena": "polygon", "outline": ring([299] * corners)}


OPTIONS: dict[str, dict[str, Any]] = {
    "square": {},
    "rectangle": {"arena": "rectangle"},
    "square of 3,000 px": {"size": 3000},
    "circle": {"arena": "circle"},
    "polygon, 6 walls": regular(6),
    "polygon, 60 walls": regular(60),
    "angle behind": {"angle_input": "behind"},
    "sine and cosine": {"angle_input": "sincos"},
    "limited range": {"sense_range": 100},
    "variable speed": {"variable_speed": True},
    "turn noise": {"turn_noise": 0.01},
    "sense noise": {"sense_noise": 0.01},
    "both noises": {"turn_noise": 0.01, "sense_noise": 0.01},
    "sliding": {"wall": "slide"},
    "memory": {"memory": True},
    "own objective, math.exp": {"objective": with_exp},
    "own objective, if and hypot": {"objective": with_branch},
    "own sense, math.sin": {"senses": [with_sin]},
    **{f"{hidden} hidden": {"hidden": hidden} for hidden in (1, 2, 4, 6, 8, 16, 32)},
}


POLYGONS: dict[str, dict[str, Any]] = {
    "regular, 60 walls": regular(60),
    "star, 60 walls": {"arena": "polygon", "outline": ring([299, 240] * 30)},
    "four pillars, 60 walls": {
        "arena": "polygon",
        "outline": [[0, 0], [600, 0], [600, 600], [0, 600]],
        "obstacles": [ring([40] * 14, x, y) for x in (150, 450) for y in (150, 450)],
    },
    "regular, 500 walls": regular(500),
}


def evolved(settings: dict[str, Any]) -> Callable[[], Any]:
    experiment = sspp.preset("reference", max_steps=2000, population=1000, generations=15, seed=7, **settings)
    starts = sspp.draw_starts(experiment, 4000, 7).reshape(-1, 4, 3)
    return partial(sspp.evaluate, experiment, sspp.evolve(experiment).population(), starts, workers=1)


def polygons() -> None:
    """With many walls, the cost of a step depends on where the agents go. So these are evolved, each in its arena."""
    square = evolved({})
    for name, settings in POLYGONS.items():
        job = evolved(settings)
        cost, base = np.divide(best_seconds(job, square, repeats=7), [each().steps.sum() for each in (job, square)])
        print(f"{'evolved: ' + name:32} {cost * 1e9:6.2f} ns  {cost / base:5.2f}× the square")


def options() -> None:
    square = None
    for name, settings in OPTIONS.items():
        experiment = sspp.preset("reference", max_steps=2000, **settings)
        # Every brain makes U-turns for life, so all options take the same steps.
        genomes = np.random.default_rng(0).normal(0, 0.1, (1024, experiment.genes))
        experiment.brain.layers(genomes).output_bias[:, 0] = 20
        job = partial(sspp.evaluate, experiment, genomes, [[300, 300, 0]] * 4, workers=1)
        steps, square = job().steps.sum(), square or job
        seconds, base = best_seconds(job, square, repeats=7)
        cost = seconds / steps * 1e9
        print(f"{name:32} {cost:6.2f} ns  {seconds / base:5.2f}× the square  {cost / experiment.genes:.3f} ns a gene")


if __name__ == "__main__":
    options()
    polygons()
