"""Each animal's measures in real units: over its whole recording, and in bins of time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from sspp_mesa.analysis.activity import activity_rows
from sspp_mesa.analysis.animals import LEAST
from sspp_mesa.errors import InputError
from sspp_mesa.tracks import limits
from sspp_mesa.tracks.cleaning import individual_rows
from sspp_mesa.tracks.loading import Recordings
from sspp_mesa.tracks.scenes import Scene
from sspp_mesa.tracks.tanks import NEAR_WALL, RADIUS

STILL = 0.02  # R a second
_MOST_BINS = 2_000_000  # over all animals


@dataclass(frozen=True)
class Units:
    """Centimetres and seconds if any recording has them. One that lacks them then has empty cells."""

    length: str  # "cm" or "file_units"
    time: str  # "s" or "frame"

    @property
    def times(self) -> str:
        return "s" if self.time == "s" else "frames"

    @property
    def compared(self) -> dict[str, str]:
        """The columns by which treatments are compared, with their titles."""
        length = self.length.replace("_", " ")
        return {
            f"distance_{self.length}": f"Distance ({length})",
            f"speed_{self.length}_per_{self.time}": f"Speed ({length}/{self.time})",
            "still_share": "Share of time still",
            "near_wall_share": "Share of time near the wall",
            "turn_away_deg": "Turn away from the wall (°)",
            "strength_deg": "Equation 2.1's strength (°)",
            "polarisation": "Polarisation",
        }

    def measured_in(self, table: pd.DataFrame) -> dict[str, str]:
        """Those of `compared` that the table has any value of."""
        return {name: title for name, title in self.compared.items() if name in table and table[name].notna().any()}


@dataclass(frozen=True)
class Activity:
    animals: pd.DataFrame  # a row an animal, as in `Recordings.animals`
    bins: pd.DataFrame  # a row for each bin in which an animal was seen; `animal` is its row in `animals`
    units: Units
    bin_width: float
    still: float | None  # the speed under which an animal is still; None with no seconds

    def bins_of(self, scene: Scene, rows: slice, frames: np.ndarray) -> np.ndarray:
        """The number of the bin that holds each of these frames, for the animal in those rows of the scene."""
        clock = _clock(scene, self.units.time == "s")[rows]
        return _bin(np.interp(frames, scene.tracks["frame"].to_numpy()[rows], clock), self.bin_width)


def check_options(bin_width: float | None, still: float | None) -> None:
    for name, value in (("A bin's width", bin_width), ("The speed of a still animal", still)):
        if value is not None and not 0 < value < np.inf:
            raise InputError(f"{name} cannot be {value:g}. Give a number above 0.")


def measure_activity(
    recordings: Recordings, steps: list[float | None], bin_width: float | None = None, still: float | None = None
) -> Activity:
    """`steps` has each scene's step, as a share of R or None for kicks. By default there are about ten bins."""
    scenes, scales = recordings.scenes, recordings.animals.groupby("scene")["cm_per_unit"].first().to_numpy()
    timed = any("seconds" in scene.tracks for scene in scenes)
    units = Units("cm" if np.isfinite(scales).any() else "file_units", "s" if timed else "frame")
    scales = scales if units.length == "cm" else np.ones(len(scenes))
    clocks = [_clock(scene, timed) for scene in scenes]
    longest = max(np.nan_to_num(clock.max()) for clock in clocks)
    width = bin_width or _round_width(longest)
    bins = int(longest / width) + 1
    limits.check(bins * len(recordings.animals), _MOST_BINS, "bins in all", "Give a longer --bin.")
    if timed and still is None:
        still = float(f"{STILL * np.nanmedian(scales * [scene.tank.radius for scene in scenes]):.2g}")
    parts, before = [], 0
    for scene, clock, scale, step in zip(scenes, clocks, scales, steps, strict=True):
        sizes = [rows.stop - rows.start for rows in individual_rows(scene.tracks)]
        animal = np.arange(before, before := before + len(sizes)).repeat(sizes)
        rows = _rows(scene, clock, scale, still if timed else None, step)
        parts.append(rows.groupby(animal * bins + _bin(clock, width).clip(max=bins - 1)).sum(min_count=1))
    sums = pd.concat(parts)
    animal, number = np.divmod(sums.index.to_numpy(), bins)
    when = {f"start_{units.times}": number * width, f"end_{units.times}": (number + 1) * width}
    binned = pd.DataFrame({"animal": animal, "bin": number} | when).join(_measures(sums.reset_index(drop=True), units))
    whole = _measures(sums.groupby(animal).sum(min_count=1), units)
    return Activity(whole, binned[sums["time"].to_numpy() > 0], units, width, still if timed else None)


def _clock(scene: Scene, timed: bool) -> np.ndarray:
    if not timed:
        return scene.tracks["frame"].to_numpy(float) - scene.tracks["frame"].min()
    return scene.tracks["seconds"].to_numpy() if "seconds" in scene.tracks else np.full(len(scene.tracks), np.nan)


def _bin(clock: np.ndarray, width: float) -> np.ndarray:
    return (np.nan_to_num(clock) / width + 1e-9).astype(int)


def _round_width(longest: float) -> float:
    """Whole minutes, for a recording of over ten."""
    unit = 60 if longest > 590 else 1
    ticks = MaxNLocator(15, steps=[1, 2, 5, 10]).tick_values(0, max(longest / unit * 0.99, 1e-6))
    return float(f"{(ticks[1] - ticks[0]) * unit:.3g}")


def _rows(scene: Scene, clock: np.ndarray, scale: float, still: float | None, step: float | None) -> pd.DataFrame:
    """`activity_rows`, with the turns away from the wall that were made at each."""
    path = (scene.tracks["x"].to_numpy(float) + 1j * scene.tracks["y"].to_numpy(float)) * np.nan_to_num(scale)
    near = (scene.depth < NEAR_WALL) * (1.0 if scene.has_wall else np.nan)
    known = np.isfinite(scale) and np.isfinite(clock[0])
    rows = activity_rows(path, np.nan_to_num(clock), scene.trail.starts, near, still if known else None)
    rows["distance"] *= 1 if np.isfinite(scale) else np.nan
    rows[["time", "time_near"]] *= 1 if np.isfinite(clock[0]) else np.nan
    turns = scene.sensed(scene.trail.steps(step))
    turns = turns[turns["wall_distance"] < NEAR_WALL * RADIUS]
    at, away = turns["at"].to_numpy(np.int64), turns["turn"] * np.sign(turns["wall_angle"])
    weights = {"turns": None, "sines": np.sin(away), "cosines": np.cos(away)}
    return rows.assign(**{name: np.bincount(at, weight, len(rows)) for name, weight in weights.items()})


def _measures(sums: pd.DataFrame, units: Units) -> pd.DataFrame:
    distance, speed, still, near, turn, *_ = units.compared
    time = sums["time"].where(sums["time"] > 0)
    return pd.DataFrame(
        {
            "positions": sums["positions"].astype(int),
            f"tracked_{units.times}": sums["time"],
            distance: sums["distance"],
            speed: sums["distance"] / time,
            f"still_{units.times}": sums["time_still"],
            still: sums["time_still"] / time,
            f"near_wall_{units.times}": sums["time_near"],
            near: sums["near"] / sums["positions"],
            turn: np.degrees(np.arctan2(sums["sines"], sums["cosines"])).where(sums["turns"] >= LEAST),
            "turns_near_wall": sums["turns"].astype(int),
        }
    )
