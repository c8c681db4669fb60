"""One recording: a file, and what the file does not say about it."""

import math
from dataclasses import dataclass
from os import PathLike

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError, suggest
from sspp_mesa.tracks.formats.columns import SECONDS, listed
from sspp_mesa.tracks.tanks import parse_arena


@dataclass(frozen=True)
class Recording:
    """A row of a study's sheet. Whatever is None is left to the file, or to the options for all recordings."""

    file: str | PathLike[str] | pd.DataFrame
    treatment: str | None = None
    arena: str | None = None  # as `--arena` takes it
    arena_cm: float | None = None  # across the arena, the shorter way
    fps: float | None = None
    start: float | None = None  # seconds from the file's first row
    end: float | None = None
    group: str | None = None  # the tank: recordings that share it are one replicate
    individual: str | None = None  # only this animal of the file
    name: str | None = None  # the file, as the sheet writes it
    encoding: str | None = None  # of the file's text

    def __post_init__(self) -> None:
        if self.arena is not None:
            parse_arena(self.arena)
        for name in ("arena_cm", "fps", "end"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(f"{name} cannot be {value:g}. Give a number above 0.")
        if not 0 <= (self.start or 0) < (self.end or math.inf):
            raise InputError(f"start cannot be {self.start:g}. Give seconds from 0, and before the end.")

    def select(self, tracks: pd.DataFrame, time_unit: str | None = None) -> pd.DataFrame:
        """The positions of this recording, with their `seconds` since its start wherever those can be known."""
        notes = list(tracks.attrs.get("notes", []))
        if self.individual is not None:
            names = tracks["individual"].astype(str)
            if not (own := names == self.individual).any():
                raise InputError(f'it has no animal "{self.individual}". It has {listed(list(names.unique()))}.')
            tracks = tracks[own]
        seconds = self._seconds(tracks, time_unit, notes)
        if self.start is not None or self.end is not None:
            if seconds is None:
                raise InputError("start and end are in seconds, but it has no times. Give its fps.")
            inside = (seconds >= (self.start or 0) - 1e-9) & (seconds < (self.end or math.inf) - 1e-9)
            if not inside.any():
                raise InputError(f"it has no positions from start to end. It lasts {seconds.max():.5g} s.")
            if self.end is not None and seconds.max() < self.end - 0.05 * (self.end - (self.start or 0)):
                notes.append(f"It stops at {seconds.max():.5g} s, before its end of {self.end:g} s.")
            tracks, seconds = tracks[inside], seconds[inside] - (self.start or 0)
        tracks = tracks.copy(deep=False) if seconds is None else tracks.assign(seconds=seconds)
        tracks.attrs = tracks.attrs | {"notes": notes}
        return tracks

    def _seconds(self, tracks: pd.DataFrame, time_unit: str | None, notes: list[str]) -> np.ndarray | None:
        def since_first(clock: str) -> np.ndarray:
            return tracks[clock].to_numpy(float) - tracks.attrs.get("first", {}).get(clock, tracks[clock].min())

        if self.fps is not None:
            return since_first("frame") / self.fps
        if "time" not in tracks:
            return None
        time = since_first("time")
        waits = np.diff(time)[np.diff(pd.factorize(tracks["individual"])[0]) == 0]
        if not np.isfinite(time).all() or (waits < 0).any() or not waits.any():
            notes.append("Its times are missing in places, or do not rise with its frames, and are ignored. Give fps.")
            return None
        if time_unit is not None and time_unit not in SECONDS:
            raise InputError(f'"{time_unit}" is not a unit of time. {suggest(time_unit, SECONDS)}')
        unit = SECONDS[time_unit] if time_unit else tracks.attrs.get("seconds")
        if unit is None and (wait := np.median(waits)) >= 1:
            notes.append(f"Times are taken as seconds, {wait:g} between positions. If not, give --time-unit or fps.")
        return time * (unit or 1)
