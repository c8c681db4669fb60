"""Where generations are scored: threads here, or a Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from threading import Event, Thread
from typing import Any

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.pool import MOST_WORKERS, Pool

_CONNECT_SECONDS = 10
_LOOK_EVERY = 3.0  # seconds, for whether the cluster still has a worker


@contextmanager
def open_pool(workers: int | None, scheduler: Any) -> Iterator[Pool]:
    """A pool of threads, or of the workers of `scheduler`: a `dask.distributed.Client` or its address.

    Only genomes, starts and scores travel, so workers need no shared disk.
    """
    with ExitStack() as stack:
        if scheduler is None:
            yield stack.enter_context(Pool(workers))
            return
        client = stack.enter_context(_connect(scheduler)) if isinstance(scheduler, str) else scheduler
        if not hasattr(client, "get_executor"):
            raise InputError(f"scheduler = {scheduler!r:.60}: it should be a dask.distributed.Client or an address.")
        stack.callback((finished := Event()).set)
        Thread(target=_say_when_idle, args=(client, finished), name="sspp-cluster", daemon=True).start()
        client.wait_for_workers(1)
        executor = _SameCodeOnly(client)
        threads = min(sum(client.nthreads().values()), MOST_WORKERS)
        yield stack.enter_context(Pool(threads if workers is None else workers, executor))


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. Run pip install -e ".[dask]" in the clone.') from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}. Check the address.") from None


def _say_when_idle(client: Any, finished: Event) -> None:
    """Waiting is right, as a queued job may take hours to start, but not in silence."""
    had_workers = True
    with suppress(Exception):  # the client has closed
        while not finished.is_set():
            has_workers = bool(client.nthreads())
            if had_workers and not has_workers:
                message = "The scheduler at %s has no workers. Waiting for one: start it with `dask worker %s`."
                logging.getLogger(__name__).warning(message, client.scheduler.address, client.scheduler.address)
            had_workers = has_workers
            finished.wait(_LOOK_EVERY)


class _SameCodeOnly(Executor):
    """Refuses workers whose package differs from ours: those there now, and with each batch any that join later."""

    def __init__(self, client: Any) -> None:
        self._executor, identify = client.get_executor(pure=False), _identifier()
        ours = identify()
        mend = f"and this has {ours}. Install the same one on every worker, or their scores may differ."
        for address, theirs in client.run(identify).items():
            if theirs != ours:
                raise InputError(f"The Dask worker at {address} has {theirs}, {mend}")

        def checked(function: Callable[..., Any], *arguments: Any) -> Any:
            if (theirs := identify()) != ours:
                raise InputError(f"A Dask worker has {theirs}, {mend}")
            return function(*arguments)

        self._checked = checked

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        return self._executor.submit(self._checked, function, *arguments)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._executor.shutdown(wait)


def _identifier() -> Callable[[], str]:
    """A nested function travels whole, so it also runs on a worker that has an older package, or none."""

    def identify() -> str:
        import hashlib
        from importlib.metadata import version
        from pathlib import Path

        try:
            import sspp_mesa

            known = vars(sspp_mesa)  # kept there, since a worker holds the code that it first imported
            if "_identity" not in known:
                files = sorted(Path(sspp_mesa.__file__).parent.rglob("*.py"), key=Path.as_posix)
                source = "".join(file.read_text(encoding="utf-8") for file in files)
                digest = hashlib.sha256(source.encode()).hexdigest()[:8]
                known["_identity"] = f"sspp-mesa {version('sspp-mesa')} (source {digest})"
        except ImportError:
            return "no sspp-mesa installed"
        return known["_identity"]

    return identify
