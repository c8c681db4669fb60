"""An animal's turns, with all that any model needs to know of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from sspp_mesa.analysis.choices import TURNS, Choices, choices_of
from sspp_mesa.animals.inference.grid import landings
from sspp_mesa.geometry.arenas import Arena


@dataclass(frozen=True)
class Situations:
    """`steps` are as `Trail.steps` gives them, with each row's `block` of time, and the number of its `arena`.

    Rows are in order of arena. Models look ahead, and are simulated, in the first.
    """

    steps: pd.DataFrame
    arenas: Sequence[Arena]
    step: float  # px

    def __len__(self) -> int:
        return len(self.steps)

    def part(self, rows: np.ndarray) -> "Situations":
        return Situations(self.steps[rows], self.arenas, self.step)

    @cached_property
    def halves(self) -> list["Situations"]:
        """Alternate blocks."""
        return [self.part(self.steps["block"].to_numpy() % 2 == parity) for parity in (0, 1)]

    @cached_property
    def sensed(self) -> tuple[np.ndarray, np.ndarray]:
        """The distance (px) and the angle (radians) to the closest wall."""
        return self.steps["wall_distance"].to_numpy(), self.steps["wall_angle"].to_numpy()

    @cached_property
    def choices(self) -> Choices:
        return choices_of(self.steps, self.arenas, self.steps["arena"].to_numpy())

    @cached_property
    def options(self) -> np.ndarray:
        """(turns, choices + 1): each of `TURNS`, and then the turn taken."""
        return np.column_stack([np.tile(TURNS, (len(self), 1)), self.steps["turn"]]).astype(np.float32)

    @cached_property
    def landings(self) -> csr_array:
        """Reads a table where each of the `options` would land."""
        x, y, heading, length = self.steps[["x", "y", "heading", "length"]].to_numpy().T[..., None]
        parts = [
            landings(self.arenas[number], x[rows] + 1j * y[rows], heading[rows] + self.options[rows], length[rows])[0]
            for number, rows in self.steps.groupby("arena").indices.items()
        ]
        return vstack(parts, format="csr")

    def through_landings(self, slopes: np.ndarray, table: np.ndarray) -> np.ndarray:
        """For each turn, the sum over its `options` of their `slopes` times the table's columns where they land."""
        read = self.landings
        parts = (
            (read.data.reshape(-1, 4) * slopes.reshape(-1, 1)).ravel(),
            read.indices,
            read.indptr[:: slopes.shape[1]],
        )
        return csr_array(parts, shape=(len(self), len(table))) @ table
