"""The group study: its matched efforts, its verdicts on known data, the shipped champions, and the command."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.models.group import problem
from sspp_mesa.papers.groups import claims, plan, statistics
from sspp_mesa.reports.group.measures import measure

DOCS = Path(__file__).parents[3] / "docs"
PLANNED = {name: experiment for name, (experiment, _) in plan.plan(Path()).items()}


def shipped(name):
    return PLANNED[name], sspp.gallery.load(name).genome


@pytest.mark.parametrize("quick", [False, True])
def test_both_sides_of_a_match_spend_the_same(quick):
    planned = plan.plan(Path(), quick=quick)
    for names in plan.MATCHES.values():
        selfish, selfless = (planned[name][0] for name in names)
        assert (selfish.level, selfless.level) == ("individual", "group")
        assert plan.effort(selfish) == plan.effort(selfless)


@pytest.mark.parametrize("name", ["hunter", "hunter-group", "hunter-x12", "hunter-group-x12"])
def test_effort_is_the_agent_steps_that_are_simulated(name, monkeypatch):
    experiment, lives, play = PLANNED[name].replace(trials=1, generations=2, max_steps=5), [], problem.Player.__call__

    def counted(player, genomes, starts):
        lives.append(starts[..., 0].size)
        return play(player, genomes, starts)

    monkeypatch.setattr(problem.Player, "__call__", counted)
    sspp.evolve(experiment, workers=1)
    assert 5 * sum(lives) == plan.effort(experiment)


@pytest.mark.parametrize(
    ("school", "many", "few"), [(18, True, False), (17, False, False), (3, False, False), (2, False, True)]
)
def test_eighteen_of_twenty_are_most_and_two_are_few(school, many, few):
    trials = pd.DataFrame(
        {"condition": claim.condition, "schools": trial < school} for claim in claims.COUNTS for trial in range(20)
    )
    holds = claims.judge_counts(trials).set_index("condition")["verdict"] == "holds"
    assert (holds["hunter"], holds["safe"]) == (many, few)


def judged(ratio, gain, bias):
    rng = np.random.default_rng(0)
    catches = {name: ratio if each.level == "individual" else 1 for name, each in PLANNED.items()}
    gains = {"hunter among hunter-group": gain, "hunter-group among hunter": -gain}
    gains |= dict.fromkeys(["hunter among hunter", "hunter-group among hunter-group"], bias)

    def table(column, means):
        spread = rng.permutation(np.linspace(-0.3, 0.3, 20))
        return pd.concat(pd.DataFrame({"condition": name, column: mean + spread}) for name, mean in means.items())

    return claims.judge_claims(table("catches", catches), table("advantage", gains)).set_index("claim")


def test_a_known_selfish_herd_is_found():
    table = judged(ratio=3, gain=10, bias=0)
    assert (table["verdict"] == "holds").all()
    assert table["value"][["same genomes", "selfish invades", "selfish resists"]].tolist() == pytest.approx(
        [3, 10, -10]
    )


def test_no_effect_is_not_found_and_a_biased_control_fails():
    verdicts = judged(ratio=1, gain=0, bias=-2)["verdict"]
    assert verdicts.tolist() == ["inconclusive"] * 6 + ["does not hold"] * 2


def test_a_class_of_agent_is_measured_as_a_genome_is():
    experiment = PLANNED["hunter"].replace(max_steps=25)  # so short that both look at every step
    by_class = statistics.measure_rule(experiment, sspp.SmartParticle, groups=3)
    assert by_class == pytest.approx(measure(experiment, np.zeros(experiment.genes), groups=3))


def test_medians_overlook_a_straggler(monkeypatch):
    experiment = PLANNED["hunter"]
    grid = [(2 * experiment.body * x, 2 * experiment.body * y) for x in range(4) for y in range(3)]
    index = pd.MultiIndex.from_product([[0], [250], range(12)], names=["group", "Step", "AgentID"])
    lives = pd.DataFrame([*grid[:-1], (200, 200)], index, ["x", "y"]).assign(heading=0.0)
    monkeypatch.setattr(statistics, "record", lambda *_: lives)
    measures = statistics.measure_by_medians(experiment, None)
    assert (measures["polarisation"], measures["neighbour_distance"]) == pytest.approx((1, 2))


@pytest.mark.parametrize("name", plan.GALLERY)
def test_a_shipped_champion_is_the_studys_and_opens_in_its_world(name):
    experiment, genome = shipped(name)
    assert type(experiment)(**sspp.gallery.load(name).settings) == experiment
    world = sspp.preset("hunter", level="group") if name == plan.SELFLESS else name
    assert np.array_equal(sspp.GroupModel(world, rng=0).particles[0].genome, genome)


def test_of_the_shipped_champions_only_the_selfish_and_hunted_school():
    assert [name for name in plan.GALLERY if measure(*shipped(name))["schools"]] == ["hunter", "confusion"]
    experiment, genome = shipped("hunter")
    assert measure(experiment, genome, 50)["schools"]
    assert not measure(experiment.replace(blind=True), genome)["schools"]


def test_the_shipped_school_is_a_selfish_herd():
    (experiment, selfish), (_, selfless) = shipped(plan.SELFISH), shipped(plan.SELFLESS)
    assert measure(experiment, selfish)["catches"] > 1.5 * measure(experiment, selfless)["catches"]
    assert sspp.invasion(experiment, selfish, selfless, 512).verdict == "does not invade"


@pytest.mark.parametrize(
    ("words", "cause"),
    [("--fish", "two studies"), ("--shipped", "Leave out"), ("--backend cuda", "--groups"), ("--trials 0", "trials")],
)
def test_what_cannot_go_with_groups_is_refused(words, cause, tmp_path):
    result = CliRunner().invoke(main, ["paper", "--groups", *words.split(), "--out", str(tmp_path / "study")])
    assert result.exit_code != 0 and cause in result.output
    assert not (tmp_path / "study").exists()


def test_the_whole_study_runs_and_fills_its_page_of_the_manual(tmp_path, monkeypatch):
    tiny = {"generations": 10, "max_steps": 10}
    monkeypatch.setattr(plan, "preset", lambda name, /, **changes: sspp.preset(name, **changes | tiny))
    words = ["paper", "--groups", "--quick", "--trials", "2", "--workers", "1", "--out", str(tmp_path)]
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    for table in "counts", "claims":  # two trials settle nothing
        assert (pd.read_csv(tmp_path / f"{table}.csv")["verdict"] == "inconclusive").all()

    run, champion = sspp.open_run(tmp_path / "runs" / "safe"), (tmp_path / "champions" / "safe.json").read_text()
    better = run.history.groupby("trial")["mean"].mean().idxmax()
    assert np.array_equal(sspp.gallery.Champion.from_json(champion, "safe").genome, run.champion(better))

    refresh = runpy.run_path(str(DOCS / "refresh.py"))
    old = (DOCS / "selfish-herd.md").read_text(encoding="utf-8")
    page = refresh["with_tables"](old, refresh["group_tables"](tmp_path))
    assert "evolve | 0 of 2 | 0.00 to 0.84 | **inconclusive** |" in page
    assert "| holds |" not in page and page.count("\n") == old.count("\n")
