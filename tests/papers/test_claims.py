import numpy as np
import pytest
from pytest import approx

from sspp_mesa.papers.claims import Claim, judge


def judged(values, side, threshold):
    claim = Claim("1", "", "", ("run",), lambda run: run.total / run.trials, side, threshold)
    return judge([claim], {"run": {"total": np.array(values, float), "trials": np.ones(len(values))}}).iloc[0]


def test_the_interval_of_a_mean_is_about_two_standard_errors():
    row = judged([4, 6] * 50, ">", 0)  # a standard deviation of 1, so a standard error of 0.1
    assert [row.value, row.low, row.high] == approx([5, 4.804, 5.196], abs=0.03)


@pytest.mark.parametrize(
    ("side", "threshold", "verdict"),
    [(">", 4.5, "reproduced"), (">", 4.9, "inconclusive"), (">", 5.5, "not reproduced"), ("<", 5.5, "reproduced")],
)
def test_the_whole_interval_must_pass(side, threshold, verdict):
    assert judged([4, 6] * 50, side, threshold).verdict == verdict


@pytest.mark.parametrize("values", [[5, 5], [np.nan] * 5])
def test_two_trials_or_nothing_to_measure_settle_nothing(values):
    assert judged(values, ">", 0).verdict == "inconclusive"


def test_what_one_trial_alone_can_measure_settles_nothing():
    claim = Claim("1", "", "", ("run",), lambda run: run.total / run.seen, ">", 0)
    assert judge([claim], {"run": {"total": 5 * np.eye(20)[0], "seen": np.eye(20)[0]}})["verdict"][0] == "inconclusive"


def test_none_of_ten_is_no_certainty():
    claim = Claim("1", "", "", ("run",), lambda run: run.total / 10, "<", 0.1, counted=True)
    row = judge([claim], {"run": {"total": np.zeros(10)}}).iloc[0]
    assert (row.low, row.high, row.verdict) == (0, approx(1 - 0.025**0.1), "inconclusive")
