"""The files of a run folder, format 2.

run.json           format and numerics versions, package versions, and the experiment
experiment.toml    a copy of the experiment, to edit into a new one; never read
trial-0000.npz     one trial's history, champions, last population and scores, and its search's state
origin.npz         with `start_from`: the earlier run's last populations, or the genomes that were given

Format 1 has no search's state. Its `scores` has a row for every generation under CMA-ES, which replays them.
"""

import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.files import read_arrays, replacing, retried
from sspp_mesa.numerics import NUMERICS_VERSION

FORMAT_VERSION = 2
MANIFEST = "run.json"
COPY = "experiment.toml"
ORIGIN = "origin.npz"
_LARGEST_MANIFEST = 1_000_000
_HISTORY, _SEARCH = "history_", "search_"


def write_manifest(folder: Path, experiment: Experiment) -> None:
    """Write what makes `folder` a run of `experiment`. A copy that the user has edited is left as it is."""
    copy = folder / COPY
    copy_is_ours = not copy.exists() or copy.read_bytes() == tomli_w.dumps(read_manifest(folder)["experiment"]).encode()
    packages = {name: version(name) for name in ("sspp-mesa", "numpy", "numba", "mesa", "cma")}
    manifest = {
        "format": FORMAT_VERSION,
        "numerics": NUMERICS_VERSION,
        "packages": {"python": platform.python_version(), **packages},
        "digest": experiment.digest(),
        "experiment": experiment.settings(),
    }
    with replacing(folder / MANIFEST) as file:
        file.write(json.dumps(manifest, indent=2).encode())
    if copy_is_ours:
        with replacing(folder / COPY) as file:
            tomli_w.dump(experiment.settings(), file)


def read_manifest(folder: Path) -> dict[str, Any]:
    """The folder's `run.json`, in the current format."""
    path = folder / MANIFEST
    if not path.is_file():
        state = f"has no {MANIFEST}" if folder.is_dir() else "is not a folder" if folder.exists() else "does not exist"
        raise InputError(f"{folder} is not a run: it {state}. Give the folder that `sspp evolve` wrote.")
    try:
        with retried(lambda: path.open("rb")) as file:
            manifest = json.loads(file.read(_LARGEST_MANIFEST))
        kinds = {"format": int, "numerics": int, "digest": str, "experiment": dict}
        if not all(isinstance(manifest[key], kind) for key, kind in kinds.items()):
            raise ValueError("a field has the wrong type")
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is damaged or unreadable ({error}). Restore it, or use another folder.") from None
    if manifest["format"] > FORMAT_VERSION:
        raise InputError(f"{folder} is in format {manifest['format']}, from a later sspp-mesa. Upgrade to open it.")
    return manifest


def is_up_to_date(folder: Path) -> bool:
    """Whether the run has its copy of the experiment, and is marked with the format that its next trial file has."""
    return (folder / COPY).exists() and read_manifest(folder)["format"] == FORMAT_VERSION


def trial_path(folder: Path, trial: int) -> Path:
    return folder / f"trial-{trial:04d}.npz"


def write_trial(folder: Path, state: TrialState, digest: str) -> None:
    """Replace a trial's file. `digest` ties it to its experiment."""
    arrays: dict[str, Any] = {_HISTORY + name: column for name, column in state.history.items()}
    arrays |= {"champions": state.champions, "population": state.population, "scores": state.scores}
    arrays |= {_SEARCH + name: values for name, values in state.search.items()}
    if state.champion is not None:
        arrays["champion"] = state.champion
    with replacing(trial_path(folder, state.trial)) as file:
        np.savez(file, owner=f"{digest} {state.trial} {len(arrays)}", **arrays)


def read_trial(folder: Path, trial: int, digest: str, whole: bool = True) -> TrialState:
    """A trial as last stored, or an empty one. Unless `whole`, its population, scores and search are left out."""
    path, skip = trial_path(folder, trial), () if whole else ("population", "scores", _SEARCH)
    if not path.exists():
        return TrialState(trial)
    mend = "Restore it, or delete it and run the same command to evolve that trial again."
    arrays = read_arrays(path, mend, skip)
    owner, count = str(arrays.pop("owner", "")), len(arrays)
    history, search = (
        {name.removeprefix(prefix): arrays.pop(name) for name in list(arrays) if name.startswith(prefix)}
        for prefix in (_HISTORY, _SEARCH)
    )
    if owner != f"{digest} {trial} {count}" or set(arrays) - {"champion"} != {"champions", "population", "scores"}:
        raise InputError(f"{path} is damaged, or belongs to another run or trial. {mend}")
    return TrialState(trial, history, search=search if whole else {}, **arrays)
