"""Reading genomes from files: JSON with the experiment that made them, or NumPy's bare arrays."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.files import read_arrays
from sspp_mesa.models.experiments import stored_experiment_from


def is_genome_file(path: Path) -> bool:
    """Whether it is meant as one. It need not exist."""
    return path.suffix.lower() in (".json", ".npy", ".npz") and not path.is_dir()


def read_genome_file(path: Path) -> tuple[np.ndarray, dict[str, Any]]:
    """Its genome or genomes, and the settings that it gives, if any."""
    from sspp_mesa.gallery import LARGEST_FILE, Champion  # here, as most runs never need it

    try:
        if path.suffix.lower() in (".npy", ".npz"):
            return _read_array(path), {}
        with path.open("rb") as file:
            champion = Champion.from_json(file.read(LARGEST_FILE + 1), str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return champion.genome, champion.settings


def require_same_brain(settings: Mapping[str, Any], experiment: Experiment) -> None:
    """Refuse genomes that were made under `settings`, if their genes mean something else in `experiment`."""
    if settings and (differences := stored_experiment_from(settings).brain_differences(experiment)):
        raise InputError(
            f"it was made with {'; '.join(differences)}, so its genes would mean something else here. "
            "Use the same brain."
        )


def _read_array(path: Path) -> np.ndarray:
    mend = "Save one array of numbers, (agents, genes), with numpy.save."
    if path.suffix.lower() == ".npz":
        arrays = list(read_arrays(path, mend).values())
    else:
        try:  # mapped, so that a header which claims more than the file holds takes no memory
            arrays = [np.array(np.lib.format.open_memmap(path, "r"))]
        except (ValueError, OverflowError) as error:
            raise InputError(f"{path} is damaged, or is not an array of numbers ({error}). {mend}") from None
    if len(arrays) != 1 or arrays[0].ndim not in (1, 2) or arrays[0].dtype.kind not in "fiu" or not arrays[0].size:
        raise InputError(f"{path} does not hold genomes. {mend}")
    return arrays[0]
