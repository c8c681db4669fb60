import runpy
from pathlib import Path

import pandas as pd

DOCS = Path(__file__).parents[1] / "docs"
REFRESH = runpy.run_path(str(DOCS / "refresh.py"))


def test_the_statements_replace_the_table_and_the_tally():
    row = {"figure": "9z", "statement": "Turns of 5 deg", "verdict": "not reproduced", "beside": "1% are"}
    row |= {"random_verdict": "reproduced", "generation_0_verdict": "inconclusive"}
    page = REFRESH["with_statements"]((DOCS / "reproduction.md").read_text(encoding="utf-8"), pd.DataFrame([row]))
    assert "--- |\n| 9z | Turns of 5° | **no** (1% are) | yes | unclear |\n\n" in page
    assert "Of the paper's 1 statements, 0 reproduce, 1 do not, and 0 are inconclusive." in page


def test_every_picture_of_a_result_has_a_source():
    rebuilt = {name for study in REFRESH["STUDIES"].values() for name in study.values()}
    rebuilt.add(runpy.run_path(str(DOCS / "school_picture.py"))["PICTURE"].name)
    screenshots = ("explorer", "my-page")
    assert {path.name for path in (DOCS / "figures").iterdir() if not path.name.startswith(screenshots)} == rebuilt
