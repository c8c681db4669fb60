"""The wall pages' calls, as the browser makes them."""

import json
import shlex

import numpy as np
import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.explorer import library
from sspp_mesa.explorer.wall import evolutions, views

BLANK = [0.0] * 13
SMALL = {"preset": "reference", "population": 40, "generations": 4, "max_steps": 200}
EVERYTHING = {"mirror": True, "memory": True, "turn_noise": 0.3, "variable_noise": True, "sense_noise": 0.05}
EVERYTHING |= {"wall": "slide", "max_steps": 100}


@pytest.fixture
def champion(client):
    return client.call("watch.choose", source="gallery:reference")["genome"]


def test_a_blank_brain_goes_straight_east_and_dies_on_its_seventh_move(client):
    life = client.call("watch.live", settings={}, genome=BLANK)
    assert life["rows"]["x"].tolist() == [300, 350, 400, 450, 500, 550, 600]
    assert (life["last"], life["score"]) == (6, 7)
    assert life["rows"]["activations"][0].tolist() == pytest.approx([1, 0.25, 0.5, 0.5, 0.5, 0.5], abs=1e-5)
    assert client.call("watch.more", steps=10) == {"first": None}


def test_the_pieces_of_a_life_join_up_to_the_life_that_was_scored(client, champion):
    life = client.call("watch.live", settings={"max_steps": 900}, genome=champion, start=[100, 200, 1])
    pieces = [life, *(client.call("watch.more", steps=400) for _ in range(2))]
    experiment = sspp.preset("reference", max_steps=900)
    expected = sspp.record(experiment, champion, [100, 200, 1])
    assert [piece["first"] for piece in pieces] == [0, 121, 521]
    assert np.array_equal(np.concatenate([piece["rows"]["x"] for piece in pieces]), expected["x"])
    assert pieces[-1]["rows"]["score"][-1] == life["score"] == sspp.evaluate(experiment, champion, [100, 200, 1]).score


@pytest.mark.parametrize("settings", [{}, {"mirror": True}])
def test_a_neurons_map_is_its_sigmoid(client, settings):
    genome = [-4, 0, 0, 0, 3, 0, 9, 9, 9, 1, -1, 0, 5]
    maps = client.call("watch.live", settings=settings, genome=genome)["network"]["maps"]
    middles = (np.arange(32) + 0.5) / 32
    assert maps[0, :, 0] == pytest.approx(1 / (1 + np.exp(4 * middles - 1)), abs=1e-3)
    assert maps[1, 0, :] == pytest.approx(1 / (1 + np.exp(1 - 3 * ((middles - 0.5) % 1))), abs=1e-3)


def test_a_brain_of_another_shape_keeps_the_genes_that_it_shares(client):
    genome = list(range(1, 14))
    grown = client.call("watch.change", settings={}, genome=genome, change={"hidden": "4", "variable_speed": True})
    assert grown["genome"] == [1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0, 0, 0, 0, 0, 10, 11, 12, 0, 13, 0]


def test_choosing_an_arena_drops_the_old_ones_measures(client):
    room = client.call("watch.change", settings={"size": 900}, genome=BLANK, change={"arena": "polygon"})["settings"]
    assert "size" not in room and room["obstacles"]
    tank = client.call("watch.change", settings=room, genome=BLANK, change={"arena": "circle"})["settings"]
    assert tank == {"arena": "circle"}


def test_a_genome_file_loads_as_it_was_downloaded(client, champion):
    text = client.call("watch.genome_file", settings={"arena": "circle"}, genome=champion, start=[200, 250.5, 1])
    loaded = client.call("watch.load", name="mine.json", data=text.encode("utf-8-sig"))
    assert loaded == {"settings": {"arena": "circle"}, "genome": champion, "start": [200, 250.5, 1]}
    assert sspp.gallery.Champion.from_json(text, "mine.json").genome.tolist() == np.float32(champion).tolist()
    assert client.call("watch.load", name="bare.json", data=b"[1, 2, 3, 4, 5]")["settings"] == {"hidden": 1}


def test_a_genome_files_start_from_is_dropped(client):
    data = json.dumps({"experiment": {"start_from": "runs/earlier", "speed": 5}, "genome": BLANK}).encode()
    assert client.call("watch.load", name="mine.json", data=data)["settings"] == {"speed": 5}


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("watch.live", {"settings": {}, "genome": [1, 2]}, "has 2 genes, and this brain needs 13"),
        ("watch.live", {"settings": {}, "genome": "abc"}, "genome: it should be a valid list"),
        ("watch.live", {"settings": {}, "genome": BLANK, "start": [-5, 0, 0]}, "outside the arena"),
        ("watch.live", {"settings": {"max_steps": 10**6}, "genome": BLANK}, "takes up to 20,000"),
        ("watch.load", {"name": "notes.json", "data": b"hello"}, "notes.json is not a genome file"),
        ("watch.choose", {"source": "gallery:travel"}, "for the school model"),
        ("watch.choose", {"source": "run:../elsewhere"}, "runs folder has no"),
        ("watch.choose", {"source": "paper:../reference"}, "is shipped"),
        ("evolve.plan", {"settings": {"seed": "abc"}}, "seed = 'abc'"),
        ("evolve.plan", {"settings": {"start_from": "runs/earlier"}}, "cannot set it"),
        ("evolve.plan", {"settings": {"population": "1,000,000"}}, "population = 1,000,000: the explorer takes"),
        ("evolve.plan", {"settings": {"hidden": 32}}, "population = 20,000: the explorer takes"),
        ("evolve.plan", {"settings": {"generations": 10_000}}, "generations = 10,000"),
        ("evolve.plan", {"settings": {"trials": 2}}, "trials = 2"),
        ("evolve.plan", {"settings": {"arena": "polygon", "outline": "[[0, 0"}}, "write lists in brackets"),
        ("evolve.plan", {"settings": {"arena": "polygon", "outline": "[1, 2, 3]"}}, "an x and a y for each corner"),
        ("evolve.plan", {"settings": {"arena": "polygon", "obstacles": "[[1, 2]]"}}, "an x and a y for each corner"),
        ("evolve.plan", {"settings": {"population": " "}}, "^population is empty. Type a value, such as 20000.$"),
        ("evolve.plan", {"settings": {"objective": "mine"}}, "^(?!.*--).*no such objective"),
        ("watch.load", {"name": "a.json", "data": b'{"genome": [0, 0, 0, 0, 0], "start": [-9, 0, 0]}'}, "outside"),
        ("evolve.save", {"name": "mine"}, "Nothing has been evolved"),
        ("evolve.nothing", {}, "has no"),
    ],
)
def test_a_bad_entry_gets_a_message(client, name, arguments, words):
    with pytest.raises(sspp.InputError, match=words):
        client.call(name, **arguments)


def test_the_command_shown_gives_the_run_that_was_paused_extended_and_saved(client, tmp_path):
    settings = SMALL | {"seed": 7, "elites": 2, "turn_penalty": 0.01, "own_starts": True, "selection": "rank"}
    before = client.job("evolve.run", 2, settings=settings, known=0)
    settings["generations"] = 6
    after = client.job("evolve.run", settings=settings, known=2)
    saved = library.load(client.call("evolve.save", name="mine"))
    command = shlex.split(client.call("evolve.plan", settings=settings)["command"])
    assert CliRunner().invoke(main, [*command[1:], "--out", str(tmp_path / "headless")]).exit_code == 0
    headless = sspp.open_run(tmp_path / "headless")
    assert [generation["best"] for generation in before + after] == headless.history["best"].tolist()
    assert saved.experiment == headless.experiment
    assert np.array_equal(saved.population(), headless.population())
    assert np.array_equal(saved.champion(), headless.champion())


def test_a_run_saved_halfway_goes_on_from_the_command_line(client, tmp_path):
    client.job("evolve.run", 2, settings=SMALL, known=0)
    folder = tmp_path / "runs" / client.call("evolve.save", name="halfway")
    whole = client.job("evolve.run", settings=SMALL, known=0)
    resumed = sspp.evolve(sspp.open_run(folder).experiment, folder)
    assert resumed.history["best"].tolist() == [generation["best"] for generation in whole]


@pytest.mark.parametrize(
    "change",
    [{"search": "cmaes"}, {"population": 1}, {"max_steps": 1}, {"arena": "circle"}, {"speed": 5, "elites": 40}],
)
def test_unusual_settings_evolve_as_they_do_headless(client, change):
    settings = client.call("evolve.plan", settings=SMALL, change=change)["settings"]
    shown = client.job("evolve.run", 2, settings=settings, known=0) + client.job(
        "evolve.run", settings=settings, known=2
    )
    headless = sspp.evolve(sspp.preset("reference", **settings))
    assert [generation["median"] for generation in shown] == headless.history["median"].tolist()
    assert len(client.call("evolve.swarm", number=3)["last"]) == settings["population"]


def test_the_command_spells_out_a_polygon(client):
    plan = client.call("evolve.plan", settings=SMALL, change={"arena": "polygon"})
    assert '--set "obstacles=[[[150.0,150.0],[270.0,150.0],' in plan["command"]


def test_the_swarm_is_the_lives_that_were_scored_with_the_champion_first(client):
    first = client.job("evolve.run", settings=SMALL, known=0)[0]
    swarm = client.call("evolve.swarm", number=0)
    experiment = sspp.preset("reference", population=40, max_steps=200)
    start = client.visitor.state["evolve"].generations[0].starts[0]
    path = sspp.record(experiment, first["brain"]["genome"], start, 80)[["x", "y"]].to_numpy()
    assert swarm["places"].shape == (81, 40, 2)
    assert swarm["last"][0] == len(path) - 1
    assert swarm["places"][: len(path), 0] * (600 / 65_535) == pytest.approx(path, abs=0.01)


def test_saving_never_overwrites_or_leaves_the_runs_folder(client, tmp_path):
    client.job("evolve.run", settings=SMALL, known=0)
    names = [client.call("evolve.save", name=name) for name in ("mine", "mine", "../mine", "")]
    assert names == ["mine", "mine-2", "mine-3", "reference"]
    assert [path.name for path in tmp_path.iterdir()] == ["runs"]
    assert client.call("watch.sources")["run"] == names


def test_a_run_outside_the_runs_folder_is_offered_only_if_the_server_was_opened_on_it(client, tmp_path):
    run = sspp.evolve(sspp.preset("reference", population=8, generations=1), tmp_path / "elsewhere" / "demo")
    assert client.call("watch.sources")["run"] == []
    library.configure(tmp_path / "runs", run.path)
    opening = client.call("shell.opening")
    genome = client.call("watch.choose", source=f"run:{opening['run']}")["genome"]
    assert np.array_equal(np.float32(genome), run.champion())


def test_two_brains_share_a_start_that_is_inside_both_arenas(client):
    sides = [{"source": "gallery:reference"}, {"genome": BLANK, "settings": {"size": 100}}]
    left, right = (side["rows"] for side in client.call("compare.pair", sides=sides, seed="3"))
    assert [left[name][0] for name in ("x", "y", "heading")] == [right[name][0] for name in ("x", "y", "heading")]
    assert max(left["x"][0], left["y"][0]) <= 100


def test_the_individuals_shown_are_equally_good(client):
    (found,) = client.job("compare.individuals", source="paper:reference")
    scores = [individual["average"]["score"] for individual in found["shown"]]
    assert found["trials"] == found["allTrials"] == 60
    assert len(scores) > 1 and min(scores) >= 0.95 * max(scores)


def test_a_run_whose_objective_is_not_loaded_can_still_be_watched(client):
    settings = {"objective": {"role": "objective", "name": "lost", "fingerprint": "0" * 16}}
    life = client.call("watch.live", settings=settings, genome=BLANK)
    assert (life["last"], life["score"]) == (6, None)


def test_a_seed_that_javascript_would_round_travels_as_text(client):
    plan = client.call("evolve.plan", settings=SMALL, change={"seed": str(2**53 + 1)})
    assert plan["settings"]["seed"] == "9007199254740993" and "--seed 9007199254740993" in plan["command"]


def test_a_saved_run_opens_on_the_brain_that_the_page_shows(client):
    settings = SMALL | {"generations": 12, "seed": 1}  # whose champion is not its last best
    shown = client.job("evolve.run", settings=settings, known=0)

    def saved(known):
        return client.call("watch.choose", source=f"run:{client.call('evolve.save', name='a', known=known)}")["genome"]

    assert saved(12) == shown[-1]["champion"]["brain"]["genome"] != shown[-1]["brain"]["genome"]
    assert saved(11) == shown[10]["brain"]["genome"]  # as if the last had come after a pause


def test_a_run_outlives_its_tab_and_goes_on_as_if_never_left(client):
    settings = SMALL | {"generations": 6, "seed": 811}
    assert client.job("evolve.restore", settings=settings, done=3, paused=True) == []
    before = client.job("evolve.run", 3, settings=settings, known=0)
    client.visitor.state.clear()
    assert client.job("evolve.restore", settings=settings, done=1, paused=True) == []
    (again,) = client.job("evolve.restore", settings=settings, done=3, paused=True)
    assert [each["brain"] for each in again] == [each["brain"] for each in before]
    bests = [each["best"] for each in again + client.job("evolve.run", settings=settings, known=3)]
    assert bests == sspp.evolve(sspp.preset("reference", **settings), workers=1).history["best"].tolist()


def test_the_runs_that_outlive_their_tabs_are_bounded(client, monkeypatch):
    monkeypatch.setattr(evolutions, "MOST_RECENT", 2)
    for seed in range(3):
        client.job("evolve.run", settings=SMALL | {"seed": seed}, known=0)
    found = [client.job("evolve.restore", settings=SMALL | {"seed": seed}, done=4, paused=True) for seed in range(3)]
    assert [len(batches) for batches in found] == [0, 1, 1]


def test_a_baseline_is_the_whole_other_run_and_leaves_the_visitors_own(client):
    own = client.job("evolve.run", settings=SMALL, known=0)
    other = SMALL | {"seed": 812}
    expected = sspp.evolve(sspp.preset("reference", **other), workers=1).history["median"]
    for _ in ("evolved", "found again"):
        assert client.job("evolve.baseline", settings=other)[-1]["median"] == pytest.approx(expected)
    assert library.load(client.call("evolve.save", name="")).history["best"].tolist() == [each["best"] for each in own]


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"arena": "circle"}, "reference"),
        ({"turn_penalty": 0.33}, "turn-penalty"),
        ({"speed": 5, "mirror": True}, "slow"),
    ],
)
def test_a_brains_rival_has_its_goal_and_lives_in_its_world(client, settings, name):
    source = client.call("watch.rival", settings=settings)
    assert source == f"gallery:{name}"
    sides = [{"genome": BLANK, "settings": settings}, {"source": source}]
    own, rival = client.call("compare.pair", sides=sides, start=[250, 260, 1])
    assert own["arena"] == rival["arena"] and own["brain"]["start"] == rival["brain"]["start"] == [250, 260, 1]
    assert rival["brain"]["genome"] == client.call("watch.choose", source=source)["genome"]


def test_a_noisy_sliding_life_with_every_kind_of_brain_is_shown_as_it_was_scored(client):
    experiment = sspp.preset("reference", **EVERYTHING)
    genome = np.random.default_rng(3).normal(0, 1, experiment.genes).round(2).tolist()
    life = client.call("watch.live", settings=EVERYTHING, genome=genome, start=[100, 200, 1])
    rows, network, expected = life["rows"], life["network"], sspp.record(experiment, genome, [100, 200, 1])
    for name in ("x", "turn", "contacts"):
        assert rows[name] == pytest.approx(expected[name].to_numpy(), abs=1e-6)
    assert rows["score"][-1] == life["score"] and rows["contacts"][-1] > 0
    # The turn beside the output neuron is that neuron's, and the last output scales the noise on top of it.
    assert rows["chosen"] == pytest.approx(6.28 * (rows["activations"][:, 5] - 0.5), abs=1e-4)
    assert np.std((rows["turn"] - rows["chosen"]) / rows["activations"][:, 6]) == pytest.approx(0.3, rel=0.25)
    assert network["neurons"][-2:] == ["turn", "noise"] and network["genes"][-2] == "neuron 3, a step ago → neuron 2"
    assert network["maps"] is None and len(network["notes"]) == 4
    assert life["rule"]["caveat"] == "with a blank memory, without noise"


def test_a_run_with_all_of_that_evolves_is_saved_and_opens_on_every_page(client):
    last = client.job("evolve.run", settings=SMALL | EVERYTHING, known=0)[-1]
    assert last["rule"]["caveat"] and client.call("evolve.swarm", number=3)["last"].min() == 80  # none dies
    source = f"run:{client.call('evolve.save', name='all')}"
    assert client.call("watch.choose", source=source)["settings"].items() >= EVERYTHING.items()
    assert client.job("compare.individuals", source=source)[0]["mean"]["caveat"]
    _, visiting = client.call("compare.pair", sides=[last["brain"], {"source": source}])
    assert visiting["brain"]["genome"] == last["champion"]["brain"]["genome"]


def test_twins_in_a_noisy_swarm_live_the_one_life_on_which_both_were_scored():
    experiment = sspp.preset("reference", **EVERYTHING)
    genomes, starts = np.zeros((3, experiment.genes), np.float32), np.array([[99, 99, 0], [9, 9, 0], [99, 99, 0.0]])
    places = views.swarm_view(experiment, genomes, starts)["places"] * (600 / 65_535)
    alone = sspp.record(experiment, genomes[0], starts[0], 80)[["x", "y"]].to_numpy()
    assert places[:, 0] == pytest.approx(alone, abs=0.01) and places[:, 2] == pytest.approx(alone, abs=0.01)
