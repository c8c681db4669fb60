"""One browser tab: its calls, its jobs and its state. No visitor can change another's."""

import inspect
import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

from pydantic import ConfigDict, ValidationError, validate_call

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.pool import Pool, Stopped
from sspp_mesa.explorer import pages, turns
from sspp_mesa.explorer.messages import for_page, pack, unpack
from sspp_mesa.explorer.uploads import Uploads

MOST_JOBS = 4  # for each visitor; starting another ends their oldest

Function = TypeVar("Function", bound=Callable[..., Any])

_calls: dict[str, Callable[..., Any]] = {}


def call(function: Function) -> Function:
    """Let the browser call `function(visitor, ...)` as "PAGE.NAME", with arguments checked against its annotations.

    A plain function runs at once, so it must be quick. A generator is a job: each `yield` ends one turn in
    the shared pool, and the next is queued only when the browser asks for more. So no job outlives its tab.
    A job's function may take `pool`, the `Pool` to score on, whose `stop` is set when the job is cancelled.
    """
    config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
    _calls[f"{function.__module__.rpartition('.')[2]}.{function.__name__}"] = validate_call(config=config)(function)
    return function


@dataclass
class _Job:
    steps: Generator[Any, None, None]
    pool: Pool
    busy: Lock = field(default_factory=Lock)


class Visitor:
    """`state` is where pages keep what lasts between calls, each under its own name."""

    def __init__(self, send: Callable[[dict[str, Any], list[Any]], None] = lambda *_: None) -> None:
        self.state: dict[str, Any] = {}
        self.uploads = Uploads()
        self._send = send
        self._jobs: dict[int, _Job] = {}

    def receive(self, message: dict[str, Any], buffers: list[Any]) -> None:
        """Act on one message: start a call, take a job one turn on, or stop one."""
        number = message["id"]
        with self._reporting(number):
            if message["do"] == "call":
                self._start(number, message["name"], unpack(message["args"], buffers))
            elif message["do"] == "next" and number in self._jobs:
                self._queue(number, self._jobs[number])
            else:
                self._stop(number)
                self._reply(number, done=True)

    def leave(self) -> None:
        """The tab has gone."""
        self._send = lambda *_: None
        for number in list(self._jobs):
            self._stop(number)
        self.state.clear()
        self.uploads.clear()

    def _start(self, number: int, name: str, arguments: dict[str, Any]) -> None:
        getattr(pages, name.partition(".")[0], None)  # a page declares its calls as it loads
        if name not in _calls:
            raise InputError(f'The explorer has no "{name[:60]}". Reload the page.')
        pool = turns.scoring_pool()
        if "pool" in inspect.signature(_calls[name]).parameters:
            arguments["pool"] = pool
        result = _calls[name](self, **arguments)
        if not isinstance(result, Generator):
            return self._reply(number, value=result, done=True)
        for oldest in list(self._jobs)[: 1 - MOST_JOBS]:
            self._stop(oldest)
        self._jobs[number] = job = _Job(result, pool)
        self._queue(number, job)

    def _queue(self, number: int, job: _Job) -> None:
        if job.busy.acquire(blocking=False):  # one place in the queue for each job
            turns.take_turn(lambda: self._turn(number, job))

    def _turn(self, number: int, job: _Job) -> None:
        with self._reporting(number):
            try:
                if job.pool.stop.is_set():
                    raise Stopped
                reply = {"value": next(job.steps)}
            except (StopIteration, Stopped):
                self._stop(number)
                reply = {"done": True}
            finally:
                job.busy.release()
            self._reply(number, **reply)

    def _stop(self, number: int) -> None:
        if job := self._jobs.pop(number, None):
            job.pool.stop.set()

    def _reply(self, number: int, **content: Any) -> None:
        buffers: list[Any] = []
        self._send(pack({"id": number, **content}, buffers), buffers)

    @contextmanager
    def _reporting(self, number: int) -> Iterator[None]:
        """Turn a failure into a reply. A traceback goes to the server's log, never to the page."""
        try:
            yield
            return
        except InputError as error:
            message = for_page(str(error))
        except ValidationError as error:
            fault = error.errors()[0]
            message = f"{fault['loc'][0]}: {fault['msg'].replace('Input should', 'it should')}."
        except Exception:
            logging.getLogger(__name__).exception("A call from the explorer failed")
            message = "Something went wrong on the server. Its terminal has the details."
        self._stop(number)
        self._reply(number, error=message)
