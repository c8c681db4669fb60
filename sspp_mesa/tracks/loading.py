"""Several files, read, cleaned and placed in their arenas."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.tracks.cleaning import clean_tracks
from sspp_mesa.tracks.formats.arrays import TREX_SUFFIX
from sspp_mesa.tracks.formats.positions import join
from sspp_mesa.tracks.reading import read_tracks
from sspp_mesa.tracks.scenes import Scene, find_scenes
from sspp_mesa.tracks.tanks import parse_arena

Source: TypeAlias = str | PathLike[str] | pd.DataFrame


@dataclass(frozen=True)
class Recordings:
    scenes: list[Scene]
    files: pd.DataFrame  # a row a file: its format, the axis assumed, and the positions kept and dropped


def load_recordings(
    sources: Source | Sequence[Source],
    arena: str = "auto",
    y_down: bool | None = None,
    clean: bool = True,
    min_likelihood: float | None = None,
    max_jump: float | None = None,
    **columns: Any,
) -> Recordings:
    """`sources` are files, or frames like those of `read_tracks`, to which `columns` go.

    Each is a recording of its own, except that TRex's files for the animals of one video are joined.
    """
    parse_arena(arena)  # before the files, which may be large
    scenes, rows = [], []
    for name, group in _by_video([sources] if isinstance(sources, str | PathLike | pd.DataFrame) else sources).items():
        parts = {who: s if isinstance(s, pd.DataFrame) else read_tracks(s, **columns) for who, s in group.items()}
        tracks = join(parts, [""] * len(parts))
        if clean:
            tracks = clean_tracks(tracks, min_likelihood=min_likelihood, max_jump=max_jump)
        if tracks.empty:
            raise InputError(
                f"{name}: no positions are left after cleaning. Lower --min-likelihood, or use --no-clean."
            )
        found = find_scenes(tracks, name, arena, y_down)
        scenes += found
        rows.append(_file_row(name, tracks, found))
    return Recordings(scenes, pd.DataFrame(rows))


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
    }


def _by_video(sources: Sequence[Source]) -> dict[str, dict[str, Source]]:
    if not len(sources):
        raise InputError("There are no tracks to read. Give at least one file.")
    videos: dict[Path, dict[str, Source]] = defaultdict(dict)
    for i, source in enumerate(sources, 1):
        path = Path(f"tracks {i}" if isinstance(source, pd.DataFrame) else source)
        animal = TREX_SUFFIX.search(path.stem) if path.suffix.lower() == ".npz" else None
        video = path.with_name(f"{path.stem[: animal.start()]}_*{path.suffix}") if animal else path
        videos[video][animal[0][1:] if animal else ""] = source
    distinct = len({path.name for path in videos}) == len(videos)
    # A name that is not UTF-8, as from an old archive, could be neither drawn nor written.
    names = (os.fsencode(path.name if distinct else path).decode(errors="backslashreplace") for path in videos)
    return dict(zip(names, videos.values(), strict=True))
