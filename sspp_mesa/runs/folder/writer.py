"""The one writer of a run folder."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np
from filelock import FileLock

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.files import UNFINISHED, FileInUse, cannot_write, make_folder, read_arrays, replacing
from sspp_mesa.numerics import NUMERICS_VERSION
from sspp_mesa.runs.folder import layout
from sspp_mesa.runs.folder.locks import acquire
from sspp_mesa.runs.run import stored_experiment

_LOCK = ".lock"
_SAVE_EVERY = 2.0  # seconds, and so the most work that a kill can cost
_BUSY_WAIT = 30.0  # seconds, before a file that was in use is tried again
_ELSEWHERE = "Choose another --out to start a new run."


class RunWriter:
    """Creates or extends a run. It refuses a folder that holds anything else, and a second writer."""

    def __init__(self, folder: Path, experiment: Experiment, parse: Callable[[dict[str, Any]], Experiment]) -> None:
        self.folder, self.experiment, self._parse, self._digest = folder, experiment, parse, experiment.digest()
        self._file_lock = FileLock(folder / _LOCK, timeout=0, thread_local=False)
        self._turn = RLock()
        self._holders = 0
        self._closed = False
        self._unsaved: dict[int, TrialState] = {}
        self._saved_at: dict[int, float] = {}

    @contextmanager
    def held(self) -> Iterator[None]:
        """Own the folder meanwhile. It nests, so that a large sweep need not hold a file open for every run."""
        with self._turn:
            if not self._holders and not self._closed:
                self._claim()
            self._holders += 1
        try:
            yield
        finally:
            with self._turn:
                self._holders -= 1
                if not self._holders:
                    self._file_lock.release()

    def check(self) -> Experiment | None:
        """Refuse a folder that this experiment may not write to. Returns the experiment stored there, if any."""
        folder, new = self.folder, self.experiment
        if not (folder / layout.MANIFEST).exists():
            if folder.exists() and (not folder.is_dir() or any(map(_is_foreign, folder.iterdir()))):
                raise InputError(f"{folder} already exists and is not a run: it has no {layout.MANIFEST}. {_ELSEWHERE}")
            return None
        old = stored_experiment(folder, self._parse)
        if layout.read_manifest(folder)["numerics"] != NUMERICS_VERSION:
            raise InputError(f"{folder} was made by a release with other numerics, so it cannot go on. {_ELSEWHERE}")
        if old.model != new.model:
            raise InputError(f"{folder} is a run of the {old.model} model, not {new.model}. {_ELSEWHERE}")
        if differences := "; ".join(old.differences(new, old.identity() | new.identity())):
            raise InputError(f"{folder} was made with {differences}. Use its settings to go on with it. {_ELSEWHERE}")
        if fewer := [name for name in ("generations", "trials") if getattr(new, name) < getattr(old, name)]:
            difference = old.differences(new, fewer)[0]
            raise InputError(f"{folder} was made with {difference}, and a run can only grow. {_ELSEWHERE}")
        return old

    def load(self, trial: int, whole: bool = True) -> TrialState:
        """The trial as last stored."""
        return layout.read_trial(self.folder, trial, self._digest, whole)

    def record(self, state: TrialState) -> None:
        """Note a trial's latest state. It reaches the disk if it is the first, the last, or a while has passed."""
        with self._turn:
            if self._closed:
                return
            self._unsaved[state.trial] = state
            if state.champion is not None or time.monotonic() - self._saved_at.get(state.trial, -np.inf) > _SAVE_EVERY:
                try:
                    self._save(state.trial)
                except FileInUse:  # a reader has it open, so it waits for the next save, or for `close`
                    self._saved_at[state.trial] = time.monotonic() + _BUSY_WAIT

    def close(self) -> None:
        """Store every state noted so far, accept no more, and give up the folder."""
        with self._turn:
            self._closed = True
            try:
                with ExitStack() as saves:  # one that fails does not cost the others
                    for trial in self._unsaved:
                        saves.callback(self._save, trial)
            finally:
                self._file_lock.release()  # a stopped trial's thread may take a while to let go

    def origins(self) -> list[np.ndarray]:
        """The populations that trials start from, or none if they have not been copied in yet."""
        path = self.folder / layout.ORIGIN
        if path.exists():
            return list(read_arrays(path, f"Restore it. {_ELSEWHERE}").values())
        if any(self.folder.glob("trial-*.npz")):
            raise InputError(f"{path} is missing, so the run cannot go on. Restore it. {_ELSEWHERE}")
        return []

    def keep_origins(self, populations: list[np.ndarray]) -> None:
        """Copy them in once, as their own run may grow or go."""
        if not (path := self.folder / layout.ORIGIN).exists():
            with replacing(path) as file:
                np.savez(file, *populations)

    def _save(self, trial: int) -> None:
        layout.write_trial(self.folder, self._unsaved[trial], self._digest)
        del self._unsaved[trial]
        self._saved_at[trial] = time.monotonic()

    def _claim(self) -> None:
        try:
            self.check()  # before the lock file is made, so that a refused folder is left as it was
            acquire(self._file_lock, make_folder(self.folder))
        except OSError as error:
            raise cannot_write(self.folder, error) from None
        try:
            old = self.check()
            if old != self.experiment or not layout.is_up_to_date(self.folder):
                for trial in range(old.trials if old else 0):
                    self.load(trial)  # a damaged run is refused before it is extended
                layout.write_manifest(self.folder, self.experiment)
        except BaseException:
            self._file_lock.release()
            raise


def _is_foreign(path: Path) -> bool:
    return path.name not in (_LOCK, layout.MANIFEST + UNFINISHED, ".DS_Store", "Thumbs.db", "desktop.ini")
