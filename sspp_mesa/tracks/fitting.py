"""Find the arena from where the animals went."""

import numpy as np
import pandas as pd
import shapely
import shapely.affinity
from scipy.ndimage import label
from scipy.optimize import leastsq
from scipy.sparse.csgraph import connected_components

from sspp_mesa.errors import InputError
from sspp_mesa.tracks.tanks import FORMS, Tank

SECTORS = 48
_CELLS = 32  # along the longer side of the path, for finding specks
_DIRECTIONS = np.exp(2j * np.pi * np.arange(SECTORS) / SECTORS)


def fit_tank(x: np.ndarray, y: np.ndarray, shape: str = "auto") -> Tank:
    """The tank that just holds these positions, leaving out stragglers.

    "auto" is a circle or a rectangle, unless the path plainly runs round an ellipse, or round the hole of a ring.
    """
    points = _without_specks(_without_stragglers(x + 1j * y))
    hull = _hull(points)
    if hull.area <= 0.004 * hull.length**2:
        raise InputError(
            "the path is a point or nearly a line, so no arena can be fitted to it. "
            f"Give one with --arena {FORMS['circle']} or {FORMS['rectangle']}."
        )
    hull = hull.simplify(hull.length * 1e-12)  # a side too short to square upsets the fits
    if shape == "polygon":
        corners = hull.simplify(hull.length / 400).exterior.coords[:-1]
        return Tank("polygon", tuple(np.ravel(corners).tolist()), "fitted")
    if shape == "ellipse":
        return _ellipse(hull, points)
    rectangle = _rectangle(hull)
    round_one = np.pi * shapely.minimum_bounding_radius(hull) ** 2 < rectangle.outline.area
    if shape == "rectangle" or (shape == "auto" and not round_one):
        return rectangle if shape == "rectangle" else _plain_ellipse(hull, points) or rectangle
    circle = _circle(points, hull)
    if shape == "ring":
        return _ring(points, circle)
    return circle if shape == "circle" else _plain_ellipse(hull, points) or _plain_ring(points, circle) or circle


def separate_arenas(tracks: pd.DataFrame) -> np.ndarray:
    """For each row, the number of its arena, where the file has no column that says.

    Animals are apart if their ranges never touch, are alike in size, and have each been crossed many times.
    """
    who = pd.factorize(tracks["individual"])[0]
    animals = tracks[["x", "y"]].groupby(who)
    low, high = animals.min().to_numpy(), animals.max().to_numpy()
    if 1 < len(low) <= 2000:
        count, arena = connected_components(((low[:, None] <= high) & (low <= high[:, None])).all(axis=2))
        if count > 1:
            sizes = np.array([np.hypot(*(high[arena == i].max(0) - low[arena == i].min(0))) for i in range(count)])
            moves = np.hypot(*animals.diff().fillna(0).to_numpy().T)
            travel = np.bincount(arena[who], moves) / np.bincount(arena)
            if np.quantile(sizes, 0.25, method="lower") > sizes.max() / 2 and np.median(travel) > 5 * sizes.max():
                return arena[who]
    return np.zeros(len(who), int)


def _xy(points: np.ndarray) -> np.ndarray:
    return np.column_stack([points.real, points.imag])


def _without_stragglers(points: np.ndarray) -> np.ndarray:
    """Drop the few positions that lie well beyond all the rest, such as a reflection that cleaning missed."""
    sample = _xy(points[:: len(points) // 200_000 + 1])
    low, high = np.quantile(sample, [0.002, 0.998], axis=0, method="nearest")
    low, high = low - (high - low) / 8, high + (high - low) / 8
    return points[
        (points.real >= low[0]) & (points.real <= high[0]) & (points.imag >= low[1]) & (points.imag <= high[1])
    ]


def _without_specks(points: np.ndarray) -> np.ndarray:
    """Drop small islands beside the path, however long the tracker was stuck on them."""
    offsets = points - complex(points.real.min(), points.imag.min())
    cell = max(offsets.real.max(), offsets.imag.max(), 1e-300) / (_CELLS - 1)
    at = (offsets.real / cell).astype(np.intp) * _CELLS + (offsets.imag / cell).astype(np.intp)
    visited = np.bincount(at, minlength=_CELLS**2) > 0
    island = label(visited.reshape(_CELLS, _CELLS), np.ones((3, 3)))[0].ravel()
    sizes = np.bincount(island, visited) / visited.sum()
    return points[(sizes > 0.01)[island][at]] if 0.9 < sizes.max() < 1 else points


def _outermost(points: np.ndarray) -> np.ndarray:
    """The furthest point in each direction. A long track is thinned, but keeps its bounding box."""
    sample = points[:: len(points) // 100_000 + 1]
    ends = [pick(axis) for axis in (points.real, points.imag) for pick in (np.argmin, np.argmax)]
    return np.append(
        points[ends], [sample[(sample.real * d.real + sample.imag * d.imag).argmax()] for d in _DIRECTIONS]
    )


def _hull(points: np.ndarray) -> shapely.Polygon:
    return shapely.convex_hull(shapely.linestrings(_xy(np.tile(_outermost(points), 2))))


def _rectangle(hull: shapely.Polygon) -> Tank:
    """The bounding box, unless the camera was plainly turned."""
    tilted = shapely.oriented_envelope(hull)
    if tilted.area > 0.93 * hull.envelope.area or hull.area < 0.85 * tilted.area:
        return Tank("rectangle", hull.bounds, "fitted")
    side = np.diff(np.array(tilted.exterior.coords[:2]) @ [1, 1j])[0]
    tilt = float(np.angle(side, deg=True) + 45) % 90 - 45
    return Tank("rectangle", (*shapely.affinity.rotate(tilted, -tilt).bounds, tilt), "fitted")


def _circle(points: np.ndarray, hull: shapely.Polygon) -> Tank:
    """Start from the smallest enclosing circle, then follow the edge of the path wherever it comes near that."""
    centre = complex(*shapely.minimum_bounding_circle(hull).centroid.coords[0])
    radius = shapely.minimum_bounding_radius(hull)
    offsets = (points[:: len(points) // 100_000 + 1] - centre) / radius
    offsets = offsets[np.abs(offsets) > 0.8]
    sector, furthest = np.floor(np.angle(offsets) * (SECTORS / 2 / np.pi)).astype(int) % SECTORS, np.zeros(SECTORS)
    np.maximum.at(furthest, sector, np.abs(offsets))
    edge = np.unique(offsets[np.abs(offsets) == furthest[sector]])
    if np.count_nonzero(furthest) > 0.75 * SECTORS:
        shift = _centre_of(edge)
        centre, radius = centre + radius * shift, radius * float(np.quantile(np.abs(edge - shift), 0.75))
    return Tank("circle", (centre.real, centre.imag, radius), "fitted")


def _ellipse(hull: shapely.Polygon, points: np.ndarray) -> Tank:
    """The conic through the outermost points gives the axes, along which the path is stretched to fit a circle."""
    edge = shapely.get_coordinates(shapely.segmentize(hull, hull.length / 100))
    x, y = ((edge - edge.mean(axis=0)) / hull.length).T
    xx, xy, yy, *_ = np.linalg.lstsq(np.column_stack([x * x, 2 * x * y, y * y, x, y]), np.ones(len(x)))[0]
    values, vectors = np.linalg.eigh([[xx, xy], [xy, yy]])
    axis, ratio = complex(*vectors[:, 0]), np.sqrt(np.clip(values[0] / values[1], 0.01, 1))  # the long one
    upright = points[:: len(points) // 100_000 + 1] / axis
    stretched = upright.real + 1j * upright.imag / ratio
    x, y, radius = _circle(stretched, _hull(stretched)).measures
    centre, tilt = complex(x, y * ratio) * axis, float(np.angle(axis, deg=True) + 45) % 180 - 45
    halves = (radius, radius * ratio) if tilt < 45 else (radius * ratio, radius)
    return Tank("ellipse", (centre.real, centre.imag, *map(float, halves), (tilt + 45) % 90 - 45), "fitted")


def _plain_ellipse(hull: shapely.Polygon, points: np.ndarray) -> Tank | None:
    """Only one that is clearly not a circle, and that the path follows closely nearly all the way round."""
    fill = hull.area / shapely.oriented_envelope(hull).area  # π/4 for an ellipse
    if not 0.74 < fill < 0.82 or hull.area > 0.93 * np.pi * shapely.minimum_bounding_radius(hull) ** 2:
        return None
    tank = _ellipse(hull, points)
    x, y, across, up, tilt = tank.measures
    upright = (points[:: len(points) // 100_000 + 1] - complex(x, y)) * np.exp(-1j * np.radians(tilt))
    furthest = _extremes(upright.real / across + 1j * upright.imag / up, np.fmax)
    return tank if min(across, up) < 0.93 * max(across, up) and np.mean(np.abs(furthest - 1) < 0.04) > 0.8 else None


def _ring(points: np.ndarray, circle: Tank) -> Tank:
    x, y, outer = circle.measures
    inner = float(np.nanquantile(_extremes(points - complex(x, y), np.fmin), 0.25))
    return Tank("ring", (x, y, float(np.clip(inner, 0.01 * outer, 0.89 * outer)), outer), "fitted")


def _plain_ring(points: np.ndarray, circle: Tank) -> Tank | None:
    """Only where the hole has a sharp edge all round. An animal that keeps to the wall leaves a ragged one."""
    x, y, outer = circle.measures
    closest = _extremes(points[:: len(points) // 100_000 + 1] - complex(x, y), np.fmin) / outer
    inner = np.nanquantile(closest, 0.25)
    sharp = np.mean(np.abs(closest - inner) < 0.05 * (1 - inner)) > 0.7
    return _ring(points, circle) if sharp and 0.2 < inner < 0.85 else None


def _extremes(offsets: np.ndarray, pick: np.ufunc) -> np.ndarray:
    """In each of 24 directions, the length of the offset that `pick` prefers. NaN where there is none."""
    found = np.full(24, np.nan)
    pick.at(found, np.floor(np.angle(offsets) * (12 / np.pi)).astype(int) % 24, np.abs(offsets))
    return found


def _centre_of(edge: np.ndarray) -> complex:
    """Of the circle through most of these points, which lie near the unit circle. Those over 2% off count little."""

    def cauchy_errors(circle: np.ndarray) -> np.ndarray:
        errors = (np.abs(edge - complex(circle[0], circle[1])) - circle[2]) / 0.02
        return np.copysign(np.sqrt(np.log1p(errors**2)), errors)

    # `least_squares` has this loss built in, but takes ten times as long, and an inference fits thousands.
    return complex(*leastsq(cauchy_errors, [0.0, 0.0, 1.0], full_output=True)[0][:2])
