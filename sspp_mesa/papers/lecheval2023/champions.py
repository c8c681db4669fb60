"""Runs without their populations: small enough to ship, and enough to redraw every figure."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sspp_mesa import gallery
from sspp_mesa.errors import InputError, suggest
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.files import make_folder, read_arrays, replacing
from sspp_mesa.models.experiments import stored_experiment_from
from sspp_mesa.runs.run import Run

SHIPPED = Path(gallery.__file__).with_name("paper")
_HISTORY = "history_"


def write_champions(runs: Mapping[str, Run], folder: Path) -> None:
    """Write NAME.npz for each finished run: its experiment, its history, and the champion of every generation."""
    for name, run in runs.items():
        history = run.history.drop(columns=["trial", "generation"])
        arrays: dict[str, Any] = {
            _HISTORY + column: history[column].to_numpy().reshape(len(run.trials), -1) for column in history
        }
        arrays["champions"] = [run.champions(trial) for trial in run.trials]
        arrays["champion"] = [run.champion(trial) for trial in run.trials]
        with replacing(make_folder(folder) / f"{name}.npz") as file:
            np.savez_compressed(file, experiment=json.dumps(run.experiment.settings()), **arrays)


def read_champions(path: Path) -> Run:
    """A file from `write_champions`, as a run in memory that has no populations."""
    arrays = read_arrays(path, "Reinstall sspp-mesa, or run `sspp paper` to write it again.")
    history = {name.removeprefix(_HISTORY): values for name, values in arrays.items() if name.startswith(_HISTORY)}
    states = [
        TrialState(trial, {name: values[trial] for name, values in history.items()}, champions, champion=champion)
        for trial, (champions, champion) in enumerate(zip(arrays["champions"], arrays["champion"], strict=True))
    ]
    return Run(stored_experiment_from(json.loads(str(arrays["experiment"]))), states)


def shipped_run(name: str) -> Run:
    """One of the runs behind our reproduction of the 2023 paper, such as "reference". It has no populations."""
    names = sorted(path.stem for path in SHIPPED.glob("*.npz"))
    if name not in names:
        raise InputError(f'no run called "{name[:60]}" is shipped. {suggest(name[:60], names)}')
    return read_champions(SHIPPED / f"{name}.npz")
