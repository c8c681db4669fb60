"""The controls, the tally, and the manual's verdicts against what the shipped trials give."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd

import sspp_mesa as sspp
from sspp_mesa.analysis.fits import FishRule, judge_nets, shipped_fish_nets
from sspp_mesa.models.wall.presets import PRESETS
from sspp_mesa.papers.lecheval2023.controls import generation_0, random_brains
from sspp_mesa.papers.lecheval2023.verdicts import claims_table, statements_table, tally
from sspp_mesa.reports.wall.measures import Measures

DOCS = Path(__file__).parents[3] / "docs"
YES, NO, UNCLEAR = "reproduced", "not reproduced", "inconclusive"


def test_the_controls_hold_nothing_that_evolved():
    short, long = (
        sspp.evolve(sspp.preset("reference", population=20, generations=n, max_steps=20, sampling="uniform"), workers=1)
        for n in (1, 12)
    )
    assert np.array_equal(generation_0(long).late_champions(), short.late_champions())
    assert np.array_equal(random_brains(long).late_champions(), short.population()[:10])


def test_a_sentence_counts_once_with_its_worst_verdict_and_what_needs_no_evolution_counts_apart():
    rows = [
        ("2 fit", YES, None, None),
        ("3 evolved", YES, NO, UNCLEAR),
        ("3 random", YES, YES, YES),
        ("3 first", YES, NO, YES),
        *(("S2 other arenas", verdict, YES, YES) for verdict in (YES, NO, UNCLEAR)),
        *(("4b three modes", verdict, YES, YES) for verdict in (YES, UNCLEAR)),
        *(("4c turning away", YES, verdict, verdict) for verdict in (YES, UNCLEAR)),
    ]
    claims = pd.DataFrame(rows, columns=["part_of", "verdict", "random_verdict", "generation_0_verdict"])
    assert tally(statements_table(claims.assign(statement="", beside=None))) == (
        "Of the paper's 7 statements, 5 reproduce, 1 do not, and 1 are inconclusive. Of those that reproduce, 2 pass "
        "clearly only after evolution. The rest need none: 1 hold for random brains, 1 more for the best of "
        "generation 0, and 1 for a fitted network."
    )


def test_the_published_verdicts_are_those_of_the_shipped_trials():
    fish, presets = FishRule().rule(), {name: Measures(sspp.shipped_run(name), keep_trials=True) for name in PRESETS}
    claims = claims_table(presets, list(judge_nets(shipped_fish_nets(), fish)["r_squared"]))
    published = pd.read_csv(DOCS / "claims.csv")
    pd.testing.assert_frame_equal(claims, published, check_dtype=False, rtol=0.01, atol=0.01)
    page = (DOCS / "reproduction.md").read_text(encoding="utf-8")
    assert runpy.run_path(str(DOCS / "refresh.py"))["with_statements"](page, statements_table(claims)) == page
