import io

import numpy as np
import pandas as pd
import pytest
from fontTools.subset import Options
from matplotlib.font_manager import findfont, get_font
from PIL import Image

from sspp_mesa import analysis, plots
from sspp_mesa.errors import InputError
from sspp_mesa.plots.animations import path_animation, write_gif
from sspp_mesa.plots.comparisons import draw_following, draw_learning, panel_each
from sspp_mesa.plots.fonts import small_fonts

RULE = analysis.FishRule().rule(bins=(4, 4))
SQUARE = [np.array([[0, 0], [9, 0], [9, 9], [0, 9]])]
TWO_LIVES = pd.DataFrame({"AgentID": [1, 2, 1, 2], "x": 1.0, "y": 2.0, "turn": 0.5}).assign(
    wall_distance=[1, 2, 3, 4], wall_angle=[0.1, 0.2, 0.3, 0.4]
)


@pytest.fixture
def ax():
    return plots.new_figure()[1][0, 0]


def test_jupyter_shows_a_figure_without_pyplot(ax):
    formatter = pytest.importorskip("IPython.core.formatters").PNGFormatter()
    assert Image.open(io.BytesIO(formatter(ax.figure))).width == pytest.approx(410, abs=1)


def test_a_pdf_has_truetype_text_and_no_raster_but_the_map_and_saving_changes_nothing(ax, tmp_path):
    plots.draw_rule(ax, RULE)
    before = Options().drop_tables, ax.figure.get_layout_engine(), ax.figure.dpi
    assert plots.save_figure(ax.figure, tmp_path / "rule.pdf") == list(tmp_path.iterdir())
    pdf = (tmp_path / "rule.pdf").read_bytes()
    assert b"/FontFile2" in pdf and pdf.count(b"/Subtype /Image") == 1
    assert (Options().drop_tables, ax.figure.get_layout_engine(), ax.figure.dpi) == before


@pytest.mark.parametrize(
    ("draw", "mend"),
    [
        (lambda ax: plots.draw_path(ax, TWO_LIVES, SQUARE), "Pick one"),
        (lambda ax: plots.draw_rule(ax, TWO_LIVES), "inferred_rule"),
        (lambda ax: plots.draw_rule(ax, pd.concat([RULE, RULE])), "mean_rule"),
        (lambda ax: plots.draw_histogram(ax, analysis.signed_turns(TWO_LIVES)), "one zone"),
    ],
)
def test_a_table_that_would_make_a_misleading_picture_is_refused(ax, draw, mend):
    with pytest.raises(InputError, match=mend):
        draw(ax)


@pytest.mark.parametrize(("first", "label"), [(-50_000, "population mean, from −50,000"), (-20, "population mean")])
def test_a_first_mean_far_below_the_rest_is_named_and_not_shown(ax, first, label):
    draw_learning(ax, pd.DataFrame({"trial": 0, "generation": range(20), "best": 100, "mean": [first] + [-10] * 19}))
    assert ax.get_legend_handles_labels()[1] == ["best", label]
    assert -100 < ax.get_ylim()[0] < -20


@pytest.mark.parametrize(("limit", "least", "most"), [(180, 0, 0.03), (60, 0.3, 1)])
def test_the_ends_of_the_turn_colours_look_alike_only_where_they_are_the_same_turn(ax, limit, least, most):
    left, right = plots.draw_rule(ax, RULE, limit=limit).to_rgba(np.array([limit - 1, 1 - limit]))
    assert least <= np.abs(left - right).max() < most


def test_a_long_path_is_coloured_for_eight_widths_of_its_arena_and_then_grey(ax):
    life = pd.DataFrame({"x": np.tile([1.0, 7.0], 500), "y": 4.5})  # 6 a step, in an arena of 9
    assert plots.draw_path(ax, life, SQUARE).get_clim() == (0, 12)
    assert len(ax.lines[0].get_xdata()) == 1000 - 12


def test_trials_in_two_modes_are_each_drawn_though_their_median_is_in_neither(ax):
    table = pd.DataFrame({"trial": np.arange(4).repeat(2), "generation": [0, 1] * 4, "best": [0, 1, 0, 1, 0, 9, 0, 9]})
    plots.draw_each(ax, table, "generation", "best")
    assert ax.lines[0].get_ydata().tolist() == [0, 5]
    assert [line[-1, 1] for line in ax.collections[0].get_segments()] == [1, 1, 9, 9] and ax.get_ylim()[1] > 9


def test_panels_share_a_scale_with_those_of_their_kind():
    tables = {name: pd.DataFrame({"y": [0, top]}) for name, top in {"a": 1, "b": 100, "c": 10}.items()}
    a, b, c = panel_each(tables, lambda ax, table, _: ax.plot(table["y"]), ["explore", "survive", "explore"]).axes
    assert a.get_ylim() == c.get_ylim() == (-0.5, 10.5) and b.get_ylim() == (-5, 105)


def test_wall_following_draws_each_distinct_baseline_once(ax):
    following, even = pd.DataFrame({"edge_share": [0.9], "parallel_share": 0.4}), {"a": 0.75, "b": 0.75, "c": 0.6}
    for label in even:
        draw_following(ax, following, label, even, color="black")
    assert [line.get_xydata()[0].tolist() for line in ax.lines] == [[0, 50], [75, 0], [60, 0]]


def test_a_pdf_keeps_letters_that_the_small_font_lacks_and_the_figure_keeps_its_fonts(ax):
    ax.set(title="Żółć", xlabel="Turn (°)")
    with small_fonts(ax.figure):
        whole, small = (get_font(findfont(text.get_fontproperties())) for text in (ax.title, ax.xaxis.label))
    assert whole.get_char_index(ord("Ż")) and small.get_char_index(ord("°")) and not small.get_char_index(ord("Ż"))
    assert ax.xaxis.label.get_fontproperties().get_file() is None


def test_a_animation_keeps_the_path_behind_its_tail_and_shows_none_ahead(tmp_path):
    life = pd.DataFrame({"x": np.linspace(1, 8, 30), "y": 4.5})
    animation = path_animation(life, SQUARE, "魚")
    write_gif(animation, tmp_path / "life.gif")
    with Image.open(tmp_path / "life.gif") as gif:
        gif.seek(20)  # at x = 5.8, with a tail back to 2.9
        pixels = np.asarray(gif.convert("L"))[::-1]
    (behind, row), (ahead, _) = animation.figure.axes[0].transData.transform([(2, 4.5), (7, 4.5)]).astype(int)
    assert pixels[row - 2 : row + 3, behind].min() < 128 < pixels[row - 2 : row + 3, ahead].min()
