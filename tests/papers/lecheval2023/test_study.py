import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.evolution.loop import generation_starts
from sspp_mesa.models.table import problem_of
from sspp_mesa.papers.lecheval2023 import study as paper
from sspp_mesa.papers.lecheval2023.champions import read_champions
from sspp_mesa.papers.lecheval2023.plan import paper_plan, seconds_left

FIGURES = ("2", "3", "4", "5", "6", "S1", "S2", "S3", "S4", "S5")


def test_with_no_options_the_plan_is_table_1_of_the_paper():
    rows = [
        (e.population, e.generations, e.trials, e.objective, e.speed, e.turn_penalty)
        for e in list(paper_plan().values())[:4]
    ]
    goals = [("explore", 50, 0), ("survive", 50, 0), ("explore", 50, 0.33), ("explore", 5, 0)]
    assert rows == [(20_000, 150, 60, *goal) for goal in goals]


def test_the_command_evolves_draws_judges_and_keeps_its_champions(tmp_path, monkeypatch):
    tiny = {"population": 30, "generations": 2, "max_steps": 60, "sampling": "uniform"}
    plan = {name: experiment.replace(**tiny) for name, experiment in paper_plan(3).items()}
    monkeypatch.setattr(paper, "paper_plan", lambda *_: plan)
    result = CliRunner().invoke(main, ["paper", "--workers", "1", "--out", str(tmp_path)])
    assert result.exit_code == 0, result.output
    assert result.output.index("Estimated time") < result.output.index("generation 1/2")
    assert all((tmp_path / f"figure_{number}.{kind}").exists() for number in FIGURES for kind in ("png", "pdf"))
    claims = pd.read_csv(tmp_path / "claims.csv")
    assert {name[0] for name in claims["claim"]} == set("23456S")
    assert (claims["low"] < claims["high"]).sum() > 10
    assert pd.read_csv(tmp_path / "angle_claims.csv")["angle_input"].unique().tolist() == ["front", "behind", "sincos"]

    assert seconds_left(plan, tmp_path, 1) == 0
    evolved, kept = sspp.open_run(tmp_path / "slow"), read_champions(tmp_path / "champions" / "slow.npz")
    assert kept.experiment == evolved.experiment and kept.history.equals(evolved.history)
    assert np.array_equal(kept.champions(2), evolved.champions(2)) and np.array_equal(
        kept.champion(2), evolved.champion(2)
    )


@pytest.mark.parametrize("options", [("--trials", "0"), ("--shipped", "--quick"), ("--workers", "0")])
def test_bad_options_are_refused_before_any_work(tmp_path, options):
    result = CliRunner().invoke(main, ["paper", *options, "--out", str(tmp_path)])
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])


def test_the_shipped_runs_are_those_of_the_plan():
    for name, experiment in paper_plan().items():
        run = sspp.shipped_run(name)
        assert run.experiment == experiment.replace(trials=len(run.finished))


@pytest.mark.parametrize("name", ["reference", "turn-penalty", "slow"])
def test_a_shipped_champion_earns_its_stored_score_again(name):
    run = sspp.shipped_run(name)
    starts = generation_starts(run.experiment, problem_of(run.experiment), trial=1, generation=149)[0]
    score = sspp.evaluate(run.experiment, run.champions(1)[149], starts).score.sum()
    assert score == run.history.set_index(["trial", "generation"]).loc[(1, 149), "best"]
