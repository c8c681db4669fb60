"""The measures of a library's simulated tracks, cached beside its runs so that each viewing is tracked once."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.files import read_arrays, replacing
from sspp_mesa.numerics.disk_cache import source_digest


def cached(folder: Path | None, identity: str, measure: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """`measure()`, from `folder` if this very code has stored it there under `identity`.

    A file that is damaged, or cannot be written, costs only the time to measure again.
    """
    if folder is None:
        return measure()
    path = folder / f"measures-{hashlib.sha256((source_digest() + identity).encode()).hexdigest()[:16]}.npz"
    with suppress(InputError, KeyError):
        stored = read_arrays(path, "")
        index = pd.MultiIndex.from_arrays([stored["candidate"], stored["trial"]], names=["candidate", "trial"])
        return pd.DataFrame(stored["values"], index, stored["measure"])
    table = measure()
    candidate, trial = zip(*table.index, strict=True)
    with suppress(InputError), replacing(path) as file:
        np.savez(file, candidate=candidate, trial=trial, measure=list(table), values=table.to_numpy())
    return table
