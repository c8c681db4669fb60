"""What the components draw, and what Mesa's own renderer does."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from mesa.visualization import SpaceRenderer
from mesa.visualization.components import AgentPortrayalStyle
from pytest import approx

import sspp_mesa as sspp

pytestmark = pytest.mark.mesa

NORTH = np.pi / 2


class Straight(sspp.SmartParticle):
    def decide(self):
        self.turn = 0


def drawn(component, model, kind):
    picture = ElementTree.fromstring(component(model).kwargs["unsafe_innerHTML"])
    return picture.findall(f".//*[@class='{kind}']")


def numbers(text):
    return [float(each) for each in re.findall(r"-?[\d.]+", text)]


def stepped(model, steps):
    for _ in range(steps):
        model.step()
    return model


def test_an_agent_heading_north_in_the_south_west_points_up_at_the_bottom_left():
    model = sspp.ArenaModel(starts=[100, 200, NORTH])
    (agent,) = drawn(sspp.viz.space(), model, "agent")
    assert numbers(agent.get("transform")) == [8 + 60, 8 + 240, -90]  # 600 px are 360 units, within an edge of 8


def test_a_trail_holds_the_last_moves_though_none_was_drawn_and_makes_no_frame():
    model = stepped(sspp.ArenaModel(starts=[100, 300, 0], speed=10, agent_class=Straight), 5)
    model.datacollector.get_agent_vars_dataframe = None
    (trail,) = drawn(sspp.viz.space(trail=2), model, "trail")
    assert numbers(trail.get("d")) == [86, 188, 92, 188, 98, 188]
    assert drawn(sspp.viz.space(trail=0), model, "trail") == []


def test_an_agent_that_hit_the_wall_is_a_cross_until_its_trail_has_gone():
    model = stepped(sspp.ArenaModel(starts=[[595, 300, 0], [100, 300, 0]], speed=10, agent_class=Straight), 3)
    assert [len(drawn(sspp.viz.space(trail), model, "removed")) for trail in (3, 2)] == [1, 0]
    assert len(drawn(sspp.viz.space(), model, "agent")) == 1


def test_the_hunter_is_drawn_where_it_is_with_its_trail_and_only_where_there_is_one():
    model = sspp.GroupModel("hunter", starts=[[500, 300, 0], [520, 300, 0]], agent_class=Straight, turn_noise=0)
    model.hunter.position, model.hunter.heading = (100, 300), 0
    stepped(model, 3)  # straight at them, by 1.4 × 9 px a step
    (hunter,) = drawn(sspp.viz.space(), model, "hunter")
    assert numbers(hunter.get("transform"))[:3] == approx([8 + 0.6 * 137.8, 188, 0], abs=0.1)
    *agents, trail = drawn(sspp.viz.space(trail=1), model, "trail")
    assert (len(agents), numbers(trail.get("d"))) == (2, approx([8 + 0.6 * 125.2, 188, 8 + 0.6 * 137.8, 188], abs=0.1))
    assert len(drawn(sspp.viz.space(), model, "wall")) == 1
    assert drawn(sspp.viz.space(), sspp.GroupModel("safe"), "hunter") == []


def test_obstacles_are_drawn_and_filled():
    outline, obstacle = [[0, 0], [600, 0], [0, 600]], [[100, 100], [200, 100], [100, 200]]
    model = sspp.ArenaModel(arena="polygon", outline=outline, obstacles=[obstacle], n_agents=0)
    outer, inner = drawn(sspp.viz.space(), model, "wall")
    assert (outer.get("fill") == "none", inner.get("fill") == "none") == (True, False)
    assert set(numbers(inner.get("d"))) == {68, 128, 308, 248}


def test_the_view_follows_fish_in_open_water():
    model = sspp.SchoolModel(starts=[[5000, 0, 5, 0], [5010, 0, 5, 0]])
    places = [numbers(fish.get("transform"))[:2] for fish in drawn(sspp.viz.space(), model, "agent")]
    assert places == [[98, 188], [278, 188]]  # 20 bodies are in view
    assert drawn(sspp.viz.space(), model, "wall") == []


def test_colours_go_by_class_unless_given():
    model = sspp.ArenaModel(n_agents=2)
    Straight(model)

    def colours(**options):
        return [agent.get("fill")[:7] for agent in drawn(sspp.viz.space(**options), model, "agent")]

    assert colours() == ["#0072B2", "#0072B2", "#E69F00"]
    assert colours(colour="red") == ["#ff0000"] * 3
    assert colours(colour=lambda agent: "red" if agent.unique_id == 2 else "blue") == ["#0000ff", "#ff0000", "#0000ff"]


def test_a_plot_leaves_a_gap_for_a_missing_value_and_shows_any_name():
    reporters = {"a<b": lambda model: [0, 5, None, 10][model.steps]}
    model = stepped(sspp.ArenaModel(starts=[300, 300, 0], model_reporters=reporters), 3)
    (series,) = drawn(sspp.viz.plot("a<b"), model, "series")
    assert [numbers(run) for run in series.get("d").split("M")[1:]] == [[60, 334, 98, 184], [174, 34]]
    assert "a<b" in "".join(drawn(sspp.viz.plot("a<b"), model, "legend")[0].itertext())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sspp.viz.space(trail=-1), "trail"),
        (lambda: sspp.viz.space(colour="blurple"), "'blurple' is not a colour"),
        (lambda: sspp.viz.space(colour=lambda agent: None), "None is not a colour"),
        (lambda: sspp.viz.plot(["alive"]), "names of model reporters"),
        (lambda: sspp.viz.plot("alvie"), 'no "alvie". Plot one of alive, mean_cells'),
        (lambda: sspp.viz.plot("pair"), "not one number a step"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(sspp.InputError, match=message):
        make()(sspp.ArenaModel(model_reporters={"pair": lambda model: (1, 2)}))


@pytest.mark.parametrize(
    ("kind", "settings"), [("ArenaModel", {}), ("SchoolModel", {}), ("SchoolModel", {"tank_radius": 30})]
)
def test_mesas_renderer_shows_every_agent_apart(kind, settings):
    model = stepped(getattr(sspp, kind)(n_agents=6, rng=1, **settings), 3)
    axes = SpaceRenderer(model, "matplotlib").render(lambda _: AgentPortrayalStyle()).canvas
    places = np.vstack([np.asarray(each.get_offsets()) for each in axes.collections])
    assert places == approx(np.array([(agent.x, agent.y) for agent in model.agents]))
    shares = axes.transLimits.transform(places)
    assert ((shares > 0) & (shares < 1)).all()
    assert np.ptp(shares, axis=0).max() > 0.05
