"""The runs that visitors may open and save. They choose by name from a list, and never give a path."""

from functools import lru_cache
from itertools import count, islice
from pathlib import Path
from threading import Lock

from sspp_mesa.errors import InputError
from sspp_mesa.runs.folder.layout import MANIFEST, read_manifest
from sspp_mesa.runs.run import Run
from sspp_mesa.runs.storing import RUNS, folder_name, open_run, save_run

MOST_RUNS = 1000  # listed, and so saved

_root = RUNS
_featured: Path | None = None
_naming = Lock()


def configure(root: Path, featured: Path | None = None) -> None:
    """Keep runs in `root`. `featured` is one more run, anywhere, which the page opens on."""
    global _root, _featured
    if featured is not None:
        open_run(featured).champion(0)  # so that a wrong folder is refused before the server starts
    _root, _featured = root, featured


def featured() -> tuple[str, str] | None:
    """The name and model of the run that the explorer was opened on."""
    return None if _featured is None else (next(iter(_folders())), _model(_featured))


def names(model: str) -> list[str]:
    """The runs of one model."""
    return [name for name, folder in _folders().items() if _model(folder) == model]


def load(name: str) -> Run:
    """A listed run, as it now stands."""
    if (folder := _folders().get(name)) is None:
        raise InputError(f'The runs folder has no "{name[:100]}". Choose another from the list.')
    return _opened(folder, max(file.stat().st_mtime_ns for file in (folder, folder / MANIFEST)))


def save(run: Run, name: str) -> str:
    """Store a run in a new folder, named as closely to `name` as is free. Returns the name that it got."""
    with _naming:
        if len(_folders()) >= MOST_RUNS:
            raise InputError(f"The runs folder holds {MOST_RUNS:,} runs. Ask whoever runs the server to remove some.")
        stem = folder_name(name)
        candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        free = next(candidate for candidate in candidates if not (_root / candidate).exists())
        save_run(run, _root / free)
    return free


def _folders() -> dict[str, Path]:
    """By name: runs in the root, and up to two folders down, where sweeps and studies keep theirs."""
    manifests = (path for depth in (1, 2, 3) for path in sorted(_root.glob("*/" * depth + MANIFEST)))
    found = {path.parent.relative_to(_root).as_posix(): path.parent for path in islice(manifests, MOST_RUNS)}
    if _featured is None:
        return found
    name = next((name for name, folder in found.items() if folder.samefile(_featured)), None)
    return {name or f"{_featured.resolve().name} (opened)": _featured, **found}


def _model(folder: Path) -> str:
    try:
        return str(read_manifest(folder)["experiment"].get("model", "wall"))
    except InputError:
        return "wall"  # listed all the same, so that choosing it says what is wrong


@lru_cache(maxsize=8)
def _opened(folder: Path, _changed: int) -> Run:
    return open_run(folder)
