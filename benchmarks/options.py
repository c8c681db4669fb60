"""What each option costs a step, against the paper's square. One that has dropped out of SIMD stands out."""

import math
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


def regular(corners: int) -> dict[str, Any]:
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    return {"arena": "polygon", "outline": 300 + 299 * np.column_stack([np.cos(angles), np.sin(angles)])}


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


def main() -> None:
    square = None
    for name, settings in OPTIONS.items():
        experiment = sspp.preset("reference", max_steps=2000, **settings)
        # Every brain makes U-turns for life, so all options take the same steps. The kernel has no branch on data.
        genomes = np.random.default_rng(0).normal(0, 0.1, (1024, experiment.genes))
        experiment.brain.layers(genomes).output_bias[:, 0] = 20
        job = partial(sspp.evaluate, experiment, genomes, [[300, 300, 0]] * 4, workers=1)
        steps, square = job().steps.sum(), square or job
        seconds, base = best_seconds(job, square, repeats=7)
        cost = seconds / steps * 1e9
        print(f"{name:28} {cost:6.2f} ns  {seconds / base:5.2f}× the square  {cost / experiment.genes:.3f} ns a gene")


if __name__ == "__main__":
    main()
