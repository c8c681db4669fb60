"""Tables that a known tracker wrote. Each reader knows its tracker's header, and guesses nothing."""

import re
from dataclasses import replace

from sspp_mesa.errors import InputError
from sspp_mesa.tracks.formats.columns import Choices, Layout, Point, find_layout, find_roles, plain


def header_layout(names: list[str], choices: Choices, above: list[str] | None = None) -> Layout | None:
    """The layout of the tracker that writes this header, or else what the names themselves say."""
    at = {name.casefold(): i for i, name in enumerate(names)}
    for reader in (_animalta, _bonsai, _idtrackerai_one, _sleap_slots) if choices.x is None else ():
        if layout := reader(names, at, choices):
            return layout
    layout = find_layout(names, choices, above)
    if layout is None:
        return None
    known = set(map(plain, names))
    if {"trialtime", "recordingtime"} <= known:
        return replace(layout, source="EthoVision", y_down=False, seconds=1.0)
    if {"frameidx", "track"} <= known:
        return replace(layout, source="SLEAP")
    if known == {"frame", "time", "x", "y", "burst"}:
        return replace(layout, source="BuriTrack", seconds=0.001)
    if any("#wcentroid" in name for name in names) or {"frame", "missing", "x", "y"} <= known:
        return replace(layout, source="TRex")
    return replace(layout, y_down="wallangle" not in known)  # our own replays have y up


def deeplabcut_layout(columns: list[tuple[str, str, str]], choices: Choices, roles: dict[str, int]) -> Layout:
    """From each column's (individual, body part, coordinate); the individual may be empty."""
    at = {(who, part, axis.casefold()): i for i, (who, part, axis) in enumerate(columns)}
    if sum(axis == "x" for *_, axis in at) < sum(axis.casefold() == "x" for *_, axis in columns):
        raise InputError('it has a body part twice, and no row of "individuals" that says whose. Export it again.')
    points = [
        Point(i, at[who, part, "y"], at.get((who, part, "likelihood")), who, part)
        for (who, part, axis), i in at.items()
        if axis == "x" and (who, part, "y") in at and who != "single"  # "single" holds landmarks, not an animal
    ]
    if not points:
        raise InputError("it has no body part with both x and y. Export the tracks again.")
    return Layout(points, roles, "DeepLabCut", calibrated=True).following(choices.keypoint)


def toxtrac_layout(rows: list[list[str]], width: int) -> Layout | None:
    """No header: frame, arena, track, x, y, perhaps five columns of a box, and a label from 0 to 3."""

    def fits(row: list[str]) -> bool:
        whole = [cell.removesuffix(".0") for cell in row[:3] + row[width - 1 : width]]
        return len(whole) == 4 and all(map(str.isdecimal, whole)) and whole[3] in ("0", "1", "2", "3")

    if width in (6, 11) and all(map(fits, rows)) and not all(row[3].isdecimal() for row in rows):
        return Layout([Point(3, 4)], {"frame": 0, "arena": 1, "individual": 2}, "ToxTrac")
    return None


def _partner(at: dict[str, int], name: str, beside: str) -> int:
    """The column of that name, in any case, without which the animal in column `beside` would be lost."""
    if name.casefold() not in at:
        raise InputError(f'it has "{beside}" but no "{name}". Export the tracks again.')
    return at[name.casefold()]


def _matches(pattern: str, names: list[str]) -> dict[int, re.Match[str]]:
    return {i: match for i, name in enumerate(names) if (match := re.fullmatch(pattern, name, re.IGNORECASE))}


def _animalta(names: list[str], at: dict[str, int], choices: Choices) -> Layout | None:
    """`X_Arena0_Ind0`, where the last part is any name that the user gave the animal."""
    found = _matches(r"X(.(Arena(\d+)[_ ](.+)))", names)
    several = len({match[3] for match in found.values()}) > 1
    points = [
        Point(i, _partner(at, f"Y{match[1]}", match[0]), None, match[2 if several else 4], arena=match[3])
        for i, match in found.items()
    ]
    return _layout(points, names, choices, "AnimalTA", seconds=1.0)


def _bonsai(names: list[str], at: dict[str, int], choices: Choices) -> Layout | None:
    """`Item2.Centroid.X`. Other members with an X, such as a region of interest, are not animals."""
    points = [
        Point(i, _partner(at, f"{match[1]}.Centroid.Y", match[0]), None, match[1], "Centroid")
        for i, match in _matches(r"((?:Item\d+|Value)[\w.]*)\.Centroid\.X", names).items()
    ]
    return _layout(points, names, choices, "Bonsai")


def _idtrackerai_one(names: list[str], _at: dict[str, int], choices: Choices) -> Layout | None:
    """For one animal, idtracker.ai numbers the two coordinates and does not name them."""
    numbered = list(_matches(r"trajectories\d+", names))
    points = [Point(numbered[0], numbered[1])] if len(numbered) == 2 else []
    return _layout(points, names, choices, "idtracker.ai", seconds=1.0)


def _sleap_slots(names: list[str], at: dict[str, int], choices: Choices) -> Layout | None:
    """`inst0.head.x`. A slot holds whichever animal `inst0.track` names in that frame."""
    points = []
    for i, match in _matches(r"((inst\d+)\.(.+))\.x", names).items():
        y, owner = (_partner(at, name, match[0]) for name in (f"{match[1]}.y", f"{match[2]}.track"))
        points.append(Point(i, y, at.get(f"{match[1]}.score".casefold()), keypoint=match[3], owner=owner))
    return _layout(points, names, choices, "SLEAP")


def _layout(
    points: list[Point], names: list[str], choices: Choices, source: str, seconds: float | None = None
) -> Layout | None:
    if not points:
        return None
    return Layout(points, find_roles(names, choices), source, seconds=seconds).following(choices.keypoint)
