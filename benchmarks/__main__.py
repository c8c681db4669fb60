"""Every timing, one after another: python -m benchmarks. Run it on a quiet machine.

`benchmarks.gpu` is left out, as it needs a GPU.
"""

import subprocess
import sys

NAMES = "kernel generation options school group interfaces report tracks inference explorer cluster"

for name in NAMES.split():
    print(f"\n== benchmarks.{name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
