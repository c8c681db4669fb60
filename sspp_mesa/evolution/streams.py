"""Random streams, keyed so that no draw depends on workers, interruptions or other trials."""

from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    BREEDING = 0
    STARTS = 1
    TIES = 2
    FINAL = 3
    JUDGING = 4  # starts that nothing is chosen on


def stream(seed: int, trial: int, generation: int, purpose: Purpose) -> np.random.Generator:
    """The generator for one purpose in one generation of one trial."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(trial, generation, int(purpose))))
