"""A visitor's uploaded files, kept in a temporary folder that goes with their tab."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from sspp_mesa.errors import InputError

LARGEST_TOTAL = 200_000_000  # bytes, for each visitor
MOST_FILES = 50


class Uploads:
    """The files that were last chosen. They arrive in pieces, as one message holds 16 MB at most."""

    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None
        self._files: dict[str, tuple[Path, int]] = {}  # by the name that the browser gave: its path and full size

    def expect(self, files: Sequence[tuple[str, int]]) -> None:
        """Make room for files of these names and sizes in place of the last, or refuse before a byte is sent."""
        mend = "For more, use sspp tracks."
        if len(files) > MOST_FILES:
            raise InputError(f"You chose {len(files):,} files, and the explorer takes {MOST_FILES}. {mend}")
        if (total := sum(size for _, size in files)) > LARGEST_TOTAL:
            raise InputError(
                f"You chose {total / 1e6:,.1f} MB, and the explorer takes {LARGEST_TOTAL / 1e6:g} MB. {mend}"
            )
        self.clear()
        self._folder = TemporaryDirectory(prefix="sspp-uploads-", ignore_cleanup_errors=True)
        for name, size in files:
            path = Path(self._folder.name) / (re.sub(r"[^\w .()+-]", "_", name).strip(". ") or "file")
            try:
                path.touch(exist_ok=False)
            except OSError as error:
                raise InputError(f"{name} cannot be stored: {error.strerror}. Rename it.") from None
            self._files[name] = path, size

    def receive(self, name: str, offset: int, data: bytes) -> None:
        """Store the piece at `offset` of an expected file."""
        path = self.path(name)
        if offset != path.stat().st_size or offset + len(data) > self._files[name][1]:
            raise InputError(f"{name} did not arrive whole. Choose it again.")
        with path.open("ab") as file:
            file.write(data)

    def path(self, name: str) -> Path:
        """Where the file of that name is. It keeps as much of its name as is harmless."""
        if name not in self._files:
            raise InputError(f"{name[:100]} is no longer on the server. Choose it again.")
        return self._files[name][0]

    def clear(self) -> None:
        """Delete them all."""
        self._files.clear()
        if self._folder is not None:
            self._folder.cleanup()
            self._folder = None
