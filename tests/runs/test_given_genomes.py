import json
import pickle

import numpy as np
import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.gallery import Champion
from sspp_mesa.runs.storing import default_folder, save_run
from tests.same_run import assert_same_run

SMALL = ["--population", "20", "--set", "max_steps=50", "--set", "start_from=best.json"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small():
    return sspp.preset("reference", population=20, generations=3, max_steps=50)


@pytest.fixture
def genomes(small):
    return np.random.default_rng(0).uniform(-5, 5, (4, small.genes)).astype(np.float32)


def write(folder, experiment, genome):
    (folder / "best.json").write_text(Champion(experiment.settings(), genome).to_json())


def test_the_first_generation_is_five_copies_of_each_of_four_genomes_as_they_were_given(small, genomes):
    expected, experiment = np.unique(genomes, axis=0), small.replace(start_from=genomes, generations=1)
    genomes[:] = 0
    rows, counts = np.unique(
        sspp.evolve(pickle.loads(pickle.dumps(experiment))).population(), axis=0, return_counts=True
    )
    assert np.array_equal(rows, expected)
    assert counts.tolist() == [5, 5, 5, 5]


def test_the_hash_follows_the_genes_and_not_their_form(small, genomes):
    digests = [small.replace(start_from=given).digest() for given in (genomes, genomes.tolist(), genomes + 1)]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize("search", ["genetic", "cmaes"])
def test_a_run_goes_on_exactly_without_its_file(small, genomes, tmp_path, search):
    write(tmp_path, small, genomes[0])
    experiment = small.replace(start_from="best.json", search=search, trials=2)
    whole = sspp.evolve(experiment)
    sspp.evolve(experiment.replace(generations=1, trials=1), "run")
    (tmp_path / "best.json").unlink()
    assert_same_run(sspp.evolve(experiment, "run"), whole)
    assert_same_run(sspp.evolve(sspp.open_run("run").experiment), whole)


def test_a_saved_run_keeps_its_start(small, genomes):
    saved = save_run(sspp.evolve(small.replace(start_from=genomes)), "run")
    assert np.array_equal(sspp.load_genomes("run/origin.npz").genomes, genomes)
    assert sspp.evolve(saved.experiment.replace(trials=2), "run").finished == [0, 1]


def test_other_genes_under_the_same_name_are_another_run(small, genomes, tmp_path):
    for genome in genomes[:2]:
        write(tmp_path, small, genome)
        assert CliRunner().invoke(main, ["evolve", "--generations", "1", *SMALL]).exit_code == 0
    first, second = (default_folder(small.replace(start_from=genome)) for genome in genomes[:2])
    assert {folder.name for folder in tmp_path.glob("runs/*")} == {first.name, second.name}
    with pytest.raises(sspp.InputError, match="was made with start_from = <1 genome from best"):
        sspp.evolve(small.replace(start_from="best.json"), first)
    (tmp_path / "best.json").unlink()
    assert CliRunner().invoke(main, ["evolve", str(first), "--generations", "2"]).exit_code == 0


def test_a_swapped_origin_is_refused(small, genomes):
    run = sspp.evolve(small.replace(start_from=genomes), "run")
    np.savez("run/origin.npz", genomes + 1)
    with pytest.raises(sspp.InputError, match="does not hold the genomes"):
        sspp.evolve(run.experiment.replace(trials=2), "run")


def test_a_file_of_another_brain_is_refused_though_its_length_fits(small, genomes, tmp_path):
    write(tmp_path, small.replace(angle_input="behind"), genomes[0])
    for start in ("best.json", sspp.load_genomes("best.json")):
        with pytest.raises(sspp.InputError, match="made with angle_input = behind, not front"):
            sspp.evolve(small.replace(start_from=start), "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (np.zeros(5), "this brain has"),
        ([np.nan], "NaN"),
        (np.zeros((0, 3)), "an array"),
        ({"genes": 1}, "should be a path"),
        ("gone.json", "does not exist"),
    ],
)
def test_a_bad_start_is_named(small, start, message):
    with pytest.raises(sspp.InputError, match=message):
        sspp.evolve(small.replace(start_from=start))


def test_a_fishs_genes_are_checked_by_range():
    fish = sspp.preset("travel", population=8, generations=1)
    with pytest.raises(sspp.InputError, match="outside"):
        sspp.evolve(fish.replace(start_from=np.full(fish.genes, 1e6)))


def test_a_genome_file_is_read_with_its_experiment(small, genomes, tmp_path):
    write(tmp_path, small.replace(speed=7), genomes[0])
    loaded = sspp.load_genomes("best.json")
    assert (loaded.experiment.speed, loaded.genome.tolist()) == (7, genomes[0].tolist())
    (tmp_path / "bare.json").write_text(json.dumps([0] * small.replace(hidden=5).genes))
    assert sspp.load_genomes("bare.json").experiment.hidden == 5


def test_an_array_of_objects_is_never_unpickled():
    np.save("objects.npy", np.array([{}], object))
    with pytest.raises(sspp.InputError, match="not an array of numbers"):
        sspp.load_genomes("objects.npy")
