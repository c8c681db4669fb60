"""The CUDA back end: one round to each GPU thread."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.settings import shown
from sspp_mesa.models.user_code import UserCode
from sspp_mesa.models.wall.kernels.stages import build_stages
from sspp_mesa.models.wall.kernels.state import Variant, read_world, rows_of, word_and_bit
from sspp_mesa.models.wall.problem import WallProblem
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import F

_CPU_ONLY = (  # unless at their defaults
    *("arena", "wall", "angle_input", "variable_speed", "sense_range", "senses"),
    *("turn_noise", "sense_noise", "variable_noise", "mirror", "memory", "place_values"),
)
_TIMES_A_CORE = 64  # how much more than a core even a laptop's GPU plays in the same time
_MOST_AGENTS = 2**17  # in one launch, which bounds each trial's buffers


class GpuWallProblem(WallProblem):
    """The paper's model, scored on the GPU. A generation goes in one piece, as it takes 20,000 agents to fill one."""

    def __init__(self, experiment: WallExperiment) -> None:
        self.check(experiment)
        super().__init__(experiment)
        self.least_batch = self.most_batch = min(self.most_batch * _TIMES_A_CORE, _MOST_AGENTS)

    @classmethod
    def check(cls, experiment: WallExperiment) -> None:
        """Refuse an experiment that the GPU does not cover. This needs no GPU."""
        if names := cpu_only_settings(experiment):
            changes = " or ".join(f"{name} = {shown(getattr(experiment, name))}" for name in names)
            raise InputError(f'backend = "cuda" covers the paper\'s own model, and not {changes}. Use backend = "cpu".')

    def kernel(self) -> Callable[..., None]:
        run = _rounds_kernel(self.variant, grid_words(self.experiment))
        return lambda genomes, starts, world, _count_cells, tallies: run(genomes, starts, world, tallies)


def cpu_only_settings(experiment: WallExperiment) -> list[str]:
    """The names of those settings of an experiment that the GPU does not cover."""
    names = [name for name in _CPU_ONLY if getattr(experiment, name) != WallExperiment.model_fields[name].default]
    return names + (["objective"] if isinstance(experiment.objective, UserCode) else [])


def grid_words(experiment: WallExperiment) -> int:
    """The length of a visited grid as a bit set. It is a power of two, so that most arenas share a kernel."""
    columns, rows = experiment.geometry.grid
    return 1 << int(columns * rows // 32).bit_length()


def build_round(variant: Variant) -> Compiled:
    """One whole round. With a single lane every row is a constant index, so the state lives in registers."""
    place, look, sense, decide, _, move, score, _, tally = build_stages(variant, 1)
    _, life = rows_of(1)

    @scalar
    def play(
        agent: int,
        number: int,
        s: np.ndarray,
        visited: np.ndarray,
        genomes: np.ndarray,
        starts: np.ndarray,
        packed: np.ndarray,
        tallies: np.ndarray,
    ) -> None:
        world = read_world(packed, 0)
        place(world, s, 0, genomes[agent], starts[agent, number])
        look(world, s)
        cells = F(0)
        while s[life.live] > 0:
            cells += _visit(visited, s[life.cell])
            sense(world, s)
            decide(world, s)
            move(world, s)
            score(world, s)
        if s[life.scored] > 0:  # it lived to the last step
            cells += _visit(visited, s[life.cell])
        tally(world, s, 0, cells, tallies[agent, number])

    return play


@scalar
def _visit(visited: np.ndarray, cell: float) -> float:
    """Mark a cell, and return 1 if it is new."""
    word, bit = word_and_bit(cell)
    if visited[word] & bit:
        return F(0)
    visited[word] |= bit
    return F(1)


@lru_cache(maxsize=256)
def _rounds_kernel(variant: Variant, words: int) -> Callable[..., None]:
    from sspp_mesa.numerics.gpu import gpu_kernel  # an optional extra

    return gpu_kernel(build_round(variant), variant.rows, words, variant)
