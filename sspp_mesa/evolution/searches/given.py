"""Genomes that a search starts from, when they come from outside any run."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from sspp_mesa.numerics.arrays import LARGEST_GENE, finite_array


class Content(NamedTuple):
    genomes: np.ndarray | Path  # float32, (count, genes); or the file in which a run keeps them
    settings: Mapping[str, Any]  # of the experiment that made them; empty for a bare array


class GivenGenomes(BaseModel):
    """Stands for the genomes in an experiment. Only this record is stored with the settings, and not the genes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    checksum: str = Field(pattern="^[0-9a-f]{16}$")
    count: int = Field(ge=1)
    source: str = ""  # the file that they were read from. The same genes from another are the same start.
    _content: Content | None = PrivateAttr(None)

    @classmethod
    def of(cls, genomes: Any, settings: Mapping[str, Any] | None = None, source: str = "") -> Self:
        """The record of one genome or many, which holds its own copy of them."""
        array = finite_array(genomes, "genomes")
        if array.ndim not in (1, 2) or not array.size or np.abs(array).max() > LARGEST_GENE:
            raise ValueError(f"it should be a path, or an array (agents, genes) of numbers within ±{LARGEST_GENE:g}")
        array = np.array(array, np.float32, order="C", ndmin=2)
        return cls(checksum=checksum_of(array), count=len(array), source=source).holding(Content(array, settings or {}))

    @property
    def content(self) -> Content | None:
        """None if the record was read from settings alone."""
        return self._content

    def holding(self, content: Content | None) -> Self:
        copy = self.model_copy()
        copy._content = content
        return copy

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GivenGenomes) and self.checksum == other.checksum

    def __hash__(self) -> int:
        return hash(self.checksum)

    def __str__(self) -> str:
        source = f" from {self.source}" if self.source else ""
        return f"<{self.count:,} genome{'s' * (self.count != 1)}{source}, checksum {self.checksum[:8]}>"


def checksum_of(genomes: np.ndarray) -> str:
    return hashlib.sha256(repr(genomes.shape).encode() + genomes.astype("<f4").tobytes()).hexdigest()[:16]
