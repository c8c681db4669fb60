"""The Mesa model against the model's description, written out afresh in float64, and against the fast path."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sspp_mesa as sspp
from sspp_mesa.models.school.kernels.lanes import lives_kernel
from sspp_mesa.models.school.kernels.recorder import record
from sspp_mesa.models.school.kernels.state import Variant
from sspp_mesa.models.school.problem import evaluate
from sspp_mesa.models.school.settings import SchoolExperiment
from sspp_mesa.models.school.starts import draw_starts

pytestmark = pytest.mark.mesa

OPEN = SchoolExperiment()


def random_genome(experiment=OPEN, seed=0):
    return np.random.default_rng(seed).random(experiment.genes, np.float32)


def model_at(*starts, genome=None, **settings):
    experiment = OPEN.replace(**settings)
    return sspp.SchoolModel(experiment, random_genome(experiment) if genome is None else genome, starts=starts)


def felt(*starts, **settings):
    """The first fish's inputs that are not zero, less the surface and bed that it feels at mid-depth."""
    inputs = model_at(*starts, **settings).agents[0].inputs
    depth = {"top": 1 / (1 + 4.75**2), "bottom": 1 / (1 + 4.75**2)}
    social = {name: value - depth.get(name, 0) for name, value in inputs.items()}
    return {name: value for name, value in social.items() if abs(value) > 1e-6}


def state(model):
    return np.array([[*fish.position, fish.heading] for fish in model.agents])


def network(genome, inputs, hidden=5):
    genes, values = iter(genome.astype(float)), []
    for size, incoming in (len(inputs), 0), (hidden, len(inputs)), (3, hidden):
        below, values = values, []
        for unit in range(size):
            alpha, beta = next(genes), next(genes)
            x = sum(4 * (next(genes) - 0.5) * value for value in below) if incoming else inputs[unit]
            t = 2 * alpha * (x - (2 * beta - 1))
            values.append(t / np.sqrt(1 + t * t))
    return values


ME = (0, 0, 10, np.pi / 2)  # facing north


def test_the_papers_brain_has_143_genes():
    assert OPEN.genes == 143


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ((0, 5, 10, 0), {"front": 0.2, "level centre": 2 / 3}),
        ((0, -5, 10, 0), {"back": 0.2, "behind": 2 / 3}),
        ((-3, 4, 10, 0), {"front": 0.16, "left": 0.12, "level left": 2 / 3}),  # 37° to the left
        ((1.4, 4.8, 10, 0), {"front": 0.192, "right": 0.056, "level centre": 2 / 3}),  # 16° to the right
        ((0, 3, 14, 0), {"front": 0.12, "top": 0.16, "upper centre": 2 / 3}),
        ((2, 1, 8, 0), {"front": 1 / 6, "right": 1 / 3, "bottom": 1 / 3, "lower right": 1 / 1.3}),
        ((0, 0.5, 10, 0), {"front": 1, "level centre": 1 / 1.05}),  # overlapping bodies
        ((0, 0, 10, 0), {"behind": 1}),
    ],
)
def test_one_neighbour_on_the_lateral_line_and_retina(other, expected):
    assert felt(ME, other) == approx(expected, abs=1e-6)


def test_neighbours_add_up():
    assert felt(ME, (0, 5, 10, 0), (0, 3, 10, 0)) == approx({"front": 0.7, "level centre": 2 / 3 + 1 / 1.3})


@pytest.mark.parametrize(("x", "z", "patch"), [(-2, 12, "upper left"), (2, 12, "upper right"), (2, 8, "lower right")])
def test_the_rear_grid_has_four_patches(x, z, patch):
    seen = {name: value for name, value in felt(ME, (x, -1, z, 0), senses="rear-grid").items() if " " in name}
    assert seen == approx({f"{patch} behind": 1 / 1.3})


def test_perfect_information_of_one_neighbour_ahead_that_faces_west():
    expected = {"group ahead": 4 * 0.1 * 5 / 1.5, "their heading left": 4 / 1.5, "close ahead": 0.04}
    assert felt(ME, (0, 5, 10, np.pi), senses="perfect") == approx(expected)


@pytest.mark.parametrize("senses", ["retina", "perfect"])
def test_lone_and_blind_fish_sense_no_one(senses):
    assert felt(ME, senses=senses) == felt(ME, (0, 2, 10, 0), senses=senses, blind=True) == {}


def test_a_fish_at_the_surface_feels_it_fully():
    inputs = model_at((0, 0, 19.5, 0)).agents[0].inputs
    assert (inputs["top"], inputs["bottom"]) == approx((1, 1 / (1 + 9.5**2)))


def test_the_tank_wall_presses_on_the_side_that_faces_it_even_when_blind():
    assert felt((7.5, 0, 10, np.pi / 2), tank_radius=10, blind=True) == approx({"right": 0.5})
    assert felt(ME, tank_radius=10) == {}


@pytest.mark.parametrize("min_thrust", [0, 0.25])
def test_brain_and_body_follow_the_equations(min_thrust):
    genome = random_genome(seed=3)
    model = model_at(*draw_starts(OPEN, 1, 1)[0], genome=genome, min_thrust=min_thrust)
    fish = model.agents[2]
    position, heading, spin, velocity = fish.position, fish.heading, 0, np.zeros(3)
    for _ in range(40):
        vertical, forward, yaw = outputs = network(genome, list(fish.inputs.values()))
        model.step()
        spin += 0.2 * (0.15 * yaw - spin)
        heading += spin
        thrust = 0.125 + 0.075 * forward if min_thrust else 0.1 * (1 + forward)
        velocity += 0.1 * (np.array([thrust * np.cos(heading), thrust * np.sin(heading), 0.1 * vertical]) - velocity)
        position = position + velocity
        assert fish.outputs == approx(outputs, abs=1e-5)
        assert (*fish.position, np.sin(fish.heading)) == approx((*position, np.sin(heading)), abs=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {"objective": "travel", "surface_penalty": 0.9, "roundness": 0.5, "scored_steps": 100},
        {"objective": "forage", "fish": 20},
        {"objective": "pursuit", "fish": 1},
        {"objective": "staged", "fish": 2, "blind": True},
        {"objective": "aggregate", "tank_radius": 4, "min_thrust": 0.25},
        {"senses": "rear-grid"},
        {"senses": "perfect"},
    ],
)
def test_mesa_equals_the_fast_path_bit_for_bit(settings):
    experiment = OPEN.replace(max_steps=300, **settings)
    genomes = np.array([random_genome(experiment, seed) for seed in range(35)])
    starts = draw_starts(experiment, 0, 2)
    model = sspp.SchoolModel(experiment, genomes[33], starts=starts[1])
    model.run_model()
    fast = record(experiment, genomes[33], starts).loc[1]
    pd.testing.assert_frame_equal(model.datacollector.get_agent_vars_dataframe(), fast, False, False, check_exact=True)
    assert model.score == evaluate(experiment, genomes, starts)[33, 1]


def test_each_group_can_have_its_own_genome_and_one_start_can_serve_all():
    experiment, genomes, starts = (
        OPEN.replace(max_steps=30),
        [random_genome(seed=s) for s in (0, 1)],
        draw_starts(OPEN, 0, 2),
    )
    for given, second in (starts, starts[1]), (starts[0], starts[0]):
        model = sspp.SchoolModel(experiment, genomes[1], starts=second)
        model.run_model()
        assert np.array_equal(sspp.record(experiment, genomes, given, steps=30).loc[1, 30], state(model))
        assert sspp.evaluate(experiment, genomes, given)[1, -1] == model.score
    with pytest.raises(sspp.InputError, match="starts for 2 groups, but 4 genomes"):
        sspp.record(experiment, genomes * 2, starts)
    with pytest.raises(sspp.InputError, match="steps = -1"):
        sspp.record(experiment, genomes, starts, steps=-1)


def test_arrays_in_any_order_compile_one_kernel():
    genomes, starts = np.asfortranarray([random_genome()] * 2), np.asfortranarray(draw_starts(OPEN, 0, 2))
    for given in starts, starts[0], np.ascontiguousarray(starts):
        record(OPEN, genomes, given, steps=1)
    assert len(lives_kernel(Variant.of(OPEN)).signatures) == 1


def test_the_model_reports_the_groups_order():
    model = model_at((0, 0, 10, 0), (6, 0, 10, np.pi / 2), max_steps=20)
    model.run_model()
    order = model.datacollector.get_model_vars_dataframe()
    assert order.iloc[0].to_dict() == approx({"polarisation": 0.5**0.5, "spread": 3})
    measured = sspp.analysis.group_order(model.datacollector.get_agent_vars_dataframe(), least=1)
    assert order.to_numpy() == approx(measured[order.columns].to_numpy(), abs=1e-5)
    model.remove_all_agents()
    model.step()
    assert model.datacollector.get_model_vars_dataframe().iloc[-1].isna().all()


def test_open_water_has_no_edge_and_loses_no_precision():
    experiment = OPEN.replace(max_steps=1000)
    near = np.array([[1000.0, -1000, 10, -0.7], [1002, -1000, 10, -0.8]])
    far = near + np.array([2.0**33, -(2.0**33), 0, 0])
    model = sspp.SchoolModel(experiment, "hand-written", starts=far)
    model.run_model()
    lives = record(experiment, "hand-written", [near, far])
    assert lives.loc[0, "x"].iloc[-1] > 1100  # so the origin has had to move
    assert np.array_equal(model.datacollector.get_agent_vars_dataframe(), lives.loc[1])
    assert (lives.loc[1] - lives.loc[0]).to_numpy() == approx(np.tile(far - near, (1001, 1)), abs=1e-5, rel=0)
    assert np.array_equal(model.space.agent_positions, state(model)[:, :3])


@pytest.mark.parametrize("senses", ["retina", "rear-grid", "perfect"])
@pytest.mark.parametrize("seed", range(3))
def test_rotating_the_world_changes_no_step(senses, seed):
    def turned(rows, angle):
        point = (rows[:, 0] + 1j * rows[:, 1]) * np.exp(1j * angle)
        return np.column_stack([point.real, point.imag, rows[:, 2], np.angle(np.exp(1j * (rows[:, 3] + angle)))])

    starts, angle = draw_starts(OPEN, seed, 1)[0], 0.9 + seed
    plain, rotated = model_at(*starts, senses=senses), model_at(*turned(starts, angle), senses=senses)
    for _ in range(5):
        plain.step()
        rotated.step()
        assert state(rotated) == approx(turned(state(plain), angle), abs=2e-5)


def test_fish_stay_between_bed_and_surface_and_inside_the_tank():
    experiment = OPEN.replace(tank_radius=3, max_steps=600)
    lives = pd.concat(record(experiment, random_genome(seed=seed), draw_starts(experiment, 0, 1)) for seed in range(8))
    assert (lives["z"].min(), lives["z"].max()) == (0.5, 19.5)
    assert np.hypot(lives["x"], lives["y"]).max() == approx(2.5, abs=1e-5)


def test_fish_that_start_at_one_point_stay_finite():
    assert np.isfinite(record(OPEN, random_genome(), [[ME] * 3])).all(axis=None)
    assert np.isfinite(record(OPEN, "hand-written", [[ME] * 3])).all(axis=None)


def test_a_seed_fixes_the_start():
    first, again, other = (state(sspp.SchoolModel(OPEN, random_genome(), fish=7, rng=seed)) for seed in (1, 1, 2))
    assert first.shape == (7, 4) and np.array_equal(first, again) and not np.array_equal(first, other)


def test_moving_removing_and_blinding_between_steps_change_what_is_sensed():
    model = model_at((0, -5, 10, 0), ME, (50, 0, 10, 0))
    behind, me, other = model.agents
    behind.remove()
    other.position = (0, 5, 10)
    assert (me.inputs["front"], me.inputs["behind"]) == approx((0.2, 0), abs=1e-6)
    me.heading = 0
    assert me.inputs["left"] == approx(0.2)
    model.blind = True
    assert me.inputs["left"] == 0
    model.step()
    assert len(model.space.agent_positions) == 2


def test_scrambling_turns_fish_and_moves_none():
    model = model_at(ME, (3, 0, 10, np.pi / 2))
    before = state(model)
    model.scramble()
    assert np.array_equal(state(model)[:, :3], before[:, :3]) and (state(model)[:, 3] != before[:, 3]).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"genome": np.zeros(13)}, "143 genes"),
        ({"genome": np.full(143, 2.0)}, "outside 0 to 1"),
        ({"genome": np.full(143, np.nan)}, "NaN"),
        ({"genome": np.zeros((2, 143)), "fish": 5}, "2 by `genomes` and 5"),
        ({"genome": "boids"}, "hand-written"),
        ({"fish": -1}, "fish = -1"),
        ({"starts": [[0, 0, 25, 0]]}, "out of the water"),
        ({"starts": [[0, 0, 10]]}, "x, y, z and heading"),
        ({"starts": [[9, 0, 10, 0]], "tank_radius": 5}, "outside the tank"),
        ({"starts": [ME], "fish": 5}, "a row for each fish"),
        ({"experiment": "reference"}, "unknown school preset"),
        ({"experiment": sspp.preset("reference")}, "school experiment .* not one of the wall model"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(sspp.InputError, match=message):
        sspp.SchoolModel(**{"genome": random_genome(), **arguments})
