"""Jobs that hold the GIL, such as drawing, on several cores. A fork needs no imports again, and no pickled inputs."""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from sspp_mesa.evolution.blas import one_blas_thread
from sspp_mesa.evolution.pool import worker_count

Result = TypeVar("Result")
MOST_PROCESSES = 4  # each may need as much memory as one alone


def side_by_side(jobs: Sequence[Callable[[], Result]], workers: int | None = None) -> list[Result]:
    """Each job's result. They start in order, so put the slowest first.

    A job may run in a fork, where all that it changes in memory is lost. One that fails there, or whose result cannot
    be pickled, is run again here, so its error is raised as usual.
    """
    if not jobs:
        return []
    forks = min(worker_count(workers), MOST_PROCESSES, len(jobs)) - 1
    with one_blas_thread():
        done = _shared_out(jobs, forks) if forks > 0 and may_fork() else {}
        return [done[number] if number in done else job() for number, job in enumerate(jobs)]


def may_fork() -> bool:
    """A fork of another thread's lock would never be let go, and macOS's own libraries do not survive a fork."""
    is_alone = len(sys._current_frames()) == 1 and not multiprocessing.active_children()
    return sys.platform == "linux" and is_alone and multiprocessing.parent_process() is None


def _shared_out(jobs: Sequence[Callable[[], Result]], forks: int) -> dict[int, Result]:
    """This process and its forks each take the next job, until none is left."""
    context: Any = multiprocessing.get_context("fork")
    try:
        taken = context.Value("i")
    except OSError:  # no shared memory
        return {}

    def results() -> Iterator[tuple[int, Result]]:
        while True:
            with taken.get_lock():
                number, taken.value = taken.value, taken.value + 1
            if number >= len(jobs):
                return
            yield number, jobs[number]()

    def work(sender: Connection) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends this
        for receiver in receivers:
            receiver.close()  # or sending to a parent that was killed would wait for ever
        with suppress(Exception):
            sender.send(dict(results()))

    receivers: list[Connection] = []
    with ExitStack() as stack:
        with suppress(OSError):  # no more processes are allowed
            for _ in range(forks):
                receiver, sender = context.Pipe(duplex=False)
                receivers.append(stack.enter_context(receiver))
                with sender:
                    (process := context.Process(target=work, args=[sender])).start()
                stack.callback(process.join)
                stack.callback(process.kill)
        done = dict(results())
        for receiver in receivers:
            with suppress(Exception):
                done |= receiver.recv()
        return done
