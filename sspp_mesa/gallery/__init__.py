"""Evolved genomes that ship with the package, and the genome file: a genome with the settings that made it."""

import json
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np

from sspp_mesa.errors import InputError, suggest
from sspp_mesa.numerics.arrays import LARGEST_GENE

LARGEST_FILE = 1_000_000


@dataclass(frozen=True)
class Champion:
    """A genome, and where it came from."""

    settings: dict[str, Any]  # of its experiment, as plain data
    genome: np.ndarray  # float32, (genes,)
    trial: int | None = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        """It serves wherever a genome does."""
        return np.array(self.genome, dtype, copy=copy)

    def to_json(self) -> str:
        """The text of a genome file. Each gene has the fewest digits that give the same float32."""
        genes = [float(str(gene)) for gene in np.asarray(self.genome, np.float32)]
        return json.dumps({"experiment": self.settings, "trial": self.trial, "genome": genes}, indent=1) + "\n"

    @classmethod
    def from_json(cls, data: bytes | str, source: str) -> "Champion":
        """Read a genome file's content. `source` names it in errors. The settings are not checked here."""
        if len(data) > LARGEST_FILE:
            raise InputError(f"{source} is over {LARGEST_FILE // 1_000_000} MB, so it is not a genome file.")
        try:
            content = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{source} is not a genome file: it is not valid JSON ({error}).") from None
        content = content if isinstance(content, dict) else {"genome": content}
        genes, settings, trial = content.get("genome"), content.get("experiment", {}), content.get("trial")
        if not (isinstance(genes, list) and genes and all(map(_is_gene, genes))):
            raise InputError(f'{source} is not a genome file: "genome" should list numbers within ±{LARGEST_GENE:g}.')
        if not isinstance(settings, dict):
            raise InputError(f'{source} is not a genome file: "experiment" should be a table of settings.')
        return cls(settings, np.array(genes, np.float32), trial if isinstance(trial, int) else None)


def _is_gene(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= LARGEST_GENE


def names(model: str | None = None) -> list[str]:
    """The shipped champions, of one model or of all."""
    found = sorted(file.name.removesuffix(".json") for file in files(__name__).iterdir() if file.name.endswith(".json"))
    return [name for name in found if model is None or load(name).settings["model"] == model]


def load(name: str) -> Champion:
    """A shipped champion."""
    if name not in names():
        raise InputError(f'the gallery has no "{name[:60]}". {suggest(name[:60], names())}')
    return Champion.from_json((files(__name__) / f"{name}.json").read_bytes(), name)
