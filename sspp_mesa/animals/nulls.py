"""What the wall alone does to a walker with the animals' own turns, and whether the animals do more."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely

from sspp_mesa.analysis.animals import LEAST, NEAR, TOO_FEW
from sspp_mesa.analysis.choices import CONTACTS
from sspp_mesa.analysis.wall_rule import WallRule, clear_turns, fit_wall_rule
from sspp_mesa.tracks.scenes import Scene, Trail
from sspp_mesa.tracks.simulation import random_walks
from sspp_mesa.tracks.tanks import RADIUS, Tank

FOLLOWING = "following the wall at 0.1 R"
AVOIDS, DRAWN, NOT_SHOWN = "avoids the wall", "drawn to the wall", "none shown"
_WALKERS, _STEPS, _SETTLING = 160, 100, 30
_MOST_SHAPES = 4
_SLACK = 2.0  # degrees: the fit's bias for a walker unlike these, which a long track would show as an effect


def following_turn(tank: Tank, step: float) -> float:
    """Degrees a step, on average, of a mover that keeps 0.1 R from the outer wall: one whole turn in each lap."""
    return 360 * step * tank.radius / shapely.Polygon(tank.outline.exterior).buffer(-0.1 * tank.radius).length


def baselines(scenes: list[Scene], steps: pd.DataFrame, step: float, rule: WallRule | None) -> pd.DataFrame:
    """A row for a wall follower, and for a walker that senses nothing and does each of `CONTACTS` at the wall.

    Walkers are cut into steps and measured as the animals are: `turn_away_deg` is their mean turn near the wall, and
    `strength_deg` is equation 2.1's, at the animals' length. `step` is a share of R.
    """
    table = pd.DataFrame({"baseline": [FOLLOWING, *CONTACTS], "turn_away_deg": np.nan, "strength_deg": np.nan})
    tanks, shares = _shapes(scenes, steps)
    if not tanks:
        return table
    table.loc[0, "turn_away_deg"] = shares @ [following_turn(tank, step) for tank in tanks]
    if len(turns := _open_water_turns(steps)) < LEAST:
        return table
    arenas = [tank.model_arena for tank in tanks]
    for row, contact in enumerate(CONTACTS, 1):
        walked = _walked(tanks, shares, turns, step, contact)
        near = walked[walked["wall_distance"] < NEAR]
        if len(near) >= LEAST:
            away = np.exp(1j * near["turn"] * np.sign(near["wall_angle"])).sum()
            table.loc[row, "turn_away_deg"] = np.angle(away, deg=True)
        if rule:
            null = fit_wall_rule(clear_turns(walked, arenas, step * RADIUS), arenas, step * RADIUS, rule.fish.length)
            table.loc[row, "strength_deg"] = np.degrees(null.fish.strength) if null else np.nan
    return table


def wall_response(rule: WallRule | None, nulls: pd.DataFrame) -> str:
    """The verdict: whether the whole interval of the strength lies 2° beyond 0 and beyond all the `baselines`."""
    if rule is None:
        return TOO_FEW
    (low, high), strengths = np.degrees(rule.interval), [0, *nulls["strength_deg"].dropna()]
    return AVOIDS if low > max(strengths) + _SLACK else DRAWN if high < min(strengths) - _SLACK else NOT_SHOWN


def _shapes(scenes: list[Scene], steps: pd.DataFrame) -> tuple[list[Tank], np.ndarray]:
    """A tank in model px for each of the commonest shapes that have a wall, and its share of the turns."""
    alike: dict[tuple[str, float], list[tuple[int, Tank]]] = defaultdict(list)
    for scene, count in zip(scenes, steps["recording"].value_counts(sort=False), strict=True):
        if scene.has_wall:
            tank = scene.tank.in_model(scene.y_down)
            alike[tank.shape, round(4 * np.log(tank.outline.area))].append((count + 1, tank))
    kinds = [(sum(n for n, _ in own), max(own, key=lambda each: (each[0], str(each[1])))[1]) for own in alike.values()]
    kinds = sorted(kinds, key=lambda kind: (-kind[0], str(kind[1])))[:_MOST_SHAPES]
    counts = np.array([count for count, _ in kinds], float)
    return [tank for _, tank in kinds], counts / counts.sum()


def _open_water_turns(steps: pd.DataFrame) -> np.ndarray:
    """In their order, so that a walker keeps any habit of circling. Of a wall follower, the furthest quarter."""
    distance = steps["wall_distance"]
    return steps["turn"][distance >= min(1.5 * NEAR, distance.quantile(0.75))].to_numpy()


def _walked(tanks: Sequence[Tank], shares: np.ndarray, turns: np.ndarray, step: float, contact: str) -> pd.DataFrame:
    rng, parts = np.random.default_rng(0), []
    for number, (tank, share) in enumerate(zip(tanks, shares, strict=True)):
        walkers = np.ones(int(np.ceil(share * _WALKERS)))
        walks = random_walks(tank, step * RADIUS, walkers, _STEPS, rng, contact=contact, turns=turns)[:, _SETTLING:]
        # An animal's steps do not begin where it chose its turns, so neither do these.
        walks[:, 0] += rng.random(len(walks)) * (walks[:, 1] - walks[:, 0])
        cut = Trail(walks.real.ravel(), walks.imag.ravel(), np.arange(0, walks.size, walks.shape[1]), tank).steps(step)
        parts.append(cut.assign(recording=number, frame=cut["at"], piece=cut["piece"] + number * _WALKERS))
    walked = pd.concat(parts, ignore_index=True)
    return walked.assign(recording=pd.Categorical(walked["recording"], range(len(tanks))))
