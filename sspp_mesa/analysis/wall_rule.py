"""An animal's rule, by the likelihood of `choices`: equation 2.1, and the smallest net that does as well as any.

A path is cut into steps wherever they happen to fall, so a turn that the wall forced is spread over the steps on
either side of it, where no likelihood expects it. Rules are therefore fitted to `clear_turns`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sspp_mesa.analysis.animals import half_width, in_time, replicates
from sspp_mesa.analysis.choices import Body, Choices, choices_of, likelihood
from sspp_mesa.analysis.fits import FishRule, Net, fit_nets, refitted
from sspp_mesa.analysis.tables import REACH, STATE
from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.geometry.arenas import Arena
from sspp_mesa.geometry.finding import closest_wall

LEAST_TO_FIT = 200  # clear turns
AHEAD, MARGIN = 2.0, 0.3  # steps
_LEAST_IN_RANGE = 30  # of those turns, within the rule's length of the wall
_MOST_FITTED = 20_000
_USUAL_LENGTH = FishRule().length
# One over the variance of a weak normal prior on each of `_Fit`'s values. With no strength, only it sets the length.
_PRECISION = np.array([1, 4, 0.1, 0.1, *[0.25] * 9])
_CUTTING = 0.1  # the share by which cutting a path into steps can bias a strength, which widens its interval
_SETTLED = 0.05  # nats
_LAST = ["last_distance", "last_angle", "last_turn"]


def clear_turns(steps: pd.DataFrame, arenas: Sequence[Arena], step: float) -> pd.DataFrame:
    """The turns at which contact with the wall is neither under way nor just over, each with the turn before it.

    The animal is 0.3 steps clear of the wall, as it would be two steps straight on, and at its last turn no wall was
    within two steps straight on. `step` is in px, and `arenas` follow the categories of `recording`.
    """
    place, heading = steps["recording"].cat.codes.to_numpy(), steps["heading"].to_numpy()
    x, y = (
        steps["x"].to_numpy() + AHEAD * step * np.cos(heading),
        steps["y"].to_numpy() + AHEAD * step * np.sin(heading),
    )
    room = np.empty(len(steps))
    for number, rows in pd.Series(place).groupby(place).indices.items():
        room[rows] = closest_wall(arenas[number], x[rows], y[rows])[0]
    clear = np.minimum(room, steps["wall_distance"].to_numpy()) > MARGIN * step
    rows = np.flatnonzero(clear[1:] & (room[:-1] > 0) & (np.diff(steps["piece"]) == 0)) + 1
    last = {name: steps[own].to_numpy()[rows - 1] for name, own in zip(_LAST, [*STATE, "turn"], strict=True)}
    return steps.iloc[rows].assign(**last)


@dataclass(frozen=True)
class WallRule:
    """mean turn = equation 2.1 + `bias` + `persistence` × sin(the last turn − equation 2.1 there). In radians."""

    fish: FishRule
    interval: tuple[float, float]  # 95%, of the strength
    bias: float  # to the left, everywhere
    persistence: float
    body: Body
    turns: int  # that it was fitted to

    def carried(self, turns: pd.DataFrame) -> np.ndarray:
        """The part of each of the `clear_turns` that is carried over from the last."""
        distance, angle, turn = turns[_LAST].to_numpy().T
        return self.persistence * np.sin(turn - self.fish.predict(distance, angle))


def fit_wall_rule(
    turns: pd.DataFrame, arenas: Sequence[Arena], step: float, length: float | None = None
) -> WallRule | None:
    """Equation 2.1 for `clear_turns`, or None if they are too few to bound its strength.

    Its length is over one `step` (px), since no shorter one shows in the steps, and is fitted unless given.
    """
    if len(turns) < LEAST_TO_FIT:
        return None
    turns = _thinned(turns)
    fit = _Fit(turns, _choices(turns, arenas), step, length)
    values, slopes, curvature = fit.maximum()
    pulls = np.linalg.solve(curvature, np.eye(len(values))[0]) @ slopes  # each turn's, on the strength
    fish = fit.fish(values)
    half = max(half_width(np.bincount(unit, pulls - pulls.mean())) for unit in replicates(turns))
    half += _CUTTING * abs(fish.strength)
    if not half < np.pi or np.count_nonzero(turns["wall_distance"] < fish.length) < _LEAST_IN_RANGE:
        return None
    interval = (fish.strength - half, fish.strength + half)
    return WallRule(fish, interval, float(values[2]), float(values[3]), Body(values[4:]), len(turns))


class _Fit:
    """The values are the strength, the log of the length's excess over a step, bias, persistence, and a `Body`'s."""

    def __init__(self, turns: pd.DataFrame, choices: Choices, step: float, length: float | None) -> None:
        self.choices, self.step = choices, step
        self.distance = turns[["wall_distance", "last_distance"]].to_numpy().T
        self.side, self.last = np.sin(turns[["wall_angle", "last_angle"]].to_numpy().T), turns["last_turn"].to_numpy()
        excess = max(_USUAL_LENGTH - step, step / 2) if length is None else length - step
        self.guess = np.array([0, np.log(excess), 0, 0, *Body.guess(choices.turn).values])
        self.precision = _PRECISION.copy()
        if length is not None:
            self.precision[1] = 1e9

    def fish(self, values: np.ndarray) -> FishRule:
        return FishRule(float(values[0]), float(self.step + np.exp(values[1])))

    def maximum(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The best values, each turn's slopes there, and the curvature, by damped scoring (Berndt et al. 1974)."""
        values, damping = self.guess, 0.01
        height, slopes, curvature = self._at(values)
        for _ in range(60):
            uphill = slopes.sum(axis=1) - self.precision * (values - self.guess)
            move = np.linalg.solve(curvature + damping * np.diag(curvature.diagonal()), uphill)
            if move @ uphill < _SETTLED:
                break
            tried = values + move / max(1, np.abs(move).max())
            if (found := self._at(tried))[0] > height:
                values, (height, slopes, curvature), damping = tried, found, damping / 3
            else:
                damping = max(5 * damping, 0.01)
        return values, slopes, curvature

    def _at(self, values: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        fish, (bias, persistence) = self.fish(values), values[2:4]
        far = (self.distance / fish.length) ** 2
        shape = self.side * np.exp(-np.minimum(far, 40))  # now, and at the last turn
        left_over = self.last - fish.strength * shape[1]
        carried, undone = np.sin(left_over), persistence * np.cos(left_over)
        each = likelihood(self.choices, Body(values[4:]), fish.strength * shape[0] + bias + persistence * carried)
        stretch = shape * far * (2 * fish.strength * (1 - self.step / fish.length))
        along = np.array(
            [shape[0] - undone * shape[1], stretch[0] - undone * stretch[1], np.ones_like(carried), carried]
        )
        slopes = np.vstack([along * each.along_mean, each.along_body])
        height = each.log.sum() - self.precision @ (values - self.guess) ** 2 / 2
        return height, slopes, slopes @ slopes.T + np.diag(self.precision)


@dataclass(frozen=True)
class HeldOutFits:
    """Equation 2.1 for all the turns, and how it and nets compare on one block in three, which they did not see."""

    rule: WallRule
    table: pd.DataFrame  # a row a model: `gain_nats` a turn over a constant turn, the `se_nats` of its gap to the best
    nets: list[Net]
    hidden: int  # of the smallest sufficient net; 0 if one constant turn does as well

    @property
    def fish(self) -> FishRule:
        return self.rule.fish


def held_out_fits(turns: pd.DataFrame, arenas: Sequence[Arena], step: float, most: int = 6) -> HeldOutFits | None:
    """Equation 2.1, and nets of 1 to `most` hidden neurons, for `clear_turns`. None if they are too few.

    All share equation 2.1's body and persistence. A model is sufficient if its held-out likelihood is within two
    standard errors of the best net's.
    """
    turns = _thinned(turns)
    if (rule := fit_wall_rule(turns, arenas, step)) is None:
        return None
    block = in_time(turns).argsort() * max(int(np.sqrt(len(turns)) / 2), 30) // len(turns)
    seen, unseen = turns[block % 3 != 2], turns[block % 3 == 2]
    choices = _choices(seen, arenas)
    values = (fit := _Fit(seen, choices, step, None)).maximum()[0]
    first = replace(rule, fish=fit.fish(values), bias=values[2], persistence=values[3], body=Body(values[4:]))
    distance, angle = seen[STATE].to_numpy().T
    carried = first.carried(seen)

    def aimed_at(mean: np.ndarray) -> pd.DataFrame:
        """Turns whose least squares are a scoring step of the likelihood, from this mean."""
        slope = likelihood(choices, first.body, mean + carried).along_mean
        turn = mean + np.clip(slope / max(np.mean(slope**2), 1e-9), -2, 2)
        return pd.DataFrame({"wall_distance": distance, "wall_angle": angle, "turn": turn})

    constant, nets = (
        first.bias,
        fit_nets(aimed_at(first.fish.predict(distance, angle) + first.bias), most, REACH, restarts=2),
    )
    for _ in range(2):
        constant = aimed_at(np.full(len(seen), constant))["turn"].mean()
    nets = [refitted(net, aimed_at(net.predict(distance, angle))) for net in nets]
    models: dict[str, tuple[int, Callable]] = {"constant turn": (1, lambda *_: constant)}
    models |= {f"net of {net.hidden}": (len(net.genome), net.predict) for net in nets}
    models["equation 2.1"] = (3, lambda *state: first.fish.predict(*state) + first.bias)
    means = [predict(*unseen[STATE].to_numpy().T) + first.carried(unseen) for _, predict in models.values()]
    table = _judged(means, _choices(unseen, arenas), first.body, block[block % 3 == 2] // 3)
    table.insert(0, "model", list(models))
    table.insert(1, "parameters", [count for count, _ in models.values()])
    return HeldOutFits(rule, table, nets, int(table["sufficient"].argmax()))


def _judged(means: list[np.ndarray], choices: Choices, body: Body, block: np.ndarray) -> pd.DataFrame:
    """The first model is the constant turn, and the last is not a net."""
    logs = np.array([np.bincount(block, likelihood(choices, body, mean).log) for mean in means]) / len(block)
    gaps = logs[logs[:-1].sum(axis=1).argmax()] - logs
    se = gaps.std(axis=1, ddof=1) * np.sqrt(gaps.shape[1])
    errors = np.array([np.sum(wrapped(choices.turn - mean) ** 2) for mean in means])
    return pd.DataFrame(
        {
            "gain_nats": (logs - logs[0]).sum(axis=1),
            "se_nats": se,
            "r_squared": 1 - errors / max(errors[0], 1e-12),
            "sufficient": gaps.sum(axis=1) <= 2 * se + 0.0005,
        }
    )


def _choices(turns: pd.DataFrame, arenas: Sequence[Arena]) -> Choices:
    return choices_of(turns, arenas, turns["recording"].cat.codes.to_numpy())


def _thinned(turns: pd.DataFrame) -> pd.DataFrame:
    """Evenly spaced runs of a long record, since more would hardly narrow an interval."""
    every = -(-len(turns) // _MOST_FITTED)
    return turns if every < 2 else turns[np.arange(len(turns)) // 20 % every == 0]
