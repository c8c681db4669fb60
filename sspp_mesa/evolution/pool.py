"""Spreading one generation over workers."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from threading import Event
from typing import Self, TypeVar

import numpy as np
import psutil

from sspp_mesa.numerics.arrays import whole_number

Result = TypeVar("Result")
_QUICK = 0.01  # seconds
MOST_WORKERS = 1024


class Stopped(Exception):
    """The pool was told to stop before the generation was scored."""


class Pool:
    """Runs a function over batches of agents, on threads unless given another executor.

    Threads, and not Numba's `parallel=True`, which can abort when two callers use it at once.
    """

    def __init__(self, workers: int | None = None, executor: Executor | None = None) -> None:
        self.workers = worker_count(workers)
        self.executor = executor or ThreadPoolExecutor(self.workers, "sspp-worker")
        self.stop, self._is_local, self._is_quick = Event(), executor is None, False
        self.callers = 1  # trials that share the workers just now; the more there are, the less each splits its work

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self.stop.set()
        self.executor.shutdown(wait=self._is_local and error is None)  # a thread that lingers would forbid a fork

    def map(self, function: Callable[..., Result], *arrays: np.ndarray, least: int, most: int) -> list[Result]:
        """`function` of each batch of the arrays' rows, in order. Batches hold multiples of `least`, up to `most`."""
        batches = list(_batches(len(arrays[0]), math.ceil(self.workers / self.callers), least, most))
        began = time.perf_counter()
        if len(batches) == 1 and self._is_quick and not self.stop.is_set():
            results = [function(*arrays)]  # to wake a thread would cost so small a job a tenth of its time
        else:
            results = self._gather([self.executor.submit(function, *(a[batch] for a in arrays)) for batch in batches])
        self._is_quick = self._is_local and time.perf_counter() - began < _QUICK
        return results

    def _gather(self, futures: list[Future[Result]]) -> list[Result]:
        results = []
        try:
            for future in futures:
                if self.stop.is_set():
                    raise Stopped
                results.append(future.result())
        finally:
            for future in futures[len(results) :]:
                future.cancel()
        return results


def _batches(count: int, workers: int, least: int, most: int) -> Iterator[slice]:
    """Batches that shrink towards the end, so that the workers finish together."""
    smallest = min(most / 8, count / workers)
    done = 0
    while done < count:
        left = count - done
        wanted = left if workers == 1 else max(smallest, left / (workers + 1))
        size = least * max(1, min(math.ceil(wanted / least), most // least))
        yield slice(done, done + size)
        done += size


def worker_count(workers: int | None) -> int:
    """A user's number of workers, checked. None is every core."""
    if workers is not None:
        return whole_number("workers", workers, 1, MOST_WORKERS)
    process = psutil.Process()
    # A cluster job may use fewer cores than the machine has. macOS has no affinity.
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
