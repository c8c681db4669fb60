"""Holding BLAS to one thread. Sums that are split over more round differently, and trials already fill the cores."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

_turn = Lock()
_limits: list[Any] = []  # one for each thread that is inside; the first remembers what to go back to


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit belongs to the whole process, so it is lifted only when the last trial leaves."""
    with _turn:
        _limits.append(_take_control().limit(limits=1))
    try:
        yield
    finally:
        with _turn:
            limit = _limits.pop()
            if not _limits:
                _take_control()
                limit.restore_original_limits()


def _take_control() -> Any:
    """Recent threadpoolctl ignores a limit while another thread, such as the caller's, holds one."""
    for library in _blas().lib_controllers:
        if hasattr(library, "clear_controlling_thread"):
            library.clear_controlling_thread(force=True)
    return _blas()


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")
