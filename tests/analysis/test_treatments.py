import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from sspp_mesa.analysis.treatments import compare_treatments


def study(a, b, paired=False):
    groups = [*range(len(a)), *np.arange(len(b)) + (0 if paired else 100)]
    return pd.DataFrame({"treatment": ["a"] * len(a) + ["b"] * len(b), "group": groups, "m": [*a, *b]})


@pytest.mark.parametrize("paired", [False, True])
def test_the_interval_is_scipys(paired):
    a, b = [1.0, 4, 2, 8], [3.0, 9, 5, 11.5]
    row = compare_treatments(study(a, b, paired), ["m"]).iloc[0]
    test = stats.ttest_rel(b, a) if paired else stats.ttest_ind(b, a, equal_var=False)
    assert (row["treatment"], row["against"], row["paired"]) == ("b", "a", paired)
    assert row[["difference", "low", "high", "p"]].tolist() == approx([3.375, *test.confidence_interval(), test.pvalue])


def test_one_tank_of_many_animals_is_too_few():
    table = study(np.arange(9.0), np.arange(9.0) + 50)
    row = compare_treatments(table.assign(group=table["treatment"]), ["m"]).iloc[0]
    assert (row["difference"], row["verdict"]) == (50, "too few") and np.isnan(row["low"])


def test_with_no_effect_one_study_in_twenty_differs_though_tank_mates_are_alike():
    rng, tank = np.random.default_rng(0), np.arange(10).repeat([2, 9, 5, 5, 3, 8, 4, 6, 2, 5])
    values = pd.DataFrame(rng.normal(size=(10, 400))[tank] + rng.normal(size=(len(tank), 400))).add_prefix("m")
    table = values.join(pd.DataFrame({"treatment": np.where(tank < 5, "a", "b"), "group": tank}))
    by_tank = compare_treatments(table, list(values))
    by_animal = compare_treatments(table.assign(group=range(len(tank))), list(values))
    assert 0.025 < (by_tank["verdict"] != "not shown").mean() < 0.075
    assert (by_animal["verdict"] != "not shown").mean() > 0.2
    assert by_tank["p_holm"].min() == approx(min(400 * by_tank["p"].min(), 1))
