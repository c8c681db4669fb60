"""A visitor's uploaded files, kept in a temporary folder that goes with their tab."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from sspp_mesa.errors import InputError

LARGEST_TOTAL = 200_000_000  # bytes, for each visitor
MOST_FILES = 50


class Uploads:
    """Files arrive in pieces, as one message holds 16 MB at most. The oldest make room for new ones."""

    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None
        self._files: dict[str, tuple[Path, int]] = {}  # by the name that the browser gave: its path and full size

    def receive(self, name: str, size: int, offset: int, data: bytes) -> None:
        """Store the piece at `offset` of a file of `size` bytes."""
        if size > LARGEST_TOTAL:
            raise InputError(f"{name} is over the explorer's {LARGEST_TOTAL // 1_000_000} MB. Use the command line.")
        if offset == 0:
            self._begin(name, size)
        path = self.path(name)
        if offset != path.stat().st_size or offset + len(data) > self._files[name][1]:
            raise InputError(f"{name} did not arrive whole. Choose it again.")
        with path.open("ab") as file:
            file.write(data)

    def path(self, name: str) -> Path:
        """Where the file of that name is. It keeps its suffix, and as much of its name as is harmless."""
        if name not in self._files:
            raise InputError(f"{name[:100]} is no longer on the server. Choose it again.")
        return self._files[name][0]

    def clear(self) -> None:
        """Delete them all."""
        self._files.clear()
        if self._folder is not None:
            self._folder.cleanup()
            self._folder = None

    def _begin(self, name: str, size: int) -> None:
        self._folder = self._folder or TemporaryDirectory(prefix="sspp-uploads-", ignore_cleanup_errors=True)
        path = Path(self._folder.name) / (re.sub(r"[^\w .()+-]", "_", name)[-60:].strip(". ") or "file")
        for other in [other for other, (taken, _) in self._files.items() if taken == path]:
            del self._files[other]
        while len(self._files) >= MOST_FILES or size + sum(n for _, n in self._files.values()) > LARGEST_TOTAL:
            self._files.pop(next(iter(self._files)))[0].unlink()
        path.write_bytes(b"")
        self._files[name] = path, size
