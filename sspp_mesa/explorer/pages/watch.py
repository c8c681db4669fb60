"""The Watch page: one life of the Mesa model, stepped as far ahead as the player needs."""

import json
from functools import lru_cache
from threading import Lock
from typing import Annotated, Any

import numpy as np
from mesa import DataCollector
from pydantic import Field, NonNegativeInt

from sspp_mesa import gallery
from sspp_mesa.analysis.fits import FishRule
from sspp_mesa.analysis.rules import RULE_BINS, rule_of
from sspp_mesa.errors import InputError
from sspp_mesa.evolution.searches.genetic.variation import mutate
from sspp_mesa.explorer.visitor import Visitor, call
from sspp_mesa.explorer.wall import brains, views
from sspp_mesa.explorer.wall.controls import control_groups, with_change
from sspp_mesa.models.wall.columns import columns_of
from sspp_mesa.models.wall.kernels.recorder import record
from sspp_mesa.models.wall.model import ArenaModel
from sspp_mesa.models.wall.objectives import score_rounds
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import centre_start, checked_starts, draw_starts

FIRST_STEPS = 120  # few, so that an edit shows at once
MOST_AT_ONCE = 500

# Each Mesa step lets go of the GIL several times, so lives stepped at once would spend their time handing it over.
_stepping = Lock()

Settings = dict[str, Any]
Start = tuple[float, float, float] | None


class Life:
    """A Mesa model of one agent, whose record is handed over piece by piece."""

    def __init__(self, experiment: WallExperiment, genome: np.ndarray, start: np.ndarray) -> None:
        self.model = ArenaModel(experiment, genomes=genome, starts=start)
        self._new_collector().collect(self.model)
        self.model.step()  # this may compile, which must not hold up other visitors' lives

    def take(self, steps: int) -> dict[str, Any]:
        """Step on, and return the rows that are new. `first` is the first one's step."""
        model = self.model
        with _stepping:
            for _ in range(steps):
                if model.running:
                    model.step()
        frame = model.datacollector.get_agent_vars_dataframe()
        self._new_collector()
        if frame["x"].isna().all():  # it has died; Mesa's frame of no records is not empty
            return {"first": None}
        rows: dict[str, Any] = {name: np.array(frame[name].tolist()) for name in frame}
        rows["score"] = score_rounds(model.experiment, rows.pop("tallies")).score
        return {"first": int(frame.index[0][0]), "rows": rows}

    def _new_collector(self) -> DataCollector:
        names = (*columns_of(self.model.experiment), "activations", "tallies")
        reporters = {name: name for name in names} | {"turn": "next_turn", "chosen": "turn"}  # with noise, and without
        self.model.datacollector = DataCollector(agent_reporters=reporters)
        return self.model.datacollector


@call
def sources(visitor: Visitor) -> dict[str, list[str]]:
    return brains.sources()


@call
def controls(visitor: Visitor) -> dict[str, Any]:
    return control_groups("Arena", "Body and brain", "Noise", "Goal")


@call
def choose(visitor: Visitor, source: str, trial: NonNegativeInt = 0) -> dict[str, Any]:
    """The champion of a source's trial."""
    experiment, genome, trials = brains.brain_of(source, trial)
    return {**brains.brain_view(experiment, genome), "trials": trials}


@call
def load(visitor: Visitor, name: str, data: bytes) -> dict[str, Any]:
    """The brain in a genome file, and any start that was saved with it."""
    champion, content = gallery.Champion.from_json(data, name[:100]), json.loads(data)
    try:
        experiment, genome = brains.from_file(champion)
        start = content.get("start") if isinstance(content, dict) else None
        if start is not None and checked_starts(experiment, start).shape != (3,):
            raise InputError('"start" should be three numbers: x, y and heading.')
        return {**brains.brain_view(experiment, genome), "start": start}
    except InputError as error:
        raise InputError(f"{name[:100]}: {error}") from None


@call
def change(visitor: Visitor, settings: Settings, genome: list[float], change: Settings) -> dict[str, Any]:
    """The brain after a change of settings, which may add or remove neurons."""
    old, new = brains.wall_experiment(settings), brains.wall_experiment(with_change(settings, change))
    return brains.brain_view(new, brains.rewired(brains.checked_genome(old, genome), old, new))


@call
def vary(visitor: Visitor, settings: Settings, genome: list[float], afresh: bool = False) -> dict[str, Any]:
    """A child of this brain, as evolution would make one; or, `afresh`, a brain like those of generation 0."""
    experiment, rng = brains.wall_experiment(settings), np.random.default_rng()
    if afresh:
        return brains.brain_view(experiment, rng.uniform(*experiment.brain.gene_range, experiment.genes).round(2))
    return brains.brain_view(experiment, mutate(brains.checked_genome(experiment, genome), experiment, rng))


@call
def rival(visitor: Visitor, settings: Settings) -> str:
    """The champion to compare a brain with."""
    return brains.champion_like(brains.wall_experiment(settings))


@call
def draw_start(visitor: Visitor, settings: Settings, seed: Any) -> list[float]:
    """The start that a seed gives, which is the one that `sspp replay --seed` takes."""
    experiment = brains.wall_experiment(settings | {"seed": seed})
    return draw_starts(experiment, np.random.default_rng(experiment.seed), 1)[0].tolist()


@call
def live(visitor: Visitor, settings: Settings, genome: list[float], start: Start = None) -> dict[str, Any]:
    """Begin a life, from the centre by default: its first steps, how it ends, and the brain's rule."""
    experiment, genes, origin = _checked(settings, genome, start)
    life = Life(experiment, genes, origin)
    rounds = views.play(experiment, genes[None], np.vstack([origin, views.standard_starts(experiment)]))
    scene = {
        "arena": views.arena_view(experiment),
        "start": origin.tolist(),
        "last": rounds.steps[0, 0],
        "score": rounds.score[0, 0],
        "average": rounds.score[0, 1:].mean(),
        "rule": views.rule_view(experiment, rule_of(experiment, genes, views.FINE_BINS)),
        "fish": _fish_turns(experiment.geometry.clearance),
        "network": views.network_view(experiment, genes),
        **life.take(FIRST_STEPS - 1),
    }
    visitor.state["watch"] = life
    return scene


@call
def more(visitor: Visitor, steps: Annotated[int, Field(ge=1, le=MOST_AT_ONCE)]) -> dict[str, Any]:
    """The next steps of the life that `live` began."""
    if "watch" not in visitor.state:
        raise InputError("No life has begun. Reload the page.")
    return visitor.state["watch"].take(steps)


@call
def genome_file(visitor: Visitor, settings: Settings, genome: list[float], start: Start = None) -> str:
    experiment, genes, _ = _checked(settings, genome, start)
    content = json.loads(gallery.Champion(experiment.settings(), genes).to_json())
    return json.dumps(content | ({"start": start} if start else {}), indent=1) + "\n"


@call
def path_file(visitor: Visitor, settings: Settings, genome: list[float], start: Start = None) -> str:
    """The whole life, as the DataCollector's table."""
    return record(*_checked(settings, genome, start)).to_csv()


def warm_up(**settings: Any) -> None:
    visitor = Visitor()
    brain = choose(visitor, "gallery:reference")
    live(visitor, brain["settings"] | settings, brain["genome"])


@lru_cache(maxsize=16)
def _fish_turns(reach: float) -> np.ndarray:
    return FishRule().rule(reach)["turn"].to_numpy().reshape(RULE_BINS)


def _checked(settings: Settings, genome: list[float], start: Start) -> tuple[WallExperiment, np.ndarray, np.ndarray]:
    experiment = brains.wall_experiment(settings)
    origin = centre_start(experiment) if start is None else np.array(start)
    if not experiment.geometry.contains(*origin[:2, None])[0]:
        raise InputError(f"({origin[0]:g}, {origin[1]:g}) is outside the arena. Start inside it.")
    return experiment, brains.checked_genome(experiment, genome), origin
