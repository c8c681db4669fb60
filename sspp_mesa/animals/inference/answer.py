"""`infer_goal`, and what it returns."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.animals.inference.evolved import Explorers
from sspp_mesa.animals.inference.ladder import Ladder, climb
from sspp_mesa.animals.inference.subjects import LONGEST_STEP, Subject, animals_of, pools_of
from sspp_mesa.animals.inference.verdicts import TWIN
from sspp_mesa.animals.inference.words import conclusion
from sspp_mesa.errors import InputError, suggest
from sspp_mesa.evolution.blas import one_blas_thread
from sspp_mesa.evolution.pool import worker_count
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.runs.display import summary_html
from sspp_mesa.runs.genomes import Genomes
from sspp_mesa.tracks.loading import Recordings, Source, load_recordings, some_of
from sspp_mesa.tracks.scenes import check_step, step_share

_STRETCH = 1.0002  # of a simulated step, so that cutting its track into steps again finds the same ones


@dataclass(frozen=True)
class Inference:
    """A `Ladder` for each subject: all the animals, each treatment, then each animal.

    `verdict`, `ranking`, `goal` and `twin` are those of the first, which for one animal is that animal.
    """

    subjects: list[Subject]
    ladders: list[Ladder]
    step: float  # R
    notes: list[str]
    recordings: Recordings

    def __repr__(self) -> str:
        return f"<Inference for {self.subjects[0].name}: {self.verdict}>"

    def _repr_html_(self) -> str:
        return summary_html(repr(self)[1:-1], *conclusion(self.ladders[0]), *self.notes, table=self.ladders[0].table)

    @property
    def verdict(self) -> str:
        """The simplest rung that explains the turns: no wall sense, equation 2.1, survive, goal or twin."""
        return self.ladders[0].verdict.rung

    @property
    def ranking(self) -> pd.DataFrame:
        """The ladder's table, with the `candidate` closest to the animals first."""
        return self.ladders[0].table.sort_values("distance", ignore_index=True)

    @property
    def goal(self) -> WallExperiment:
        """The inferred fitness function, as an experiment to evolve."""
        return self.ladders[0].experiment

    @property
    def twin(self) -> Genomes:
        """The smart particle that was fitted: its `.genome` and `.experiment`."""
        return twin_of(self.ladders[0])

    @property
    def individuals(self) -> pd.DataFrame:
        """A row for each animal: its verdict, distances and goal."""
        table = self.summaries
        return table[table["individual"].notna()].reset_index(drop=True)

    @property
    def summaries(self) -> pd.DataFrame:
        """As `individuals`, with the pooled subjects first."""
        rows = [_summary(subject, ladder) for subject, ladder in zip(self.subjects, self.ladders, strict=True)]
        return pd.DataFrame(rows).rename_axis("number").rename(lambda row: row + 1).reset_index()

    def track(self, candidate: str, steps: int = 20_000) -> pd.DataFrame:
        """One simulated path of a `candidate`, with a row a step, in the coordinates of the first animal's file."""
        models, scene = self.ladders[0].models, self.subjects[0].animals[0].scene
        if candidate not in models:
            raise InputError(f'there is no candidate "{candidate}". {suggest(candidate, models)}')
        path = models[candidate].stretched(_STRETCH).simulate(steps + 2, np.random.default_rng(self.goal.seed), True)
        x, y = scene.tank.from_model(path["x"].to_numpy(), path["y"].to_numpy(), scene.y_down)
        return pd.DataFrame({"frame": np.arange(len(x)), "x": x, "y": y})


def infer_goal(
    sources: Source | Sequence[Source] | Recordings,
    step: float | str = 0.1,
    turn_costs: Sequence[float] = Explorers.turn_costs,
    *,
    population: int = Explorers.population,
    generations: int = Explorers.generations,
    trials: int = Explorers.trials,
    seed: int = 0,
    workers: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    **reading: Any,
) -> Inference:
    """Fit a ladder of models to each animal, and to all of them and each treatment, and say which explains it.

    `sources`, `step` and `reading` are as in `measure_tracks`. `turn_costs`, `population`, `generations` and `trials`
    are for the evolved explorers. `progress` is called with the subjects done, and their total.
    """
    asked, threads = check_step(step), worker_count(workers)
    plan = Explorers(tuple(turn_costs), population, generations, trials)
    plan.experiments(WallExperiment(seed=seed))  # so that a bad setting shows before any work
    recordings = load_recordings(sources, **reading)
    if (share := step_share(recordings.scenes, asked)) > LONGEST_STEP:
        raise InputError(
            f"steps of {share:g} R are too long to show a goal. Choose a --step of {LONGEST_STEP} or less."
        )
    animals, notes = animals_of(recordings, asked)
    subjects = []
    for pool, unlike in pools_of(animals):
        subjects += [pool] * (len(pool.animals) > 1)
        notes += [f"Not pooled with {pool.name}, as the arena has another shape: {some_of(unlike)}."] * bool(unlike)
    subjects += [Subject(animal.name, [animal]) for animal in animals]
    if together := list(dict.fromkeys(a.scene.name for a in animals if a.scene.tracks["individual"].nunique() > 1)):
        notes.append(f"{some_of(together)}: the animals share an arena, and every model ignores their neighbours.")

    ladders = []
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool_of_threads:
        over_subjects, within = (map, pool_of_threads.map) if len(subjects) == 1 else (pool_of_threads.map, map)
        for ladder in over_subjects(lambda s: climb(s.situations(share), s.world(share, seed), plan, within), subjects):
            ladders.append(ladder)
            if progress:
                progress(len(ladders), len(subjects))
    return Inference(subjects, ladders, share, notes, recordings)


def twin_of(ladder: Ladder) -> Genomes:
    twin: Any = ladder.models[TWIN]
    return Genomes(twin.experiment, twin.genome)


def _summary(subject: Subject, ladder: Ladder) -> dict[str, Any]:
    (first, *others), terms, table = subject.animals, ladder.terms, ladder.table.set_index("candidate")
    alike = all(other.treatment == first.treatment for other in others)
    return {
        "subject": subject.name,
        "individual": None if others else first.individual,
        "treatment": first.treatment if alike else None,
        "group": None if others else first.group,
        "steps": len(ladder.steps),
        "verdict": ladder.verdict.rung,
        **{
            f"{name}_distance": table["distance"].iloc[row] for name, row in (("no_sense", 0), ("goal", 3), ("twin", 4))
        },
        "halves_distance": table["halves_distance"].iloc[0],
        "turn_cost_nats_per_rad2": terms.turn_cost.value,
        "horizon_steps": terms.horizon.value,
        "wall_value_rad2": terms.wall.value,
    }
