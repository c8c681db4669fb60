"""The group model as the evolution loop sees it, and its fast path as users call it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from sspp_mesa.evolution.pool import Pool
from sspp_mesa.models.group.columns import columns_of
from sspp_mesa.models.group.kernels.lanes import LANES, Columns, lanes_for, lives_kernel
from sspp_mesa.models.group.kernels.state import SPOTS, spots_in, variant_of, world_of
from sspp_mesa.models.group.objectives import TALLIES, GroupRounds, score_rounds, scores_of
from sspp_mesa.models.group.settings import GroupExperiment
from sspp_mesa.models.group.starts import checked_groups, draw_starts
from sspp_mesa.models.problem import ModelProblem
from sspp_mesa.models.wall.columns import attrs_of
from sspp_mesa.models.wall.starts import kernel_starts, with_keys
from sspp_mesa.numerics.arrays import whole_number
from sspp_mesa.numerics.maths import TAU
from sspp_mesa.numerics.memory import require_memory
from sspp_mesa.numerics.noise import KEYS
from sspp_mesa.numerics.rows import pack

if TYPE_CHECKING:
    import pandas as pd

_NO_RECORD = np.empty((0, 0, 0, 0))


class Player:
    """Plays groups on the fast path. It needs no objective's code, so a stored run can be watched without it."""

    def __init__(self, experiment: GroupExperiment) -> None:
        self.experiment, self.variant, self.world = experiment, variant_of(experiment), pack(world_of(experiment))

    def __call__(
        self,
        genomes: np.ndarray,
        starts: np.ndarray,
        steps: int | None = None,
        every: int = 1,
        values: Any = _NO_RECORD,
    ) -> np.ndarray:
        """The tallies, (groups, agents, TALLIES), of checked genomes and starts that begin (groups, agents)."""
        experiment, (groups, agents, _) = self.experiment, starts.shape
        tallies = np.empty((groups, agents, TALLIES), np.float32)
        # Arrays from a cluster arrive read-only, which to Numba is another type to compile for.
        genomes, world = (np.require(array, np.float32, ["C", "W"]) for array in (genomes, self.world))
        lives = lives_kernel(self.variant, lanes_for(self.variant, groups, agents))
        starts, steps = kernel_starts(with_keys(experiment, starts)), experiment.max_steps if steps is None else steps
        lives(genomes, starts, world, spots_in(experiment.geometry), steps, every, tallies, values)
        return tallies

    def on_pool(self, genomes: np.ndarray, starts: np.ndarray, pool: Pool) -> np.ndarray:
        least = lanes_for(self.variant, *starts.shape[:2])
        batches = pool.map(self, genomes, starts, least=least, most=max(least, self.most_groups(starts.shape[1])))
        return np.concatenate(batches or [np.empty((0, starts.shape[1], TALLIES), np.float32)])

    def most_groups(self, agents: int) -> int:
        """As many as take about 0.1 s."""
        return int(1e8 / (agents * (4 + 0.3 * agents) * self.experiment.max_steps))


class GroupProblem(ModelProblem):
    """A genome's score is its mean over `rounds` groups: mixed ones, or groups of its clones."""

    def __init__(self, experiment: GroupExperiment) -> None:
        super().__init__(experiment)
        self.play, self.least_batch = Player(experiment), max(1, LANES // experiment.rounds)
        self.most_batch = max(self.least_batch, self.play.most_groups(experiment.group_size) // experiment.rounds)

    def draw_starts(self, rng: np.random.Generator, agents: int) -> np.ndarray:
        """(genomes, rounds, group_size, 3), which all genomes share."""
        starts = draw_starts(self.experiment, rng, self.experiment.rounds)
        return np.broadcast_to(starts, (agents, *starts.shape))

    def score(self, genomes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """As groups of clones."""
        return scores_of(self.experiment, self._as_clones(genomes, starts)).reshape(len(genomes), -1).mean(axis=1)

    def score_generation(self, genomes: np.ndarray, rng: np.random.Generator, pool: Pool) -> np.ndarray:
        if self.experiment.level == "group":
            return super().score_generation(genomes, rng, pool)
        members, starts = self.deal(rng)
        scores = scores_of(self.experiment, self.play.on_pool(genomes[members], starts, pool))
        own, scores = (each.reshape(self.experiment.rounds, -1)[:, : len(genomes)] for each in (members, scores))
        return np.bincount(own.ravel(), scores.ravel()) / self.experiment.rounds

    def deal(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each group's genomes by their numbers, (groups, group_size), and its starts, with their keys.

        In each round every genome has one place. A last group that is short is filled up from the first, for no score.
        """
        count, size = self.experiment.population, self.experiment.group_size
        places = np.arange(-(-count // size) * size) % count
        members = np.concatenate([rng.permutation(count)[places] for _ in range(self.experiment.rounds)])
        starts = rng.random((len(members), 4))
        starts[:, :2] = spots_in(self.experiment.geometry).take((starts[:, 0] * SPOTS).astype(int), axis=0)
        starts[:, 2], starts[:, 3] = (starts[:, 2] - 0.5) * TAU, np.floor(starts[:, 3] * KEYS)
        return members.reshape(-1, size), starts.reshape(-1, size, 4)

    def champion(self, genomes: np.ndarray, scores: np.ndarray, ties: Any) -> np.ndarray:
        """The mean genome. Who is caught is mostly luck, and so is the best single score."""
        return genomes.mean(axis=0, dtype=float).astype(np.float32)

    def final_champion(self, late: np.ndarray, rng: np.random.Generator, pool: Pool) -> np.ndarray:
        """The last. To pick the one whose clones do best would be to select groups."""
        return late[-1]

    def judge(self, genome: np.ndarray, rng: np.random.Generator, draws: int = 128) -> dict[str, np.ndarray]:
        starts = draw_starts(self.experiment, rng, draws)[None]
        rounds = score_rounds(self.experiment, self._as_clones(genome[None], starts))
        counts = {"catches": rounds.catches.mean(axis=1)} if self.experiment.hunter else {}
        return {"champion_score": rounds.score.mean(axis=1), **counts}

    def evaluate(self, genomes: Any, starts: Any, workers: int | None = None) -> GroupRounds:
        """Play groups whose genomes and starts begin (rounds, agents). The result's arrays are (agents, rounds)."""
        genomes, starts = checked_groups(self.experiment, genomes, starts)
        require_memory(250.0 * starts[..., 0].size, f"{starts[..., 0].size:,} lives", "Pass fewer at once.")
        with Pool(workers) as pool:
            return score_rounds(self.experiment, self.play.on_pool(genomes, starts, pool).swapaxes(0, 1))

    def _as_clones(self, genomes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        _, rounds, size, _ = starts.shape
        clones = genomes.repeat(rounds * size, axis=0).reshape(-1, size, self.genes)
        return self.play(clones, starts.reshape(-1, size, 3))


def record(
    experiment: GroupExperiment, genomes: Any, starts: Any, steps: int | None = None, every: int = 1
) -> "pd.DataFrame":
    """The frame that `GroupModel`'s DataCollector would give, indexed by Step and AgentID (from 1).

    `genomes` is (agents, genes), or one for all, and `starts` is (agents, 3). If either has a further axis in front,
    for several groups, then so has the index: `group`, from 0. `steps` may pass `max_steps`.
    """
    import pandas as pd  # slow to import, and evolving does not need it

    checked = checked_groups(experiment, genomes, starts)
    steps = whole_number("steps", experiment.max_steps if steps is None else steps, 0, 1_000_000)
    (groups, agents, _), kept = checked[1].shape, range(0, steps + 1, whole_number("every", every, 1))
    require_memory(200.0 * groups * agents * len(kept), "This record", "Record fewer groups or steps.")
    values = np.empty((len(Columns._fields), groups, len(kept), agents))
    Player(experiment)(*checked, kept[-1], kept.step, values)
    index = pd.MultiIndex.from_product([range(groups), kept, range(1, agents + 1)], names=["group", "Step", "AgentID"])
    columns = {name: values[Columns._fields.index(name)].ravel() for name in columns_of(experiment)}
    frame = pd.DataFrame(columns | {"contacts": columns["contacts"].astype(int)}, index, copy=False)
    frame = frame if max(np.ndim(genomes), np.ndim(starts)) == 3 else frame.droplevel("group")
    frame.attrs = attrs_of(experiment)
    return frame
