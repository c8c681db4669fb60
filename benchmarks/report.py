"""`sspp report`, small and large, and `sspp paper --shipped`.

The large run is the shipped one, of 60 trials of 150 generations. It has no populations, which a report never reads.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import sspp_mesa as sspp
from benchmarks.release import unpacked_release
from benchmarks.timing import best_seconds, run_command
from sspp_mesa.runs.storing import save_run

IMPORTS = "import numba, pandas, matplotlib.pyplot"


def large_report(scratch: Path) -> None:
    save_run(sspp.shipped_run("reference"), scratch / "large")
    for kernels in ("compiled first", "already compiled"):
        seconds, peak = run_command("report", "large", folder=scratch, cache=scratch / "cache")
        print(f"report on 60 trials, kernels {kernels}: {seconds:.1f} s, {peak:.0f} MB in the first process")


def small_report(scratch: Path) -> None:
    sspp.evolve(sspp.preset("reference", population=200, generations=10), scratch / "small")
    report, imports = best_seconds(
        partial(run_command, "report", "small", folder=scratch, cache=scratch / "cache"),
        partial(subprocess.run, [sys.executable, "-c", IMPORTS], check=True),
        repeats=5,
    )
    print(f"report on a small run, already compiled: {report:.1f} s, {report / imports:.1f}× `{IMPORTS}`")


def paper(scratch: Path) -> None:
    now, then = (
        run_command("paper", "--shipped", folder=folder, cache=scratch / "paper-cache")[0]
        for folder in (scratch, unpacked_release(scratch))
    )
    print(f"paper --shipped, kernels compiled first: {now:.0f} s, {now / then:.2f}× release 0.1.0")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for benchmark in large_report, small_report, paper:
            benchmark(Path(folder))
