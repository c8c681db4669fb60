import pickle

import numpy as np
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

import sspp_mesa as sspp
from sspp_mesa.gallery import Champion
from sspp_mesa.models.experiments import experiment_from, preset_names
from sspp_mesa.models.wall.settings import WallExperiment

CLEAN = 'preset = "slow"\narena = "circle"\nturn_penalty = 0.1\n'
ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sampled_from(["polygon", "rank"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("reference", ("explore", 50, 0)),
        ("survive", ("survive", 50, 0)),
        ("turn-penalty", ("explore", 50, 0.33)),
        ("slow", ("explore", 5, 0)),
    ],
)
def test_presets_are_table_1_and_their_champions_were_evolved_at_full_size(name, row):
    e = sspp.preset(name)
    assert (e.objective, e.speed, e.turn_penalty) == row
    assert (e.max_turn, e.hidden, e.population, e.generations, e.max_steps) == (6.28, 3, 20_000, 150, 5000)
    assert experiment_from(sspp.gallery.load(name).settings).replace(trials=1) == e


@pytest.mark.parametrize("name", preset_names())
def test_every_preset_survives_toml_and_pickle(name, tmp_path):
    experiment = sspp.preset(name)
    (tmp_path / "e.toml").write_text(tomli_w.dumps(experiment.settings()))
    assert sspp.load_experiment(tmp_path / "e.toml") == experiment == pickle.loads(pickle.dumps(experiment))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"popluation": 5}, 'unknown setting "popluation". Did you mean "population"?'),
        ({"population": 0}, "population = 0: it should be greater than or equal to 1."),
        ({"population": 2.5}, "population = 2.5"),
        ({"population": True}, "population = True"),
        ({"speed": float("nan")}, "speed = nan: it should be a finite number."),
        ({"hidden": 33}, "hidden = 33"),
        ({"max_steps": 2**24 + 1}, "max_steps = 16777217"),
        ({"objective": "explroe"}, 'Did you mean "explore"?'),
        ({"arena": "hexagon"}, "'square', 'rectangle', 'circle' or 'polygon'"),
        ({"size": 40}, "smaller than one step"),
        ({"seed": -1}, "seed = -1"),
        ({"population": 5, "elites": 6}, "elites = 6 is more than population = 5"),
        ({"search": "cmaes", "population": 8, "elites": 2}, "elites = 2 does nothing with search = cmaes"),
        ({"search": "cmaes", "population": 8, "mutation_rate": 0.1}, "mutation_rate = 0.1 does nothing"),
        ({"sigma": 0.2}, 'sigma = 0.2 does nothing with search = genetic. Leave it out, or set search = "cmaes".'),
        ({"tournament_size": 5}, "tournament_size = 5 does nothing with selection = roulette"),
        ({"mutation_rate": 0, "mutation_size": 2}, "set mutation_rate above 0"),
        ({"radius": 200}, "radius = 200 does nothing with arena = square"),
        ({"speed": 0.00001}, "speed = 1e-05 is too small for float32"),
        ({"max_turn": 1e-8}, "max_turn = 1e-08 is too small for float32"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(sspp.InputError) as error:
        sspp.preset("reference", **settings)
    assert message in str(error.value)


def test_numpy_numbers_are_ordinary_settings():
    assert sspp.preset("slow", seed=np.int64(3), speed=np.float32(2)) == sspp.preset("slow", seed=3, speed=2)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        b'\n\nPreset = "Slow"  \n\n\tARENA="Circle"\nTurn-Penalty = "0.1"',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved, tmp_path):
    (tmp_path / "mine.toml").write_bytes(saved)
    expected = sspp.preset("slow", name="mine", arena="circle", turn_penalty=0.1)
    assert sspp.load_experiment(tmp_path / "mine.toml") == expected


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN.encode("utf-16"), "UTF-8"),
        (b"", "has no settings"),
        (b"speed = 0,5", "line 1"),
        (b"speed = 1\nSpeed = 2", "set twice"),
        (b"#" * 2_000_000, "over 1 MB"),
        (b"popluation = 3", 'mine.toml: unknown setting "popluation"'),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_with_its_cause(saved, message, tmp_path):
    (tmp_path / "mine.toml").write_bytes(saved)
    with pytest.raises(sspp.InputError, match=message):
        sspp.load_experiment(tmp_path / "mine.toml")


@given(st.dictionaries(st.sampled_from([*WallExperiment.model_fields, "preset", "self"]), ANYTHING, max_size=3))
def test_any_settings_give_an_experiment_that_round_trips_or_a_clear_error(settings):
    try:
        experiment = experiment_from(settings)
    except sspp.InputError as error:
        assert any(name in str(error) for name in [*settings, "outline"])
    else:
        assert experiment_from(experiment.settings()) == experiment


@given(st.lists(st.floats(-1e6, 1e6, width=32), min_size=1, max_size=20))
def test_a_genome_file_keeps_every_bit(genes):
    genome = np.array(genes, np.float32)
    assert Champion.from_json(Champion({}, genome).to_json(), "file").genome.tobytes() == genome.tobytes()


@pytest.mark.parametrize("text", ["", "[]", '{"genome": [NaN]}', '{"genome": ["1"]}', "[" * 100_000], ids=range(5))
def test_a_bad_genome_file_is_named(text):
    with pytest.raises(sspp.InputError, match=r"mine\.json is not a genome file"):
        Champion.from_json(text, "mine.json")


@pytest.mark.parametrize(("size", "speed"), [(600, 0.006), (12_000, 0.1)])
def test_the_smallest_speed_allowed_reaches_the_wall_on_time(size, speed):
    experiment = sspp.preset("reference", size=size, speed=speed)
    steps = sspp.evaluate(experiment, np.zeros(13), [size - 1000 * speed, 100, 0]).steps.item()
    assert steps == pytest.approx(1000, rel=0.01)
    with pytest.raises(sspp.InputError, match="too small"):
        experiment.replace(speed=speed * 0.9)
