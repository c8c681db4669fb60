"""The closest wall in a polygon with a `Grid`. Most lanes test only a few walls. The rest test all, each in turn."""

from typing import TYPE_CHECKING

import numpy as np

from sspp_mesa.geometry.grid import BEARINGS, BLOCK, CANDIDATES, Grid, Square
from sspp_mesa.geometry.walls import EDGE_SIZE, Edge, Walls, leaves_through, normal_of, sighting, wall_angle
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.lookups import fetcher, signs, take_lowest
from sspp_mesa.numerics.maths import F, bits_of, direction, either, floor, fma, greater, lesser, trunc
from sspp_mesa.numerics.rows import reader, row_count, scratch

if TYPE_CHECKING:
    from sspp_mesa.geometry.finding import Place

_SQUARE_SIZE, _SHORTLIST_SIZE = row_count(Square), CANDIDATES * EDGE_SIZE
_grid_at, _edge_of_block, _new_block = reader(Grid), reader(Edge, BLOCK), scratch(BLOCK)


def grid_finder(at: "Place", lanes: int) -> Compiled:
    """`find_wall(walls, s)`. The angle means nothing for a move that has left, nor does anything for an idle lane."""
    edge_of_lane, square_of_lane, (word, negatives) = reader(Edge, lanes), reader(Square, lanes), signs(lanes)
    new_squares, fetch_squares = scratch(_SQUARE_SIZE * lanes), fetcher(_SQUARE_SIZE, lanes)
    new_edges, fetch_edges = scratch(_SHORTLIST_SIZE * lanes), fetcher(_SHORTLIST_SIZE, lanes)
    new_margins, fetch_margins = scratch(lanes), fetcher(1, lanes)

    def find_wall(walls: Walls, s: np.ndarray) -> None:
        count, squares, edges, margins = int(walls.edge_count), new_squares(), new_edges(), new_margins()
        grid = _grid_at(walls.edges, count * EDGE_SIZE)
        for i in range(lanes):  # each lane's square and bearing. Even a NaN has them
            x, y = s[at.x + i], s[at.y + i]
            column = trunc(lesser(greater(fma(x, grid.per_side, F(1)), F(0)), grid.columns - F(1)))
            row = trunc(lesser(greater(fma(y, grid.per_side, F(1)), F(0)), grid.rows - F(1)))
            s[at.closest + i] = fma(fma(row, grid.columns, column), F(_SQUARE_SIZE), grid.squares)
            half_turns = F(2) * direction(x - s[at.from_x + i], y - s[at.from_y + i])
            s[at.crossed + i] = lesser((half_turns - floor(half_turns)) * F(BEARINGS), F(BEARINGS - 1))
        fetch_squares(grid.tables, s, at.closest, squares)
        fetch_margins(grid.tables, s, at.crossed, margins)

        for i in range(lanes):
            s[at.closest + i] = either(s[at.idle + i] > F(0), grid.shortlists, square_of_lane(squares, i).shortlist)
        for first in range(0, lanes, word):
            crowded = negatives(s, at.closest + first)
            while crowded:
                i, crowded = take_lowest(crowded, first)
                s[at.closest + i] = _closest_of_all(grid, count, s[at.x + i], s[at.y + i])
        fetch_edges(grid.tables, s, at.closest, edges)
        for i in range(lanes):
            x, y = s[at.x + i], s[at.y + i]
            best = sighting(edge_of_lane(edges, i), x, y)
            for k in range(1, CANDIDATES):
                other = sighting(edge_of_lane(edges, k * EDGE_SIZE * lanes + i), x, y)
                best = either(other.squared < best.squared, other, best)
            s[at.distance + i] = distance = np.sqrt(best.squared)
            s[at.angle + i] = wall_angle(s[at.heading + i], normal_of(best, distance))

        for i in range(lanes):  # a move meets no wall if it is shorter than `safe`, or than the room at its two ends
            x0, y0, x, y = s[at.from_x + i], s[at.from_y + i], s[at.x + i], s[at.y + i]
            is_known, room = (s[at.last_x + i] == x0) & (s[at.last_y + i] == y0), s[at.distance + i]
            room = lesser(room, walls.clearance)  # so that the margin covers the rounding of a move from far outside
            free = greater(square_of_lane(squares, i).safe, room + either(is_known, s[at.last_room + i], F(0)))
            spare = free - (np.sqrt(fma(x - x0, x - x0, (y - y0) * (y - y0))) + margins[i])
            s[at.crossed + i] = either(s[at.idle + i] > F(0), F(0), spare)
            s[at.last_x + i], s[at.last_y + i], s[at.last_room + i] = x, y, room
        for first in range(0, lanes, word):
            doubtful = negatives(s, at.crossed + first)
            while doubtful:
                i, doubtful = take_lowest(doubtful, first)
                if _leaves_through_any(grid, count, s[at.from_x + i], s[at.from_y + i], s[at.x + i], s[at.y + i]):
                    s[at.distance + i] = -1

    return scalar(find_wall, forceinline=False)  # each copy would take long to compile


@scalar
def _closest_of_all(grid: Grid, count: int, x: float, y: float) -> float:
    """The place of the shortlist that holds only the closest wall. Here the walls are the lanes."""
    least, closest, squared = bits_of(F(np.inf)), 0, _new_block()
    for first in range(0, count, BLOCK):
        block, lowest, number = int(grid.blocks) + first * (EDGE_SIZE + 1), least, np.uint32(BLOCK)
        for k in range(BLOCK):
            squared[k] = sighting(_edge_of_block(grid.tables, block + k), x, y).squared
            lowest = min(lowest, bits_of(squared[k]))
        for k in range(BLOCK):
            number = min(number, either(bits_of(squared[k]) == lowest, np.uint32(k), np.uint32(BLOCK)))
        closest, least = either(lowest < least, first + number, closest), lowest
    return fma(F(closest), F(_SHORTLIST_SIZE), grid.shortlists)


@scalar
def _leaves_through_any(grid: Grid, count: int, x0: float, y0: float, x: float, y: float) -> bool:
    leaves = False
    for first in range(0, count, BLOCK):
        block = int(grid.blocks) + first * (EDGE_SIZE + 1)
        for k in range(BLOCK):
            edge, least = _edge_of_block(grid.tables, block + k), grid.tables[block + EDGE_SIZE * BLOCK + k]
            leaves |= leaves_through(edge, least, x0, y0, x, y)
    return leaves
