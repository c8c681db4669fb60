"""The least time that a step of the wall model could take on this processor, if only its arithmetic cost anything."""

import ctypes
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

import sspp_mesa as sspp
from benchmarks.c_builds import build
from sspp_mesa.models.wall.kernels.sensing import variant_of
from sspp_mesa.models.wall.kernels.stages import build_stages
from sspp_mesa.models.wall.kernels.state import pack_world, read_world
from sspp_mesa.numerics.compile import kernel

_OPERATION = r"= (?:f(?:add|sub|mul|div|cmp)|shl|(?:tail )?call (?:\w+ )?float @llvm\.)"


def operations_a_step() -> int:
    """Counted in the compiled step of one agent, which has no loops. A division or a multiply-add counts as one."""
    experiment = sspp.preset("reference")
    variant = variant_of(experiment)
    _, _, sense, decide, _, move, score, *_ = build_stages(variant, 1)

    def step(packed: np.ndarray, s: np.ndarray) -> None:
        world = read_world(packed, 0)
        sense(world, s)
        decide(world, s)
        move(world, s)
        score(world, s)

    compiled = kernel(step, None)
    compiled(pack_world(experiment), np.zeros(variant.rows, np.float32))
    (result,) = compiled.overloads.values()
    return len(re.findall(_OPERATION, str(result.library.get_function(result.fndesc.mangled_name))))


def peak_job(folder: str) -> Callable[[], int]:
    """Does nothing but arithmetic for some hundredths of a second, and returns how many operations that was."""
    spin = build("peak.c", Path(folder) / "peak.so", "cc").spin
    spin.argtypes, spin.restype = [ctypes.c_long, ctypes.c_float], ctypes.c_long
    return lambda: spin(50_000_000, 1)
