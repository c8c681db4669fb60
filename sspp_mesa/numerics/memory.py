"""Working memory for kernels, and the check that a job fits."""

import numpy as np
import psutil

from sspp_mesa.errors import InputError
from sspp_mesa.numerics.compile import scalar


@scalar
def aligned_zeros(count: int) -> np.ndarray:
    """`count` float32 zeros that start on a cache line, so that no vector load straddles two."""
    block = np.zeros(count + 16, np.float32)
    return block[np.int64(-block.ctypes.data % np.uint64(64)) // 4 :]


def require_memory(size: float, what: str, mend: str) -> None:
    """Refuse a job of about `size` bytes that this machine cannot hold, before the system kills it."""
    if size > 1e8 and size > (free := psutil.virtual_memory().available):
        raise InputError(f"{what} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free. {mend}")
