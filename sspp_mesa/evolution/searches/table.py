"""The table of searches. A new one also adds its settings to `Experiment`, and its name to the setting `search`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sspp_mesa.evolution.problem import Problem
from sspp_mesa.evolution.searches.cmaes import CmaSearch
from sspp_mesa.evolution.searches.genetic.search import GeneticSearch
from sspp_mesa.evolution.searches.protocol import Search

SEARCHES: dict[str, Callable[[Any, Problem, np.ndarray | None], Search]] = {
    "genetic": GeneticSearch,
    "cmaes": CmaSearch,
}
