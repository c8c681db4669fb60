"""The explorer's Groups page in headless Chromium with no GPU: python -m benchmarks.groups_page

It prints frame rates and the time from Start to a school, and makes docs/figures/explorer-groups.png.
"""

import json
import time
from urllib.parse import quote

from playwright.sync_api import Page, expect

from benchmarks.browsing import APP, Tab, browser_and_server
from benchmarks.explorer import _FRAME_RATE

LAPTOP = (1366, 768)
FIGURE = APP.parent / "docs" / "figures" / "explorer-groups.png"


def wait_until(page: Page, test: str) -> None:
    """`test` is JavaScript, in which `shown(label)` is that figure of world A."""
    read = '(label) => Number(document.querySelector(`.world [aria-label="${label}"]`).textContent)'
    page.wait_for_function(f"((shown) => {test})({read})")


def main() -> None:
    with browser_and_server() as (browser, server):
        page = Tab(browser, server.url, LAPTOP).open("#groups")
        expect(page.get_by_label("Scale of the maps")).to_contain_text("Blue")
        page.wait_for_timeout(20_000)  # for the server to finish warming up
        for link in "agents=40", "agents=200", "agents=200&b={}":
            page.goto(f"{server.url}/#groups?{link}")
            wait_until(page, "shown('Step') < 30")
            wait_until(page, "shown('Step') > 60")
            print(f"{link}: {page.evaluate(_FRAME_RATE):.0f} frames a second")

        page.goto(f"{server.url}/#groups?agents=40")
        expect(page.get_by_label("Second world")).not_to_be_checked()
        began = time.monotonic()
        page.get_by_role("button", name="Start", exact=True).click()
        expect(page.get_by_label("Verdict A")).to_contain_text("No school")
        expect(page.get_by_label("Verdict A")).to_contain_text("School")
        wait_until(page, "shown('Polarisation') >= 0.8 && shown('Nearest (bodies)') <= 4")
        print(f"From Start to a school in the tank: {time.monotonic() - began:.1f} s")
        page.close()

        a, b = (quote(json.dumps({"settings": {"preset": name}})) for name in ("hunter", "graze"))
        page = Tab(browser, server.url, LAPTOP).open(f"#groups?a={a}&b={b}&start=true")
        expect(page.get_by_label("Scale of the maps")).to_contain_text("Blue")
        expect(page.get_by_label("Progress")).to_contain_text("Finished")
        page.keyboard.press("r")
        wait_until(page, "shown('Step') < 30")
        wait_until(page, "shown('Step') > 150")
        page.screenshot(path=FIGURE)


if __name__ == "__main__":
    main()
