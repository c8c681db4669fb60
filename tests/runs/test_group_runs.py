"""All that a run can do, for a model whose scores depend on who shares a group."""

from pathlib import Path

import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.models.experiments import preset_names
from tests.same_run import assert_same_run

each_level = pytest.mark.parametrize("level", ["individual", "group"])
SMALL = "--population 24 --generations 2 --set max_steps=30 --workers 1"
CODE = """
import sspp_mesa as sspp

@sspp.objective
def wage(crowd):
    return 100 + 0 * crowd

@sspp.sense
def company(crowd):
    return crowd / 12
"""


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def small(**settings):
    """Enough groups for several batches, and a last group that is short."""
    return sspp.preset("hunter", **{"population": 500, "generations": 4, "max_steps": 40} | settings)


def run_command(line, status=0):
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code == status, result.output
    return result.output


@each_level
@pytest.mark.parametrize("search", ["genetic", "cmaes"])
def test_workers_an_interruption_and_an_extension_change_nothing(level, search):
    def interrupt(now):
        if now.done == 2:
            raise KeyboardInterrupt

    short, whole = small(level=level, search=search, generations=3), small(level=level, search=search, trials=2)
    expected = sspp.evolve(whole, workers=1)
    with pytest.raises(KeyboardInterrupt):
        sspp.evolve(short, "run", workers=1, progress=interrupt)
    assert len(sspp.open_run("run").history) == 2
    assert_same_run(sspp.evolve(short, "run", workers=2), sspp.evolve(short, workers=1))
    assert_same_run(expected, sspp.evolve(whole, "run", workers=2))


def test_the_command_says_what_a_champion_is_and_that_is_what_is_exported():
    said = run_command(f"evolve hunter {SMALL} --out run")
    run = sspp.open_run("run")
    assert f"generation 2/2, mean {run.history['mean'].iloc[-1]:.5g}" in said
    assert "champion is its population's mean genome" in said and "best" not in said
    run_command("export run --out mean.json")
    exported = sspp.load_genomes("mean.json")
    assert exported.experiment == run.experiment
    assert exported.genome == pytest.approx(run.population().mean(axis=0), abs=1e-6)


def test_a_run_starts_from_another_world_or_from_a_champion_but_not_from_another_model():
    run_command(f"evolve hunter {SMALL} --out first")
    run_command("export first --out mean.json")
    first = sspp.open_run("first")
    for start in ("first", "mean.json"):
        run_command(f"evolve graze {SMALL} --set start_from={start} --out from-{start[:4]}")
        assert sspp.open_run(f"from-{start[:4]}").champions()[0] == pytest.approx(first.champion(), abs=1e-6)
    assert "model = group, not wall" in run_command("evolve reference --set start_from=first", status=2)


def test_own_code_is_scored_and_sensed():
    Path("mine.py").write_text(CODE, encoding="utf-8")
    run_command(f"evolve safe {SMALL} --code mine.py --set objective=wage --set senses=[company] --out run")
    run = sspp.open_run("run")
    assert 2800 < run.history["mean"].iloc[0] <= 30 * 100  # the wage, less the usual costs
    assert run.experiment.genes > sspp.preset("safe").genes


def test_the_gpu_refuses_groups_by_name_and_writes_nothing():
    said = run_command("evolve hunter --backend cuda", status=2)
    assert 'backend = "cuda" does not cover model = "group"' in said
    assert list(Path().iterdir()) == []


def test_the_help_names_every_preset():
    words = run_command("evolve --help").replace(",", " ").replace(".", " ").split()
    assert set(preset_names()) <= set(words)
