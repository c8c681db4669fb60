"""How far the numbers of `sspp tracks` can be trusted, on simulated animals whose truth is known.

    python -m benchmarks.animal_statistics                all of it, in about five minutes
    python -m benchmarks.animal_statistics strength       or: verdicts, walls, tanks

Each animal takes 3,000 steps of 0.1 R, and is tracked with noise and gaps.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sspp_mesa.analysis.animals import wall_turns
from sspp_mesa.analysis.choices import CONTACTS
from sspp_mesa.analysis.fits import FishRule
from sspp_mesa.analysis.wall_rule import WallRule, clear_turns, fit_wall_rule
from sspp_mesa.animals.nulls import AVOIDS, DRAWN, baselines, wall_response
from sspp_mesa.evolution.blas import one_blas_thread
from sspp_mesa.tracks.scenes import Scene, find_scenes
from sspp_mesa.tracks.simulation import random_walks, simulate_tracker
from sspp_mesa.tracks.tanks import RADIUS, Tank

CIRCLE, RECTANGLE = Tank("circle", (300, 300, 300)), Tank("rectangle", (0, 0, 900, 600))
STEP = 0.1


@dataclass(frozen=True)
class Walker:
    """It obeys equation 2.1, with normal noise."""

    contact: str = "draw again"
    strength: float = 0  # degrees
    length: float = 0.24  # R
    spread: float = 0.35  # radians a step
    tank: Tank = CIRCLE
    parts: int = 1  # the moves into which it divides each step and turn
    steps: int = 3000

    def scenes(self, count: int, rng: np.random.Generator) -> Iterator[Scene]:
        rule = FishRule(np.radians(self.strength) / self.parts, self.length)
        walks = random_walks(
            self.tank,
            STEP * RADIUS / self.parts,
            np.full(count, self.spread / np.sqrt(self.parts)),
            self.steps * self.parts,
            rng,
            lambda _step, distance, angle, _last: rule.predict(distance, angle),
            self.contact,
        )
        for walk in walks:
            frames, points = simulate_tracker([walk], rng, 5 / self.parts, 0.5, 300 * self.parts)
            yield Scene("", table_of(points).assign(frame=frames), self.tank, False)


def table_of(points: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"frame": range(len(points)), "individual": 1, "x": points.real, "y": points.imag})


def fitted(scene: Scene) -> tuple[pd.DataFrame, WallRule | None]:
    steps, arenas = scene.steps(STEP), [scene.tank.model_arena]
    steps["recording"] = pd.Categorical.from_codes(np.zeros(len(steps), int), [""])
    return steps, fit_wall_rule(clear_turns(steps, arenas, STEP * RADIUS), arenas, STEP * RADIUS)


def recovery(walker: Walker, count: int, rng: np.random.Generator) -> dict[str, float]:
    """The strength's bias, SD and interval's median width (degrees), and how often it is covered, and fitted."""
    rules = [rule for scene in walker.scenes(count, rng) if (rule := fitted(scene)[1])]
    found = np.degrees([(rule.fish.strength, *rule.interval) for rule in rules]).reshape(-1, 3) - walker.strength
    error, low, high = (pd.Series(column) for column in found.T)
    sizes = {"bias": error.mean(), "sd": error.std(), "width": (high - low).median()}
    return sizes | {"covered": (low * high < 0).mean(), "fitted": len(rules) / count}


def verdict_rates(walker: Walker, count: int, rng: np.random.Generator) -> dict[str, float]:
    """How often it is said to avoid the wall, and to be drawn to it."""
    said = []
    for scene in walker.scenes(count, rng):
        steps, rule = fitted(scene)
        said.append(wall_response(rule, baselines([scene], steps, STEP, rule)))
    return {verdict: said.count(verdict) / count for verdict in (AVOIDS, DRAWN)}


def unwalled(pull: float, moves: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Paths, (count, moves), that turn homewards by `pull` radians for each move's length that they are from home."""
    paths, heading = np.zeros((moves, count), complex), rng.uniform(-np.pi, np.pi, count)
    for t in range(1, moves):
        heading += rng.normal(0, 0.3, count) - pull * (paths[t - 1] * np.exp(-1j * heading)).imag
        paths[t] = paths[t - 1] + np.exp(1j * heading)
    return paths.T


def tank_coverage(tanks: int, studies: int, rng: np.random.Generator) -> float:
    """How often the pooled interval holds the mean of all tanks, when tanks differ and each has eight fish."""
    tank, fish, frame = (axis.ravel() for axis in np.indices((tanks, 8, 100)))
    steps = pd.DataFrame({"tank": tank, "recording": tank, "individual": tank * 8 + fish, "frame": frame})
    covered = 0
    for _ in range(studies):
        turn = 0.3 + rng.normal(0, 0.1, tanks)[tank] + rng.normal(0, 0.35, len(tank))
        right = wall_turns(steps.assign(wall_distance=10.0, wall_angle=1.0, turn=turn), 60)[1].iloc[1]
        covered += right["low_deg"] < np.degrees(0.3) < right["high_deg"]
    return covered / studies


def strength(rng: np.random.Generator) -> Iterator[dict]:
    kinds = {contact: Walker(contact) for contact in CONTACTS}
    kinds |= {"in a rectangle": Walker(tank=RECTANGLE), "length 0.16 R": Walker(length=0.16)}
    kinds |= {"length 0.4 R": Walker(length=0.4), "twice the noise": Walker(spread=0.7), "smooth": Walker(parts=5)}
    kinds |= {"bounce, smooth": Walker("bounce", parts=5), "bounce, twice the noise": Walker("bounce", spread=0.7)}
    for name, walker in kinds.items():
        for truth in (-20, 0, 10, 30, 60):
            yield {"walker": name, "truth": truth} | recovery(replace(walker, strength=truth), 100, rng)


def verdicts(rng: np.random.Generator) -> Iterator[dict]:
    for contact in CONTACTS:
        kinds = {"usual": Walker(contact), "in a rectangle": Walker(contact, tank=RECTANGLE)}
        kinds |= {"twice the noise": Walker(contact, spread=0.7), "smooth": Walker(contact, parts=5)}
        for name, walker in kinds.items():
            yield {"contact": contact, "walker": name, "truth": 0} | verdict_rates(walker, 20, rng)
    for truth in (-20, 10, 20):
        yield {"contact": CONTACTS[0], "walker": "usual", "truth": truth} | verdict_rates(
            Walker(strength=truth), 20, rng
        )


def walls(rng: np.random.Generator) -> Iterator[dict]:
    for steps in (300, 1000, 5000):
        kinds = {"free": unwalled(0, steps, 50, rng), "home range": unwalled(0.02, steps, 50, rng)}
        tables = {name: list(map(table_of, paths)) for name, paths in kinds.items()}
        for tank in (CIRCLE, RECTANGLE):
            for truth in (0, 60):
                scenes = Walker(strength=truth, tank=tank, steps=steps).scenes(50, rng)
                tables[f"{tank.shape}, strength {truth}"] = [scene.tracks for scene in scenes]
        for name, own in tables.items():
            yield {"path": name, "steps": steps, "wall seen": np.mean([find_scenes(t, "")[0].has_wall for t in own])}


def tanks(rng: np.random.Generator) -> Iterator[dict]:
    for count in (3, 6, 12):
        yield {"tanks": count, "covered": tank_coverage(count, 300, rng)}


if __name__ == "__main__":
    parts = {part.__name__: part for part in (strength, verdicts, walls, tanks)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--seed", type=int, default=2)
    asked = parser.parse_args()
    for name in [asked.part] if asked.part else parts:
        with one_blas_thread():
            table = pd.DataFrame(parts[name](np.random.default_rng(asked.seed)))
        print(table.round(2).to_string(index=False), end="\n\n", flush=True)
