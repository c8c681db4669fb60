"""The one bounded pool in which all visitors' jobs take turns."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from sspp_mesa.evolution.pool import Pool, worker_count

AT_ONCE = 2  # so that one long turn does not hold up the whole class

_turns = ThreadPoolExecutor(AT_ONCE, "sspp-turn")
_unfinished: set[Future[None]] = set()
_USUAL_WORKERS = max(1, worker_count(None) - 1)  # a core is left for clicks, and for the teacher's own browser
_cores = Pool(_USUAL_WORKERS)


def configure(workers: int | None) -> None:
    """Score on this many threads in all; the default is every core but one."""
    global _cores
    _cores = Pool(_USUAL_WORKERS if workers is None else workers)


def take_turn(work: Callable[[], None]) -> None:
    """Queue one turn of a job, behind those that are already waiting."""
    _unfinished.add(turn := _turns.submit(work))
    turn.add_done_callback(_unfinished.remove)


def queueing() -> int:
    """How many jobs are taking turns, if there are so many that some must wait; otherwise 0."""
    return count if (count := len(_unfinished)) > AT_ONCE else 0


def scoring_pool() -> Pool:
    """A pool on the shared threads, with a `stop` of its own. Do not use it in `with`, which would shut them down."""
    return Pool(_cores.workers, _cores.executor)
