"""A student's page in a real browser.

    python -m benchmarks.my_page

makes docs/figures/my-page.png, and times 1,000 steps of Play.
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import AbstractContextManager
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browsing import Server, Tab, chromium, serving

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "my_page.py"


def page_server(file: Path, **variables: str) -> AbstractContextManager[Server]:
    """`solara run FILE`, as on a first use. Solara calls its site only then, and never if it sees pytest."""
    env = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    env |= {"SOLARA_HOME": str(file.parent / ".solara"), **variables}
    return serving(file.parent, ["solara", "run", file.name, "--no-check-version"], env)


def press(page: Page, button: str) -> None:
    page.get_by_role("button", name=button, exact=True).click()


def wait_for_step(page: Page, least: int) -> None:
    page.wait_for_function(f"document.querySelector('[data-step]')?.dataset.step >= {least}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        if browser is None:
            sys.exit("No Chromium was found. Install one, or run `playwright install chromium`.")
        with page_server(Path(shutil.copy(EXAMPLE, folder))) as server:
            page = Tab(browser, server.url, (1280, 640), device_scale_factor=1.5).page
            page.goto(server.url)
            press(page, "▶")
            wait_for_step(page, 80)
            page.screenshot(path=ROOT / "docs" / "figures" / "my-page.png")
            for step in range(200, 1001, 100):
                wait_for_step(page, step - 100)
                began = time.perf_counter()
                wait_for_step(page, step)
                print(f"To step {step}: {(time.perf_counter() - began) * 10:.0f} ms a step, of which Mesa waits 100")


if __name__ == "__main__":
    main()
