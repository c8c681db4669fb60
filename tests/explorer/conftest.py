"""A real server and a real browser for the explorer's tests, and a visitor that needs neither."""

import pytest

from benchmarks.browsing import Tab, chromium, explorer_server
from sspp_mesa.explorer import library
from sspp_mesa.explorer.visitor import Visitor


@pytest.fixture
def visitor(tmp_path):
    """For calling a page's functions directly. Its runs folder is `tmp_path / "runs"`."""
    library.configure(tmp_path / "runs")
    visitor = Visitor(lambda message, buffers: None)
    yield visitor
    visitor.leave()


@pytest.fixture(scope="session")
def browser():
    with chromium() as found:
        if found is None:
            pytest.skip("no Chromium on PATH: install one, or run `playwright install chromium`")
        yield found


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
