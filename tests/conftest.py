import os
import random

import pytest
from hypothesis import settings

os.environ.setdefault("MPLBACKEND", "Agg")

# Seeded, and with no deadline, as a first example may have to wait for a compile.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def seeded_entropy(request, monkeypatch):
    """What NumPy takes for fresh entropy differs at each call, but not between runs, so no test passes by luck."""
    monkeypatch.setattr("numpy.random.bit_generator.randbits", random.Random(request.node.nodeid).getrandbits)


@pytest.fixture
def tiny():
    """A wall experiment that evolves in a few milliseconds."""
    import sspp_mesa as sspp

    return sspp.preset("reference", population=50, generations=4, trials=2, max_steps=200, seed=3, sampling="uniform")


@pytest.fixture(scope="session")
def browser():
    """One for all folders, as Playwright cannot start twice in a thread."""
    from benchmarks.browsing import chromium

    with chromium() as found:
        if found is None:
            pytest.skip("no Chromium on PATH: install one, or run `playwright install chromium`")
        yield found
