"""Running `scalar` functions on an NVIDIA GPU, with the CPU's bits. This is the only file that imports CUDA."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numba import types

from sspp_mesa.errors import InputError
from sspp_mesa.numerics.compile import Compiled, instruction
from sspp_mesa.numerics.disk_cache import cache_on_disk

_OR_CPU = 'or use backend = "cpu", which gives the same results.'
try:
    import numba_cuda  # without it, `numba.cuda` is the abandoned copy inside Numba
    from numba import cuda
    from numba.cuda.dispatcher import CUDACache
except ImportError:
    raise InputError(
        f'backend = "cuda" needs an NVIDIA GPU and numba-cuda. Run pip install -e ".[cuda]" in the clone, {_OR_CPU}'
    ) from None

_BLOCK = 64
_LEAST_BLOCKS = 128  # Numba warns of fewer, though other trials fill the rest of the GPU
SIGNATURE = (types.int64, *(types.Array(types.float32, dimensions, "C") for dimensions in (2, 3, 1, 3)))


def gpu_kernel(task: Compiled, floats: int, words: int, variant: object) -> Callable[..., None]:
    """`run(genomes, starts, world, results)`, which gives a GPU thread to each agent and round of `results`.

    The thread calls `task(agent, round, s, bits, genomes, starts, world, results)`, where `s` is `floats`
    float32 zeros of its own, and `bits` is `words` uint32 zeros. `variant` is as for `kernel`.
    """
    if not cuda.is_available():
        raise InputError(f'backend = "cuda" found no usable NVIDIA GPU. Check the driver with nvidia-smi, {_OR_CPU}')
    thread = thread_function(task, floats, words)
    compiled = cuda.jit(lto=False)(thread)  # link-time optimisation would contract again
    cache_on_disk(compiled, task, (variant, floats, words, numba_cuda.__version__), CUDACache)
    compiled.compile(SIGNATURE).bind()  # Numba binds only a fresh kernel, and trials would race to load a stored one
    compiled.disable_compile()
    return partial(_run, compiled)


def thread_function(task: Compiled, floats: int, words: int) -> Compiled:
    """The kernel's source, which compiles to PTX without a device."""

    def thread(count: int, genomes: np.ndarray, starts: np.ndarray, world: np.ndarray, results: np.ndarray) -> None:
        _forbid_contraction()
        number, rounds = cuda.grid(1), results.shape[1]
        if number < count:
            s, bits = cuda.local.array(floats, np.float32), cuda.local.array(words, np.uint32)
            for i in range(floats):
                s[i] = 0
            for i in range(words):
                bits[i] = 0
            task(number // rounds, number % rounds, s, bits, genomes, starts, world, results)

    return thread


@instruction
def _forbid_contraction(_: Any) -> Any:
    """CUDA rounds a × b + c once unless told not to, and numba-cuda has no option for that.

    Its other defaults are already strict: denormals are kept, and its division is exact.
    """

    def emit(context: Any, *_: Any) -> Any:
        context.active_code_library._nvvm_options["fma"] = False
        return context.get_dummy_value()

    return types.none(), emit


class _Launcher:
    """A stream, and buffers for arrays of fixed shapes. Each caller has its own, so one trial's kernel runs while
    others copy, breed and save. All inputs travel in one copy, as every call to the driver lets go of the GIL.
    """

    def __init__(self, compiled: Any, shapes: tuple[tuple[int, ...], ...]) -> None:
        *inputs, (agents, rounds, _) = shapes
        ends = np.cumsum([0, *map(math.prod, inputs)]).tolist()
        self.stream, self.count = cuda.stream(), agents * rounds
        self.sent, self.received = (cuda.pinned_array(shape, np.float32) for shape in (ends[-1], shapes[-1]))
        self.inputs, self.results = (cuda.device_array(shape, np.float32) for shape in (ends[-1], shapes[-1]))
        self.staged, self.parts = (
            [flat[start:end].reshape(shape) for (start, end), shape in zip(pairwise(ends), inputs, strict=True)]
            for flat in (self.sent, self.inputs)
        )
        self.launch = compiled[max(math.ceil(self.count / _BLOCK), _LEAST_BLOCKS), _BLOCK, self.stream]

    def run(self, *arrays: np.ndarray) -> None:
        for staged, array in zip(self.staged, arrays, strict=False):
            staged[...] = array
        self.inputs.copy_to_device(self.sent, self.stream)
        self.launch(self.count, *self.parts, self.results)
        self.results.copy_to_host(self.received, self.stream)
        self.stream.synchronize()
        arrays[-1][...] = self.received


@cuda.require_context
def _run(compiled: Any, *arrays: np.ndarray) -> None:
    shapes = tuple(array.shape for array in arrays)
    idle = _idle_launchers(compiled, shapes)
    try:
        launcher = idle.pop()
    except IndexError:
        launcher = _Launcher(compiled, shapes)
    launcher.run(*arrays)
    idle.append(launcher)


@lru_cache(maxsize=16)
def _idle_launchers(_compiled: Any, _shapes: tuple[tuple[int, ...], ...]) -> list[_Launcher]:
    """They are kept because allocating takes longer than a generation, and stalls every stream."""
    return []
