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
    """The tank that just holds these positions, leaving out stragglers. "auto" is a circle or a rectangle."""
    points = _without_specks(_without_stragglers(x + 1j * y))
    hull = shapely.convex_hull(shapely.linestrings(_xy(np.tile(_outermost(points), 2))))
    if hull.area <= 0.004 * hull.length**2:
        raise InputError(
            "the path is a point or nearly a line, so no arena can be fitted to it. "
            f"Give one with --arena {FORMS['circle']} or {FORMS['rectangle']}."
        )
    hull = hull.simplify(hull.length * 1e-12)  # a side too short to square upsets the fits
    if shape == "polygon":
        corners = hull.simplify(hull.length / 400).exterior.coords[:-1]
        return Tank("polygon", tuple(np.ravel(corners).tolist()), "fitted")
    rectangle = _rectangle(hull)
    if shape == "auto":
        shape = "circle" if np.pi * shapely.minimum_bounding_radius(hull) ** 2 < rectangle.outline.area else "rectangle"
    return _circle(points, hull) if shape == "circle" else rectangle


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


def _centre_of(edge: np.ndarray) -> complex:
    """Of the circle through most of these points, which lie near the unit circle. Those over 2% off count little."""

    def cauchy_errors(circle: np.ndarray) -> np.ndarray:
        errors = (np.abs(edge - complex(circle[0], circle[1])) - circle[2]) / 0.02
        return np.copysign(np.sqrt(np.log1p(errors**2)), errors)

    # `least_squares` has this loss built in, but takes ten times as long, and an inference fits thousands.
    return complex(*leastsq(cauchy_errors, [0.0, 0.0, 1.0], full_output=True)[0][:2])
