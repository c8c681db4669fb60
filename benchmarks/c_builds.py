"""C baselines, built in several ways, since no one compiler or set of flags is the best on every processor."""

import ctypes
import os
import shutil
import subprocess
from itertools import product
from pathlib import Path

_COMPILERS = {"cc": "", "clang": "-fveclib=libmvec"}  # without that, clang leaves expf out of SIMD
_WIDTHS = "", "-mprefer-vector-width=512"
_UNROLLING = "", "-funroll-loops"


def build(source: str, library: Path, command: str) -> ctypes.CDLL:
    """A C file in this folder, for the processor that Numba compiles for."""
    common = f"-O3 -march={os.environ.get('NUMBA_CPU_NAME', 'native')} -fopenmp-simd -Wno-psabi -shared -fPIC"
    arguments = [*command.split(), *common.split(), Path(__file__).with_name(source), "-o", library, "-lmvec", "-lm"]
    subprocess.run(arguments, check=True)
    return ctypes.CDLL(str(library))


def builds(source: str, folder: str) -> dict[str, ctypes.CDLL]:
    """Each way of building it with fast-math that works here, by its command."""
    built = {}
    for number, (compiler, *flags) in enumerate(product(filter(shutil.which, _COMPILERS), _WIDTHS, _UNROLLING)):
        command = " ".join(filter(None, [compiler, "-ffast-math", _COMPILERS[compiler], *flags]))
        try:
            built[command] = build(source, Path(folder) / f"{source}.{number}.so", command)
        except (subprocess.CalledProcessError, OSError):
            print(f"Left out, as it does not build here: {command}")
    if not built:
        raise SystemExit(f"{source} needs a C compiler: cc or clang.")
    return built
