import runpy
from pathlib import Path

import pandas as pd

DOCS = Path(__file__).parents[1] / "docs"
REFRESH = runpy.run_path(str(DOCS / "refresh.py"))


def test_the_claims_replace_the_table_the_tally_and_the_trials():
    claim = {"claim": "9z", "statement": "Turns of 5 deg", "statistic": "R2", "passes_if": "> 1"}
    claim |= {"value": -12.34, "low": -123.4, "high": 0.1234, "trials": 7, "verdict": "not reproduced"}
    page = REFRESH["with_claims"]((DOCS / "reproduction.md").read_text(encoding="utf-8"), pd.DataFrame([claim]))
    assert "--- |\n| 9z | Turns of 5° | R² | > 1 | −12.3 | −123 to 0.123 | **not reproduced** |\n\n" in page
    assert "Of 1 claims, 0 reproduce, 1 do not, and 0 are inconclusive." in page and "**7 trials**" in page


def test_every_picture_of_a_result_has_a_source():
    rebuilt = {name for study in REFRESH["STUDIES"].values() for name in study.values()}
    rebuilt.add(runpy.run_path(str(DOCS / "school_picture.py"))["PICTURE"].name)
    screenshots = ("explorer", "my-page")
    assert {path.name for path in (DOCS / "figures").iterdir() if not path.name.startswith(screenshots)} == rebuilt
