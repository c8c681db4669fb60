"""Whose turns are fitted together: each animal alone, each treatment, and all of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sspp_mesa.analysis.wall_rule import clear_turns
from sspp_mesa.animals.inference.situations import Situations
from sspp_mesa.errors import InputError
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.tracks.loading import Recordings, some_of
from sspp_mesa.tracks.scenes import Scene
from sspp_mesa.tracks.tanks import RADIUS, Tank

LEAST_STEPS = 100
LONGEST_STEP = 0.5  # R
MOST_STEPS = 10_000  # of one subject; a longer path is thinned evenly
_BLOCK, _LEAST_BLOCK = 100, 10  # steps
ALL = "all animals"


@dataclass(frozen=True)
class Animal:
    scene: Scene
    individual: str
    treatment: str | None
    group: str
    steps: pd.DataFrame

    @property
    def name(self) -> str:
        alone = self.scene.tracks["individual"].nunique() == 1
        return self.scene.name if alone else f"{self.scene.name}: {self.individual}"


@dataclass(frozen=True)
class Subject:
    """Its models are simulated in the arena of its first animal."""

    name: str
    animals: list[Animal]

    def situations(self, step: float) -> Situations:
        """`step` is a share of R. With many animals, each gives as many steps as the others, if it has them."""
        paths = [(animal.steps.assign(group=animal.group), _tank(animal.scene)) for animal in self.animals]
        return situations_of(paths, step)

    def world(self, step: float, seed: int) -> WallExperiment:
        return world_of(_tank(self.animals[0].scene), step, seed)


def world_of(tank: Tank, step: float, seed: int = 0) -> WallExperiment:
    """The wall model in this tank, with steps of `step` × R."""
    return WallExperiment(**tank.settings(False), speed=round(step * RADIUS, 6), seed=seed)


def situations_of(paths: list[tuple[pd.DataFrame, Tank]], step: float, most: int = MOST_STEPS) -> Situations:
    """Each path is as `Trail.steps` gives it, in a tank that is in model px."""
    tanks, parts, first_block = list(dict.fromkeys(tank for _, tank in paths)), [], 0
    for steps, tank in paths:
        own = steps.assign(individual=0, recording=pd.Categorical(np.zeros(len(steps), int)))
        own = own.assign(clear=own.index.isin(clear_turns(own, [tank.model_arena], step * RADIUS).index))
        own = _in_blocks(own, max(most // len(paths), 2 * _LEAST_BLOCK))
        parts.append(own.assign(arena=tanks.index(tank), block=own["block"] + first_block))
        first_block = parts[-1]["block"].iloc[-1] + 1
    steps = pd.concat(parts).sort_values("arena", kind="stable", ignore_index=True)
    return Situations(steps, [tank.model_arena for tank in tanks], step * RADIUS)


def _in_blocks(steps: pd.DataFrame, most: int) -> pd.DataFrame:
    """Ten blocks or more, if they can be long enough, and evenly spread if there are too many."""
    size = int(np.clip(min(len(steps), most) // 10, _LEAST_BLOCK, _BLOCK))
    block = np.arange(len(steps)) // size
    kept = np.unique(np.linspace(0, block[-1], most // size).round())
    rows = np.isin(block, kept)
    return steps[rows].assign(block=np.searchsorted(kept, block[rows]))


def animals_of(recordings: Recordings, asked: float | None) -> tuple[list[Animal], list[str]]:
    """Those that can be explained, and a line about any that cannot."""
    facts = recordings.animals.set_index(["scene", "individual"])
    animals = []
    unwalled: list[str] = []
    short: list[str] = []
    for number, scene in enumerate(recordings.scenes):
        for name, trail in scene.trails():
            treatment, group = facts.loc[(number, name), ["treatment", "group"]]
            animal = Animal(scene, name, treatment if pd.notna(treatment) else None, group, trail.steps(asked))
            if scene.has_wall and len(animal.steps) >= LEAST_STEPS:
                animals.append(animal)
            else:
                (short if scene.has_wall else unwalled).append(animal.name)
    reasons = {
        "no wall was given, and the path does not show one. Give it with --arena": unwalled,
        f"it has under {LEAST_STEPS} steps. Choose a shorter --step, or check the arena": short,
    }
    notes = [f"{some_of(names)}: {why}." for why, names in reasons.items() if names]
    if not animals:
        raise InputError(f"No animal can be explained. {' '.join(notes)}")
    return animals, [f"Left out: {note}" for note in notes]


def pools_of(animals: list[Animal]) -> Iterator[tuple[Subject, list[str]]]:
    """All the animals and each of several treatments, with the names of any whose arena is unlike the first's."""
    treatments = pd.Series([animal.treatment for animal in animals]).dropna().unique()
    pools = {f"treatment {name}": [a for a in animals if a.treatment == name] for name in treatments}
    for name, own in ({ALL: animals} | (pools if len(pools) > 1 else {})).items():
        if len(own) > 1:
            unlike = [animal.name for animal in own if not _alike(animal.scene.tank, own[0].scene.tank)]
            yield Subject(name, [animal for animal in own if _alike(animal.scene.tank, own[0].scene.tank)]), unlike


def _alike(tank: Tank, other: Tank) -> bool:
    return (
        tank.shape == other.shape
        and 0.75 < tank.outline.area / other.outline.area * (other.radius / tank.radius) ** 2 < 4 / 3
    )


def _tank(scene: Scene) -> Tank:
    return scene.tank.in_model(scene.y_down)
