"""Forks are made only by a process with one thread, so the test runs in a new one."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

SCRIPT = """
import multiprocessing, os, threading
from functools import partial
from sspp_mesa.evolution.forks import side_by_side

HOME = os.getpid()

def pair(away):
    started = multiprocessing.Event()
    def job():
        if os.getpid() != HOME:
            started.set()
            return away()
        assert started.wait(60)  # so that the fork takes the other job
        return "home"
    return sorted(side_by_side([job, job], 2))

assert side_by_side([partial(pow, n, 2) for n in range(20)], 3) == [n * n for n in range(20)]
assert "away" in pair(lambda: "away")
for mishap in (lambda: 1 / 0, lambda: os._exit(1), lambda: lambda: "cannot be pickled"):
    assert pair(mishap) == ["home", "home"]
try:
    side_by_side([os.getpid, lambda: 1 / 0, os.getpid], 2)
    raise AssertionError("the error was lost")
except ZeroDivisionError:
    assert not multiprocessing.active_children()

threading.Thread(target=threading.Event().wait, daemon=True).start()
os.register_at_fork(before=partial(os._exit, 3))
assert side_by_side([os.getpid] * 4, 2) == [HOME] * 4
"""


def test_results_keep_their_order_a_forks_mishap_loses_nothing_and_threads_forbid_forks():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True, timeout=120)
