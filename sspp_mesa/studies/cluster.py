"""Where generations are scored: threads here, or a Dask cluster."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.pool import MOST_WORKERS, Pool

_CONNECT_SECONDS = 10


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
        client.wait_for_workers(1)
        threads = min(sum(client.nthreads().values()), MOST_WORKERS)
        yield stack.enter_context(Pool(threads if workers is None else workers, client.get_executor(pure=False)))


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. Run pip install -e ".[dask]" in the clone.') from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}. Check the address.") from None
