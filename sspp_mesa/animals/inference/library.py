"""The candidates of an inference: evolved once for an arena and a step, then tracked as the animal was."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.analysis.matching import DECOY, Matcher
from sspp_mesa.analysis.movement import movement_measures
from sspp_mesa.animals.inference.cache import cached
from sspp_mesa.errors import InputError
from sspp_mesa.models.experiments import preset
from sspp_mesa.models.wall.kernels.recorder import record
from sspp_mesa.models.wall.starts import draw_starts
from sspp_mesa.runs.evolve import Progress, evolve_all
from sspp_mesa.runs.run import Run
from sspp_mesa.runs.storing import default_folder
from sspp_mesa.tracks.cleaning import wild_positions
from sspp_mesa.tracks.fitting import fit_tank
from sspp_mesa.tracks.scenes import Trail
from sspp_mesa.tracks.simulation import random_habits, random_walks, simulate_tracker
from sspp_mesa.tracks.tanks import RADIUS, Tank

NULL = "random walk"
TURN_COSTS = (0.0, 0.1, 0.33)
SIZE = {"population": 400, "generations": 60, "trials": 40, "seed": 0}
TRACKS_A_TRIAL = 10
_LIVES = 4


@dataclass(frozen=True)
class Viewing:
    """How an animal was seen. Simulated tracks are seen the same way, so that only their movement differs."""

    window: int  # steps
    piece: int  # steps between gaps, on average
    fitted: bool  # whether the arena was fitted to the path


@dataclass
class Library:
    """A run for each candidate goal, all in `tank` (in model px) with steps of `step` × R."""

    tank: Tank
    step: float
    runs: dict[str, Run]
    folder: Path | None = None  # that keeps the runs, and the measures of their tracks
    _matchers: dict[Viewing, Matcher] = field(default_factory=dict, repr=False)

    @property
    def experiment(self) -> Any:
        """The first candidate's. Arena, speed, trials and seed are the same in all."""
        return next(iter(self.runs.values())).experiment

    def matcher(self, viewing: Viewing) -> Matcher:
        if viewing not in self._matchers:
            self._matchers[viewing] = Matcher(
                cached(self.folder, self._identity(viewing), lambda: self._simulate(viewing))
            )
        return self._matchers[viewing]

    def lives(self, steps: int, each: int, rng: np.random.Generator) -> Iterator[tuple[str, int, list[np.ndarray]]]:
        """`each` agents of every candidate and trial, with lives (x + iy) that together last a little over `steps`."""
        steps = int(1.3 * steps)
        for candidate, run in self.runs.items():
            for trial in run.trials:
                late = run.champions(trial)[run.experiment.generations // 2 :]
                genomes = np.vstack([run.champion(trial), late[rng.integers(len(late), size=each - 1)]])
                for lives in agent_lives(run.experiment, genomes, steps, rng):
                    yield candidate, trial, lives
        trials, place = self.experiment.trials, (self.tank, self.experiment.speed)
        spread = np.exp(rng.uniform(np.log(0.15), np.log(4), trials * each))
        for i, walk in enumerate(random_walks(*place, spread, steps, rng)):
            yield NULL, i % trials, [walk]
        spread = np.exp(rng.uniform(np.log(0.1), np.log(1.2), 2 * trials * each))
        for i, walk in enumerate(random_walks(*place, spread, steps, rng, random_habits(len(spread), rng))):
            yield DECOY, i % trials, [walk]

    def _identity(self, viewing: Viewing) -> str:
        """All that the measures depend on, but for the code."""
        return repr((str(self.tank), self.step, viewing, [run.experiment for run in self.runs.values()]))

    def _simulate(self, viewing: Viewing) -> pd.DataFrame:
        """A row of measures for each simulated track, indexed by `candidate` and `trial`."""
        rng = np.random.default_rng([self.experiment.seed, viewing.window, viewing.piece])
        rows, index = [], []
        for candidate, trial, lives in self.lives(viewing.window, TRACKS_A_TRIAL, rng):
            rows += window_measures(self._seen(lives, viewing, rng), self.step, viewing.window, most=1)
            index.append((candidate, trial))
        return pd.DataFrame(rows, pd.MultiIndex.from_tuples(index, names=["candidate", "trial"]))

    def _seen(self, lives: list[np.ndarray], viewing: Viewing, rng: np.random.Generator) -> Trail:
        """The animal's frames a step and its tracker's errors are not known, so agents get a range of both."""
        frames_a_step = rng.choice(np.array([1, rng.integers(2, 7), rng.uniform(1.5, 6)]))
        noise = 0 if rng.random() < 0.1 else self.experiment.speed * np.exp(rng.uniform(np.log(0.005), np.log(0.12)))
        frames, points = simulate_tracker(lives, rng, frames_a_step, noise, viewing.piece * rng.uniform(0.7, 1.5))
        if rng.random() < 0.5:  # false detections, of which cleaning misses the near ones
            false = rng.random(len(points)) < np.exp(rng.uniform(np.log(0.0002), np.log(0.01)))
            points[false] = self.experiment.geometry.draw_points(rng, false.sum()) @ [1, 1j]
        kept = ~wild_positions(frames, points.real, points.imag)
        frames, points, tank = frames[kept], points[kept], self.tank
        if viewing.fitted:
            with suppress(InputError):  # an agent that shuttles along a line
                tank = fit_tank(points.real, points.imag, tank.shape)
        starts = np.flatnonzero(np.diff(frames, prepend=-2) > 1)
        return Trail(*tank.to_model(points.real, points.imag, False), starts, tank)


def candidate_name(objective: str, turn_cost: float) -> str:
    return objective if objective == "survive" else f"{objective}, turning cost {turn_cost:g}"


def evolve_library(
    tank: Tank,
    step: float,
    folder: Path | None = None,
    turn_costs: tuple[float, ...] = TURN_COSTS,
    size: Mapping[str, int] = SIZE,
    workers: int | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Library:
    """Evolve the candidates, or take them from `folder`, where they are stored for the next animal."""
    shared = tank.settings(False) | {"speed": round(step * RADIUS, 1)} | SIZE | dict(size)
    # Survival is solved in the first generation; later ones only drift.
    goals = {"survive": {"objective": "survive", "generations": min(shared["generations"], 6)}}
    goals |= {candidate_name("explore", cost): {"turn_penalty": cost} for cost in turn_costs}
    experiments = [preset("reference", **shared | goal | {"name": name}) for name, goal in goals.items()]
    plan = [(experiment, folder and default_folder(experiment, folder)) for experiment in experiments]
    return Library(tank, step, dict(zip(goals, evolve_all(plan, workers, progress=progress), strict=True)), folder)


def agent_lives(experiment: Any, genomes: np.ndarray, steps: int, rng: np.random.Generator) -> list[list[np.ndarray]]:
    """For each genome, `steps` steps (x + iy) from anywhere in a life. One that dies sooner lives up to four times."""
    starts = draw_starts(experiment, rng, len(genomes) * _LIVES)
    frame = record(experiment, genomes.repeat(_LIVES, axis=0), starts)
    step, agent = frame.index.codes
    points = np.empty((len(starts), step[-1] + 1), complex)
    points[agent, step] = frame["x"].to_numpy() + 1j * frame["y"].to_numpy()
    lengths = np.bincount(agent)
    found = []
    for first in range(0, len(starts), _LIVES):
        lives, left = [], steps
        for i in first + rng.permutation(_LIVES):
            skip = rng.integers(max(lengths[i] - left, 0) + 1) if rng.random() < 0.5 else 0
            if left > 0:
                lives.append(points[i, skip : min(skip + left, lengths[i])])
                left -= len(lives[-1])
        found.append(lives)
    return found


def window_measures(trail: Trail, step: float, window: int, most: int) -> list[dict[str, float]]:
    """The measures of up to `most` stretches of `window` steps, spread evenly over the trail.

    Length is counted in half steps, which an animal that only shuttles to and fro takes as well.
    """
    halves, steps = trail.half_steps(step), trail.steps(step)
    size = min(2 * window, len(halves))
    edges = np.concatenate([[-1.0], halves[1:], [np.inf]])
    firsts = np.linspace(0, len(halves) - size, min(-(-len(halves) // (2 * window)), most) or 1).astype(int)
    spans = [np.searchsorted(steps["at"], edges[[first, first + size]]) for first in firsts]
    return [movement_measures(steps.iloc[a:b], step * RADIUS, size, RADIUS) for a, b in spans]
