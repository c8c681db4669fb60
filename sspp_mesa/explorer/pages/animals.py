"""The Animals page: a dropped file replays beside its twin, or an agent evolved in its arena at its step."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from sspp_mesa.analysis.animals import NEAR, wall_turns
from sspp_mesa.analysis.rules import RULE_BINS, rule_of
from sspp_mesa.animals.inference.situations import Situations
from sspp_mesa.animals.inference.subjects import LEAST_STEPS, LONGEST_STEP, situations_of, world_of
from sspp_mesa.animals.inference.twin import draft_twin
from sspp_mesa.animals.measure import BINS, describe_arenas, measured_rule
from sspp_mesa.animals.nulls import following_turn
from sspp_mesa.animals.sample import sample_tracks
from sspp_mesa.animals.words import arena_doubts, reading_notes
from sspp_mesa.errors import InputError
from sspp_mesa.evolution.blas import one_blas_thread
from sspp_mesa.evolution.pool import Pool
from sspp_mesa.explorer.messages import for_page
from sspp_mesa.explorer.uploads import LARGEST_TOTAL, MOST_FILES
from sspp_mesa.explorer.visitor import Visitor, call
from sspp_mesa.explorer.wall.brains import brain_view
from sspp_mesa.models.experiments import preset
from sspp_mesa.models.wall.kernels.recorder import record
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import draw_starts
from sspp_mesa.runs.job import Job
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.loading import Recordings, load_recordings
from sspp_mesa.tracks.scenes import Trail, check_step, step_share
from sspp_mesa.tracks.tanks import RADIUS, Tank

SHARE_OF_LIMITS = LARGEST_TOTAL / limits.FILE_BYTES  # of every limit on tracks, since a class shares this server
MOST_ANIMALS = 30
MOST_STEPS = 10_000  # that are replayed
MOST_FITTED = 3000  # steps, for a twin
MOST_DOTS = 20_000  # of the whole path
SIZE = {"population": 400, "generations": 40, "sampling": "uniform"}

# The sample's twins, and agents for the default circle, step and seed. These hold nothing of a visitor's, so a class
# makes each once.
_usual_agents: dict[str | None, dict[str, Any]] = {}

Text = Annotated[str, Field(max_length=2000)]
Px = Annotated[float, Field(ge=-1e6, le=1e6)]


@dataclass(frozen=True)
class _Animal:
    """All that is kept of one, so that a visitor holds little memory."""

    tank: Tank  # in model px
    in_file: tuple[Tank, bool]  # the same in the file's units, and whether y points down there
    step: float
    view: dict[str, Any]
    situations: Situations | str  # for its twin, or why it can have none
    is_sample: bool


@call
def read(
    visitor: Visitor,
    files: Annotated[list[Text], Field(max_length=MOST_FILES)],
    arena: Text = "auto",
    step: Text | float = 0.1,
    y: Literal["usual", "down", "up"] = "usual",
    columns: dict[Literal["x", "y", "frame", "time", "individual"], Text] | None = None,
) -> Iterator[dict[str, Any]]:
    """Read uploaded files, or with none the simulated sample, and list their animals."""
    named: dict[str, Any] = {role: name.strip() for role, name in (columns or {}).items() if name.strip()}
    asked, paths = check_step(step), [visitor.uploads.path(name) for name in files]
    try:
        with limits.lowered(SHARE_OF_LIMITS):
            recordings = load_recordings(
                paths or sample_tracks(), arena or "auto", None if y == "usual" else y == "down", **named
            )
            animals = _animals(recordings, asked, not paths)
    except InputError as error:
        raise InputError(str(error).replace(f"{paths[0].parent}", "").lstrip("/\\") if paths else str(error)) from None
    visitor.state["animals"] = list(animals.values())
    notes = [*reading_notes(recordings)[:3], *arena_doubts(describe_arenas(recordings.scenes))]
    if not paths:
        notes[0] = "Simulated, not real: three walkers that turn from the wall as real fish do, with noise."
    if (count := recordings.files["individuals"].sum()) > len(animals):
        notes.append(f"{len(animals)} of the {count:,} animals are listed: those with the longest tracks.")
    first = recordings.scenes[0]
    outline = "first " * (len(recordings.scenes) > 1) + ("arena" if first.has_wall else "outline")
    notes.append(f"The {outline} is {_in_words(first.tank)}.")
    yield {"animals": list(animals), "notes": list(map(for_page, notes))}


@call
def animal(visitor: Visitor, number: NonNegativeInt = 0) -> dict[str, Any]:
    """One animal's steps and rule."""
    return _chosen(visitor, number).view


@call
def moved_arena(visitor: Visitor, number: NonNegativeInt, box: tuple[Px, Px, Px, Px]) -> str:
    """That animal's arena as the Arena field takes it, once dragged to this left, bottom, right and top."""
    tank, y_down = _chosen(visitor, number).in_file
    return str(tank.moved_to(box, y_down))


@call
def agent(
    visitor: Visitor,
    pool: Pool,
    number: NonNegativeInt = 0,
    goal: Literal["survive", "explore"] = "explore",
    cost: Annotated[float, Field(ge=0, le=10)] = 0,
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0,
) -> Iterator[dict[str, Any]]:
    """Evolve an agent in that animal's arena and at its step: the generation so far, and at last its steps and rule."""
    chosen = _chosen(visitor, number)
    settings = chosen.tank.settings(False) | SIZE | {"speed": chosen.step * RADIUS, "objective": goal, "seed": seed}
    settings |= {"generations": 3} if goal == "survive" else {"turn_penalty": cost}
    experiment = preset("reference", **settings)
    is_usual = chosen.tank.shape == "circle" and (chosen.step, seed) == (0.1, 0)
    if (key := experiment.digest() if is_usual else None) not in _usual_agents:
        for state in Job(experiment, None).advance(0, pool):
            yield {"generation": state.generations, "of": experiment.generations}
        lives = record(experiment, state.champion, draw_starts(experiment, np.random.default_rng(seed), 8))
        life = lives.xs(lives.groupby("AgentID").size().idxmax(), level="AgentID")
        yield _remembered(key, _agents_view(experiment, state.champion, life, chosen))
    else:
        yield _usual_agents[key]


@call
def twin(visitor: Visitor, number: NonNegativeInt = 0) -> Iterator[dict[str, Any]]:
    """Fit a smart particle to that animal: its steps and rule, and its brain."""
    chosen = _chosen(visitor, number)
    if isinstance(chosen.situations, str):
        raise InputError(f"It has no twin, as {chosen.situations}.")
    if (key := f"{number} {chosen.step} {chosen.in_file}" if chosen.is_sample else None) not in _usual_agents:
        with one_blas_thread():  # on a copy, since what the fit works out is large
            fitted = draft_twin(replace(chosen.situations), world_of(chosen.tank, chosen.step)).tuned()
        life = fitted.simulate(MOST_STEPS, np.random.default_rng(0), unbroken=True)
        view = _agents_view(fitted.experiment, fitted.genome, life, chosen)
        yield _remembered(key, view | {"brain": brain_view(fitted.experiment, fitted.genome)})
    else:
        yield _usual_agents[key]


def warm_up() -> None:
    visitor = Visitor()
    next(read(visitor, []))
    next(twin(visitor))
    with Pool(1) as pool:
        list(agent(visitor, pool))


def _remembered(key: str | None, view: dict[str, Any]) -> dict[str, Any]:
    if key and len(_usual_agents) < 12:
        _usual_agents[key] = view
    return view


def _agents_view(experiment: WallExperiment, genome: Any, life: pd.DataFrame, like: _Animal) -> dict[str, Any]:
    rule = rule_of(experiment, genome)["turn"].to_numpy().reshape(RULE_BINS)
    return _view(life.assign(piece=0), rule, like.tank, like.step)


def _for_twin(steps: pd.DataFrame, tank: Tank, step: float) -> Situations | str:
    if steps["wall_distance"].isna().any():
        return "the path shows no wall. Drag the outline to where the wall is"
    if len(steps) < LEAST_STEPS or step > LONGEST_STEP:
        return f"that takes {LEAST_STEPS} steps, of {LONGEST_STEP} R at most. Choose a shorter step"
    return situations_of([(steps, tank)], step, MOST_FITTED)


def _in_words(tank: Tank) -> str:
    x, y = tank.outline.centroid.coords[0]
    article = "an" if tank.shape == "ellipse" else "a"
    return f"{article} {tank.shape} about ({x:.4g}, {y:.4g}), with R = {tank.radius:.3g} in the file's units"


def _chosen(visitor: Visitor, number: int) -> _Animal:
    if number >= len(animals := visitor.state.get("animals", [])):
        raise InputError("That animal is no longer on the server. Choose its file again.")
    return animals[number]


def _animals(recordings: Recordings, asked: float | None, is_sample: bool) -> dict[str, _Animal]:
    """Those with the most positions, by name."""
    step, scenes = step_share(recordings.scenes, asked), recordings.scenes
    trails = {f"{s.name}: {name}" if len(scenes) > 1 else name: (s, t) for s in scenes for name, t in s.trails()}
    longest = set(sorted(trails, key=lambda name: -len(trails[name][1].x))[:MOST_ANIMALS])
    animals, dots = {}, {trails[name][0].name: _dots(trails[name][0].trail) for name in longest}
    for name, (scene, trail) in trails.items():
        if name in longest and len(steps := trail.steps(asked)) > 1:
            steps, tank = scene.sensed(steps), trail.tank.in_model(trail.y_down)
            view = _view(steps, measured_rule(steps)["turn"].to_numpy().reshape(BINS), tank, step)
            view |= {"whole": dots[scene.name], "has_wall": scene.has_wall} | (
                {} if scene.has_wall else {"baseline": None}
            )
            # One Arena field serves all the scenes, so dragging one of several would misplace the rest.
            view |= {"movable": len(scenes) == 1, "round": tank.shape in ("circle", "ring")}
            animals[name] = _Animal(
                tank, (scene.tank, scene.y_down), step, view, _for_twin(steps, tank, step), is_sample
            )
    if not animals:
        raise InputError(f"No animal travels three steps of {step:g} R. Choose a shorter step, or check the arena.")
    return animals


def _dots(trail: Trail) -> dict[str, np.ndarray]:
    every = len(trail.x) // MOST_DOTS + 1
    return {"x": trail.x[::every].astype(np.float32), "y": trail.y[::every].astype(np.float32)}


def _view(steps: pd.DataFrame, rule: np.ndarray, tank: Tank, step: float) -> dict[str, Any]:
    columns = ("x", "y", "piece", "wall_distance", "wall_angle")
    view: dict[str, Any] = {name: steps[name].to_numpy(np.float32)[:MOST_STEPS].copy() for name in columns}
    view |= {"rule": {"turn": rule, "reach": RADIUS}, "step": step}
    arena = tank.model_arena
    view["arena"] = {
        "width": arena.width,
        "height": arena.height,
        "rings": [ring.round(2).tolist() for ring in arena.rings],
    }
    return view | {
        "turns": wall_turns(steps.dropna(subset="turn"), NEAR)[1].to_dict("records"),
        "baseline": following_turn(tank, step),
    }
