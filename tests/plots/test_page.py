import csv
import re

import numpy as np
import pandas as pd
import pytest

from sspp_mesa import analysis, plots
from sspp_mesa.errors import InputError


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    table = pd.DataFrame({"=name": ["=1+1", "@x", "café, au lait", None], "turn": [-1.5, 2, np.nan, 0]})
    plots.write_csv(table.assign(kind=pd.Categorical(["-a", "b", "b", "b"])), tmp_path / "t.csv")
    rows = list(csv.reader((tmp_path / "t.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert rows[:4] == [
        ["'=name", "turn", "kind"],
        ["'=1+1", "-1.5", "'-a"],
        ["'@x", "2", "b"],
        ["café, au lait", "", "b"],
    ]
    assert table.iloc[0, 0] == "=1+1"


def test_numbers_are_cut_to_their_digits_whatever_the_index(tmp_path):
    table = pd.DataFrame({"a": [1 / 3, np.inf, 1 / 3], "b": [10**9 + 1, 2, 3], "c": [True, False, True]}, [7, 7, 0])
    plots.write_csv(table, tmp_path / "t.csv", digits=3)
    assert (tmp_path / "t.csv").read_text() == "a,b,c\n0.333,1000000001,True\ninf,2,False\n0.333,3,True\n"


def test_the_page_holds_its_figures_and_shows_text_as_text(tmp_path):
    text = r'<script>"$\nonsense$ 魚'
    figure, axes = plots.new_figure()
    plots.draw_rule(axes[0, 0], analysis.FishRule().rule(), text)
    page = plots.Report(tmp_path / "new folder", text)
    page.section(text, text)
    page.figure("rule", figure, text, pd.DataFrame({"a": [1]}))
    page.table("table", pd.DataFrame({text: [text]}), text)
    html = page.write().read_text(encoding="utf-8")
    assert "<script" not in html and "&lt;script&gt;" in html
    assert html.count("src=") == html.count('src="data:image/png;base64,iVBOR') == 1
    assert {path.name for path in page.folder.iterdir()} == {
        "report.html",
        "rule.png",
        "rule.pdf",
        "rule.csv",
        "table.csv",
    }


def test_right_is_red_and_left_is_blue_where_the_axes_say():
    _, axes = plots.new_figure()
    image = plots.draw_rule(axes[0, 0], analysis.FishRule().rule(reach=150), limit=None)
    assert (tuple(image.get_extent()), image.origin) == (pytest.approx((-180, 180, 0, 150)), "lower")
    at_the_wall = image.to_rgba(image.get_array())[0]
    (red, _, blue, _), (less_red, _, more_blue, _) = at_the_wall[18], at_the_wall[54]  # the wall at -90° and at 90°
    assert red > 2 * blue and more_blue > 2 * less_red


def test_parts_made_later_keep_their_places_and_their_links(tmp_path):
    page = plots.Report(tmp_path, "")
    page.later(plots.Report.section, "first")
    page.section("second")
    page.later(lambda part: part.later(plots.Report.section, "third"), slow=True)
    html = page.write().read_text()
    headings = re.findall(r'<h2 id="(.*)">(.*)</h2>', html)
    assert [text for _, text in headings] == ["first", "second", "third"] and len(dict(headings)) == 3
    assert re.findall(r'<a href="#(.*)">(.*)</a>', html) == headings


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot write"):
        plots.Report(tmp_path / "file" / "report", "")
