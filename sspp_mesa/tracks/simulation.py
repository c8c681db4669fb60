"""Simulated animals: walkers that obey a simple rule, and what a tracker makes of any path."""

from collections.abc import Callable

import numpy as np

from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.tracks.steps import along
from sspp_mesa.tracks.tanks import RADIUS, Tank

_WIDENING = 1.35 ** np.arange(12)
_DRAWS = 40
_CLOSEST_FIRST = np.pi * np.linspace(0, 1, 61) ** 2 * (-1) ** np.arange(61)  # to each side by turns, finely at first

# A turn (radians) from the step's number, the distance (in R) and angle to the wall, and the last turn.
Habit = Callable[[int, np.ndarray, np.ndarray, np.ndarray], np.ndarray | float]


def random_walks(
    tank: Tank,
    speed: float,
    spread: np.ndarray,
    steps: int,
    rng: np.random.Generator,
    habit: Habit = lambda *_: 0.0,
    contact: str | None = None,
    turns: np.ndarray | None = None,
) -> np.ndarray:
    """Positions as x + iy, (walkers, steps), in a tank that is in model px.

    A turn is `habit` plus `spread` times a standard normal draw, or times the next of `turns`, from a random place.
    When a step would cross a wall, a walker does as `contact` says. With no habit, that is all that it knows of walls:

    - "draw again": the turn, until the step stays inside.
    - "slide": it takes the closest heading that stays inside.
    - "bounce": as off a mirror.
    - None: a third of the walkers each draw from a widening spread, pick any heading, or bounce.
    """
    count, arena = len(spread), tank.model_arena
    manner, turn = np.arange(count) % 3, np.zeros(count)
    here, heading = arena.draw_points(rng, count) @ [1, 1j], rng.uniform(-np.pi, np.pi, count)
    walks = np.empty((count, steps), complex)
    places = np.zeros(count, int) if turns is None else rng.integers(len(turns), size=count)

    def inside(points: np.ndarray) -> np.ndarray:
        return arena.contains(points.real, points.imag)

    def draw(*shape: int) -> np.ndarray:
        return rng.normal(0, 1, shape) if turns is None else turns[rng.integers(len(turns), size=shape)]

    def options(who: np.ndarray) -> np.ndarray:
        """The headings that blocked walkers try, in order."""
        normal = tank.closest_wall(landing[who].real, landing[who].imag, False)[1]
        mirrored = 2 * normal + np.pi - chosen[who]
        if contact is None:
            widths = np.where(manner[who, None] == 0, spread[who, None] * _WIDENING, 100)
            tries = heading[who, None] + draw(*widths.shape) * widths
            tries[:, 0] = np.where(manner[who] == 2, mirrored, tries[:, 0])
            tries[:, -1] = heading[who] + np.pi  # the way that it came is free
            return tries
        if contact == "draw again":
            drawn = meant[who, None] + spread[who, None] * draw(len(who), _DRAWS)
            return np.hstack([drawn, meant[who, None] + _CLOSEST_FIRST])  # where all fail, one would land closest
        return {"slide": chosen[who], "bounce": mirrored}[contact][:, None] + _CLOSEST_FIRST

    for t in range(steps):
        walks[:, t] = here
        distance, normal = tank.closest_wall(here.real, here.imag, False)
        mean = habit(t, distance / RADIUS, wrapped(heading - normal), turn)
        meant, turn = (
            heading + mean,
            mean + spread * (draw(count) if turns is None else turns[(places + t) % len(turns)]),
        )
        chosen = heading + turn
        blocked = np.flatnonzero(~inside(landing := here + speed * np.exp(1j * chosen)))
        if len(blocked):
            tries = options(blocked)
            free = inside(here[blocked, None] + speed * np.exp(1j * tries))
            chosen[blocked] = tries[np.arange(len(blocked)), free.argmax(axis=1)]
        landing = here + speed * np.exp(1j * chosen)
        here, heading = np.where(inside(landing), landing, here), chosen % (2 * np.pi)
    return walks


def simulate_tracker(
    lives: list[np.ndarray], rng: np.random.Generator, frames_a_step: float, noise: float, piece_steps: float
) -> tuple[np.ndarray, np.ndarray]:
    """Frame numbers and positions (x + iy) as a tracker would save these lives, one after another.

    Positions get normal `noise` on each axis. The animal is lost for one to three steps once in `piece_steps`,
    on average, and between lives.
    """
    frames, points, first = [], [], 0
    for life in lives:
        at = np.arange(int((len(life) - 1) * frames_a_step) + 1) / frames_a_step
        lost = np.convolve(rng.random(len(life)) < 1 / piece_steps, np.ones(rng.integers(1, 4)))[: len(life)] > 0
        seen = np.flatnonzero(~lost[at.astype(int)])
        frames.append(first + seen)
        points.append(along(life, at[seen]))
        first += len(at) + int(10 * frames_a_step)
    found = np.concatenate(points)
    return np.concatenate(frames), found + rng.normal(0, noise, (len(found), 2)) @ [1, 1j]
