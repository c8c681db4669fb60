"""What a table's column names say: which hold positions, whose they are, and when."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from sspp_mesa.errors import InputError

_vocabulary = str.split

# Names as `plain` gives them, the likeliest first.
ROLES = {
    "frame": "frame frames frameidx frameindex framenumber framenum frameno framenr frameid imagenumber slice step "
    "timestep sample",
    "time": "time trialtime recordingtime seconds times timesec timems timeseconds t ts sec timestamp datetime",
    "individual": "individual individuals individualid animal animalid subject subjectid fish fishid fly flyid mouse "
    "mouseid identity trackid track trackno trajectory particle agentid agent ind id tag object objectid name",
    "arena": "arena arenaid tank well dish chamber trial session recording video",
    "keypoint": "keypoint keypoints bodypart bodyparts node",
    "treatment": "treatment condition",
    "date": "date",
}
# The nearer the middle of the body, the better a keypoint stands for the animal.
BODY = _vocabulary(
    "wcentroid center centre centroid bodycenter bodycentre pcentroid com body midbody thorax torso trunk spine "
    "back mid middle abdomen neck head tailbase nose snout tail ear leftear rightear eye hip paw wing leg midline"
)
FILLER = _vocabulary(
    "pos position coord coords coordinate loc location px pixel pixels mm cm m um in of raw smooth smoothed filtered"
)
DERIVED = _vocabulary("vel velocity speed acc accel acceleration delta err error sd std var min max size")
CALIBRATED = ("likelihood", "confidence", "conf")  # the chance that a position is right, as DeepLabCut gives
LIKELIHOOD = (*CALIBRATED, "probability", "score")
SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 0.001, "msec": 0.001, "min": 60.0, "h": 3600.0}
CENTIMETRES = {"cm": 1.0, "mm": 0.1, "m": 100.0}


@dataclass(frozen=True)
class Choices:
    """The user's names for columns that do not speak for themselves. A whole number counts columns from 1."""

    x: str | int | None = None
    y: str | int | None = None
    frame: str | int | None = None
    time: str | int | None = None
    individual: str | int | None = None
    keypoint: str | None = None
    decimal: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Point:
    """One pair of position columns, by index."""

    x: int
    y: int
    likelihood: int | None = None
    individual: str = ""
    keypoint: str = ""
    arena: str = ""
    owner: int | None = None  # a column that says, row by row, whose the pair is


@dataclass(frozen=True)
class Layout:
    """Which columns hold what, and what the header tells of them."""

    points: list[Point]
    roles: dict[str, int] = field(default_factory=dict)
    source: str = "table"
    y_down: bool = True
    calibrated: bool = False  # whether a likelihood under 0.6 means a doubtful position
    seconds: float | None = None  # in one unit of the time column, if known
    centimetres: float | None = None  # in one unit of x and y, if known
    keypoints: tuple[str, ...] = ()  # all that the file has
    notes: tuple[str, ...] = ()  # what the user should be told

    def following(self, wanted: str | None) -> "Layout":
        """With only the keypoint asked for, or else the most central."""
        names = list(dict.fromkeys(point.keypoint for point in self.points))
        best = best_keypoint(names, wanted)
        return replace(self, points=[point for point in self.points if point.keypoint == best], keypoints=tuple(names))

    @property
    def places(self) -> list[int]:
        """The columns of positions and their likelihoods."""
        return sorted({i for point in self.points for i in (point.x, point.y, point.likelihood) if i is not None})

    @property
    def labels(self) -> set[int]:
        """The columns of names, which stay text."""
        owners = {point.owner for point in self.points if point.owner is not None}
        return owners | {i for role, i in self.roles.items() if role not in ("frame", "time")}

    @property
    def columns(self) -> list[int]:
        return sorted({*self.places, *self.labels, *self.roles.values()})


def plain(name: str) -> str:
    """A name without its unit, case and punctuation: `Pos. X (mm)` gives `posx`."""
    return "".join(_words(name)).casefold()


def unit_in(heading: str, units: dict[str, float]) -> float | None:
    """The size of the unit that ends a heading such as `x (mm)` or `time_ms`."""
    words = re.findall(r"[^\W\d_]+", heading.casefold())
    return units.get(words[-1]) if words else None


def _words(name: str) -> list[str]:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _without_unit(name))
    return re.findall(r"[^\W\d_]+|\d+", name)


def _without_unit(name: str) -> str:
    return re.sub(r"[(\[][^\d()\[\]]*[)\]]", "", name[:200]).strip()


def best_keypoint(names: list[str], wanted: str | None) -> str:
    """The one asked for, or else the most central."""
    if wanted is not None:
        for name in names:
            if plain(name) == plain(wanted):
                return name
        raise InputError(f'it has no keypoint "{wanted}". Choose among: {listed(names)}.')

    def rank(name: str) -> float:
        if not name:
            return 0.5  # a bare x and y; only TRex, where they are the head, has something better
        words = [plain(name), *map(str.casefold, _words(name))]
        return min((BODY.index(word) + 0.1 * (i > 0) for i, word in enumerate(words) if word in BODY), default=99)

    return min(names, key=rank)


def listed(names: list[str]) -> str:
    named = [f'"{name[:40]}"' for name in names if name]
    return ", ".join(named[:15]) + (", ..." if len(named) > 15 else "") if named else "(none named)"


def find_layout(names: list[str], choices: Choices, above: list[str] | None = None) -> Layout | None:
    """The layout that a header row states, or None if it names no x and y. `above` is the row over it."""
    if choices.x is not None and choices.y is not None:
        x, y = _column(names, choices.x), _column(names, choices.y)
        pairs = [] if x is None or y is None else [("", Point(x, y))]
    else:
        pairs = _pairs(_told_apart(names, above or []))
    if not pairs:
        return None
    roles = find_roles(names, choices)
    layout = Layout(_owners(pairs, long="individual" in roles), roles)
    layout = layout.following(None if "keypoint" in roles else choices.keypoint)
    points = layout.points
    if len({point.individual for point in points}) < len(points):
        raise InputError(f"several columns could be x and y: {listed(names)}. Name them with --x and --y.")
    if choices.x is None and (lone := _unpaired(names, points)):
        raise InputError(f"{listed(lone)} lacks its other coordinate. Mend that column's name, or remove this one.")
    score = points[0].likelihood
    return replace(layout, calibrated=score is not None and any(word in plain(names[score]) for word in CALIBRATED))


def _column(names: list[str], choice: str | int) -> int | None:
    for same in (str.strip, str.casefold, plain):
        found = [i for i, name in enumerate(names) if name and same(name) == same(str(choice))]
        if found and not str(choice).isdecimal():
            return found[0]
    return int(choice) - 1 if str(choice).isdecimal() and 1 <= int(choice) <= len(names) else None


def find_roles(names: list[str], choices: Choices) -> dict[str, int]:
    """The columns that say when, whose and where."""
    at = {plain(name): i for i, name in reversed(list(enumerate(names)))}
    roles: dict[str, int] = {}
    for role, known in ROLES.items():
        choice = getattr(choices, role, None) if role != "keypoint" else None
        found = next((at[name] for name in known.split() if name in at), None)
        if choice is not None and (found := _column(names, choice)) is None:
            raise InputError(f'it has no column "{choice}" for --{role}. Its columns are {listed(names)}.')
        if found is not None and found not in roles.values():
            roles[role] = found
    return {role: i for role, i in roles.items() if role != "date" or "time" in roles}


def _told_apart(names: list[str], above: list[str]) -> list[str]:
    """`x, y, x, y` with each pair's name from the row above, or else its number."""
    counts, seen, title, result = Counter(map(plain, names)), Counter[str](), "", []
    titled = sum(map(bool, above)) >= counts["x"] > 1
    for i, name in enumerate(names):
        title = above[i] if titled and i < len(above) and above[i] else title
        unit = [word for word in re.findall(r"[a-z]+", name.casefold()) if word in FILLER]
        seen[key := f"{plain(name)} {unit}"] += 1  # the same column in another unit is not another animal
        repeated = name and counts[plain(name)] > 1
        result.append(f"{name} {title or seen[key]}" if repeated else name)
    return result


def _pairs(names: list[str]) -> list[tuple[str, Point]]:
    """Columns whose names differ only in an x for a y, each with the rest of its name."""
    at = {plain(name): i for i, name in enumerate(names)}
    pairs = []
    for i, name in enumerate(map(_without_unit, names)):
        for match in re.finditer(r"(?<![A-Za-z])[xX]|[xX](?![A-Za-z])|(?<=[a-z])X", name):
            before, after = name[: match.start()], name[match.end() :]
            if (y := at.get(plain(f"{before}y{after}"))) is None:
                continue
            label = " ".join(part for part in (before.strip(" _.-#:"), after.strip(" _.-#:")) if part)
            derived = any(word.casefold() in DERIVED for word in _words(label))
            if not derived and plain(name) not in ("vx", "ax", "dx"):
                scores = [plain(f"{before}{word}{after}") for word in LIKELIHOOD] + list(LIKELIHOOD)
                pairs.append((label, Point(i, y, next((at[score] for score in scores if score in at), None))))
            break
    return pairs


def _unpaired(names: list[str], points: list[Point]) -> list[str]:
    """Columns named like those of a numbered animal but in no pair, whose animal would be lost: `x1, y1, x2`."""
    paired = {plain(names[i]) for point in points for i in (point.x, point.y)}
    forms = {re.sub(r"\d+", "#", name) for name in paired}
    return [name for name in names if plain(name) not in paired and re.sub(r"\d+", "#", plain(name)) in forms]


def _owners(pairs: list[tuple[str, Point]], long: bool) -> list[Point]:
    """Split the rest of each name into an animal and a keypoint: `fish1_head`."""
    points = []
    for label, point in pairs:
        words = [word for word in _words(label) if word.casefold() not in FILLER]
        body = [word for word in words if word.casefold() in BODY]
        rest = [word for word in words if word.casefold() not in BODY]
        who = label if rest == _words(label) else "".join(rest)
        arena = re.search(r"arena(\d+)", plain(label))
        points.append(replace(point, individual=who, keypoint=" ".join(body), arena=arena[1] if arena else ""))
    owners = {point.individual for point in points}
    numbered = all(not who or who.isdecimal() for who in owners) and not any(point.keypoint for point in points)
    if long or ("" in owners and not numbered):  # one animal a row, so the other pairs are its parts
        return [
            replace(point, individual="", keypoint=label if point.individual or point.keypoint else "")
            for (label, _), point in zip(pairs, points, strict=True)
        ]
    points = [replace(point, individual=point.individual or ("0" if len(owners) > 1 else "")) for point in points]
    return sorted(points, key=lambda point: int(point.individual or 0)) if numbered else points
