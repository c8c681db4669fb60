"""Simulated animals: walkers that obey a simple rule, and what a tracker makes of any path."""

from collections.abc import Callable

import numpy as np

from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.tracks.steps import along
from sspp_mesa.tracks.tanks import RADIUS, Tank

_TRIES = 12


# A turn (radians) from the step's number, the distance (in R) and angle to the wall, and the last turn.
Habit = Callable[[int, np.ndarray, np.ndarray, np.ndarray], np.ndarray | float]


def random_habits(count: int, rng: np.random.Generator) -> Habit:
    """For each walker, one or more of: drawing to or from the wall, lining up with it, circling, and keeping a turn."""
    has = rng.random((4, count)) < 0.3
    has[rng.choice(4, count, p=[0.5, 0.2, 0.2, 0.1]), np.arange(count)] = True
    away, line_up, circle, keep = has * rng.uniform(0.25, 1, (4, count)) * rng.choice([-1, 1], (4, count))
    reach = np.exp(rng.uniform(np.log(0.15), np.log(2), count))

    def habit(_step: int, distance: np.ndarray, angle: np.ndarray, last: np.ndarray) -> np.ndarray:
        wall = (1.5 * away * np.sin(angle) + 0.6 * line_up * np.sin(2 * angle)) * np.exp(-((distance / reach) ** 2))
        return wall + 0.7 * circle + 0.8 * keep * last

    return habit


def random_walks(
    tank: Tank,
    speed: float,
    spread: np.ndarray,
    steps: int,
    rng: np.random.Generator,
    habit: Habit = lambda *_: 0.0,
) -> np.ndarray:
    """Positions as x + iy, (walkers, steps), in a tank that is in model px.

    A turn is `habit` plus normal noise of `spread` radians.
    When a step would cross a wall, a third of the walkers each draw the turn again from a widening spread, pick
    any heading, or bounce as off a mirror. With no habit, that is all that they know of walls.
    """
    count, arena = len(spread), tank.model_arena
    manner, turn = np.arange(count) % 3, np.zeros(count)
    here, heading = arena.draw_points(rng, count) @ [1, 1j], rng.uniform(-np.pi, np.pi, count)
    widening = 1.35 ** np.arange(_TRIES)
    walks = np.empty((count, steps), complex)

    def inside(points: np.ndarray) -> np.ndarray:
        return arena.contains(points.real, points.imag)

    for t in range(steps):
        walks[:, t] = here
        distance, normal = tank.closest_wall(here.real, here.imag, False)
        turn = habit(t, distance / RADIUS, wrapped(heading - normal), turn) + rng.normal(0, spread)
        chosen = heading + turn
        blocked = np.flatnonzero(~inside(landing := here + speed * np.exp(1j * chosen)))
        if len(blocked):
            tries = heading[blocked, None] + rng.normal(0, 1, (len(blocked), _TRIES)) * np.where(
                manner[blocked, None] == 0, spread[blocked, None] * widening, 100
            )
            normal = tank.closest_wall(landing[blocked].real, landing[blocked].imag, False)[1]
            tries[:, 0] = np.where(manner[blocked] == 2, 2 * normal + np.pi - chosen[blocked], tries[:, 0])
            tries[:, -1] = heading[blocked] + np.pi  # the way that it came is free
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
