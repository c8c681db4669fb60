"""An animal's rule, by the likelihood of `choices`: equation 2.1, and the smallest net that does as well as any.

A path is cut into steps wherever they happen to fall, so a turn that the wall forced is spread over the steps on
either side of it, where no likelihood expects it. Rules are therefore fitted to `clear_turns`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.polynomial.polynomial import polyfit, polyval
from scipy.special import expit

from sspp_mesa.analysis.animals import half_width, in_time, replicates
from sspp_mesa.analysis.choices import Body, Choices, choices_of, likelihood
from sspp_mesa.analysis.fits import FishRule, Net, fit_nets, refitted
from sspp_mesa.analysis.maximising import Maximum, maximise
from sspp_mesa.analysis.tables import REACH, STATE, individuals
from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.geometry.arenas import Arena
from sspp_mesa.geometry.finding import closest_wall

LEAST_TO_FIT = 100  # clear turns
AHEAD, MARGIN = 2.0, 0.3  # steps
_VEER = 0.85  # the quantile of an animal's turns towards a nearby wall that must not bring it into contact
_LEAST_IN_RANGE = 30  # turns near the wall, for a strength or a veer
_MOST_FITTED = 20_000
_USUAL_LENGTH = FishRule().length
# One over the variance of a weak normal prior on each of `_Fit`'s values. With no strength, only it sets the length.
_PRECISION = np.array([0.25, 2, 0.5, 0.1, 0.1, *[0.25] * 9])
_RULE = 5  # of those values, before the body's
_Z = 1.96
_LAST = ["last_distance", "last_angle", "last_turn"]


def clear_turns(steps: pd.DataFrame, arenas: Sequence[Arena], step: float) -> pd.DataFrame:
    """The turns at which contact with the wall is neither likely nor just over, each with the turn before it.

    Here and at its last turn, the animal has two steps of room, both straight on and if it veers towards the wall as
    it often does. The turn before that had room straight on, or a sharp forced turn would leak into the last, from
    which this one is predicted. The animal is also 0.3 steps clear, as it would be two steps straight on. Where the
    turn led is not asked, as that would select by the outcome.

    `step` is in px, and `arenas` follow the categories of `recording`.
    """
    x, y, heading, turn, angle = (steps[name].to_numpy() for name in ("x", "y", "heading", "turn", "wall_angle"))
    distance, place = steps["wall_distance"].to_numpy() / step, steps["recording"].cat.codes.to_numpy()
    close = np.flatnonzero(distance < AHEAD + MARGIN)
    in_arena = {number: close[rows] for number, rows in pd.Series(close).groupby(place[close]).indices.items()}

    def room(towards: np.ndarray) -> np.ndarray:
        """In steps, after two steps that way. Far from the wall it is only known to be enough."""
        found = distance.copy()
        for number, rows in in_arena.items():
            ahead = x[rows] + 1j * y[rows] + AHEAD * step * np.exp(1j * towards[rows])
            found[rows] = closest_wall(arenas[number], ahead.real, ahead.imag)[0] / step
        return found

    straight = room(heading)
    unforced = (straight > MARGIN) & (distance > 1) & (distance < AHEAD + 1)
    veer = _veers(-np.sign(angle) * turn, unforced, individuals(steps)[0])
    free = np.minimum(straight, room(heading - np.clip(angle, -veer, veer))) > 0
    clear = free & (np.minimum(straight, distance) > MARGIN)
    piece = steps["piece"].to_numpy()
    rows = np.flatnonzero(clear[2:] & free[1:-1] & (straight[:-2] > 0) & (piece[2:] == piece[:-2])) + 2
    last = {name: steps[own].to_numpy()[rows - 1] for name, own in zip(_LAST, [*STATE, "turn"], strict=True)}
    return steps.iloc[rows].assign(**last)


def _veers(wallwards: np.ndarray, counted: np.ndarray, who: np.ndarray) -> np.ndarray:
    """For each row, the turn towards the wall that its animal seldom exceeds in the `counted` rows. At least 0.

    An animal with few of them takes the whole group's, or its turns would select themselves.
    """
    turns, count = pd.Series(wallwards[counted].clip(0)), np.bincount(who, counted)
    own = turns.groupby(who[counted]).quantile(_VEER).reindex(range(len(count)))
    return np.nan_to_num(np.where(count < _LEAST_IN_RANGE, turns.quantile(_VEER), own))[who]


@dataclass(frozen=True)
class WallRule:
    """mean turn = equation 2.1 + `bias` + `persistence` × sin(the last turn − equation 2.1 there). In radians."""

    fish: FishRule
    lead: float  # the share of a turn already made when the wall is sensed: 0 if it turns at a stroke, ½ if smoothly
    bias: float  # to the left, everywhere
    persistence: float
    body: Body
    turns: int  # that it was fitted to
    interval: tuple[float, float] = (np.nan, np.nan)  # 95%, of the strength

    def sensed(self, distance: np.ndarray, angle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The state that equation 2.1 answers, from that at the end of a step."""
        return distance, angle + self.lead * self.fish.predict(distance, angle)

    def carried(self, turns: pd.DataFrame) -> np.ndarray:
        """The part of each of the `clear_turns` that is carried over from the last."""
        distance, angle, turn = turns[_LAST].to_numpy().T
        return self.persistence * np.sin(turn - self.fish.predict(*self.sensed(distance, angle)))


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
    rule = fit.rule(best := fit.maximum())
    # To refuse a fit for its short length would keep only the weaker strengths.
    if np.count_nonzero(turns["wall_distance"] < max(rule.fish.length, _USUAL_LENGTH)) < _LEAST_IN_RANGE:
        return None
    # The likelihood takes turns to be independent. So its interval is stretched as far as whole `replicates` demand.
    pulls = np.linalg.inv(best.curvature)[0] @ best.slopes  # each turn's, on the strength
    pulls -= pulls.mean()
    half = max(half_width(np.bincount(unit, pulls)) for unit in replicates(turns))
    stretch = half / (_Z * np.linalg.norm(pulls) + 1e-12)
    low, high = rule.fish.strength + max(stretch, 1) * (fit.profile(best) - rule.fish.strength)
    return replace(rule, interval=(float(low), float(high))) if high - low < 2 * np.pi else None


class _Fit:
    """The values: the strength, the log of the length's excess over a step, the logit of twice the lead, the bias, the
    persistence, and a `Body`'s.
    """

    def __init__(self, turns: pd.DataFrame, choices: Choices, step: float, length: float | None) -> None:
        self.choices, self.step, self.last = choices, step, turns["last_turn"].to_numpy()
        self.distance = turns[["wall_distance", "last_distance"]].to_numpy(np.float32).T.copy()
        self.angle = turns[["wall_angle", "last_angle"]].to_numpy(np.float32).T.copy()
        self.side = np.sin(self.angle)
        excess = max(_USUAL_LENGTH - step, step / 2) if length is None else length - step
        self.guess = np.array([0, np.log(excess), 0, 0, 0, *Body.guess(choices.turn).values])
        self.precision = _PRECISION.copy()
        if length is not None:
            self.precision[1] = 1e9

    def maximum(self) -> Maximum:
        return maximise(self._scores, self.guess, self.guess, np.diag(self.precision))

    def rule(self, best: Maximum) -> WallRule:
        strength, length, lead, bias, persistence = self._natural(best.values)
        return WallRule(FishRule(strength, length), lead, bias, persistence, Body(best.values[_RULE:]), len(self.last))

    def profile(self, best: Maximum) -> np.ndarray:
        """The ends of the strength's 95% profile likelihood interval.

        No clear turn is at the wall, so a greater strength with a shorter length fits nearly as well, and the interval
        is lopsided. The length is held at seven values in turn, and at each, one scoring step refits the rest.
        """
        values, guess, precision = best.values[:_RULE], self.guess[:_RULE], self.precision[:_RULE]
        mean, along = self._mean(values)
        weight = np.mean(best.slopes[3] ** 2) + 1e-9  # the slope along the bias is that along the mean
        target = mean + best.slopes[3] / weight
        spread = np.sqrt(np.linalg.inv(best.curvature)[1, 1])
        free, offsets, found = np.arange(_RULE) != 1, np.linspace(-3, 3, 7), []
        for offset in offsets:
            held = values + ~free * offset * spread
            mean, along = self._mean(held)
            covariance = np.linalg.inv(weight * along[free] @ along[free].T + np.diag(precision[free]))
            uphill = (weight * along @ (target - mean) - precision * (held - guess))[free]
            move = covariance @ uphill
            deviance = weight * np.sum((target - mean) ** 2) + precision @ (held - guess) ** 2 - move @ uphill
            found.append([held[0] + move[0], np.log(covariance[0, 0]) / 2, deviance])
        strength, log_error, deviance = polyval(np.linspace(-3, 3, 121), polyfit(offsets, found, 6))
        spare = _Z**2 - (deviance - deviance.min())
        strength, half = strength[spare > 0], np.sqrt(spare[spare > 0]) * np.exp(log_error[spare > 0])
        return np.array([min(strength - half), max(strength + half)])

    def _natural(self, values: np.ndarray) -> list[float]:
        """The strength, length, lead, bias and persistence."""
        return np.array([values[0], self.step + np.exp(values[1]), expit(values[2]) / 2, *values[3:_RULE]]).tolist()

    def _mean(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each turn's mean, as `WallRule` has it, and its slopes along the rule's values."""
        strength, length, lead, bias, persistence = self._natural(values)
        far = (self.distance / length) ** 2  # now, and at the last turn
        fading = np.exp(-np.minimum(far, 20))
        most = strength * fading
        sensed = self.angle + lead * most * self.side
        side, swing = np.sin(sensed), most * np.cos(sensed) * self.side
        along_most = side + lead * swing
        stretch = 2 * (1 - self.step / length) * far * most
        along = np.array([fading * along_most, stretch * along_most, lead * (1 - 2 * lead) * most * swing])
        left_over = self.last - most[1] * side[1]
        carried, undone = np.sin(left_over), persistence * np.cos(left_over)
        mean = most[0] * side[0] + bias + persistence * carried
        return mean, np.vstack([along[:, 0] - undone * along[:, 1], np.ones_like(carried), carried])

    def _scores(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean, along = self._mean(values)
        each = likelihood(self.choices, Body(values[_RULE:]), mean)
        return each.log, np.vstack([along * each.along_mean, each.along_body])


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
    first = (fit := _Fit(seen, choices, step, None)).rule(fit.maximum())
    distance, angle = seen[STATE].to_numpy().T
    carried = first.carried(seen)

    def aimed_at(mean: np.ndarray) -> pd.DataFrame:
        """Turns whose least squares are a scoring step of the likelihood, from this mean."""
        slope = likelihood(choices, first.body, mean + carried).along_mean
        turn = mean + np.clip(slope / max(np.mean(slope**2), 1e-9), -2, 2)
        return pd.DataFrame({"wall_distance": distance, "wall_angle": angle, "turn": turn})

    def equation(distance: np.ndarray, angle: np.ndarray) -> np.ndarray:
        return first.fish.predict(*first.sensed(distance, angle)) + first.bias

    constant, nets = first.bias, fit_nets(aimed_at(equation(distance, angle)), most, REACH, restarts=2)
    for _ in range(2):
        constant = aimed_at(np.full(len(seen), constant))["turn"].mean()
    nets = [refitted(net, aimed_at(net.predict(distance, angle))) for net in nets]
    models: dict[str, tuple[int, Callable]] = {"constant turn": (1, lambda *_: constant)}
    models |= {f"net of {net.hidden}": (len(net.genome), net.predict) for net in nets}
    models["equation 2.1"] = (4, equation)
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
