"""Running `scalar` functions on an NVIDIA GPU, with the CPU's bits. This is the only file that imports CUDA."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numba import types

from sspp_mesa.errors import InputError
from sspp_mesa.numerics.compile import Compiled, instruction, keep_on_disk

_OR_CPU = 'or use backend = "cpu", which gives the same results.'
try:
    import numba_cuda  # without it, `numba.cuda` is the abandoned copy inside Numba
    from numba import cuda
    from numba.cuda.dispatcher import CUDACache
except ImportError:
    raise InputError(
        f'backend = "cuda" needs an NVIDIA GPU and numba-cuda. Install the extra (pip install ".[cuda]"), {_OR_CPU}'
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
    keep_on_disk(compiled, task, (variant, floats, words, numba_cuda.__version__), CUDACache)
    compiled.compile(SIGNATURE)
    compiled.disable_compile()
    return lambda *arrays: _queue.run(compiled, *arrays)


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

    Its other defaults are already strict: denormals are kept, and division is exact.
    """

    def emit(context: Any, *_: Any) -> Any:
        context.active_code_library._nvvm_options["fma"] = False
        return context.get_dummy_value()

    return types.none(), emit


class _Queue(threading.local):
    """Each host thread has its own stream, so one trial's kernel runs while others copy, breed and save."""

    def __init__(self) -> None:
        self.stream: Any = None
        self.buffers = lru_cache(maxsize=16)(_buffers)  # allocating would stall every stream

    def run(self, compiled: Any, *arrays: np.ndarray) -> None:
        *inputs, results = arrays
        stream = self.stream = self.stream or cuda.stream()
        pinned, on_gpu = zip(*(self.buffers(place, array.shape) for place, array in enumerate(arrays)), strict=True)
        for array, staged, copy in zip(inputs, pinned, on_gpu, strict=False):
            staged[...] = array
            copy.copy_to_device(staged, stream)
        count = results.shape[0] * results.shape[1]
        compiled[max(-(-count // _BLOCK), _LEAST_BLOCKS), _BLOCK, stream](count, *on_gpu)
        on_gpu[-1].copy_to_host(pinned[-1], stream)
        stream.synchronize()
        results[...] = pinned[-1]


def _buffers(_place: int, shape: tuple[int, ...]) -> tuple[np.ndarray, Any]:
    return cuda.pinned_array(shape, np.float32), cuda.device_array(shape, np.float32)


_queue = _Queue()
