"""The genetic algorithm's own settings."""

from typing import Any, Literal, Self

from pydantic import model_validator

from sspp_mesa.evolution.settings import ABOVE_ZERO, UNSET, Settings, setting

_GENETIC: dict[str, Any] = {"search": "genetic"}


class GeneticSettings(Settings):
    sampling: Literal["hypercube", "uniform"] = setting(
        "hypercube", "How the first generation is drawn", needs=_GENETIC | {"start_from": UNSET}
    )
    selection: Literal["roulette", "literal", "rank", "tournament"] = setting(
        "roulette", "How parents are chosen", needs=_GENETIC
    )
    tournament_size: int = setting(
        3, "Rivals in each tournament", "agents", _GENETIC | {"selection": "tournament"}, ge=1, le=1000
    )
    elites: int = setting(0, "Best genomes copied unchanged", "agents", _GENETIC, ge=0, le=100_000_000)
    crossover_rate: float = setting(0.0, "Chance that a child has two parents", needs=_GENETIC, ge=0, le=1)
    mutation_rate: float = setting(0.33, "Chance of a small mutation", "per gene", _GENETIC, ge=0, le=1)
    mutation_size: float = setting(
        0.5, "Standard deviation of a small mutation", needs=_GENETIC | {"mutation_rate": ABOVE_ZERO}, ge=0, le=1000
    )
    large_mutation_rate: float = setting(0.01, "Chance of a large mutation", "per gene", _GENETIC, ge=0, le=1)
    large_mutation_size: float = setting(
        5.0,
        "Standard deviation of a large mutation",
        needs=_GENETIC | {"large_mutation_rate": ABOVE_ZERO},
        ge=0,
        le=1000,
    )

    @model_validator(mode="after")
    def _elites_fit(self) -> Self:
        if self.elites > self.population:
            raise ValueError(f"elites = {self.elites} is more than population = {self.population}")
        return self
