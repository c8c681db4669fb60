import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import sspp_mesa as sspp
from sspp_mesa.cli.main import main


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    experiment = sspp.preset("survive", population=60, generations=2, max_steps=20, sampling="uniform")
    return sspp.evolve(experiment, tmp_path_factory.mktemp("replay") / "run", workers=1)


def replay(run, *arguments):
    return CliRunner().invoke(main, ["replay", str(run.path), *map(str, arguments)])


def test_the_table_is_the_life_that_mesa_collects_to_the_last_digit(run, tmp_path):
    assert replay(run, "--generation", 0, "--out", tmp_path / "new" / "life.csv").exit_code == 0
    model = sspp.ArenaModel(run.experiment, genomes=run.champions(0)[0], starts=[300, 300, 0])
    model.run_model()
    written = np.loadtxt(tmp_path / "new" / "life.csv", delimiter=",", skiprows=1)
    assert np.array_equal(written, model.datacollector.get_agent_vars_dataframe().reset_index())


def test_a_short_film_has_a_frame_a_step(run, tmp_path):
    assert replay(run, "--steps", 6, "--out", tmp_path / "life.gif").exit_code == 0
    with Image.open(tmp_path / "life.gif") as film:
        assert film.n_frames == 7


def test_a_picture_gets_the_very_name_asked_for(run, tmp_path):
    assert replay(run, "--seed", 3, "--out", tmp_path / "my life.v2.PNG").exit_code == 0
    (written,) = tmp_path.glob("[!.]*")
    assert (written.name, written.read_bytes()[1:4]) == ("my life.v2.PNG", b"PNG")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("life.mp4", (), ".csv, .png, .pdf, .gif"),
        ("life.csv", ("--trial", 4), "Its trials are 0 to 0"),
        ("life.csv", ("--generation", -1), "Choose from 0 to 1"),
        ("life.csv", ("--seed", -1), "0 or more"),
    ],
)
def test_a_bad_choice_is_named_and_nothing_is_written(run, tmp_path, name, options, message):
    result = replay(run, "--out", tmp_path / name, *options)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert message in result.output
