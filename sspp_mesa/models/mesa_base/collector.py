"""Mesa's DataCollector, for models whose agents differ, come and go, and are pickled."""

from collections.abc import Hashable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import pandas as pd
from mesa import DataCollector

from sspp_mesa.errors import InputError

Reporters = Mapping[str, Any] | None


class Collector(DataCollector):
    """It records an attribute of each living agent for each of `columns`, the model's `totals`, and users' own."""

    def __init__(
        self,
        columns: Mapping[str, str],
        agent_reporters: Reporters,
        totals: dict[str, Any],
        model_reporters: Reporters,
        attrs: dict[Hashable, Any],
    ) -> None:
        own = {name: _Reporter.of(name, reporter) for name, reporter in _checked(agent_reporters).items()}
        super().__init__(
            totals | dict(_checked(model_reporters)), {name: attrgetter(path) for name, path in columns.items()} | own
        )
        self._attributes = [own[name].attribute if name in own else columns[name] for name in self.agent_reporters]
        self._attrs = attrs
        self._latest: list[tuple[Any, ...]] = []  # the rows of the last step that was collected
        self._latest_step = -1

    def get_agent_vars_dataframe(self) -> pd.DataFrame:
        frame = super().get_agent_vars_dataframe() if any(self._agent_records.values()) else self._no_rows()
        frame.attrs = dict(self._attrs)
        return frame

    def collect(self, model: Any) -> None:
        moves = model.take_moves()
        if model.steps == self._latest_step + 1:
            self._amend(moves)
        super().collect(model)
        model.newcomers.clear()
        self._latest, self._latest_step = self._agent_records[next(reversed(self._agent_records))], model.steps
        self._amend(model.undecided())

    def catch_up(self, agents: Iterable[Any]) -> None:
        """Give agents that were added since the last collection their row in it, before they first move."""
        self._latest += self._rows(self._latest_step, agents)

    def _amend(self, values: Mapping[int, Mapping[str, float]]) -> None:
        """Change some attributes of some agents, by their `unique_id`, in the latest rows."""
        for at, (step, agent, *row) in enumerate(self._latest if values else ()):
            if agent in values:
                row[: len(self._attributes)] = map(values[agent].get, self._attributes, row)
                self._latest[at] = step, agent, *row

    def _record_agents(self, model: Any) -> list[tuple[Any, ...]]:
        return self._rows(model.steps, model.living)

    def _rows(self, step: int, agents: Iterable[Any]) -> list[tuple[Any, ...]]:
        reporters = self.agent_reporters.values()
        return [(step, agent.unique_id, *[report(agent) for report in reporters]) for agent in agents]

    def _no_rows(self) -> pd.DataFrame:
        index = pd.MultiIndex.from_arrays([[], []], names=["Step", "AgentID"])
        return pd.DataFrame(index=index, columns=list(self.agent_reporters), dtype=float)


@dataclass(frozen=True)
class _Reporter:
    """One of the user's. Mesa's own wrappers cannot be pickled, and record a list or a set without copying it."""

    attribute: str = ""  # an agent that lacks it, being of another class, records None
    function: Any = None
    arguments: tuple[Any, ...] = ()

    @classmethod
    def of(cls, name: str, given: Any) -> "_Reporter":
        match given:
            case str():
                return cls(given)
            case [function, [*arguments]] if callable(function):
                return cls("", function, tuple(arguments))
        if not callable(given):
            raise InputError(f'The reporter "{name}" should be an attribute\'s name or a function, not {given!r:.60}.')
        return cls("", given)

    def __call__(self, agent: Any) -> Any:
        value = getattr(agent, self.attribute, None) if self.attribute else self.function(agent, *self.arguments)
        return value if isinstance(value, int | float | str | None) else deepcopy(value)


def _checked(reporters: Reporters) -> Mapping[str, Any]:
    if not isinstance(reporters, Mapping | None):
        raise InputError(f'Reporters go in a dict, such as {{"energy": "energy"}}, and this is {reporters!r:.60}.')
    return reporters or {}
