"""What each page of the explorer takes, from following its link until its work is on screen."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Browser, Page

from benchmarks.browsing import Server, Tab


def watch(tab: Tab, steps: int) -> None:
    tab.open(f'#watch?step={steps}&settings={{"max_steps":{steps}}}').wait_for_selector(f'.watch [data-step="{steps}"]')


def evolve(tab: Tab, agents: int) -> None:
    page = tab.open(f'#evolve?settings={{"population":{agents},"generations":10}}&start=true')
    page.get_by_text("Finished").wait_for()


def compare(tab: Tab, mode: str) -> None:
    tab.open(f"#compare?mode={mode}&step=10").wait_for_selector('.compare[data-step="10"]')


def fish(tab: Tab, count: int) -> None:
    tab.open(f"#fish?fish={count}&step=0").get_by_label("Verdict").filter(has_text="school").wait_for()


def animals(tab: Tab, file: Path | None) -> None:
    page = tab.open("#animals")
    if file is None:
        page.get_by_text("Its rule").wait_for()
        return
    choose(page, file)
    page.get_by_label("Animal", exact=True).filter(has_text="walker").wait_for()
    page.wait_for_selector(".animals:not(:has([aria-busy]))")
    page.get_by_text("Its rule").wait_for()


def choose(page: Page, *files: Path) -> None:
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files(files)


def track_file(folder: Path, positions: int) -> Path:
    """A walker that wanders in and out while it circles a round tank."""
    angle, depth = np.random.default_rng(positions).normal([[0.01], [0]], 0.02, (2, positions)).cumsum(axis=1)
    place = 300 * np.abs(np.sin(depth)) * np.exp(1j * angle)
    path = folder / f"{positions}.csv"
    pd.DataFrame({"id": "walker", "x": place.real, "y": place.imag}).round(2).to_csv(path, index=False)
    return path


def every_page(browser: Browser, server: Server) -> None:
    """`server` has only just started, with nothing compiled. The first visitor goes through the pages in turn."""

    def seconds(work: Callable[[Tab], None]) -> str:
        tab.page.goto("about:blank")  # or a page would still show what it last did
        began = time.perf_counter()
        work(tab)
        return f"{time.perf_counter() - began:.1f}"

    files = [track_file(server.folder, positions) for positions in (10_000, 100_000, 1_000_000)]
    jobs: dict[str, list[Callable[[Tab], None]]] = {
        "Watch, to step 500; 5,000; 20,000 (the limit)": [partial(watch, steps=n) for n in (500, 5000, 20_000)],
        "Evolve, ten generations of 200; 2,000; 20,000": [partial(evolve, agents=n) for n in (200, 2000, 20_000)],
        "Compare, two brains": [partial(compare, mode="pair")],
        "Compare, individuals and their mean": [partial(compare, mode="individuals")],
        "Fish, to the verdict on 5; 20; 100 (the limit)": [partial(fish, count=n) for n in (5, 20, 100)],
        "Animals, the sample and its twin": [partial(animals, file=None)],
        "Animals, an upload of 10,000; 100,000; 1,000,000 positions, to its twin": [
            partial(animals, file=file) for file in files
        ],
    }
    tab = Tab(browser, server.url)
    cold = {label: seconds(sizes[0]) for label, sizes in jobs.items()}
    while psutil.Process(server.pid).cpu_percent(0.5) > 10:  # the rest of its warm-up
        pass
    print("Seconds on first use, at the smallest size; then afterwards")
    for label, sizes in jobs.items():
        print(f"  {label}: {cold[label]}; then {', '.join(map(seconds, sizes))}")
    tab.close()
