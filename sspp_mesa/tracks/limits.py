"""The largest input that is read. Anything past these is refused before it is loaded."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sspp_mesa.errors import InputError

FILE_BYTES = 4_000_000_000
WORKBOOK_BYTES = 1_000_000_000  # unzipped
SHEET_CELLS = 30_000_000
POSITIONS = 50_000_000
ARRAY_VALUES = 250_000_000  # with every keypoint
INDIVIDUALS = 20_000
COLUMNS = 20_000
STEPS = 50_000_000
MAGNITUDE = 10**15  # whole numbers are exact in a float below this

_share = ContextVar("share", default=1.0)


@contextmanager
def lowered(share: float) -> Iterator[None]:
    """Allow only this share of each size, in this thread."""
    token = _share.set(share)
    try:
        yield
    finally:
        _share.reset(token)


def allowed(limit: int) -> int:
    return round(limit * _share.get())


def check(count: int, limit: int, things: str, mend: str = "Split the recording into shorter files.") -> None:
    if count > (limit := allowed(limit)):
        raise InputError(f"it has {count:,} {things}, and the limit is {limit:,}. {mend}")
