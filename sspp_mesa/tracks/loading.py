"""Several files, read, cleaned and placed in their arenas."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import shapely

from sspp_mesa.errors import InputError
from sspp_mesa.tracks import smoothing
from sspp_mesa.tracks.cleaning import clean_tracks, individual_rows
from sspp_mesa.tracks.formats.arrays import TREX_SUFFIX
from sspp_mesa.tracks.formats.clocks import by_frame
from sspp_mesa.tracks.formats.positions import NoPositions, join
from sspp_mesa.tracks.reading import read_tracks
from sspp_mesa.tracks.recording import Recording
from sspp_mesa.tracks.scenes import Scene, find_scenes
from sspp_mesa.tracks.tanks import Tank

Source: TypeAlias = str | PathLike[str] | pd.DataFrame | Recording


@dataclass(frozen=True)
class Recordings:
    scenes: list[Scene]
    files: pd.DataFrame  # a row a file: its format, the axis assumed, and the positions kept and dropped
    # A row an animal, in the scenes' order: `scene`, `individual`, `file`, `treatment`, `group` and `cm_per_unit`.
    animals: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)  # what was assumed or skipped


@dataclass(frozen=True)
class _Part:
    """A recording that has been read."""

    recording: Recording
    name: str
    tracks: pd.DataFrame


def load_recordings(
    sources: Source | Sequence[Source] | Recordings,
    arena: str = "auto",
    y_down: bool | None = None,
    clean: bool = True,
    min_likelihood: float | None = None,
    max_jump: float | None = None,
    *,
    arena_cm: float | None = None,
    fps: float | None = None,
    start: float | None = None,
    end: float | None = None,
    time_unit: str | None = None,
    together: bool = False,
    fill_gaps: int = 0,
    smooth: int = 1,
    **columns: Any,
) -> Recordings:
    """`sources` are files, frames like those of `read_tracks`, to which `columns` go, or the rows of a sheet.

    `arena`, `arena_cm`, `fps`, `start` and `end` serve each that has none of its own. Each is a recording by itself,
    unless it is TRex's file for one animal of a video, or shares a sheet's group, or all were filmed `together`.
    """
    if isinstance(sources, Recordings):
        return sources
    shared = Recording("", None, arena, arena_cm, fps, start, end, encoding=columns.pop("encoding", None))
    listed = [sources] if isinstance(sources, str | PathLike | pd.DataFrame | Recording) else sources
    recordings = [_filled_in(each, shared) for each in listed]
    scenes: list[Scene] = []
    files, animals = [], []
    notes: dict[str, list[str]] = defaultdict(list)  # the files that each is about
    parts = _read(recordings, partial(read_tracks, **columns), notes)
    for name, video in _videos(list(parts), together).items():
        recording = video[0].recording
        try:
            tracks = recording.select(_joined(video), time_unit)
            if tracks.empty:
                raise InputError("it has no positions.")
            if clean:
                tracks = clean_tracks(tracks, min_likelihood=min_likelihood, max_jump=max_jump)
            if tracks.empty:
                raise InputError("no positions are left after cleaning. Lower --min-likelihood, or use --no-clean.")
            tracks = smoothing.fill_gaps(tracks, fill_gaps) if fill_gaps else tracks
            tracks = smoothing.smooth(tracks, smooth) if smooth != 1 else tracks
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        found = find_scenes(tracks, name, recording.arena or "auto", y_down)
        for scene in found:
            animals.append(_animal_rows(scene, video[0], name).assign(scene=len(scenes)))
            scenes.append(scene)
        files.append(_file_row(name, tracks, found))
        for note in (*tracks.attrs["notes"], *_scale_notes(recording, found)):
            notes[note].append(name)
    said = [f"{some_of(names)}: {note}" for note, names in notes.items()]
    return Recordings(scenes, pd.DataFrame(files), pd.concat(animals, ignore_index=True), said)


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _filled_in(source: Source, shared: Recording) -> Recording:
    own: dict[str, Any] = vars(source) if isinstance(source, Recording) else {"file": source}
    return replace(shared, **{name: value for name, value in own.items() if value is not None})


def _read(recordings: list[Recording], read: Callable[..., pd.DataFrame], notes: dict) -> Iterator[_Part]:
    """Each file under the shortest name that tells it from the rest. An empty one is skipped, unless all are."""
    if not recordings:
        raise InputError("There are no tracks to read. Give at least one file.")
    read = lru_cache(1)(read)  # rows that follow each other often share a file
    frames = [isinstance(each.file, pd.DataFrame) for each in recordings]
    paths = [Path(f"tracks {i + 1}" if frames[i] else each.file) for i, each in enumerate(recordings)]
    distinct = len({path.name for path in paths}) == len(set(paths))
    folder = Path() if distinct else Path(os.path.commonpath([path.absolute() for path in paths]))
    empty = 0
    for recording, path in zip(recordings, paths, strict=True):
        short = recording.name or (path.name if distinct else path.absolute().relative_to(folder).as_posix())
        name = os.fsencode(short).decode(errors="backslashreplace")  # or it could be neither drawn nor written
        try:
            file = recording.file
            yield _Part(
                recording, name, file if isinstance(file, pd.DataFrame) else read(path, encoding=recording.encoding)
            )
        except NoPositions:
            if (empty := empty + 1) == len(recordings):
                raise
            notes["Skipped, since it has no positions."].append(name)


def _videos(parts: list[_Part], together: bool) -> dict[str, list[_Part]]:
    """The files that were filmed at once, under a name for each video."""
    videos: dict[tuple, list[_Part]] = defaultdict(list)
    for part in parts:
        row, path = part.recording, Path(part.name)
        trex = part.tracks.attrs.get("format") == "TRex" or path.suffix.lower() == ".npz"
        animal = TREX_SUFFIX.search(path.stem) if trex else None
        if together or (row.group and part.tracks["individual"].nunique() == 1):
            name = row.group or f"{parts[0].name} and {len(parts) - 1} more"
        else:
            name = f"{path.with_name(path.stem[: animal.start()]).as_posix()}_*{path.suffix}" if animal else part.name
        video = videos[name, row.start, row.end, row.individual, row.treatment, row.arena, row.arena_cm, row.fps]
        if all(part.name != other.name for other in video):
            video.append(part)
    names = [video[0].name if len(video) == 1 else key[0] for key, video in videos.items()]
    counts = Counter(names)
    names = [
        f"{name}{_selection(video[0].recording)}" if counts[name] > 1 else name
        for name, video in zip(names, videos.values(), strict=True)
    ]
    counts, named = Counter(names), {}
    for i, (name, video) in enumerate(zip(names, videos.values(), strict=True), 1):
        named[name if counts[name] == 1 else f"{name} ({i})"] = video
    return named


def _selection(row: Recording) -> str:
    """What tells this row from others of the same file."""
    window = f"from {row.start or 0:g} s" if row.start or row.end else None
    return "".join(f", {text}" for text in (row.individual, window, row.treatment) if text)


def _joined(video: list[_Part]) -> pd.DataFrame:
    if len(video) == 1:
        return video[0].tracks
    stems = [Path(part.name).stem for part in video]
    numbers = [found[0][1:] if (found := TREX_SUFFIX.search(stem)) else stem for stem in stems]
    names = next(each for each in (numbers, stems, [part.name for part in video]) if len(set(each)) == len(video))
    parts = {name: part.tracks.assign(file=part.name) for name, part in zip(names, video, strict=True)}
    tracks = join(parts, [""] * len(parts))
    firsts = pd.DataFrame([part.tracks.attrs.get("first", {}) for part in video]).nunique()
    attrs = tracks.attrs | {"notes": [*tracks.attrs["notes"], f"Its {len(video)} files are taken as filmed together."]}
    if firsts.get("time", 0) > 1 and firsts.get("frame") == 1:  # each file's frames were counted from its own start
        tracks = by_frame(tracks.drop(columns="frame"))
    tracks.attrs = attrs
    return tracks


def _animal_rows(scene: Scene, part: _Part, name: str) -> pd.DataFrame:
    """With no group, a replicate is an arena of a file, so that two windows of it are not taken as independent."""
    row, firsts = part.recording, scene.tracks.iloc[[rows.start for rows in individual_rows(scene.tracks)]]
    arena = scene.name.removeprefix(name)
    if row.individual and "arena" in firsts:  # one animal of several: it stands alone only in an arena of its own
        arena = f", arena {firsts['arena'].iloc[0]}"
    elif row.individual and scene.tank.source == "given":
        arena = f", {scene.tank}"
    return pd.DataFrame(
        {
            "individual": firsts["individual"].astype(str),
            "file": firsts.get("file", part.name),
            "treatment": row.treatment or (firsts["treatment"].astype(str) if "treatment" in firsts else None),
            "group": row.group or part.name + arena,
            "cm_per_unit": row.arena_cm / _width(scene.tank)
            if row.arena_cm and scene.has_wall
            else scene.tracks.attrs.get("centimetres"),
        }
    ).astype({"cm_per_unit": float})


def _width(tank: Tank) -> float:
    """What a ruler across the arena measures. That is 2 R, except in a ring or a polygon."""
    if tank.shape in ("circle", "rectangle"):
        return 2 * tank.radius
    corners = np.array(shapely.oriented_envelope(tank.outline).exterior.coords[:3])
    return float(np.hypot(*np.diff(corners, axis=0).T).min())


def _scale_notes(row: Recording, scenes: list[Scene]) -> Iterator[str]:
    if row.arena_cm and not all(scene.has_wall for scene in scenes):
        yield "The path shows no wall to measure arena_cm across, so that gives no scale. Give the arena."
    elif row.arena_cm and any(scene.tank.source == "fitted" for scene in scenes):
        yield "Its scale rests on a fitted arena. If that is too small, every distance is too long."


def _file_row(name: str, tracks: pd.DataFrame, scenes: list[Scene]) -> dict[str, Any]:
    individuals, dropped = tracks["individual"].nunique(), tracks.attrs.get("dropped", {})
    return {
        "file": name,
        "format": tracks.attrs.get("format", "frame"),
        "keypoint": tracks.attrs.get("keypoint"),
        "y_axis": "down" if scenes[0].y_down else "up",
        "individuals": individuals,
        "positions": len(tracks),
        "gaps": sum(scene.gaps for scene in scenes),
        "too_still": individuals - sum(scene.tracks["individual"].nunique() for scene in scenes),
        "marked_lost": dropped.get("marked lost", 0),
        "lost_as_zero": dropped.get("lost as 0,0", 0),
        "low_likelihood": dropped.get("low likelihood", 0),
        "wild_jumps": dropped.get("wild jump", 0),
        "identity_swaps": tracks.attrs.get("swaps", 0),
        "filled": tracks.attrs.get("filled", 0),
    }
