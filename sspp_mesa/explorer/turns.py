"""The one bounded pool in which all visitors' jobs take turns."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from sspp_mesa.evolution.pool import Pool

AT_ONCE = 2  # so that one long turn does not hold up the whole class

_turns = ThreadPoolExecutor(AT_ONCE, "sspp-turn")
_cores = Pool()


def configure(workers: int | None) -> None:
    """Score on this many threads in all; the default is every core."""
    global _cores
    _cores = Pool(workers)


def take_turn(work: Callable[[], None]) -> None:
    """Queue one turn of a job, behind those that are already waiting."""
    _turns.submit(work)


def scoring_pool() -> Pool:
    """A pool on the shared threads, with a `stop` of its own. Do not use it in `with`, which would shut them down."""
    return Pool(_cores.workers, _cores.executor)
