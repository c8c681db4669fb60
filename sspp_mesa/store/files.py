"""Reading and replacing single files, with errors fit to show."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import IO

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.numerics.memory import require_memory

UNFINISHED = ".unfinished"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole, so that a kill or a full disk loses nothing."""
    unfinished = path.with_name(path.name + UNFINISHED)
    try:
        with unfinished.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        with suppress(OSError):
            unfinished.unlink(missing_ok=True)


def cannot_write(path: Path, error: OSError) -> InputError:
    """The error for a full disk, a read-only folder and the like."""
    return InputError(
        f"Cannot write {path}: {error.strerror or error}. Whatever was stored before is intact. "
        "Make room or choose another folder, and run it again."
    )


def read_arrays(path: Path, mend: str, skip: tuple[str, ...] = ()) -> dict[str, np.ndarray]:
    """The arrays of an npz file, each checked against its stored checksum."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if Path(member.filename).stem not in skip]
            require_memory(sum(member.file_size for member in members), str(path), "Use a larger machine.")
            # NumPy stops at the last number and need not reach the checksum, so whole members are read.
            return {
                Path(member.filename).stem: np.lib.format.read_array(BytesIO(archive.read(member)), allow_pickle=False)
                for member in members
            }
    except InputError:
        raise
    except (OSError, ValueError, EOFError, RuntimeError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged or unreadable ({error}). {mend}") from None
