"""The explorer in headless Chromium with no GPU, served by `solara run app.py`: python -m benchmarks.explorer

One visitor of the class is a real browser. The others speak to the socket as the page does, since 30 browsers on the
server's own cores would measure Chromium.
"""

import json
import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any
from unittest.mock import patch
from uuid import uuid4

import numpy as np
import psutil
from playwright.sync_api import Browser, Page
from solara.server.kernel import deserialize_binary_message
from websockets.sync.client import ClientConnection, connect

from benchmarks.browsing import Server, Tab, browser_and_server
from benchmarks.explorer_pages import every_page

VISITORS, EVOLVING = 30, 10
CLICK_EVERY = 2.0  # seconds, for each visitor who is not evolving

_FRAME_RATE = """async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const began = await frame();
    let frames = 0, now = began;
    for (; now - began < 4000; frames++) now = await frame();
    return 1000 * frames / (now - began);
}"""
# From the slider's event to the frame after the one that draws the new life, whose score has then changed.
_EDIT = """async (weight) => {
    const slider = document.querySelector('[aria-label="Weight slider"]');
    const score = document.querySelector('.watch [aria-label="Average score"]');
    const changed = new Promise((resolve) => new MutationObserver(resolve).observe(score, { childList: true }));
    const began = performance.now();
    slider.value = weight;
    slider.dispatchEvent(new Event("input"));
    await changed;
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    return performance.now() - began;
}"""


class Socket:
    """A visitor without a browser."""

    def __init__(self, connection: ClientConnection) -> None:
        self.connection, self.numbers = connection, count(1)
        self._send("comm_open", comm_id="control", target_name="solara.control", data={})
        run = {"method": "run", "args": {"path": "/", "themes": {"light": {}, "dark": {}}, "dark": False}}
        self._send("comm_msg", comm_id="control", data=run)
        for content in self._contents():
            if "_anywidget_id" in content["data"].get("state", {}):
                self.channel = content["comm_id"]
            if content["data"].get("method") == "finished":
                break

    def ask(self, **message: Any) -> dict[str, Any]:
        self._send("comm_msg", comm_id=self.channel, data={"method": "custom", "content": message})
        reply = next(content["data"]["content"] for content in self._contents() if "content" in content["data"])
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply

    def call(self, name: str, **args: Any) -> dict[str, Any]:
        return self.ask(do="call", id=next(self.numbers), name=name, args=args)

    def _send(self, kind: str, **content: Any) -> None:
        header = {"msg_id": uuid4().hex, "msg_type": kind, "session": "benchmark"}
        self.connection.send(json.dumps({"header": header, "channel": "shell", "content": content, "buffers": []}))

    def _contents(self) -> Iterator[dict[str, Any]]:
        while True:
            data = self.connection.recv(timeout=30)
            content = (json.loads(data) if isinstance(data, str) else deserialize_binary_message(data))["content"]
            if "data" in content:
                yield content


def evolve(socket: Socket, seed: int, stop: Event) -> int:
    """Evolve at class size, fetching a swarm as often as the page does. Returns the generations done."""
    settings = {"population": 2000, "generations": 500, "seed": seed}
    reply, shown = socket.call("evolve.run", settings=settings, known=0), 0.0
    while not stop.is_set():
        if time.monotonic() - shown > 2.2:
            shown = time.monotonic()
            socket.call("evolve.swarm", number=reply["value"]["number"])
        reply = socket.ask(do="next", id=reply["id"])
    return reply["value"]["number"] + 1


def click(socket: Socket, seed: int, stop: Event) -> list[float]:
    """Change a weight now and then, which is the costliest click. Returns the milliseconds that each took."""
    rng, waits = np.random.default_rng(seed), []
    genome = socket.call("watch.choose", source="gallery:reference")["value"]["genome"]
    while not stop.wait(rng.uniform(0, 2 * CLICK_EVERY)):
        began = time.perf_counter()
        socket.call("watch.live", settings={}, genome=(genome + rng.normal(0, 0.2, len(genome))).tolist())
        waits.append(1000 * (time.perf_counter() - began))
        socket.call("watch.more", steps=250)
    return waits


def edits(page: Page, number: int, pause: float = 0.1) -> list[float]:
    waits = []
    for weight in np.resize([-46, 20], number + 1)[1:]:
        waits.append(page.evaluate(_EDIT, int(weight)))
        time.sleep(pause)
    return waits


def summary(waits: list[float]) -> str:
    return f"median {np.median(waits):.0f} ms, 95th percentile {np.percentile(waits, 95):.0f} ms, of {len(waits)}"


def one_visitor(browser: Browser, server: Server) -> None:
    tab, began = Tab(browser, server.url), time.perf_counter()
    page = tab.open()
    page.wait_for_function("document.querySelector('.watch .square').dataset.step > 0")
    print(f"Opening, with an empty cache, to the first step: {time.perf_counter() - began:.1f} s (target 3 s)")
    print(f"One agent: {page.evaluate(_FRAME_RATE):.0f} frames a second (target 55)")
    print(f"An edited weight, while playing: {summary(edits(page, 20))} (target 150 ms)")
    page.get_by_role("link", name="Evolve").click()
    page.get_by_role("button", name="Start", exact=True).click()
    began = time.perf_counter()
    medians = []
    for generation in (1, 10, 60):
        page.wait_for_function(f"document.querySelector('.setup > output').textContent.match(/\\d+/) >= {generation}")
        medians.append(
            f"{page.get_by_label('Median', exact=True).text_content()} at {time.perf_counter() - began:.1f} s"
        )
    print(f"Class size, generations 1, 10 and 60: {'; '.join(medians)} (target: clear progress in 10 s)")
    rate = page.evaluate(_FRAME_RATE)
    print(f"Swarm ({page.get_by_label('Alive', exact=True).text_content()}): {rate:.0f} frames a second (target 55)")
    tab.close()


def whole_class(browser: Browser, server: Server) -> None:
    tab, stop = Tab(browser, server.url), Event()
    page = tab.open("#watch?step=20")
    with ExitStack() as stack, ThreadPoolExecutor(VISITORS) as threads:
        stack.callback(tab.close)
        addresses = (f"ws{server.url[4:]}/jupyter/api/kernels/{uuid4()}/channels?session_id=1" for _ in count())
        sockets = [Socket(stack.enter_context(connect(next(addresses), proxy=None))) for _ in range(VISITORS - 1)]
        work = [threads.submit(evolve if n < EVOLVING else click, socket, n, stop) for n, socket in enumerate(sockets)]
        try:
            time.sleep(2)
            in_browser = edits(page, 20, pause=0.6)
            memory = psutil.Process(server.pid).memory_info().rss / 1e6
        finally:
            stop.set()
        results: list[Any] = [future.result() for future in work]
    print(f"{VISITORS} visitors, {EVOLVING} of them evolving (targets 300 ms and 1,500 MB):")
    print(f"  an edit, until drawn in the browser: {summary(in_browser)}")
    print(f"  the others' edits, until answered: {summary([wait for waits in results[EVOLVING:] for wait in waits])}")
    print(f"  generations that each got: {min(results[:EVOLVING])} to {max(results[:EVOLVING])}")
    print(f"  server memory: {memory:.0f} MB")


if __name__ == "__main__":
    with TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache), browser_and_server() as both:
        every_page(*both)
        one_visitor(*both)
        whole_class(*both)
