"""`sspp report` on a run of the paper's size: 60 trials of 150 generations. The target is 30 s and 1 GB.

The run is the shipped one. It has no populations, which a report never reads.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import sspp_mesa as sspp
from benchmarks.timing import run_command
from sspp_mesa.runs.storing import save_run


def main() -> None:
    with TemporaryDirectory() as folder:
        save_run(sspp.shipped_run("reference"), Path(folder, "run"))
        for kernels in ("compiled first", "already compiled"):
            seconds, peak = run_command("report", "run", folder=folder, cache=Path(folder, "cache"))
            print(f"report on 60 trials, kernels {kernels}: {seconds:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    main()
