"""Tables that a known tracker wrote. Each reader knows its tracker's header, and guesses nothing."""

import re
from dataclasses import replace

from sspp_mesa.errors import InputError
from sspp_mesa.tracks.formats.columns import Choices, Layout, Point, find_layout, find_roles, plain


def header_layout(names: list[str], choices: Choices, above: list[str] | None = None) -> Layout | None:
    """The layout of the tracker that writes this header, or else what the names themselves say."""
    for reader in (_animalta, _bonsai, _idtrackerai_one, _sleap_slots) if choices.x is None else ():
        if layout := reader(names, choices):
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


def _animalta(names: list[str], choices: Choices) -> Layout | None:
    """`X_Arena0_Ind0`, where the last part is any name that the user gave the animal."""
    at = {name.casefold(): i for i, name in enumerate(names)}
    found = [match for name in names if (match := re.fullmatch(r"X(_(Arena(\d+)_.+))", name, re.IGNORECASE))]
    if not found or any(f"y{match[1]}".casefold() not in at for match in found):
        return None
    several = len({match[3] for match in found}) > 1
    points = [
        Point(
            at[m[0].casefold()], at[f"y{m[1]}".casefold()], None, m[2] if several else m[2].split("_", 1)[1], "", m[3]
        )
        for m in found
    ]
    return Layout(points, find_roles(names, choices), "AnimalTA", seconds=1.0).following(choices.keypoint)


def _bonsai(names: list[str], choices: Choices) -> Layout | None:
    """`Item2.Centroid.X`. Other members with an X, such as a region of interest, are not animals."""
    items = [match[1] for name in names if (match := re.fullmatch(r"((?:Item\d+|Value)[\w.]*)\.Centroid\.X", name))]
    if not items or any(f"{item}.Centroid.Y" not in names for item in items):
        return None
    points = [
        Point(names.index(f"{item}.Centroid.X"), names.index(f"{item}.Centroid.Y"), None, item, "Centroid")
        for item in items
    ]
    return Layout(points, find_roles(names, choices), "Bonsai").following(choices.keypoint)


def _idtrackerai_one(names: list[str], choices: Choices) -> Layout | None:
    """For one animal, idtracker.ai numbers the two coordinates and does not name them."""
    numbered = [i for i, name in enumerate(names) if re.fullmatch(r"trajectories\d+", name)]
    if len(numbered) != 2:
        return None
    return Layout([Point(numbered[0], numbered[1])], find_roles(names, choices), "idtracker.ai", seconds=1.0)


def _sleap_slots(names: list[str], choices: Choices) -> Layout | None:
    """`inst0.head.x`. A slot holds whichever animal `inst0.track` names in that frame."""
    at = {name: i for i, name in enumerate(names)}
    points = []
    for name, i in at.items():
        match = re.fullmatch(r"((inst\d+)\.(.+))\.x", name)
        if match and f"{match[1]}.y" in at and f"{match[2]}.track" in at:
            score, owner = at.get(f"{match[1]}.score"), at[f"{match[2]}.track"]
            points.append(Point(i, at[f"{match[1]}.y"], score, keypoint=match[3], owner=owner))
    return Layout(points, find_roles(names, choices), "SLEAP").following(choices.keypoint) if points else None
