"""Differences between treatments. Animals that shared a tank are alike, so each tank counts once."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

COLUMNS = ["measure", "treatment", "against", "difference", "low", "high", "verdict", "p", "p_holm"]
COLUMNS += ["groups", "against_groups", "paired"]


def group_means(animals: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    """The replicates: each measure's mean over the animals of a `group`, indexed by `treatment` and `group`."""
    return animals.groupby(["treatment", "group"], sort=False, observed=True)[measures].mean()


def compare_treatments(animals: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    """Each treatment's mean minus that of each earlier one, with a 95% interval from `low` to `high`.

    `animals` has a row an animal, with its `treatment` and `group`. The interval is Welch's over the groups' means,
    or the paired one if most groups had both treatments. `p_holm` allows for all the rows of the table.
    """
    means = group_means(animals, measures)
    treatments = {name: part.droplevel("treatment") for name, part in means.groupby("treatment", sort=False)}
    rows = []
    for measure in measures:
        values = {name: part[measure].dropna().to_dict() for name, part in treatments.items()}
        for against, treatment in combinations(values, 2):
            names = {"measure": measure, "treatment": treatment, "against": against}
            rows.append(names | _difference(values[treatment], values[against]))
    table = pd.DataFrame(rows, columns=COLUMNS)
    ordered = table["p"].dropna().sort_values()
    return table.assign(p_holm=(ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1))


def _difference(by_group: dict, against: dict) -> dict:
    both = [group for group in by_group if group in against]
    paired = len(both) >= 2 and 2 * len(both) > max(len(by_group), len(against))  # half a pair is then left out
    values, others = (np.array([each[group] for group in (both if paired else each)]) for each in (by_group, against))
    difference = values.mean() - others.mean() if len(values) and len(others) else np.nan
    row = {"difference": difference, "groups": len(values), "against_groups": len(others), "paired": paired}
    if min(len(values), len(others)) < 2:
        return row | {"verdict": "too few"}
    samples = [values - others] if paired else [values, others]
    variances, counts = np.array([(sample.var(ddof=1) / len(sample), len(sample)) for sample in samples]).T
    if (error := np.sqrt(variances.sum())) <= 1e-9 * np.abs([*values, *others]).max():
        return row | {"verdict": "no variation"}
    freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
    half = stdtrit(freedom, 0.975) * error
    return row | {
        "low": difference - half,
        "high": difference + half,
        "verdict": "not shown" if abs(difference) <= half else "higher" if difference > 0 else "lower",
        "p": 2 * stdtr(freedom, -abs(difference) / error),
    }
