"""Sliding as an agent does it, against Shapely and a search of every heading."""

import numpy as np
import pytest
import shapely
from pytest import approx

import sspp_mesa as sspp
from tests.reference_model import wrapped

STRAIGHT, SPEED = np.zeros(13), 50
ROOM = [[0, 0], [600, 40], [560, 300], [300, 280], [330, 600], [0, 560], [120, 300]]
OBSTACLES = [[[150, 100], [230, 110], [180, 170]], [[400, 100], [402, 100], [402, 220], [400, 220]]]
ARENAS = {
    "circle": ({"arena": "circle", "radius": 120}, shapely.Point(120, 120).buffer(120, quad_segs=256)),
    "rectangle": ({"arena": "rectangle", "width": 300, "height": 70}, shapely.box(0, 0, 300, 70)),
    "polygon": ({"arena": "polygon", "outline": ROOM, "obstacles": OBSTACLES}, shapely.Polygon(ROOM, OBSTACLES)),
}


def sliding(**settings):
    return sspp.preset("reference", wall="slide", **settings)


def anywhere(experiment, count):
    rng = np.random.default_rng(0)
    return np.column_stack([experiment.geometry.draw_points(rng, count), rng.uniform(-np.pi, np.pi, count)])


def stays_inside(shape, begins, ends):
    """Of steps between points that are given as x + iy."""
    points = np.stack(np.broadcast_arrays(begins, ends), axis=-1)
    shapely.prepare(shape)
    return shapely.covers(shape, shapely.linestrings(points.real, points.imag))


def places(rows):
    return (rows["x"] + 1j * rows["y"]).to_numpy()


def test_a_step_into_the_east_wall_turns_just_enough_and_keeps_its_length():
    # 30 px from the wall, a step of 50 px fits if it goes 40 px along it.
    for side in (1, -1):
        after = sspp.record(sliding(), STRAIGHT, [570, 300, side * 0.1], steps=1).iloc[-1]
        assert (after.x, after.y, after.heading) == approx((600, 300 + side * 40, side * np.arctan2(4, 3)), abs=0.01)
        assert (after.contacts, after.turn) == (1, 0)


@pytest.mark.parametrize("arena", ARENAS)
def test_a_slide_takes_the_closest_heading_that_stays_inside(arena):
    experiment, shape = sliding(**ARENAS[arena][0]), ARENAS[arena][1]
    starts = anywhere(experiment, 600)
    after = sspp.record(experiment, STRAIGHT, starts, steps=1).loc[1]
    begins, wanted, slid = starts[:, 0] + 1j * starts[:, 1], starts[:, 2], after["contacts"].to_numpy() == 1
    change = np.abs(wrapped(after["heading"].to_numpy() - wanted))
    assert np.array_equal(slid, ~stays_inside(shape, begins, begins + SPEED * np.exp(1j * wanted)))
    assert slid.sum() > 100 and change[~slid].max() < 1e-6
    assert places(after) == approx(begins + SPEED * np.exp(1j * after["heading"].to_numpy()), abs=1e-3)

    tries = np.radians(np.arange(-180, 180, 0.5))
    ends = begins[slid, None] + SPEED * np.exp(1j * (wanted[slid, None] + tries))
    least = np.where(stays_inside(shape, begins[slid, None], ends), np.abs(tries), np.inf).min(axis=1)
    assert np.degrees(change[slid]) == approx(np.degrees(least), abs=0.7)  # the search's step, and 0.18° past a corner


@pytest.mark.parametrize("arena", ARENAS)
def test_no_brain_leaves_or_crosses_a_wall_or_dies(arena):
    experiment, shape = sliding(**ARENAS[arena][0], max_steps=300), ARENAS[arena][1]
    genomes = np.random.default_rng(1).normal(0, 1, (150, 13)) * np.geomspace(0.001, 50, 150)[:, None]
    frame = sspp.record(experiment, genomes, anywhere(experiment, 150))
    path = places(frame).reshape(301, 150)
    assert stays_inside(shape.buffer(0.003), path[:-1], path[1:]).all()
    assert np.abs(np.diff(path, axis=0)) == approx(SPEED, abs=1e-3)
    assert frame["wall_distance"].min() >= 0 and frame.loc[300, "contacts"].max() > 100


def test_starts_on_a_wall_or_in_a_corner_slide_too():
    starts = [[x, y, heading] for x in (0, 300, 600) for y in (0, 600) for heading in np.arange(-4, 4) * np.pi / 4]
    frame = sspp.record(sliding(), STRAIGHT, starts, steps=30)
    assert np.abs(np.diff(places(frame).reshape(31, -1), axis=0)) == approx(SPEED, abs=1e-3)
    assert frame[["x", "y"]].min().min() >= 0 and frame[["x", "y"]].max().max() <= 600


def test_where_no_step_fits_it_stays():
    for small in ({"arena": "circle", "radius": 30}, {"size": 60}):
        after = sspp.record(sliding(**small), STRAIGHT, [31, 30, 1], steps=1).iloc[-1]
        assert (after.x, after.y, after.contacts) == (31, 30, 1)
    assert after.heading == approx(1 - np.pi)  # in a nook, it turns round
