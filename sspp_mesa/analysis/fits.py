"""Fitting a rule: with the fish's equation, or with nets of each size, which measures its cognitive difficulty.

Samples are a frame of `wall_distance`, `wall_angle` and `turn`, on a grid or scattered, weighted by `count` if there
is one. Errors are taken the short way round the circle. `reach`, the greatest distance from a wall, is by default
that of the samples' arena.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy  # its parts load on first use

from sspp_mesa import gallery
from sspp_mesa.analysis.condensing import Samples, in_cells, in_fitted_cells
from sspp_mesa.analysis.geometry import reach_of
from sspp_mesa.analysis.rules import RULE_BINS
from sspp_mesa.analysis.tables import REACH, STATE, Bins, complete, state_grid
from sspp_mesa.brains.fitting.descent import Descent, forward
from sspp_mesa.brains.fitting.search import best_genomes
from sspp_mesa.errors import InputError, suggest
from sspp_mesa.evolution.blas import one_blas_thread
from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.models.wall.settings import WallExperiment

SUFFICIENT = 0.9  # the R² at which a net is said to reproduce a rule
_PAPERS_TURN = WallExperiment.model_fields["max_turn"].default
_FISH_BINS = (20, 36)
_SEARCH_BINS, _SEARCH_CELLS = (10, 18), 330
_ANGLE_INPUTS = {
    "front": lambda angle: [angle / (2 * np.pi) % 1],
    "behind": lambda angle: [(angle / (2 * np.pi) + 0.5) % 1],
    "sincos": lambda angle: [(np.sin(angle) + 1) / 2, (np.cos(angle) + 1) / 2],
}


@dataclass(frozen=True)
class FishRule:
    """Equation 2.1 of the paper: turn = strength × sin(angle) × exp(−(distance / length)²)."""

    strength: float = 1.0  # radians; positive turns away from the wall
    length: float = 0.24 * REACH  # px
    reach: float = REACH  # px, of the arena that it was fitted in

    def predict(self, distance: Any, angle: Any) -> np.ndarray:
        """The turn, in radians, positive to the left."""
        return self.strength * np.sin(angle) * np.exp(-((np.asarray(distance) / self.length) ** 2))

    def rule(self, reach: float | None = None, bins: Bins = RULE_BINS) -> pd.DataFrame:
        """The rule on a grid."""
        return _on_grid(self, self.reach if reach is None else reach, bins)


@dataclass(frozen=True)
class Net:
    """A fitted brain. `genome` runs in the wall model, under these settings and with a clearance of `reach`."""

    genome: np.ndarray
    hidden: int
    reach: float = REACH
    angle_input: str = "front"
    max_turn: float = _PAPERS_TURN

    def predict(self, distance: Any, angle: Any) -> np.ndarray:
        """The turn, in radians, positive to the left."""
        distance, angle = np.broadcast_arrays(distance, angle)
        inputs = _inputs(distance.ravel(), angle.ravel(), self.reach, self.angle_input)
        return forward(self.genome[None], inputs, self.max_turn)[1].reshape(distance.shape)

    def rule(self, bins: Bins = RULE_BINS) -> pd.DataFrame:
        """The rule on a grid."""
        return _on_grid(self, self.reach, bins)


def r_squared(fit: FishRule | Net, samples: pd.DataFrame) -> float:
    """The share of the turns' variance that the fit explains: at most 1, and NaN if the turns do not vary."""
    distance, angle, turn, weight = _samples(samples)
    variance = weight @ wrapped(turn - np.angle(weight @ np.exp(1j * turn))) ** 2
    error = weight @ wrapped(turn - fit.predict(distance, angle)) ** 2
    return float(1 - error / variance) if variance > 1e-12 else np.nan


def fit_fish_rule(samples: pd.DataFrame, reach: float | None = None) -> FishRule:
    """The strength and length of equation 2.1 that fit best. The length is held to 0.01 to 10 times `reach`."""
    reach = reach_of(samples, reach)
    distance, angle, turn, weight = in_cells(_samples(samples), reach, _FISH_BINS)

    def errors(values: np.ndarray) -> np.ndarray:
        return np.sqrt(weight) * wrapped(FishRule(values[0], values[1] * reach).predict(distance, angle) - turn)

    bounds = ([-2 * np.pi, 0.01], [2 * np.pi, 10])
    fits = [scipy.optimize.least_squares(errors, [0, length], bounds=bounds) for length in (0.1, 0.5)]
    best = min(fits, key=lambda fit: fit.cost)
    return FishRule(float(best.x[0]), float(best.x[1] * reach), reach)


def fit_nets(
    samples: pd.DataFrame,
    most: int = 6,
    reach: float | None = None,
    angle_input: str = "front",
    restarts: int = 10,
    seed: int = 0,
    max_turn: float = _PAPERS_TURN,
) -> list[Net]:
    """The best net found with 1, 2, ... `most` hidden neurons, by Levenberg-Marquardt.

    Each size starts at least `restarts` times at random, and from the best nets of the sizes on either side of it.
    """
    if angle_input not in _ANGLE_INPUTS:
        raise InputError(f'unknown angle_input "{angle_input}". {suggest(str(angle_input), _ANGLE_INPUTS)}')
    if not (1 <= most <= 32 and restarts >= 1):
        raise InputError(f"most = {most}, restarts = {restarts}: fit 1 to 32 hidden neurons, with at least one start.")
    reach = reach_of(samples, reach)
    many = in_cells(_samples(samples), reach, RULE_BINS)
    few = in_fitted_cells(many, reach, _SEARCH_BINS, _SEARCH_CELLS)
    max_turn = max(max_turn, 1e-9)
    rough, fine = (
        Descent(_inputs(s.distance, s.angle, reach, angle_input), s.turn, s.weight, max_turn) for s in (few, many)
    )
    with one_blas_thread():  # more are slower on matrices this small, and would round differently
        genomes = best_genomes(rough, fine, most, restarts, np.random.default_rng(seed))
    return [Net(genome, hidden, reach, angle_input, max_turn) for hidden, genome in enumerate(genomes, 1)]


def refitted(net: Net, samples: pd.DataFrame) -> Net:
    """The net after a short descent on samples that are much like those it was fitted to."""
    cells = in_cells(_samples(samples), net.reach, _FISH_BINS)
    inputs = _inputs(cells.distance, cells.angle, net.reach, net.angle_input)
    return replace(net, genome=Descent(inputs, cells.turn, cells.weight, net.max_turn).improve(net.genome[None], 10)[0])


def cognitive_difficulty(rule: pd.DataFrame | None = None, most: int = 6, **options: Any) -> pd.DataFrame:
    """A row for each number of `hidden` neurons: its `genes`, its fit's `r_squared`, and whether that is `sufficient`.

    Sufficient is an R² of at least 0.9. The default rule is the fish's. `options` are those of `fit_nets`.
    """
    rule = FishRule().rule() if rule is None else rule
    return judge_nets(fit_nets(rule, most, **options), rule)


def judge_nets(nets: list[Net], samples: pd.DataFrame) -> pd.DataFrame:
    """The table of `cognitive_difficulty`, for fitted nets on any samples, such as held-out ones."""
    rows = [{"hidden": net.hidden, "genes": len(net.genome), "r_squared": r_squared(net, samples)} for net in nets]
    return pd.DataFrame(rows).assign(sufficient=lambda table: table["r_squared"] >= SUFFICIENT)


def genes_of(nets: list[Net]) -> pd.DataFrame:
    """A row for each `gene` of each net, in the genome's order, with the net's `hidden` neurons."""
    return pd.DataFrame([{"hidden": net.hidden, "gene": gene} for net in nets for gene in net.genome])


def shipped_fish_nets() -> list[Net]:
    """`fit_nets` of the fish's rule, as `sspp paper` wrote them in fish_nets.csv, so that no report fits them again."""
    genes = pd.read_csv(Path(gallery.__file__).with_name("paper") / "fish_nets.csv").groupby("hidden")["gene"]
    return [Net(own.to_numpy(), hidden) for hidden, own in genes]


def _inputs(distance: np.ndarray, angle: np.ndarray, reach: float, angle_input: str) -> np.ndarray:
    return np.array([distance / reach, *_ANGLE_INPUTS[angle_input](angle)])


def _on_grid(fit: FishRule | Net, reach: float, bins: Bins) -> pd.DataFrame:
    grid = state_grid(reach, bins)
    return grid.assign(turn=fit.predict(*(grid[name].to_numpy() for name in STATE)))


def _samples(samples: pd.DataFrame) -> Samples:
    rows, columns = complete(samples, *STATE, "turn")
    weight = samples["count"].to_numpy(float)[rows] if "count" in samples else np.ones(len(columns[0]))
    if not weight.sum() > 0:
        raise InputError("There is no turn to fit: every row lacks its wall_distance, wall_angle or turn.")
    return Samples(*(values[weight > 0] for values in (*columns, weight / weight.sum())))
