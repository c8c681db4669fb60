"""Figures of neighbours show the right value in the right place."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from sspp_mesa import InputError, analysis, plots


@pytest.fixture
def ax():
    return plots.new_figure()[1][0, 0]


@pytest.fixture(scope="module")
def record():
    index = pd.MultiIndex.from_product([range(300), range(2)], names=["Step", "AgentID"])
    return pd.DataFrame(np.random.default_rng(0).uniform(-3, 3, (600, 3)), index, ["x", "y", "heading"])


def colour_at(ax, across, up):
    """The drawn colour at these shares of the panel's width and height."""
    ax.figure.canvas.draw()
    x, y = ax.transAxes.transform((across, up)).astype(int)
    return np.asarray(ax.figure.canvas.buffer_rgba())[-y, x, :3].astype(int)


def test_a_left_turn_to_a_neighbour_ahead_on_the_left_is_blue_at_the_top_left(ax):
    pairs = pd.DataFrame({"left": [1, -1], "ahead": [1, 1], "turn": [0.1, -0.1]})
    plots.draw_neighbour_turns(ax, analysis.neighbour_turns(pairs, reach=2, bins=2), least=1)
    left, right = colour_at(ax, 0.25, 0.75), colour_at(ax, 0.75, 0.75)
    assert left[2] > left[0] + 50
    assert right[0] > right[2] + 50
    assert list(colour_at(ax, 0.25, 0.25)) == [0xBB] * 3


def test_the_null_density_is_on_the_scale_of_the_real_one(ax):
    pairs, null = pd.DataFrame({"left": [1], "ahead": [1]}), pd.DataFrame({"left": [-1, 9], "ahead": [1, 9]})
    image = plots.draw_neighbour_density(ax, analysis.neighbour_density(pairs, null, 2, 2), null=True)
    assert image.get_clim() == approx((0, 25))
    assert image.get_array().tolist() == [[0, 0], [12.5, 0]]


def test_a_response_is_drawn_in_degrees(ax):
    table = pd.DataFrame({"part": ["attraction", "alignment"], "distance": 1, "strength": [1, np.pi / 18], "error": 0})
    plots.draw_response(ax, table, "alignment")
    assert list(ax.containers[0].lines[0].get_ydata()) == approx([10])


def test_order_is_drawn_beside_chance_for_that_many_animals(ax, record):
    plots.draw_order(ax, analysis.group_order(record, least=2))
    chance = next(line for line in ax.lines if line.get_label() == "chance: mean")
    assert chance.get_ydata() == approx(2 / np.pi, abs=1e-4)


@pytest.mark.filterwarnings("error")
def test_the_whole_figure_draws_from_few_steps_and_an_empty_null(record):
    pairs = analysis.neighbour_pairs(record)
    figure = plots.neighbours_figure(pairs, pairs[:0])
    figure.canvas.draw()
    assert sum(len(ax.images) for ax in figure.axes) == 10


def test_the_wrong_table_or_name_is_refused(ax, record):
    turns = analysis.neighbour_turns(analysis.neighbour_pairs(record))
    with pytest.raises(InputError, match="null_count"):
        plots.draw_neighbour_turns(ax, turns, null=True)
    with pytest.raises(InputError, match="one table"):
        plots.draw_neighbour_turns(ax, pd.concat([turns, turns]))
    with pytest.raises(InputError, match="no chance level"):
        plots.draw_order(ax, analysis.group_order(record), "spread")
