"""The page on agents and its notebook agree, and what their prose says is true of what their code gives."""

import runpy
from pathlib import Path

import nbformat
import pytest

REFRESH = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "refresh.py"))

CLAIMS = """
assert cells["bouncer"][1000] > cells["champion"][1000] > 10 * max(cells["steady"][1000], cells["unevolved"].iloc[-1])
assert (race["Bouncer"] > race["SmartParticle"]).all() and (race["Steady"] < 15).all()
assert energy.max().median() > 200 and energy.ffill().iloc[-1].median() == 1
assert (aligned["Flocker"] > aligned["SmartParticle"]).all()
assert record.index[record["turn"].isna()].tolist() == [(1, 3)]
found, chance = [each.data(return_type="pandas").set_index("index")["objective"] for each in (searched, guessed)]
assert len(chance) > 95 and (found - chance > 0).mean() > 0.75
"""


def read_notebook():
    return nbformat.read(REFRESH["NOTEBOOK"], as_version=4)


def test_the_notebook_is_the_page():
    wanted = REFRESH["notebook_of"](REFRESH["PAGE"].read_text(encoding="utf-8"))
    assert read_notebook() == wanted, "Edit the page, then run: python docs/refresh.py docs/agents.md"


@pytest.mark.mesa
def test_the_notebook_runs_in_a_kernel_and_shows_what_it_claims(monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)  # so that the kernel draws inline
    notebook = read_notebook()
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS))
    assert len(REFRESH["pictures_of"](notebook)) == len(REFRESH["STUDIES"][REFRESH["AGENTS"]])
