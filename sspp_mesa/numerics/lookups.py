"""Where lanes part ways: each reads its own place in a table, or only a few need more work."""

import math
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import for_range_slice

from sspp_mesa.numerics.compile import Compiled, instruction
from sspp_mesa.numerics.rows import data_of

FETCHED = 8  # float32s that a `fetcher` reads at a time, so a table needs that many to spare at its end
_SINGLE, _WORD, _LONG = ir.FloatType(), ir.IntType(32), ir.IntType(64)


@cache
def fetcher(count: int, lanes: int) -> Compiled:
    """`fetch(table, s, at, rows)`: for each lane, copy `count` numbers from `table[s[at + i]]` on into `rows`.

    Each lane's numbers are read as a whole and then transposed, which is far quicker than gathering them one by one.
    """
    width = next(width for width in (2 * FETCHED, FETCHED, 1) if lanes % width == 0)
    size = min(width, FETCHED)

    @instruction
    def fetch(_: Any, table: Any, s: Any, at: Any, rows: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            source, state, target = (data_of(context, builder, signature.args[k], args[k]) for k in (0, 1, 3))
            with builder.goto_entry_block():
                starts = builder.alloca(_WORD, lanes)  # to read them back is quicker than to take a vector apart
            with for_range_slice(builder, _LONG(0), _LONG(lanes), _LONG(width)) as (first, _):
                places = builder.load(_vector_at(builder, state, builder.add(args[2], first), width), align=4)
                places = builder.fptosi(places, ir.VectorType(_WORD, width))
                builder.store(places, _vector_at(builder, starts, first, width, _WORD), align=4)
            for done in range(0, count, size):
                with for_range_slice(builder, _LONG(0), _LONG(lanes), _LONG(width)) as (first, _):
                    own = [builder.load(builder.gep(starts, [builder.add(first, _LONG(i))])) for i in range(width)]
                    own = [builder.add(builder.zext(start, _LONG), _LONG(done)) for start in own]
                    pieces = [builder.load(_vector_at(builder, source, start, size), align=4) for start in own]
                    for row, vector in zip(range(done, count), _transposed(builder, pieces), strict=False):
                        place = builder.add(first, _LONG(row * lanes))
                        builder.store(vector, _vector_at(builder, target, place, width), align=4)
            return context.get_dummy_value()

        return types.none(table, s, types.intp, rows), emit

    return fetch


def _vector_at(builder: Any, data: Any, offset: Any, width: int, kind: Any = _SINGLE) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), ir.VectorType(kind, width).as_pointer())


def _transposed(builder: Any, pieces: list[Any]) -> list[Any]:
    """From a vector for each lane to a vector for each of their numbers."""
    width, size = len(pieces), pieces[0].type.count

    def shuffled(a: Any, b: Any, picks: list[int]) -> Any:
        return builder.shuffle_vector(a, b, ir.VectorType(_WORD, width)(picks))

    rows = pieces if width == size else [shuffled(pieces[k], pieces[size + k], [*range(width)]) for k in range(size)]
    for bit in (1, 2, 4) if size > 1 else ():  # swap ever larger blocks across the diagonal
        for k in range(size):
            if not k & bit:
                a, b = rows[k], rows[k + bit]
                rows[k] = shuffled(a, b, [width + i - bit if i & bit else i for i in range(width)])
                rows[k + bit] = shuffled(a, b, [width + i if i & bit else i + bit for i in range(width)])
    return rows


@cache
def signs(lanes: int) -> tuple[int, Compiled]:
    """A width, and `negatives(array, at)`: a whole number with a bit set for each of so many lanes that is below 0."""
    width = math.gcd(lanes, 64)

    @instruction
    def negatives(_: Any, array: Any, at: Any) -> Any:
        def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            place = _vector_at(builder, data_of(context, builder, array, args[0]), args[1], width)
            below = builder.fcmp_ordered("<", builder.load(place, align=4), ir.VectorType(_SINGLE, width)(None))
            return builder.zext(builder.bitcast(below, ir.IntType(width)), _LONG)

        return types.uint64(array, types.intp), emit

    return width, negatives


@instruction
def take_lowest(_: Any, bits: Any, first: Any) -> Any:
    """Of what `negatives` gave: the lane of the lowest bit that is set, counted from `first`, and the other bits."""
    result = types.Tuple([types.int64, bits])

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        lane = builder.add(args[1], builder.cttz(args[0], ir.IntType(1)(1)))
        return context.make_tuple(builder, result, [lane, builder.and_(args[0], builder.sub(args[0], _LONG(1)))])

    return result(bits, types.int64), emit
