"""The largest input that is read. Anything past these is refused before it is loaded."""

from sspp_mesa.errors import InputError

FILE_BYTES = 4_000_000_000
WORKBOOK_BYTES = 1_000_000_000  # unzipped
POSITIONS = 50_000_000
ARRAY_VALUES = 250_000_000  # with every keypoint
INDIVIDUALS = 20_000
COLUMNS = 20_000
STEPS = 50_000_000
MAGNITUDE = 10**15  # whole numbers are exact in a float below this


def check(count: int, limit: int, things: str, mend: str = "Split the recording into shorter files.") -> None:
    if count > limit:
        raise InputError(f"it has {count:,} {things}, and the limit is {limit:,}. {mend}")
