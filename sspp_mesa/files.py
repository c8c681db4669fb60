"""Reading and replacing single files, with errors fit to show."""

import os
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import IO, TypeVar

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.numerics.memory import require_memory

UNFINISHED = ".unfinished"
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 1.0, 2.0)  # seconds

Result = TypeVar("Result")


class FileInUse(InputError):
    """A file could not be replaced, though its folder can be written."""


def retried(attempt: Callable[[], Result]) -> Result:
    """Windows denies a replace while a reader has the file open, and a read during a replace. Both soon pass."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return attempt()
        time.sleep(pause)
    return attempt()


def move(source: Path, target: Path) -> None:
    """Put `source` in the place of `target`, in one step."""
    try:
        retried(lambda: source.replace(target))
    except PermissionError as error:
        raise FileInUse(
            f"Cannot replace {target}: {error.strerror}. It is intact. Close any program that has it open, "
            "check that you may change it, and run this again."
        ) from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole, so that a kill or a full disk loses nothing."""
    unfinished = path.with_name(path.name + UNFINISHED)
    try:
        with unfinished.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        move(unfinished, path)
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


def make_folder(folder: Path) -> Path:
    """`folder`, which now exists."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from None
    return folder


def read_arrays(path: Path, mend: str, skip: tuple[str, ...] = ()) -> dict[str, np.ndarray]:
    """The arrays of an npz file, each checked against its checksum. Names that begin as in `skip` get empty ones."""
    try:
        with retried(lambda: zipfile.ZipFile(path)) as archive:
            members = [member for member in archive.infolist() if not member.filename.startswith(skip)]
            require_memory(sum(member.file_size for member in members), str(path), "Use a larger machine.")
            # NumPy stops at the last number and need not reach the checksum, so whole members are read.
            return {Path(name).stem: np.empty((0, 0), np.float32) for name in archive.namelist()} | {
                Path(member.filename).stem: np.lib.format.read_array(BytesIO(archive.read(member)), allow_pickle=False)
                for member in members
            }
    except InputError:
        raise
    except (OSError, ValueError, EOFError, RuntimeError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged or unreadable ({error}). {mend}") from None
