"""A real server and a real browser, for the explorer's benchmark, screenshots and tests.

    python -m benchmarks.browsing OUT_DIR [LINK...]

takes a screenshot of each link, such as "#evolve", at 1280 × 720 and on a phone, in light and dark.
With no arguments it makes docs/figures/explorer.png.
"""

import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, ConsoleMessage, Page, expect, sync_playwright

from sspp_mesa.explorer import pages

APP = Path(__file__).parent.parent / "app.py"
PROJECTOR, PHONE = (1280, 720), (390, 844)
PATIENCE = 120  # seconds: a busy machine may have kernels to compile


@dataclass(frozen=True)
class Server:
    url: str
    folder: Path
    pid: int


def explorer_server(folder: Path, *explore: str) -> AbstractContextManager[Server]:
    """`solara run app.py` in `folder`; or, given its arguments, `sspp explore`."""
    shutil.copy(APP, folder)
    command = ["sspp_mesa", "explore", *explore] if explore else ["solara", "run", "app.py", "--no-check-version"]
    return serving(folder, command)


@contextmanager
def serving(folder: Path, command: list[str], env: dict[str, str] | None = None) -> Iterator[Server]:
    """`python -m COMMAND` in `folder`, on a free port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", *command, "--no-open", "--host", "127.0.0.1", "--port", str(port)]
    process = subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL)
    url, direct = f"http://127.0.0.1:{port}", urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        deadline = time.monotonic() + PATIENCE
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), direct.open(f"{url}/readyz", timeout=PATIENCE):
                break
            time.sleep(0.1)
        else:
            raise RuntimeError("The server did not start.")
        yield Server(url, folder, process.pid)
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium() -> Iterator[Browser | None]:
    """Chromium from PATH, or else Playwright's own. None if there is neither."""
    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
        path = next(filter(None, map(shutil.which, names)), None)
        expect.set_options(timeout=PATIENCE * 500)
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"]) if path else None


@contextmanager
def browser_and_server() -> Iterator[tuple[Browser, Server]]:
    """Both, with the server in a temporary folder."""
    with tempfile.TemporaryDirectory() as folder, explorer_server(Path(folder)) as server, chromium() as browser:
        if browser is None:
            sys.exit("No Chromium was found. Install one, or run `playwright install chromium`.")
        yield browser, server


class Tab:
    """One visitor. Requests to any other address are blocked; `faults` keeps them, and scripts' complaints."""

    def __init__(self, browser: Browser, url: str, size: tuple[int, int] = PROJECTOR, **options: Any) -> None:
        self.url, self.faults = url, list[str]()
        self.context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
        self.context.set_default_timeout(PATIENCE * 1000)
        outside = re.compile(f"^(?!{re.escape(url)}/|blob:|data:)")
        self.context.route(outside, lambda route: (self.faults.append(route.request.url), route.abort()))
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(error.stack or error.message))
        self.page.on("console", self._note)

    def _note(self, note: ConsoleMessage) -> None:
        if note.type == "error" or "Vue" in note.text:
            self.faults.append(f"{note.text} {note.location}")

    def open(self, link: str = "") -> Page:
        """Go to a link such as "#watch", and wait until its page is ready."""
        self.page.goto(f"{self.url}/{link}")
        self.page.wait_for_selector(".holder:not([hidden]):not([aria-busy])")
        return self.page

    def close(self) -> None:
        self.context.close()


def screenshots(out: Path, links: list[str]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with browser_and_server() as (browser, server):
        for number, link in enumerate(links):
            tab = Tab(browser, server.url)
            page = tab.open(link)
            page.wait_for_timeout(2000)
            for size, theme in ((PROJECTOR, "light"), (PROJECTOR, "dark"), (PHONE, "dark"), (PHONE, "light")):
                page.set_viewport_size({"width": size[0], "height": size[1]})
                page.emulate_media(color_scheme="dark" if theme == "dark" else "light")
                page.wait_for_timeout(300)
                path = out / f"{number}-{link[1:].partition('?')[0]}-{size[0]}-{theme}.png"
                page.screenshot(path=path, full_page=True)
                print(path)
            tab.close()
            print(*tab.faults, sep="\n", end="")


def readme_figure() -> None:
    with browser_and_server() as (browser, server):
        page = Tab(browser, server.url, device_scale_factor=1.5).open("#watch?step=200")
        page.wait_for_selector('[data-step="200"]')
        page.wait_for_timeout(500)
        page.screenshot(path=APP.parent / "docs" / "figures" / "explorer.png")


if __name__ == "__main__":
    if sys.argv[1:]:
        screenshots(Path(sys.argv[1]), sys.argv[2:] or [f"#{page}" for page in pages.__all__ if page != "shell"])
    else:
        readme_figure()
