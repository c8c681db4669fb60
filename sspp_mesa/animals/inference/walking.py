"""A free-running simulation of a fitted model: each turn is drawn as the likelihood says that it is."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from sspp_mesa.analysis.choices import CHOICES, CONTACTS, Body
from sspp_mesa.animals.inference.grid import SHAPE, look_up
from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.geometry.arenas import Arena
from sspp_mesa.geometry.finding import PLACE_ROWS, WALL_FINDERS, Place, packed_walls
from sspp_mesa.geometry.walls import Walls
from sspp_mesa.models.wall.motion import advance
from sspp_mesa.numerics.compile import Compiled, kernel
from sspp_mesa.numerics.maths import TAU, F, exp, wrap
from sspp_mesa.numerics.memory import aligned_zeros
from sspp_mesa.numerics.rows import offsets, reader

SETTLING = 100  # steps, left out while the start is forgotten
_SHIFTS = 16  # of the choices, so that turns are not all multiples of 3°
_DRAW_AGAIN, _BOUNCE = CONTACTS.index("draw again"), CONTACTS.index("bounce")
_FLAT = np.zeros(np.prod(SHAPE))


class Policy(NamedTuple):
    """How a model turns. The tables are flattened, as in `grid`."""

    body: Body
    mean: np.ndarray = _FLAT  # of the turn, in radians
    worth: np.ndarray = _FLAT  # of a landing, in nats


def walk(policy: Policy, arena: Arena, step: float, steps: int, rng: np.random.Generator) -> pd.DataFrame:
    """One unbroken path, with steps of `step` px, in the columns of an agent's record."""
    count = steps + SETTLING
    turns = (np.arange(CHOICES) + np.arange(_SHIFTS)[:, None] / _SHIFTS) / CHOICES
    chances = policy.body.density(TAU * turns.ravel())[0].reshape(turns.shape) + 1e-6
    luck = rng.integers(_SHIFTS, size=count), rng.choice(3, count, p=policy.body.contacts), rng.random(count)
    start, path = np.array([*arena.centre, rng.random() - 0.5]), np.empty((count, 6), np.float32)
    tables = (np.array(each, np.float32) for each in (start, turns, chances, policy.mean / TAU, policy.worth))
    _walk_kernel(arena.kind)(packed_walls(arena), F(step), *tables, *luck, path)
    x, y, distance, *angles = path[SETTLING:].T.astype(float)
    in_radians = dict(zip(("heading", "wall_angle", "turn"), wrapped(np.array(angles) * TAU), strict=True))
    return pd.DataFrame({"x": x, "y": y, "wall_distance": distance, **in_radians})


@cache
def _walk_kernel(kind: str) -> Compiled:
    at, find_wall, read_walls = offsets(Place, CHOICES), WALL_FINDERS[kind](CHOICES), reader(Walls)

    def walk(
        packed: np.ndarray,
        step: float,
        start: np.ndarray,
        turns: np.ndarray,
        chances: np.ndarray,
        means: np.ndarray,
        worths: np.ndarray,
        shifts: np.ndarray,
        contacts: np.ndarray,
        draws: np.ndarray,
        path: np.ndarray,
    ) -> None:
        """Angles are in turns. Each lane tries one of the choices."""
        walls, s, sums = read_walls(packed, 0), aligned_zeros(PLACE_ROWS * CHOICES), np.zeros(CHOICES)
        x, y, heading, distance, angle = start[0], start[1], start[2], walls.clearance, F(0)
        for t in range(len(path)):
            aim, shift = heading + F(look_up(means, distance, angle)), shifts[t]
            for i in range(CHOICES):
                s[at.from_x + i], s[at.from_y + i], s[at.heading + i] = x, y, wrap(aim + turns[shift, i])
                s[at.x + i], s[at.y + i] = advance(x, y, s[at.heading + i], step)
            find_wall(walls, s)
            total, level = 0.0, look_up(worths, distance, angle)
            for i in range(CHOICES):
                if contacts[t] != _DRAW_AGAIN or s[at.distance + i] >= 0:
                    total += chances[shift, i] * exp(F(look_up(worths, s[at.distance + i], s[at.angle + i]) - level))
                sums[i] = total
            meant = 0
            while meant < CHOICES - 1 and sums[meant] <= draws[t] * total:
                meant += 1
            if contacts[t] == _BOUNCE and s[at.distance + meant] < 0:
                meant += int((2.5 - 2 * s[at.angle + meant]) * CHOICES + 0.5)
            for tried in range(CHOICES):  # the closest that is free, to each side by turns
                taken = (meant + (tried + 1) // 2 * (1 if (tried + shift) % 2 else -1)) % CHOICES
                if s[at.distance + taken] >= 0:
                    break
            for column, value in enumerate((x, y, distance, heading, angle, s[at.heading + taken] - heading)):
                path[t, column] = value
            heading = s[at.heading + taken]
            if s[at.distance + taken] >= 0:
                x, y, distance, angle = s[at.x + taken], s[at.y + taken], s[at.distance + taken], s[at.angle + taken]

    return kernel(walk, kind)
