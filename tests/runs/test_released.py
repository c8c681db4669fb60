"""Runs stored by releases open, whole, for ever. Never regenerate these: add a folder for each new format.

sspp evolve turn-penalty --population 12 --generations 3 --trials 2 --out tests/runs/released/format-1-wall
sspp evolve travel --population 8 --generations 3 --trials 2 --out tests/runs/released/format-1-school

Format 2 has the same commands. This one is by 0.1.0 under cma 4.4.0, which draws other genomes than later versions:

sspp evolve reference --set search=cmaes --set elites=2 --set max_steps=200 --population 8 --generations 6
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

import sspp_mesa as sspp
from sspp_mesa.evolution.loop import generation_starts
from sspp_mesa.models.table import problem_of

RELEASED = Path(__file__).with_name("released")
each_run = pytest.mark.parametrize("name", [f"format-{n}-{model}" for n in (1, 2) for model in ("wall", "school")])


@each_run
def test_it_opens_whole_and_its_population_still_earns_its_stored_scores(name):
    run = sspp.open_run(RELEASED / name)
    experiment, problem = run.experiment, problem_of(run.experiment)
    assert (run.finished, len(run.history), experiment.model) == ([0, 1], 6, name.split("-")[-1])
    assert (run.champions(1).shape, run.champion(1).shape) == ((3, problem.genes), (problem.genes,))
    scores = problem.score(run.population(1), generation_starts(experiment, problem, trial=1, generation=2))
    # The fish's objectives are summed by NumPy, whose last bit depends on the processor.
    assert scores == pytest.approx(run.state(1).scores[-1], rel=1e-9)
    assert scores.max() == pytest.approx(run.history.best.iloc[-1], rel=1e-9)


@each_run
def test_it_can_be_extended(name, tmp_path):
    old = sspp.open_run(shutil.copytree(RELEASED / name, tmp_path / name))
    longer = sspp.evolve(old.experiment.replace(generations=4), old.path)
    assert np.array_equal(longer.champions(1)[:3], old.champions(1))
    assert len(longer.history) == 8


def test_a_format_1_search_goes_on_exactly_as_a_format_2_one(tmp_path):
    """The second is made here, since a search's last bits depend on the BLAS. For that reason only new rows count."""
    old = sspp.open_run(shutil.copytree(RELEASED / "format-1-school", tmp_path / "1"))
    new = sspp.evolve(old.experiment, tmp_path / "2")
    for generations in (5, 7):  # the second goes on from the state that the first stored
        longer = old.experiment.replace(generations=generations)
        one, other = sspp.evolve(longer, old.path), sspp.evolve(longer, new.path)
        assert one.history.query("generation >= 3").equals(other.history.query("generation >= 3"))
        for trial in (0, 1):
            assert np.array_equal(one.champions(trial)[3:], other.champions(trial)[3:])
            assert np.array_equal(one.population(trial), other.population(trial))


def test_a_search_that_cannot_go_on_exactly_opens_and_is_refused_untouched(tmp_path):
    old = sspp.open_run(shutil.copytree(RELEASED / "format-1-cma-4.4", tmp_path / "run"))
    assert (len(old.history), old.population().shape, old.experiment.elites) == (6, (8, 13), 2)
    before = {path: path.read_bytes() for path in old.path.iterdir()}
    with pytest.raises(sspp.InputError, match=r"another version of cma.*Nothing was changed"):
        sspp.evolve(old.experiment.replace(generations=7), old.path)
    assert {path: path.read_bytes() for path in old.path.iterdir()} == before
