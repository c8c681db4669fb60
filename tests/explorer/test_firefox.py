"""A smoke test in Firefox. Playwright cannot drive a stock one, so this speaks WebDriver BiDi itself."""

import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

import pytest
from websockets.sync.client import connect

from benchmarks.browsing import PATIENCE

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
ENTER = "\ue007"

pytestmark = pytest.mark.skipif(FIREFOX is None, reason="no Firefox on PATH")


class Firefox:
    def __init__(self, socket):
        self.socket, self.numbers, self.faults = socket, count(), []
        self.ask("session.new", capabilities={})
        self.ask("session.subscribe", events=["log.entryAdded"])
        self.tab = self.ask("browsingContext.create", type="tab")["context"]

    def ask(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(PATIENCE)))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.faults.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def find(self, selector, text=""):
        """The element on show with such text, once there is one."""
        script = f"""[...document.querySelectorAll({json.dumps(selector)})]
            .find((each) => each.checkVisibility() && new RegExp({json.dumps(text)}).test(each.textContent))"""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            found = self.ask("script.evaluate", expression=script, target={"context": self.tab}, awaitPromise=False)
            if "sharedId" in found["result"]:
                return {"sharedId": found["result"]["sharedId"]}
            time.sleep(0.1)
        pytest.fail(f"No {selector} with {text!r} appeared. {self.faults}")

    def click(self, selector, text="", times=1):
        move = {
            "type": "pointerMove",
            "x": 0,
            "y": 0,
            "origin": {"type": "element", "element": self.find(selector, text)},
        }
        self._act("pointer", [move, *[{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")] * times])

    def type(self, keys):
        self._act("key", [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")])

    def _act(self, kind, actions):
        self.ask("input.performActions", context=self.tab, actions=[{"type": kind, "id": kind, "actions": actions}])


@contextmanager
def firefox(profile):
    command = [FIREFOX, "--headless", "--no-remote", "--profile", str(profile), "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None, max_size=None, open_timeout=PATIENCE) as socket:
                yield Firefox(socket)
        finally:
            process.kill()


def test_a_brain_is_edited_a_run_is_saved_and_each_page_opens(server, tmp_path):
    with firefox(tmp_path) as page:
        link = '#evolve?settings={"population":30,"generations":3,"max_steps":100}'
        page.ask("browsingContext.navigate", context=page.tab, url=f"{server.url}/{link}")
        page.find(".command", "--population 30")
        page.click("button", "^Start$")
        page.find(".setup > output", "Finished: 3 of 3")
        page.click("button", "^Save$")
        page.click("input[aria-label=Name]")
        page.type(f"red fox{ENTER}")
        page.find(".toast", "red-fox")

        page.click("nav a", "Watch")
        page.find("output[aria-label='Cells visited']", "^[3-9]|^\\d\\d")
        page.click("input[aria-label=Weight]", times=3)
        page.type(f"-12.5{ENTER}")
        page.find(".picker", "Edited brain")
        page.click("button", "Real fish")
        page.type(" r")
        page.find(".watch [data-step='0']")
        page.find("button[aria-label=Play]")
        pages = [("Compare", ".pair output", "400"), ("Fish", ".answer", "school"), ("Lessons", ".tile", "senses")]
        for tab, *sign in pages:
            page.click("nav a", tab)
            page.find(*sign)
        assert page.faults == []
