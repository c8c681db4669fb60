import numpy as np
import pandas as pd
import pytest
import shapely
from pytest import approx

from benchmarks.animal_statistics import CIRCLE, RECTANGLE, Walker, unwalled
from sspp_mesa.errors import InputError
from sspp_mesa.tracks.fitting import fit_tank
from sspp_mesa.tracks.scenes import check_step, find_scenes
from sspp_mesa.tracks.steps import along, cut_chords
from sspp_mesa.tracks.tanks import parse_arena

BOX = "rectangle:-10,-10,10,10"


def track(points, **columns):
    points = np.asarray(points, complex)
    return pd.DataFrame({"frame": range(len(points)), "individual": 1, "x": points.real, "y": points.imag} | columns)


def steps(points, step=0.1, arena=BOX, y_down=False, **columns):
    (scene,) = find_scenes(track(points, **columns), "test", arena, y_down)
    return scene.steps(step)


def test_with_y_down_going_up_the_screen_after_going_right_is_a_left_turn():
    assert np.degrees(steps([5j, 1 + 5j, 1 + 4j], y_down=True)["turn"]).tolist() == approx([90])


def test_a_turn_across_180_degrees_is_small():
    turn = steps([2, 1 + 0.1j, 0], step=abs(1 + 0.1j) / 10)["turn"]
    assert np.degrees(turn).tolist() == approx([11.42], abs=0.01)


def test_standing_still_invents_no_turn():
    assert steps([5, 5 + 1j, 5 + 1j, 5 + 2j])["turn"].tolist() == approx([0])


def test_no_step_spans_a_gap():
    found = steps([1, 2, 3, 3 + 5j, 3 + 6j, 3 + 7j], frame=[0, 1, 2, 10, 11, 12])
    assert found["turn"].tolist() == approx([0, 0])
    assert found["frame"].tolist() == approx([1, 11])


def test_a_circle_at_nine_tenths_of_the_radius_turns_6_4_degrees_with_the_wall_on_the_right():
    found = steps(9 * np.exp(1j * np.linspace(0, 6, 5000)), arena="circle:0,0,10")
    assert np.degrees(found["turn"]).to_numpy() == approx(6.37, abs=0.01)
    assert found["wall_distance"].to_numpy() == approx(30, abs=0.01)
    assert np.degrees(found["wall_angle"]).to_numpy() == approx(90 - 6.37 / 2, abs=0.01)


def test_kicks_start_where_speed_is_least():
    moves = [speed * np.exp(0.5j * kick) for kick in range(6) for speed in 0.3 * 0.8 ** np.arange(10)]
    found = steps(np.cumsum([0, *moves]), step=None)
    assert found["turn"].tolist() == approx([0.5] * 3, abs=0.02)
    assert found["length"].to_numpy() == approx(30 * 1.5 * (1 - 0.8**10), rel=0.02)


def test_a_long_rest_adds_no_kicks():
    kicks = [speed * np.exp(0.5j * kick) for kick in range(40) for speed in 0.3 * 0.8 ** np.arange(10)]
    drift = np.convolve(np.random.default_rng(0).normal(0, 0.02, (4000, 2)) @ [1, 1j], np.ones(5) / 5)
    assert len(steps(np.cumsum([*kicks, *drift]), step=None)) == len(steps(np.cumsum(kicks), step=None)) == 37


def test_a_speck_that_the_tracker_began_on_is_not_part_of_the_arena():
    rng = np.random.default_rng(0)
    points = np.append(np.full(300, 95 + 95j), 100 * np.sqrt(rng.random(3000)) * np.exp(7j * rng.random(3000)))
    tank = fit_tank(points.real, points.imag)
    assert (tank.shape, tank.measures) == ("circle", approx((0, 0, 100), abs=2))


@pytest.mark.parametrize("arena", ["auto", "polygon"])
def test_a_wall_is_seen_only_where_there_is_one(arena):
    rng = np.random.default_rng(0)
    paths = [*unwalled(0, 2000, 5, rng), *unwalled(0.02, 5000, 5, rng)]
    assert not any(find_scenes(track(path), "", arena)[0].has_wall for path in paths)
    assert find_scenes(track(paths[-1]), "", "circle:0,0,40")[0].has_wall  # one that is given is believed
    for tank in (CIRCLE, RECTANGLE):
        scenes = Walker(tank=tank, steps=1000).scenes(3, rng)
        assert all(find_scenes(scene.tracks, "", arena)[0].has_wall for scene in scenes)


@pytest.mark.parametrize("seed", range(10))
def test_every_step_has_the_length_asked_for(seed):
    rng = np.random.default_rng(seed)
    x, y = np.cumsum(rng.normal(0, 1, (2, 500)) * rng.integers(0, 4, 500), axis=1)
    at, piece = cut_chords(x, y, np.array([0, 100, 101]), length := rng.uniform(0.3, 8))
    assert np.hypot(np.diff(along(x, at)), np.diff(along(y, at)))[np.diff(piece) == 0] == approx(length)
    assert (np.diff(at) > 0).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_polygon_and_a_turned_rectangle_sense_as_the_rectangle_does(seed):
    rng = np.random.default_rng(seed)
    points = rng.uniform(-19, 19, 30) + 1j * rng.uniform(-9, 9, 30)
    sensed = ["wall_distance", "wall_angle", "turn"]
    upright = steps(points, arena="rectangle:-20,-10,20,10", y_down=True)[sensed]
    polygon = steps(points, arena="polygon:-20,-10,20,-10,20,10,-20,10", y_down=True)[sensed]
    turned = steps(points * np.exp(1j * np.pi / 6), arena="rectangle:-20,-10,20,10,30", y_down=True)[sensed]
    np.testing.assert_allclose(turned, upright, atol=1e-5)
    np.testing.assert_allclose(polygon, upright, atol=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_fits_find_the_shape_despite_a_straggler(seed):
    rng = np.random.default_rng(seed)
    disc = np.append(40 + 70j + 25 * np.sqrt(rng.random(5000)) * np.exp(7j * rng.random(5000)), 500)
    tank = fit_tank(disc.real, disc.imag)
    assert (tank.shape, tank.measures) == ("circle", approx((40, 70, 25), abs=0.3))
    box = np.append((rng.uniform(-30, 30, 5000) + 1j * rng.uniform(-10, 10, 5000)) * np.exp(0.2j), 500j)
    tank = fit_tank(box.real, box.imag)
    assert (tank.shape, tank.measures) == ("rectangle", approx((-30, -10, 30, 10, 11.46), abs=0.6))


@pytest.mark.parametrize(
    ("arena", "truth"),
    [
        ("ellipse:0,0,20,15,25", (0, 0, 20, 15, 25)),
        ("ellipse:0,0,10,20", (0, 0, 10, 20, 0)),
        ("ring:0,0,13,20", (0, 0, 13, 20)),
    ],
)
def test_an_ellipse_and_a_ring_are_found(arena, truth):
    x, y = np.random.default_rng(0).uniform(-20, 20, (2, 20_000))
    inside = shapely.contains_xy(parse_arena(arena).outline, x, y)
    for shape in ("auto", arena.split(":")[0]):
        tank = fit_tank(x[inside], y[inside], shape)
        assert (tank.shape, tank.measures) == (arena.split(":")[0], approx(truth, abs=0.5))


def test_an_animal_that_keeps_to_a_round_wall_is_in_a_circle():
    scenes = Walker(strength=-20, steps=500).scenes(10, np.random.default_rng(0))
    assert {find_scenes(scene.tracks, "")[0].tank.shape for scene in scenes} == {"circle"}


@pytest.mark.parametrize(("radius", "angle"), [(14, -90), (19, 90)])
def test_going_anticlockwise_in_a_ring_has_the_inner_wall_on_the_left(radius, angle):
    found = steps(radius * np.exp(1j * np.linspace(0, 6, 3000)), arena="ring:0,0,13,20")
    assert found["wall_distance"].to_numpy() == approx(300 / 3.5, abs=1)
    assert np.degrees(found["wall_angle"]).to_numpy() == approx(angle, abs=2.5)


@pytest.mark.parametrize("y_down", [False, True])
@pytest.mark.parametrize(
    "arena", ["circle:5,6,10", "rect:0,0,40,20,30", "ellipse:5,6,20,10,30", "ring:5,6,10,20", "polygon:0,0,30,0,9,20"]
)
def test_a_moved_arena_fills_the_box_it_was_moved_to(arena, y_down):
    tank = parse_arena(arena)
    x, y = tank.to_model(*np.array(tank.moved_to([50, -30, 550, 470], y_down).outline.exterior.xy), y_down)
    assert [x.min(), y.min(), x.max(), y.max()] == approx([50, -30, 550, 470], abs=1)


@pytest.mark.filterwarnings("error")
def test_corners_that_all_but_coincide_do_not_upset_the_fit():
    points = np.array([3e-307 + 1e-307j, 1e-307 + 3e-307j, 8, 8 + 4j, 4j])
    assert fit_tank(points.real, points.imag).measures == approx((0, 0, 8, 4))


def test_no_positions_are_refused():
    with pytest.raises(InputError, match="no positions"):
        steps([], arena="auto")


def test_no_arena_is_fitted_to_a_line():
    with pytest.raises(InputError, match="nearly a line"):
        steps([1, 2, 3], arena="auto")


def test_an_arena_in_other_units_is_refused():
    with pytest.raises(InputError, match="100% of its positions are well outside"):
        steps([100, 101, 102])


def test_animals_in_their_own_wells_are_not_a_group_but_two_at_rest_are():
    rng = np.random.default_rng(0)
    wells = [track(30 * i + 10 * np.exp(1j * np.arange(300) / 3), individual=i) for i in range(3)]
    assert len(list(find_scenes(pd.concat(wells), "plate"))) == 3
    resting = track(50 + 50j + rng.normal(0, 0.1, 300), individual=9)
    assert len(list(find_scenes(pd.concat([wells[0], resting]), "tank"))) == 1


@pytest.mark.parametrize(
    "text",
    [
        "star",
        "ring:0,0,5,4",
        "ring:0,0,0,4",
        "ring:0,0,99,100",
        "ellipse:0,0,5,-1",
        "circle:1,2",
        "circle:1,2,-3",
        "circle:a,b,c",
        "circle:0,0,nan",
        "rect:0,0,0,5",
        "polygon:0,0,1,1,1,0,0,1",
    ],
)
def test_a_bad_arena_is_refused(text):
    with pytest.raises(InputError, match="the arena"):
        parse_arena(text)


@pytest.mark.parametrize("step", [0, -1, 5, "nan", "long"])
def test_a_bad_step_is_refused(step):
    with pytest.raises(InputError, match="share of the arena"):
        check_step(step)
