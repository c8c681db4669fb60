"""Random streams, keyed so that no draw depends on workers, interruptions or other trials."""

from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    BREEDING = 0
    STARTS = 1
    TIES = 2
    FINAL = 3


class Fresh(IntEnum):
    """Draws that evolution never makes, so that nothing was chosen on them. The numbers only keep them apart."""

    EXPLORER = 0
    CHAMPIONS = 1
    FISH_REPORTING = 1996
    FISH_CHOOSING = 1997
    FISH_SCRAMBLING = 1998
    WALL_REPORTING = 2023


def stream(seed: int, trial: int, generation: int, purpose: Purpose) -> np.random.Generator:
    """The generator for one purpose in one generation of one trial."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(trial, generation, int(purpose))))


def fresh_stream(seed: int, purpose: Fresh, *key: int) -> np.random.Generator:
    """The generator for judging a run with that seed. A `key`, such as a trial's number, gives a further one."""
    return np.random.default_rng(np.random.SeedSequence((seed, int(purpose)), spawn_key=key))
