"""The animals of one arena, brought to the frame that simulated agents give."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import shapely

from sspp_mesa.errors import InputError
from sspp_mesa.geometry.angles import wrapped
from sspp_mesa.tracks.cleaning import in_order, individual_rows, piece_starts
from sspp_mesa.tracks.fitting import fit_tank, separate_arenas
from sspp_mesa.tracks.steps import Cuts, along, cut_chords, cut_kicks, turns
from sspp_mesa.tracks.tanks import RADIUS, Tank, parse_arena

SHORTEST_STEP, LONGEST_STEP = 0.005, 1.0  # shares of R
# A fitted wall is believed if the path comes within _EDGE × R of that share of it, for that share of its own length.
_EDGE, _LEAST_VISITED, _LEAST_ALONG = 0.1, 0.75, 0.04


@dataclass(frozen=True)
class Trail:
    """Unbroken pieces of path in a tank, in model px with y up."""

    x: np.ndarray
    y: np.ndarray
    starts: np.ndarray  # each piece's first row
    tank: Tank
    y_down: bool = False  # of the tank's own measures

    def steps(self, step: float | None) -> pd.DataFrame:
        """`turns` between steps of `step` × R, or between kicks if None, with what an agent would sense there.

        `wall_distance` is in px, and 0 outside the tank. `wall_angle` is positive with the wall on the right.
        """
        cuts = self._kicks if step is None else cut_chords(self.x, self.y, self.starts, step * RADIUS)
        steps = turns(self.x, self.y, cuts)
        distance, normal = self.tank.closest_wall(steps["x"].to_numpy(), steps["y"].to_numpy(), self.y_down)
        return steps.assign(wall_distance=distance.clip(0), wall_angle=wrapped(steps["heading"].to_numpy() - normal))

    @cached_property
    def _kicks(self) -> Cuts:
        return cut_kicks(self.x, self.y, self.starts, SHORTEST_STEP * RADIUS)


@dataclass(frozen=True)
class Scene:
    """Animals that share an arena."""

    name: str
    tracks: pd.DataFrame  # in the file's units
    tank: Tank
    y_down: bool

    @cached_property
    def trail(self) -> Trail:
        x, y = self.tank.to_model(self.tracks["x"].to_numpy(float), self.tracks["y"].to_numpy(float), self.y_down)
        return Trail(x, y, piece_starts(self.tracks), self.tank, self.y_down)

    @cached_property
    def wall_distance(self) -> np.ndarray:
        """Of each position, as a share of R; negative outside."""
        return self.tank.closest_wall(self.trail.x, self.trail.y, self.y_down)[0] / RADIUS

    @property
    def depth(self) -> np.ndarray:
        """`wall_distance`, for shares of time. In an ellipse it is a share of the radius in that direction.

        An ellipse is often a round tank seen at a slant, and its outer band is then the circle's: 36% of the floor.
        """
        if self.tank.shape != "ellipse":
            return self.wall_distance
        across, up = self.tank.in_model(self.y_down).measures[:2]
        return 1 - np.hypot(self.trail.x / across - 1, self.trail.y / up - 1)

    @cached_property
    def has_wall(self) -> bool:
        """Whether the wall was given, or the path shows one. Any path has an outline, but only a wall is run along.

        A home range thins out towards its edge, and a short path touches its outline in only a few places.
        """
        if self.tank.source != "fitted":
            return True
        moves = np.hypot(np.diff(self.trail.x, prepend=0), np.diff(self.trail.y, prepend=0))
        moves[self.trail.starts] = 0
        along_it = moves[np.abs(self.wall_distance) < _EDGE].sum()
        return bool(self._visited >= _LEAST_VISITED and along_it > _LEAST_ALONG * moves.sum())

    @cached_property
    def _visited(self) -> float:
        """The share of 24 equal lengths of the wall that the path comes close to."""
        wall, close = self.tank.in_model(self.y_down).outline.exterior, np.flatnonzero(self.wall_distance < _EDGE)
        hull = (self.tank.shape, self.tank.source) == ("polygon", "fitted")  # which touches any path all round, once
        visited = set(range(24))
        for rows in np.split(close, [np.searchsorted(close, len(self.tracks) / 2)] if hull else []):
            spots = pd.unique((self.trail.x[rows] / 10).round() + 1j * (self.trail.y[rows] / 10).round()) * 10
            around = shapely.line_locate_point(wall, shapely.points(spots.real, spots.imag), normalized=True)
            visited &= set((around * 24).astype(int) % 24)
        return len(visited) / 24

    @cached_property
    def description(self) -> dict[str, Any]:
        """The arena, shares of positions, and the share of the wall that they came within 0.1 R of."""
        distance, known = self.depth, 1 if self.has_wall else np.nan
        return {
            "recording": self.name,
            "arena": str(self.tank),
            "source": self.tank.source,
            "has_wall": self.has_wall,
            "radius_file_units": self.tank.radius,
            "share_outside": np.mean(distance < -1e-6) * known,
            "share_within_0.1R": np.mean(distance < 0.1) * known,
            "share_within_0.2R": np.mean(distance < 0.2) * known,
            "share_of_wall_visited": self._visited,
        }

    @property
    def gaps(self) -> int:
        """How often an animal was lost and found again."""
        return len(self.trail.starts) - self.tracks["individual"].nunique()

    def trails(self) -> Iterator[tuple[str, Trail]]:
        """Each individual's name and path."""
        whole = self.trail
        for rows in individual_rows(self.tracks):
            starts = whole.starts[slice(*np.searchsorted(whole.starts, [rows.start, rows.stop]))] - rows.start
            name = str(self.tracks["individual"].iloc[rows.start])
            yield name, Trail(whole.x[rows], whole.y[rows], starts, self.tank, self.y_down)

    def steps(self, step: float | None) -> pd.DataFrame:
        """`Trail.steps`, with each vertex's `individual` and (fractional) `frame`, as `sensed`."""
        steps = self.trail.steps(step)
        at = steps.pop("at").to_numpy()
        steps.insert(0, "individual", self.tracks["individual"].array.take(at.astype(np.int64)))
        steps.insert(1, "frame", along(self.tracks["frame"].to_numpy(), at))
        return self.sensed(steps)

    def sensed(self, steps: pd.DataFrame) -> pd.DataFrame:
        """Steps of one of its trails, with no distance or angle to a wall that it does not have."""
        return steps if self.has_wall else steps.assign(wall_distance=np.nan, wall_angle=np.nan)


def check_step(step: float | str) -> float | None:
    """A step as a share of R, or None for "kicks"."""
    if str(step).lower() == "kicks":
        return None
    share = pd.to_numeric(str(step), errors="coerce")
    if not SHORTEST_STEP <= share <= LONGEST_STEP:
        raise InputError(
            f'the step cannot be "{step}". Give a share of the arena\'s radius, from {SHORTEST_STEP} to '
            f'{LONGEST_STEP:g}, or "kicks".'
        )
    return float(share)


def step_share(scenes: list[Scene], step: float | None) -> float:
    """The step that agents are compared at, as a share of R. For kicks it is their median length."""
    if step is not None:
        return step
    lengths = np.concatenate([scene.trail.steps(None)["length"] for scene in scenes])
    if not len(lengths):
        raise InputError("No kicks were found: speed never dips between bursts. Give a fixed --step, such as 0.1.")
    return float(np.clip(np.round(np.median(lengths) / RADIUS, 3), SHORTEST_STEP, LONGEST_STEP))


def find_scenes(tracks: pd.DataFrame, name: str, arena: str = "auto", y_down: bool | None = None) -> list[Scene]:
    """A scene for each arena in the tracks. `arena` is as `--arena` takes it; `y_down` is by default the format's.

    Of several fitted arenas, those whose animals hardly moved are left out: their fit would be to the jitter.
    """
    asked = parse_arena(arena)
    y_down = tracks.attrs.get("y_down", True) if y_down is None else y_down
    border = np.array(tracks.attrs.get("border", []))
    tracks = in_order(tracks)
    if tracks.empty:
        raise InputError(f"{name}: it has no positions.")
    if "arena" in tracks:
        parts = list(tracks.groupby("arena", observed=True, sort=False))
    elif isinstance(asked, str) and (apart := separate_arenas(tracks)).any():
        parts = list(tracks.groupby(apart + 1))
    else:
        parts = [("", tracks)]
    scenes, refusal = [], "none of its positions has an arena."
    for label, part in parts:
        title = name if len(parts) == 1 else f"{name}, arena {str(label).removeprefix('Arena ')}"
        try:
            scenes.append(Scene(title, part, _tank(asked, part, border if len(parts) == 1 else border[:0]), y_down))
        except InputError as error:
            refusal = str(error)
    if not scenes:
        raise InputError(f"{name}: {refusal}")
    usual = np.quantile([scene.tank.radius for scene in scenes], 0.75, method="higher")
    return [_checked(scene) for scene in scenes if scene.tank.radius > usual / 4]


def _tank(asked: Tank | str, tracks: pd.DataFrame, border: np.ndarray) -> Tank:
    if isinstance(asked, Tank):
        return asked
    if len(border) > 3:
        return replace(fit_tank(border[:, 0], border[:, 1], asked), source="file")
    return fit_tank(tracks["x"].to_numpy(float), tracks["y"].to_numpy(float), asked)


def _checked(scene: Scene) -> Scene:
    if (outside := np.mean(scene.wall_distance < -0.1)) > 0.4:
        x, y = scene.tracks["x"], scene.tracks["y"]
        raise InputError(
            f'{scene.name}: {outside:.0%} of its positions are well outside the arena "{scene.tank}". They span x from '
            f"{x.min():.5g} to {x.max():.5g} and y from {y.min():.5g} to {y.max():.5g}: use the same units."
        )
    return scene
