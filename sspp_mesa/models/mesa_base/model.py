"""What every Mesa model has: its experiment, its seed, its agents' genomes, and the record."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar

import mesa
import numpy as np

from sspp_mesa.brains.protocol import Brain, checked_genomes
from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.models.mesa_base.agent import SmartAgent
from sspp_mesa.models.mesa_base.champions import champion_for
from sspp_mesa.models.mesa_base.collector import Collector
from sspp_mesa.models.mesa_base.space import Space
from sspp_mesa.models.settings import ModelExperiment
from sspp_mesa.numerics.arrays import whole_number

RANDOM = "random"


class SmartModel(mesa.Model):
    """A model of agents with genomes. Other Mesa agents may share it: they are stepped, but not recorded."""

    EXPERIMENT: ClassVar[type[ModelExperiment]]
    AGENT: ClassVar[type[SmartAgent]]
    USUAL: ClassVar[str]  # the preset whose champion serves where no other suits

    running: bool
    space: Space
    datacollector: Any

    def __init__(self, experiment: Any, genomes: Any, rng: Any, settings: dict[str, Any]) -> None:
        scenario = settings.pop("scenario", None)  # Mesa 3.5 passes one on Reset
        if "genome" in settings and genomes is not None:
            raise InputError("`genome` and `genomes` are the same argument. Give one.")
        genomes = settings.pop("genome", genomes)
        if settings.get("seed", 0) is None:  # as Mesa's tools pass it
            del settings["seed"]
        kind = self.EXPERIMENT
        is_name = isinstance(experiment, str)
        self._experiment = kind.from_preset(experiment, **settings) if is_name else kind.require(experiment)
        if settings and not is_name:
            self._experiment = self._experiment.replace(**settings)
        rng = self._experiment.seed if rng is None and "seed" in settings else rng
        if rng is None and scenario is not None:
            super().__init__(scenario=scenario)
        else:
            super().__init__(rng=_seed(rng))
        self.particles: list[Any] = []  # unlike `agents`, this keeps those that have been removed
        self.living: dict[Any, None] = {}
        self.newcomers: list[Any] = []  # those that have no row in the record yet
        self._born = 0
        self._genomes = self._checked(genomes)

    def __repr__(self) -> str:
        count = f"{len(self.living):,} of {len(self.particles):,} agents alive"
        state = "" if self.running else ", finished"
        return f"<{type(self).__name__} at step {self.steps:,}{state}: {count}, in {self.experiment!r}>"

    def __setattr__(self, name: str, value: Any) -> None:
        # A subclass may use these names for its own ends.
        kind: Any = type(self)
        if name in _own_settings(kind) and isinstance(value, int | float | str):
            raise InputError(f"{name} is a setting, which is fixed. Make a new model, with {name}={value!r:.60}.")
        super().__setattr__(name, value)

    @property
    def experiment(self) -> Any:
        """Its settings. They are fixed: to change one, make a new model."""
        return self._experiment

    @property
    def brain(self) -> Brain:
        return self._experiment.brain

    def default_genome(self) -> np.ndarray:
        """For an agent that is given none: the model's one genome, a random one if it asks so, or else a champion."""
        if isinstance(self._genomes, str):
            return self.rng.uniform(*self.brain.gene_range, self.brain.genes).astype(np.float32)
        if self._genomes is None:
            self._genomes = champion_for(self.experiment, self.USUAL)[None]
        if len(self._genomes) != 1:
            raise InputError("Each agent of this model has its own genome, so give this one a `genome` too.")
        return self._genomes[0]

    def register_agent(self, agent: Any) -> None:
        super().register_agent(agent)
        # Mesa 3.3 counts in a table of its own, which a copy of the model is not in, and which never lets a model go.
        getattr(mesa.Agent, "_ids", {}).pop(self, None)
        agent.unique_id = self._born = self._born + 1
        if isinstance(agent, SmartAgent):
            self.particles.append(agent)
            self.newcomers.append(agent)
            self.living[agent] = None
            self.running = self.steps < self.experiment.max_steps

    def deregister_agent(self, agent: Any) -> None:
        super().deregister_agent(agent)
        self.living.pop(agent, None)

    def take_moves(self) -> Mapping[int, Mapping[str, float]]:
        """For the record: what agents really did in this step, where their last row could not foresee it."""
        return {}

    def undecided(self) -> Mapping[int, Mapping[str, float]]:
        """For the record: NaN for what agents have yet to decide."""
        return {}

    def _count(self, starts: np.ndarray | None, asked: Any, default: int, most: int) -> int:
        """How many agents: as the genomes or the starts say, or else as `asked`."""
        arrays = {"genomes": self._genomes, "starts": starts}
        counts = {name: len(each) for name, each in arrays.items() if isinstance(each, np.ndarray) and len(each) != 1}
        counts |= {} if asked is None else {"n_agents": whole_number("n_agents", asked, 0, most)}
        if len(set(counts.values())) > 1:
            said = " and ".join(f"{count:,} by `{name}`" for name, count in counts.items())
            raise InputError(f"The number of agents is {said}. Make them match.")
        if (count := next(iter(counts.values()), default)) > most:
            raise InputError(f"{count:,} agents: the Mesa model takes up to {most:,}. For more, use sspp.record.")
        return count

    def _populate(self, agent_class: Any, starts: np.ndarray, collector: Collector) -> None:
        if not (isinstance(agent_class, type) and issubclass(agent_class, self.AGENT)):
            raise InputError(
                f"agent_class = {agent_class!r:.60}: it should be a subclass of sspp.{self.AGENT.__name__}."
            )
        has_own = isinstance(self._genomes, np.ndarray) and len(self._genomes) != 1
        for number, start in enumerate(starts):
            agent_class(self, self._genomes[number] if has_own else self.default_genome(), start)
        self.datacollector = collector
        collector.collect(self)

    def _catch_up(self) -> list[Any]:
        """Record where the agents that were added between steps begin, and return them."""
        added, self.newcomers = [agent for agent in self.newcomers if agent.alive], []
        if added and isinstance(self.datacollector, Collector):
            self.datacollector.catch_up(added)
        return added

    def _checked(self, genomes: Any) -> Any:
        if isinstance(genomes, str) and genomes != RANDOM:
            raise InputError(f'genomes = "{genomes[:60]}": pass {self.brain.genes} genes, or "{RANDOM}".')
        return genomes if isinstance(genomes, str | None) else checked_genomes(self.brain, genomes).copy()


@cache
def _own_settings(kind: Any) -> frozenset[str]:
    """Of one of the package's models, the settings that a user might take for attributes."""
    names = kind.EXPERIMENT.model_fields.keys() - Experiment.model_fields.keys() - set(dir(kind))
    return frozenset(names if kind.__module__.startswith("sspp_mesa.") else ())


def _seed(rng: Any) -> Any:
    try:
        np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(f"rng = {rng!r:.60}: it should be a whole number, 0 or more, or a NumPy generator.") from None
    return int(rng) if isinstance(rng, np.integer) else rng
