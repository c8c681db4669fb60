"""Running experiments: their trials interleaved over one pool, stored as they go."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.pool import Pool, Stopped
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.models.table import checked_backend
from sspp_mesa.runs.cluster import open_pool
from sspp_mesa.runs.job import Job
from sspp_mesa.runs.run import Run

Folder = str | PathLike[str] | None
_MOST_HELD = 100  # lock files kept open throughout; further runs of a sweep are locked only while they are written


@dataclass(frozen=True)
class Progress:
    """One more generation has been scored."""

    experiment: Experiment
    state: TrialState  # of its trial
    done: int  # generations of all trials, those from before a resume included
    total: int


def evolve(
    experiment: Experiment,
    out: Folder = None,
    workers: int | None = None,
    scheduler: Any = None,
    progress: Callable[[Progress], None] | None = None,
    backend: str = "cpu",
) -> Run:
    """Evolve every trial of an experiment, and return the run.

    `out` is the run's folder; None keeps it in memory. If it holds an unfinished run of the same
    experiment, or one with fewer generations or trials, that run goes on. `workers` defaults to all
    cores, and `scheduler` is a `dask.distributed.Client` or its address. `backend="cuda"` scores on
    an NVIDIA GPU. None of these three changes the result. `progress` is called with a `Progress` after each generation.
    """
    return evolve_all([(experiment, out)], workers, scheduler, progress, backend=backend)[0]


def evolve_all(
    plan: Sequence[tuple[Experiment, Folder]],
    workers: int | None = None,
    scheduler: Any = None,
    progress: Callable[[Progress], None] | None = None,
    on_failure: Callable[[int, int, Exception], None] | None = None,
    backend: str = "cpu",
    on_start: Callable[[], None] = lambda: None,
) -> list[Run]:
    """As `evolve`, for many (experiment, out) pairs: trial 0 of each, then trial 1, so a partial study is balanced.

    A trial that fails stops them all, unless `on_failure(index in plan, trial, error)` is given.
    `on_start` is called once all has been checked, before the first generation.
    """
    backend = checked_backend(backend, (experiment for experiment, _ in plan))
    if progress is not None and not callable(progress):
        raise InputError(f"progress = {progress!r:.60}: it should be a function, such as lambda now: print(now.done).")
    if backend == "cuda" and scheduler is not None:
        raise InputError('backend = "cuda" uses this machine\'s GPU, and cannot go with a scheduler. Leave one out.')
    jobs = [Job(experiment, None if out is None else Path(out), backend) for experiment, out in plan]
    with ExitStack() as stack:
        pool = stack.enter_context(open_pool(workers, scheduler))
        done: dict[tuple[int, int], int] = {}
        for index, job in enumerate(jobs):
            if index < _MOST_HELD:
                stack.enter_context(job.held())
            done |= {(trial, index): count for trial, count in enumerate(job.prepare())}
            stack.callback(job.close)
        on_start()
        todo = [key for key in sorted(done) if done[key] < jobs[key[1]].experiment.generations]
        # On a cluster, more trials than workers hide the time that batches spend travelling.
        at_once = min(len(todo), pool.workers * (1 if scheduler is None else 2), *(job.at_once for job in jobs))
        _Crew(jobs, todo, pool, sum(done.values()), progress, on_failure).run(at_once)
    return [job.result() for job in jobs]


class _Crew:
    """Threads that each take one trial at a time. The caller only waits, so Ctrl-C reaches it at once."""

    def __init__(
        self,
        jobs: list[Job],
        todo: list[tuple[int, int]],
        pool: Pool,
        done: int,
        progress: Callable[[Progress], None] | None,
        on_failure: Callable[[int, int, Exception], None] | None,
    ) -> None:
        self.jobs, self.todo, self.pool, self.done = jobs, iter(todo), pool, done
        self.progress, self.on_failure = progress, on_failure
        self.total = sum(job.experiment.generations * job.experiment.trials for job in jobs)
        self.turn = Lock()
        self.endings: SimpleQueue[BaseException | None] = SimpleQueue()

    def run(self, threads: int) -> None:
        self.pool.callers = threads
        try:
            for _ in range(threads):
                Thread(target=self._work, name="sspp-trial", daemon=True).start()
            while threads:
                try:
                    error = self.endings.get(timeout=0.1)  # on Windows, a wait with no timeout ignores Ctrl-C
                except Empty:
                    continue
                if error is not None:
                    raise error
                threads -= 1
                self.pool.callers = max(threads, 1)
        finally:
            self.pool.stop.set()

    def _work(self) -> None:
        try:
            while task := self._next():
                self._evolve(*task)
        except BaseException as error:
            self.pool.stop.set()
            if not isinstance(error, Stopped):
                self.endings.put(error)
        else:
            self.endings.put(None)

    def _next(self) -> tuple[int, int] | None:
        with self.turn:
            if self.pool.stop.is_set():
                raise Stopped
            return next(self.todo, None)

    def _evolve(self, trial: int, index: int) -> None:
        job = self.jobs[index]
        try:
            for state in job.advance(trial, self.pool):
                with self.turn:
                    self.done += 1
                    if self.progress is not None and not self.pool.stop.is_set():
                        self.progress(Progress(job.experiment, state, self.done, self.total))
        except Exception as error:
            if self.on_failure is None or self.pool.stop.is_set():
                raise
            with self.turn:
                self.on_failure(index, trial, error)
