"""A real server for the explorer's tests, and a visitor that needs no browser."""

import json
from itertools import count
from queue import SimpleQueue

import numpy as np
import pytest

from benchmarks.browsing import PATIENCE, Tab, explorer_server
from sspp_mesa.errors import InputError
from sspp_mesa.explorer import library
from sspp_mesa.explorer.visitor import Visitor


class Client:
    """Stands in for `channel.js`: the same messages, with no socket."""

    def __init__(self):
        self.replies, self.numbers = SimpleQueue(), count(1000)
        self.visitor = Visitor(
            lambda message, buffers: self.replies.put((json.dumps(message, allow_nan=False), buffers))
        )

    def send(self, do, number, name=None, args=None):
        buffers = [value for value in (args or {}).values() if isinstance(value, bytes)]
        text = json.dumps({"do": do, "id": number, "name": name, "args": args}, default=lambda _: {"$bytes": 0})
        self.visitor.receive(json.loads(text), buffers)

    def ask(self, *message, **content):
        self.send(*message, **content)
        text, buffers = self.replies.get(timeout=PATIENCE)

        def restore(item):
            return (
                np.frombuffer(buffers[item["$array"]], item["type"]).reshape(item["shape"])
                if "$array" in item
                else item
            )

        reply = json.loads(text, object_hook=restore)
        if "error" in reply:
            raise InputError(reply["error"])
        return reply

    def call(self, function, /, **args):
        return self.ask("call", next(self.numbers), name=function, args=args)["value"]

    def job(self, function, most=None, /, **args):
        """A job's values: all, or only the first `most`."""
        number = next(self.numbers)
        replies = [self.ask("call", number, name=function, args=args)]
        while "done" not in replies[-1]:
            replies.append(self.ask("stop" if len(replies) == most else "next", number))
        return [reply["value"] for reply in replies[:-1]]


@pytest.fixture
def client(tmp_path):
    """For making the browser's calls without one. Its runs folder is `tmp_path / "runs"`."""
    library.configure(tmp_path / "runs")
    client = Client()
    yield client
    client.visitor.leave()


@pytest.fixture
def visitor(client):
    """For calling a page's functions directly."""
    return client.visitor


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """`solara run app.py`, in an empty folder. It has `url`, and `folder`, which holds its `runs`."""
    with explorer_server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """`visit("#evolve")` opens a new visitor's Playwright page. Any outside request or script error fails the test."""
    tabs = []

    def open_tab(link="", url=server.url, **options):
        tabs.append(Tab(browser, url, **options))
        return tabs[-1].open(link)

    yield open_tab
    for tab in tabs:
        tab.close()
    assert [fault for tab in tabs for fault in tab.faults] == []
