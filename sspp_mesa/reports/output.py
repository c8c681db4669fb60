"""The one way in which commands write their results. A command replaces only what it wrote itself.

A hidden ledger in the folder holds a checksum of each file that each command wrote there. Results are made in a
temporary folder and moved in together, so a failure changes nothing, and two commands at once leave no mixture.
"""

import errno
import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from itertools import count
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import SoftFileLock, Timeout
from pydantic import BaseModel, TypeAdapter, ValidationError

from sspp_mesa.errors import InputError
from sspp_mesa.files import cannot_write, make_folder, move, replacing, retried

LEDGER = ".sspp-outputs.json"
_LOCK = ".sspp-outputs.lock"
_LOCK_WAIT = 30.0  # seconds; it is held only while files are moved


class _Entry(BaseModel):
    """What one command last wrote in a folder."""

    inputs: str = ""  # a checksum of the paths that it read
    files: dict[str, list[str]] = {}  # each file's checksum; while it is being replaced, the old one too


_Ledger = TypeAdapter(dict[str, _Entry])


class Output:
    """Where a command's files go. Making one writes nothing, and refuses if they would replace anyone else's.

    `names` are the files that are checked now, before any work. Any others are checked before they are moved in.
    `inputs` are files that the command reads, which are never replaced. With `numbered`, a folder that holds the
    results for other inputs is passed over for FOLDER-2, and so on.
    """

    def __init__(
        self,
        folder: str | PathLike[str],
        command: str,
        names: Iterable[str],
        overwrite: bool = False,
        inputs: Iterable[Path] = (),
        numbered: bool = False,
    ) -> None:
        self._base, self._command, self._overwrite, self._numbered = Path(folder), command, overwrite, numbered
        self._inputs = {path.resolve(): path for path in inputs}
        self.folder = self._free_folder()
        self._check_writable()
        with self._locked() if self.folder.is_dir() else nullcontext():  # or another's files would be seen half moved
            self.check(names)

    def check(self, names: Iterable[str]) -> None:
        """Refuse if a file of one of these names is there, and is not as this command left it."""
        own, names = self._entry(self.folder).files, list(names)
        for name in (*names, *own):
            if read := self._inputs.get((self.folder / name).resolve()):
                raise InputError(f"This would replace {read}, which it is reading. Choose another --out.")
        present = [name for name in names if os.path.lexists(self.folder / name)]
        if folders := [name for name in present if (self.folder / name).is_dir()]:
            raise InputError(f"{self.folder / folders[0]} is a folder, where a file should go. Choose another --out.")
        foreign = [] if self._overwrite else [name for name in present if not self._is_intact(name, own)]
        if foreign:
            why = "has been changed since this command wrote it" if foreign[0] in own else "is not this command's own"
            more = f" The same goes for {len(foreign) - 1} more." if len(foreign) > 1 else ""
            raise InputError(
                f"{self.folder / foreign[0]} already exists, and {why}.{more} "
                "Choose another --out, or replace it with --overwrite (in Python, overwrite=True)."
            )

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """An empty folder to write in. On success its files take the place of all that the command wrote before."""
        with ExitStack() as stack:
            try:
                draft = stack.enter_context(TemporaryDirectory(prefix=".sspp-draft-", dir=make_folder(self.folder)))
            except OSError as error:
                raise cannot_write(self.folder, error) from None
            yield Path(draft)
            while not self._publish(Path(draft)):
                self.folder = make_folder(self._free_folder())

    def _publish(self, draft: Path) -> bool:
        """False if other inputs have taken a numbered folder meanwhile."""
        new = {path.relative_to(draft).as_posix(): [_checksum(path)] for path in draft.rglob("*") if path.is_file()}
        with self._locked():
            if self._is_taken(self.folder):
                return False
            self.check(new)
            old = self._entry(self.folder).files
            self._note({name: old.get(name, []) + new.get(name, []) for name in old | new})  # in case of a kill
            for name in new:
                move(draft / name, make_folder((self.folder / name).parent) / Path(name).name)
            for name in old.keys() - new.keys():
                if self._is_intact(name, old):
                    retried((self.folder / name).unlink)
            self._note(new)
        return True

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """A soft lock works on file systems that have no locks, and leaves no file behind."""
        try:
            with SoftFileLock(self.folder / _LOCK, timeout=_LOCK_WAIT):
                yield
        except Timeout:
            raise InputError(
                f"Another command is writing in {self.folder}. If none is running, delete {self.folder / _LOCK}."
            ) from None

    def _is_intact(self, name: str, files: dict[str, list[str]]) -> bool:
        path = self.folder / name
        inside = path.resolve().is_relative_to(self.folder.resolve())  # a ledger may have come from anywhere
        return inside and name in files and path.is_file() and _checksum(path) in files[name]

    def _note(self, files: dict[str, list[str]]) -> None:
        entries = _read_ledger(self.folder) | {self._command: _Entry(inputs=self._inputs_key(), files=files)}
        with replacing(self.folder / LEDGER) as file:
            file.write(_Ledger.dump_json(entries, indent=1))

    def _entry(self, folder: Path) -> _Entry:
        return _read_ledger(folder).get(self._command, _Entry())

    def _inputs_key(self) -> str:
        """Paths count from the folder where they can, so that a project can be moved whole."""
        here, paths = self._base.resolve().parent, sorted(self._inputs)
        relative = [os.path.relpath(path, here) if path.anchor == here.anchor else str(path) for path in paths]
        return hashlib.sha256(ascii(relative).encode()).hexdigest()[:16]

    def _is_taken(self, folder: Path) -> bool:
        return self._numbered and self._entry(folder).inputs not in ("", self._inputs_key())

    def _free_folder(self) -> Path:
        folders = (Path(f"{self._base}-{number}") if number > 1 else self._base for number in count(1))
        return next(folder for folder in folders if not self._is_taken(folder))

    def _check_writable(self) -> None:
        nearest = next(path for path in (self.folder, *self.folder.parents) if path.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            code = errno.EACCES if nearest.is_dir() else errno.ENOTDIR
            raise cannot_write(self.folder, OSError(code, os.strerror(code)))


class FileOutput(Output):
    """As `Output`, for a command that writes one file."""

    def __init__(self, path: Path, command: str, overwrite: bool = False) -> None:
        super().__init__(path.parent, f"{command} {path.name!a}", [path.name], overwrite)
        self._name = path.name

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """The path to write to."""
        with super().writing() as draft:
            yield draft / self._name


def _read_ledger(folder: Path) -> dict[str, _Entry]:
    """With no ledger, or a damaged one, nothing in the folder counts as ours."""
    with suppress(OSError, ValidationError):
        return _Ledger.validate_json(retried((folder / LEDGER).read_bytes))
    return {}


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
