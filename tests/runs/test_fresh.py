import numpy as np
import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.evolution.state import TrialState
from sspp_mesa.runs.fresh import describe_scores, fresh_scores


def test_an_agent_that_goes_straight_scores_what_geometry_says_whatever_its_history():
    """Along an axis it has 0 to 11 whole steps before the wall, each as likely. From any heading, the mean path
    to the edge of a unit square is 0.4732, and a part of a step, 0.49 on average, does not count.
    """
    state = TrialState(0, {"best": np.array([9999.0])}, np.zeros((1, 13), np.float32))
    (row,) = fresh_scores(sspp.Run(sspp.preset("survive"), [state]), [0])
    assert row["margin"] == pytest.approx(1.96 * (4 * 143 / 12 / 256) ** 0.5, rel=0.15)
    assert row["champion_score"] == pytest.approx(4 * 5.5, abs=1.5 * row["margin"])
    assert row["any_heading"] == pytest.approx(4 * (12 * 0.4732 - 0.49), abs=1.5 * row["margin"])


def test_evolve_and_report_lead_with_it(tiny, tmp_path):
    run = sspp.evolve(tiny.replace(trials=1), tmp_path)
    sentence = describe_scores(fresh_scores(run, [0]))
    assert sentence.startswith("On fresh starts the champion scores")
    assert CliRunner().invoke(main, ["evolve", str(tmp_path)]).output.splitlines()[-2] == sentence
    page = sspp.report(run).read_text(encoding="utf-8")
    assert 0 < page.index(sentence) < page.index("Late best")
