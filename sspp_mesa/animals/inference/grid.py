"""A table over what an agent senses, the distance and the angle to the closest wall, and how to read it anywhere."""

import numpy as np
from scipy.sparse import csr_array

from sspp_mesa.analysis.choices import CHOICES, TURNS
from sspp_mesa.geometry.arenas import Arena
from sspp_mesa.geometry.finding import closest_wall
from sspp_mesa.numerics.compile import scalar
from sspp_mesa.tracks.tanks import RADIUS

DISTANCES = np.linspace(0, 1, 24) ** 2  # R; finest at the wall
ANGLES = TURNS
SHAPE = len(DISTANCES), CHOICES
_LAST = len(DISTANCES) - 1


def _around(distance: np.ndarray, angle: np.ndarray) -> tuple[tuple, tuple]:
    """The four cells about a distance (px) and an angle (turns, from 0 to 1), and the weight of each."""
    u, v = np.sqrt(np.minimum(np.maximum(distance / RADIUS, 0), 0.9999)) * _LAST, angle * CHOICES
    row, column = np.int32(u), np.int32(v)
    up, along = u - row, v - column
    first, second = row * CHOICES + column % CHOICES, row * CHOICES + (column + 1) % CHOICES
    cells = first, second, first + CHOICES, second + CHOICES
    return cells, ((1 - up) * (1 - along), (1 - up) * along, up * (1 - along), up * along)


_cells_around = scalar(_around)


@scalar
def look_up(table: np.ndarray, distance: float, angle: float) -> float:
    """A flattened table at a distance in px, and an angle in turns from 0 to 1."""
    (a, b, c, d), weights = _cells_around(distance, angle)
    return table[a] * weights[0] + table[b] * weights[1] + table[c] * weights[2] + table[d] * weights[3]


def landings(
    arena: Arena, here: np.ndarray, headings: np.ndarray, length: np.ndarray | float
) -> tuple[csr_array, np.ndarray]:
    """For steps from `here` (x + iy) on `headings` (radians), which broadcast: the matrix that reads a flattened table
    where each lands, and its distance from the wall there (px, negative outside).
    """
    landing = here + length * np.exp(1j * headings)
    room, normal = closest_wall(arena, landing.real.ravel(), landing.imag.ravel())
    angle = (np.broadcast_to(headings, landing.shape).ravel() - normal) / (2 * np.pi) % 1
    cells, weights = _around(room.astype(np.float32), angle.astype(np.float32))
    parts = np.stack(weights, axis=1, dtype=np.float32).ravel(), np.stack(cells, axis=1).ravel()
    starts = np.arange(0, 4 * room.size + 1, 4, dtype=np.int32)
    return csr_array((*parts, starts), shape=(room.size, np.prod(SHAPE))), room.reshape(landing.shape)
