"""A model or a brain can be added from outside, and every table has every model."""

import ast
import runpy
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.brains.perceptron import Perceptron
from sspp_mesa.brains.zaera import ZaeraNet
from sspp_mesa.cli.main import main
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.searches.table import SEARCHES
from sspp_mesa.explorer.pages.shell import PAGE_OF
from sspp_mesa.models.table import MODELS
from sspp_mesa.reports.models import REPORTS
from tests.same_run import assert_same_run

EXAMPLES, PACKAGE = Path(__file__).parents[1] / "examples", Path(sspp.__file__).parent


@pytest.fixture(autouse=True)
def own_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with patch.dict(MODELS), patch.dict(REPORTS):
        yield


def test_every_table_has_every_model_and_every_search():
    assert MODELS.keys() == REPORTS.keys() == PAGE_OF.keys()
    assert [model.experiment.model_fields["model"].default for model in MODELS.values()] == list(MODELS)
    assert tuple(SEARCHES) == Experiment.model_fields["search"].annotation.__args__


def test_nothing_asks_which_model_it_has_or_finds_a_module_by_name():
    found = []
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
            named = [side.value for side in sides if getattr(side, "value", None) in list(MODELS)]
            # "group" is also a level of selection and of a frame's index.
            if named and (named != ["group"] or "model" in ast.unparse(node)):
                found.append(f"{path}:{node.lineno}")
            if getattr(node, "id", getattr(node, "attr", "")) in ("import_module", "__import__"):
                found.append(f"{path}:{node.lineno}")
    assert found == []


def test_the_toy_model_evolves_resumes_and_gets_a_report():
    code = ["--code", str(EXAMPLES / "toy_model.py")]
    for line in ("evolve homing --out run --generations 5", "evolve run --generations 20", "report run"):
        result = CliRunner().invoke(main, [*line.split(), *code])
        assert result.exit_code == 0, result.output
    assert_same_run(sspp.open_run("run"), sspp.evolve(sspp.preset("homing")))
    assert pd.read_csv("run/report/runs.csv")["champion_score"].item() > -0.1  # within a step; standing still is -0.5


def test_the_toy_brain_runs_in_every_driver_of_the_wall_model():
    runpy.run_path(str(EXAMPLES / "toy_brain.py"))
    experiment = sspp.preset("linear", max_steps=300)
    particle = sspp.ArenaModel(experiment, [0.5, 1, 0.1], [540, 300, np.pi / 2]).particles[0]
    assert particle.turn == pytest.approx((0.5 * 60 / 300 + 0.25 + 0.1 - 0.5) * 6.28, abs=1e-5)
    run, starts = sspp.evolve(experiment), sspp.draw_starts(experiment, 8, rng=0)
    assert run.history["mean"].iloc[-1] > 3 * run.history["mean"].iloc[0]
    model = sspp.ArenaModel(experiment, run.champion(), starts)
    model.run_model()
    assert np.array_equal(model.rounds.score, sspp.evaluate(experiment, run.champion(), starts).score[0])
    assert np.array_equal(
        model.datacollector.get_agent_vars_dataframe(), sspp.record(experiment, run.champion(), starts)
    )
    assert sspp.report(run, "report").with_name("mean_rule.png").exists()


def test_wiring_worked_out_by_hand():
    assert Perceptron(2, 2, 1).wiring() == [
        (0, 2),
        (0, 3),
        (1, 2),
        (1, 3),
        (2, 4),
        (3, 4),
        (None, 2),
        (None, 3),
        (None, 4),
    ]
    own = [[(None, unit)] * 2 for unit in range(4)]
    assert ZaeraNet(2, 1, 1).wiring() == [*own[0], *own[1], *own[2], (0, 2), (1, 2), *own[3], (2, 3)]
