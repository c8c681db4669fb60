"""The verdict on each claim beside those on its controls, and the tally of the paper's statements."""

from collections.abc import Mapping, Sequence

import pandas as pd

from sspp_mesa.analysis.arenas import LARGER, SMALLER, scaled_arena
from sspp_mesa.analysis.rules import RULE_BINS
from sspp_mesa.papers.claims import Evidence, judge
from sspp_mesa.papers.lecheval2023.claims import CLAIMS, REMARKS, SENTENCES, fit_claims
from sspp_mesa.papers.lecheval2023.controls import CONTROLS
from sspp_mesa.papers.lecheval2023.statistics import evidence_of
from sspp_mesa.plots.page import Report
from sspp_mesa.reports.wall.measures import Measures
from sspp_mesa.runs.run import Run

_WORST_FIRST = ["not reproduced", "inconclusive", "reproduced"]
_CONTROL_VERDICTS = [f"{control}_verdict" for control in CONTROLS]


def evidence_of_presets(presets: Mapping[str, Measures]) -> Evidence:
    return {name: evidence_of(each, whole=name == "reference") for name, each in presets.items()}


def claims_table(presets: Mapping[str, Measures], r_squared: Sequence[float]) -> pd.DataFrame:
    """`judge` of every claim, what stands `beside` its verdict, the statement that it is `part_of`, and its controls.

    `presets` must keep their trials. Each control adds its own value, low, high and verdict. These are empty for
    the fits, in which nothing evolves.
    """
    evidence = evidence_of_presets(presets)
    table = judge([*fit_claims(r_squared), *CLAIMS], evidence)
    sentence = {claim: name for name, (_, claims) in SENTENCES.items() for claim in claims}
    table["beside"] = table["claim"].map(_remarks(evidence, presets["reference"].run))
    table["part_of"] = [sentence.get(claim, claim) for claim in table["claim"]]
    for control, stand_in in CONTROLS.items():
        unevolved = {name: Measures(stand_in(each.run), keep_trials=True) for name, each in presets.items()}
        judged = judge(CLAIMS, evidence_of_presets(unevolved)).set_index("claim")
        table = table.join(judged[["value", "low", "high", "verdict"]].add_prefix(f"{control}_"), on="claim")
    return table


def _remarks(evidence: Evidence, reference: Run) -> dict[str, str | None]:
    states, elsewhere = [reference.state(trial, whole=False) for trial in reference.trials], {}
    for name, scale in ("smaller", SMALLER), ("larger", LARGER):
        presence = Measures(Run(scaled_arena(reference.experiment, scale), states)).paths("presence")
        elsewhere[name] = {"presence": presence["count"].to_numpy().reshape(1, *RULE_BINS)}
    return {remark.claim: remark.text({**evidence, **elsewhere}) for remark in REMARKS}


def statements_table(claims: pd.DataFrame) -> pd.DataFrame:
    """A row for each of the paper's statements. Its verdict, and each control's, is the worst among its claims."""
    rows = []
    for name, own in claims.groupby("part_of", sort=False):
        row = {"figure": str(name).split()[0], "statement": own["statement"].iloc[0], "claims": len(own)}
        row |= {"statement": SENTENCES[name][0]} if name in SENTENCES else {}
        for column in "verdict", *_CONTROL_VERDICTS:
            row[column] = min(own[column].dropna(), key=_WORST_FIRST.index, default=None)
        rows.append(row | {"beside": "; ".join(own["beside"].dropna())})
    return pd.DataFrame(rows)


def tally(statements: pd.DataFrame) -> str:
    """The statements by verdict. Those that reproduce with no evolution are counted apart."""
    verdicts = statements["verdict"].tolist()
    controls = statements.loc[statements["verdict"] == "reproduced", _CONTROL_VERDICTS]
    fits, passed = controls.isna().all(axis=1).sum(), controls == "reproduced"
    random, either = passed["random_verdict"].sum(), passed.any(axis=1).sum()
    return (
        f"Of the paper's {len(verdicts)} statements, {len(controls)} reproduce, {verdicts.count('not reproduced')} do"
        f" not, and {verdicts.count('inconclusive')} are inconclusive. Of those that reproduce,"
        f" {len(controls) - fits - either} pass clearly only after evolution. The rest need none:"
        f" {random} hold for random brains, {either - random} more for the best of generation 0, and {fits} for a"
        " fitted network."
    )


def add_claims(page: Report, claims: pd.DataFrame) -> None:
    """Put `claims_table` on the page, after the statements that its claims test."""
    statements = statements_table(claims)
    page.note(tally(statements))
    caption = (
        "Each sentence of the paper counts once, and takes the worst verdict of the claims that test it. Two controls "
        "take the same tests with no evolution: random brains, and each trial's best of generation 0. An inconclusive "
        "control does not show that evolution is needed. A reversal is a turn of over 150°."
    )
    page.table("statements", statements.fillna(""), caption)
    shown = claims.loc[:, :"verdict"].drop(columns="trials").join(claims[[f"{each}_value" for each in CONTROLS]])
    caption = (
        "The claims one by one. Low to high is a 95% bootstrap interval over trials. A claim is reproduced if all of "
        "that interval passes, and not reproduced if none of it does. The first three rest on no trials."
    )
    page.table(None, shown, caption)
    page.data("claims", claims, "The same, with each control's interval and verdict.")
