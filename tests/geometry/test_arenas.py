import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy import pi
from pytest import approx

import sspp_mesa as sspp
from sspp_mesa.geometry.finding import closest_wall
from sspp_mesa.models.wall.starts import draw_starts
from tests.reference_model import wrapped

SQUARE = [[0, 0], [600, 0], [600, 600], [0, 600]]
ELL = [[0, 0], [600, 0], [600, 300], [300, 300], [300, 600], [0, 600]]
FENCE = [[300, 100], [302, 100], [302, 500], [300, 500]]
STRAIGHT = np.zeros(13)


def polygon(outline, obstacles=(), **settings):
    return sspp.preset("reference", arena="polygon", outline=outline, obstacles=obstacles, **settings)


def steps(experiment, *start):
    return sspp.evaluate(experiment, STRAIGHT, start).steps.item()


def test_the_default_circle_has_radius_300_and_the_same_signs_as_the_square():
    circle = sspp.preset("reference", arena="circle")
    particle = sspp.ArenaModel(circle, STRAIGHT, [300 + 160, 300 + 120, pi / 2]).particles[0]
    assert (particle.wall_distance, particle.wall_angle) == approx((100, np.arctan2(4, 3)), abs=1e-5)
    assert particle.activations[0] == approx(1 / 3)
    assert steps(circle, 300, 300, 0) == 6


def test_distance_is_divided_by_the_largest_clearance():
    rectangle = sspp.preset("reference", arena="rectangle", width=1000, height=200)
    assert sspp.ArenaModel(rectangle, STRAIGHT, [500, 150, 0]).particles[0].activations[0] == approx(0.5)
    assert polygon([[0, 0], [400, 0], [0, 300]]).geometry.clearance == 100  # the 3-4-5 triangle's inradius


def test_reachable_cells_counted_by_hand():
    assert sspp.preset("reference", size=610).geometry.reachable_cells == 21 * 21
    assert polygon(ELL).geometry.reachable_cells == 300
    assert polygon(SQUARE, [[[60, 60], [125, 60], [125, 120], [60, 120]]]).geometry.reachable_cells == 396
    # Radius three cells: of the 6 × 6, only the corner cells, √8 away, come close, and they are inside.
    assert sspp.preset("reference", arena="circle", radius=90).geometry.reachable_cells == 36
    assert sspp.preset("reference", arena="circle", radius=120).geometry.reachable_cells == 60


def test_a_step_cannot_jump_a_thin_obstacle_or_cut_a_concave_corner():
    assert steps(polygon(SQUARE, [FENCE]), 280, 300, 0) == 0
    assert steps(polygon(SQUARE, [FENCE]), 280, 50, 0) == 6
    assert steps(polygon(ELL), 320, 290, 3 * pi / 4) == 0  # lands inside, at (285, 325)
    assert steps(polygon(ELL), 310, 280, 3 * pi / 4) == 8


def test_a_step_through_a_corner_itself_is_caught():
    diamond = [[300, 300], [310, 290], [320, 300], [310, 310]]
    assert steps(polygon(SQUARE, [diamond]), 280, 300, 0) == 0


def test_a_start_on_a_slanting_or_curved_wall_cannot_escape():
    along = np.linspace(0.05, 0.95, 200)
    on_wall = np.column_stack([700 * along, 500 * (1 - along) - 1e-9, np.full(200, 1.0)])
    assert not sspp.evaluate(polygon([[0, 0], [700, 0], [0, 500]]), STRAIGHT, on_wall).steps.any()
    on_rim = np.column_stack([300 + 300 * np.cos(along), 300 + 300 * np.sin(along), along + pi])
    assert (sspp.evaluate(sspp.preset("reference", arena="circle", speed=70), STRAIGHT, on_rim).steps == 8).all()


def test_starts_are_uniform_over_free_space():
    x, y, _ = draw_starts(polygon(ELL), np.random.default_rng(0), 30_000).T
    assert np.histogram2d(x, y, 2, [[0, 600]] * 2)[0].ravel() / 30_000 == approx([1 / 3, 1 / 3, 1 / 3, 0], abs=0.01)


@given(st.integers(0, 2**32), st.integers(3, 12))
def test_random_polygons_agree_with_shapely(seed, corners):
    rng = np.random.default_rng(seed)
    angles, radii = np.sort(rng.uniform(0, 2 * pi, corners)), rng.uniform(120, 400, corners)
    outline = 400 + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    try:
        experiment = polygon(outline[:: rng.choice([1, -1])], [[[380, 380], [430, 385], [400, 420]]])
    except sspp.InputError:
        assume(False)
    starts = draw_starts(experiment, rng, 200)
    starts[:, 2] = rng.uniform(-pi, pi, 200)
    first = sspp.record(experiment, STRAIGHT, starts, steps=0)
    free = shapely.Polygon(outline).difference(shapely.Polygon(experiment.obstacles[0]))
    lines = shapely.get_coordinates(shapely.shortest_line(shapely.points(starts[:, :2]), free.boundary))
    way = lines[1::2] - lines[::2]
    assert first.wall_distance.to_numpy() == approx(np.hypot(*way.T), abs=1e-3)
    assert np.abs(wrapped(first.wall_angle - starts[:, 2] + np.arctan2(way[:, 1], way[:, 0]))).max() < 1e-2
    ends = starts[:, :2] + 50 * np.column_stack([np.cos(starts[:, 2]), np.sin(starts[:, 2])])
    stays = shapely.covers(free, shapely.linestrings(np.stack([starts[:, :2], ends], axis=1)))
    assert np.array_equal(sspp.evaluate(experiment.replace(max_steps=1), STRAIGHT, starts).steps[0], stays)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"outline": [[0, 0], [600, 600], [600, 0], [0, 600]]}, r"crosses or touches itself at \(300, 300\)"),
        ({"outline": [[0, 0], [600, 0]]}, "three corners"),
        ({"outline": [[0, 0], [-600, 0], [0, 600]]}, "corner outside"),
        ({"outline": [[0, 0], [600, 0], [600, 20], [0, 20]]}, "smaller than one step"),
        ({"outline": SQUARE, "obstacles": [[[700, 0], [800, 0], [700, 90]]]}, "obstacle 1 lies outside"),
        ({"outline": SQUARE, "obstacles": [[[300, 0], [310, 0], [310, 600], [300, 600]]]}, "separate parts"),
        ({"outline": SQUARE, "radius": 200}, "radius = 200 does nothing with arena = polygon"),
    ],
)
def test_bad_polygons_are_refused_with_the_cause(settings, message):
    with pytest.raises(sspp.InputError, match=message):
        sspp.preset("reference", arena="polygon", **settings)


@pytest.mark.filterwarnings("error")
def test_a_vanishingly_small_coordinate_is_zero():
    assert polygon([[0, 0], [400, 0], [1e-320, 300]]).geometry.clearance == 100


def test_in_a_concave_arena_a_point_in_line_with_a_wall_is_not_on_it():
    """If it were, a life would depend on when its neighbours in a batch are born, which makes every lane look."""
    frame = sspp.record(polygon(ELL), STRAIGHT, [100, 300.001, 0], steps=0)
    assert frame.wall_distance.item() == 100


@pytest.mark.parametrize(
    ("point", "distance", "normal"),
    [
        ((10, 200), 10, -pi),
        ((-10, 200), -10, -pi),
        ((270, 260), 50, np.arctan2(40, 30)),  # the corner that juts in
        ((630, -40), -50, np.arctan2(-40, 30)),  # outside one that juts out
        ((320, 450), -20, 0),
    ],
)
def test_the_closest_wall_to_any_point_of_a_polygon(point, distance, normal):
    found = closest_wall(polygon(ELL).geometry, *np.array(point, float)[:, None])
    assert (found[0].item(), wrapped(found[1] - normal).item()) == approx((distance, 0), abs=1e-4)
