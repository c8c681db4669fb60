"""A report takes up to 10,000 trials, so it may hold little for each."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import sspp_mesa as sspp
from sspp_mesa import analysis
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.plots import files
from sspp_mesa.reports.wall import measures as wall_measures
from sspp_mesa.reports.wall.measures import Measures

STEPS = 5
CELLS = 60 * 72  # of a rule, and of presence
U_TURN = [0] * 12 + [50]


def run_of(champions):
    """A trial of one generation for each genome."""
    experiment = sspp.preset("survive", trials=len(champions), generations=1, max_steps=STEPS)
    states = [TrialState(t, {"best": np.ones(1)}, np.array([each], "float32")) for t, each in enumerate(champions)]
    return sspp.Run(experiment, states)


def peak_bytes(job, *arguments):
    tracemalloc.start()
    try:
        job(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(wall_measures, "TRIALS_AT_ONCE", 2)
    monkeypatch.setattr(wall_measures, "_COMPARED_AT_ONCE", 2)


@pytest.mark.parametrize(
    "measure",
    [lambda each: each.rule, lambda each: each.good_rule, Measures.measure_paths],
    ids=["rule", "good_rule", "paths"],
)
def test_a_trial_costs_less_than_one_column_of_its_maps(measure):
    few, many = (run_of([U_TURN] * trials) for trials in (6, 18))
    measure(Measures(few))  # compiles
    growth = peak_bytes(measure, Measures(many)) - peak_bytes(measure, Measures(few))
    assert growth / 12 < 8 * CELLS


@pytest.mark.parametrize("trials", [1, 2, 3, 4, 7])
def test_every_trial_is_counted_once_wherever_the_batches_end(trials):
    measures = Measures(run_of([U_TURN] * trials), keep_trials=True)
    assert set(measures.rule["count"]) == {trials}
    assert measures.paths("wall_following")["trial"].tolist() == list(range(trials))
    each = measures.by_trial("presence")["count"].to_numpy().reshape(trials, CELLS)
    assert measures.paths("presence")["count"].tolist() == each.sum(axis=0).tolist()
    assert each.sum(axis=1).tolist() == measures.paths("wall_following")["steps"].tolist()


def test_batches_of_unequal_size_pool_as_the_mean_of_all_unit_vectors():
    genomes = np.random.default_rng(0).normal(size=(7, 13)).astype("float32")
    run = run_of(genomes)
    turns = analysis.rule_of(run.experiment, genomes)["turn"].to_numpy().reshape(7, CELLS)
    rule = Measures(run).rule
    vectors = ((1 - rule["spread"] ** 2 / 2) * np.exp(1j * rule["turn"])).to_numpy()
    assert vectors == pytest.approx(np.exp(1j * turns).mean(axis=0), abs=1e-6)  # sines are taken in float32


def test_champions_compared_in_batches_keep_their_own_resemblance(monkeypatch):
    monkeypatch.setattr(wall_measures, "equally_good", lambda late: late.iloc[::-1])
    genomes = np.random.default_rng(0).normal(size=(7, 13)).astype("float32")
    run = run_of(genomes)
    whole = analysis.resemblance(analysis.rule_of(run.experiment, genomes, (30, 36)))["difference"]
    assert Measures(run).good.sort_values("trial")["difference"].to_numpy() == pytest.approx(whole, abs=1e-5)


def test_trials_that_were_not_kept_are_refused():
    with pytest.raises(ValueError, match="keep_trials"):
        Measures(run_of([U_TURN])).by_trial("rule")


def test_writing_a_longer_table_takes_no_more_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(files, "_CELLS_AT_ONCE", 2000)
    short, long = (pd.DataFrame(np.random.default_rng(0).random((rows, 4))) for rows in (1000, 11_000))
    files.write_csv(short, tmp_path / "t.csv")
    low, high = (peak_bytes(files.write_csv, table, tmp_path / "t.csv") for table in (short, long))
    assert high - low < 10_000 * 4 * 8  # the further numbers themselves, which are smaller than their text


@pytest.mark.parametrize(("last", "mark"), [("c", ""), ("é", "\ufeff")])
def test_a_table_in_chunks_has_one_heading_and_a_mark_for_an_accent_in_any(monkeypatch, tmp_path, last, mark):
    monkeypatch.setattr(files, "_CELLS_AT_ONCE", 4)
    files.write_csv(pd.DataFrame({"run": ["a", "=b", last], "x": [0.5, np.nan, 2.0]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().decode() == f"{mark}run,x\na,0.5\n'=b,\n{last},2\n"


def test_a_table_with_no_rows_keeps_its_heading(tmp_path):
    files.write_csv(pd.DataFrame(columns=["run", "x"]), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "run,x\n"
