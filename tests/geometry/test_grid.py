"""The grid of candidate walls gives the very bits that testing every wall gives."""

from functools import cache

import numpy as np
import pytest

import sspp_mesa as sspp
from sspp_mesa.geometry.arenas import build_arena
from sspp_mesa.geometry.finding import NOWHERE, PLACE_ROWS, WALL_FINDERS, Place, finder_for, walls_for
from sspp_mesa.geometry.walls import Walls
from sspp_mesa.numerics.compile import kernel
from sspp_mesa.numerics.rows import offsets, pack, reader

LANES, COUNT, ROW = 128, 128 * 100, offsets(Place)


def ring(radii, centre):
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return tuple(map(tuple, centre + np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])))


def jagged(seed):
    """A concave outline of any size, with a round obstacle."""
    rng = np.random.default_rng(seed)
    size, corners = 10 ** rng.uniform(1.5, 3.7), rng.integers(15, 150)
    return ring(size * rng.uniform(0.4, 1, corners), size), (ring(np.full(9, size / 5), size),)


COMB = [(x + dx, y) for x in range(500, 0, -100) for dx, y in ((50, 400), (50, 100), (48, 100), (48, 400))]
SHAPES = {
    "regular": (ring(np.full(60, 299), 300), ()),
    "comb": (((0, 0), (600, 0), (600, 400), *COMB, (0, 400)), ()),
    "corridor": ((*((x, x % 3) for x in range(0, 12_001, 1000)), (12_000, 40), (0, 40)), ()),
    "tiny walls": ((*ring(np.full(24, 1e-5), 300)[6:18], (0, 0), (600, 0), (600, 600), (0, 600)), ()),
    **{f"jagged {seed}": jagged(seed) for seed in range(4)},
}


@cache
def finder(kind):
    find_wall, read_walls = WALL_FINDERS[kind](LANES), reader(Walls)

    def run(packed, blocks):
        for s in blocks:
            find_wall(read_walls(packed, 0), s)

    return kernel(run, None)


def find(kind, arena, begins, ends):
    """Distances and angles, for moves between points that are given as x + iy."""
    state = np.zeros((len(ends) // LANES, PLACE_ROWS, LANES), np.float32)
    before = np.where(np.arange(len(ends)) % 3, begins, ends[::-1])  # it mostly knows where a move began
    for move in (before * NOWHERE, before), (begins, ends):
        for row, values in zip((ROW.from_x, ROW.x), np.reshape(move, (2, -1, LANES)), strict=True):
            state[:, row], state[:, row + 1] = values.real, values.imag
        finder(kind)(pack(walls_for(arena)), state.reshape(len(state), -1))
    return state[:, ROW.distance].ravel(), state[:, ROW.angle].ravel()


def moves(arena, rng):
    """By name, where moves begin and end: ordinary ones, and those that rounding decides."""
    size = max(arena.width, arena.height)
    corners = [ring[:, 0] + 1j * ring[:, 1] for ring in arena.rings]
    walls = rng.integers(sum(len(each) - 1 for each in corners), size=COUNT)
    a, b = (np.concatenate([each[part] for each in corners])[walls] for part in (slice(-1), slice(1, None)))

    def step(least, most):
        return 10 ** rng.uniform(least, most, COUNT) * np.exp(2j * np.pi * rng.random(COUNT))

    inside, on_wall = arena.draw_points(rng, COUNT) @ [1, 1j], a + (b - a) * rng.random(COUNT) + step(-6, -1)
    along = (b - a) / abs(b - a)
    in_line = a + along * size * rng.uniform(-1, 1, COUNT) + step(-4, -2)
    away = (in_line - on_wall) / abs(in_line - on_wall)
    return {
        "anywhere": (inside, inside + size * step(-3, 0.3)),
        "to a wall": (on_wall + size * step(-3, 0), on_wall),
        "from a wall": (on_wall, on_wall + size * step(-6, 0)),
        "round a corner": (a + size * step(-6, -1), a + size * step(-6, -1)),
        "in line with a wall": (in_line, in_line + away * size * abs(step(-4, -1))),
        "not at all": (in_line, in_line),
        "far outside": (inside + size * step(-1, 4), inside + size * step(-1, 4)),
        "from nowhere": (inside * NOWHERE, np.round(inside)),
    }


@pytest.mark.parametrize("shape", SHAPES)
def test_the_grid_gives_the_same_bits_as_every_wall(shape):
    arena, crossings = build_arena("polygon", *SHAPES[shape]), 0
    assert finder_for(arena) == "gridded"
    for name, move in moves(arena, np.random.default_rng(0)).items():
        (distance, angle), expected = find("gridded", arena, *move), find("polygon", arena, *move)
        inside = expected[0] >= 0  # nothing reads the angle of a move that has left
        np.testing.assert_array_equal(distance, expected[0], name)
        np.testing.assert_array_equal(angle[inside], expected[1][inside], name)
        crossings += (~inside).sum()
    assert crossings > COUNT / 2


def test_a_life_on_the_grid_is_the_mesa_agents_whoever_shares_its_batch():
    """A lone agent tests every wall."""
    outline, obstacles = ring(np.tile([299, 240], 25), 300), [ring(np.full(10, 40), 250)]
    experiment = sspp.preset("reference", arena="polygon", outline=outline, obstacles=obstacles, max_steps=300)
    genomes = sspp.gallery.load("reference").genome + np.random.default_rng(0).normal(0, 1, (400, 13))
    starts = sspp.draw_starts(experiment, 400, 0)
    everyone = sspp.evaluate(experiment, genomes, starts[:, None], workers=1)
    some = sspp.evaluate(experiment, genomes[::-3], starts[::-3, None], workers=2)
    model = sspp.ArenaModel(experiment, genomes=genomes[-40:], starts=starts[-40:])
    model.run_model()
    assert model.rounds.steps.min() < 5 < 50 < model.rounds.steps.max()
    for tally in ("cells", "steps", "turn_cost"):
        assert np.array_equal(getattr(some, tally), getattr(everyone, tally)[::-3]), tally
        assert np.array_equal(getattr(model.rounds, tally), getattr(everyone, tally)[-40:, 0]), tally
