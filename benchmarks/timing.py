"""Clocks shared by the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil


def best_seconds(*jobs: Callable[[], object], repeats: int = 3) -> list[float]:
    """Each job's best wall time. The jobs take turns, so that a busy spell hits them all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for number, job in enumerate(jobs):
            began = time.perf_counter()
            job()
            best[number] = min(best[number], time.perf_counter() - began)
    return best


def run_command(*arguments: object, folder: Path | str, cache: Path | str | None = None) -> tuple[float, float]:
    """Seconds and peak MB of one `sspp` command. An empty `cache` folder makes it compile from cold."""
    environment = {**os.environ, **({"NUMBA_CACHE_DIR": str(cache)} if cache else {})}
    command = [sys.executable, "-m", "sspp_mesa", *map(str, arguments)]
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - began, peak / 1e6
