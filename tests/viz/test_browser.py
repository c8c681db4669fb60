"""A student's page under `solara run`, in Chromium."""

import sysconfig
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from benchmarks.browsing import Tab
from benchmarks.my_page import EXAMPLE, page_server, press, wait_for_step

pytestmark = pytest.mark.mesa

# What Solara's own scripts print on any page in development mode.
GREETINGS = (
    "Download the Vue Devtools",
    "You are running Vue in development",
    "Failed to evaluate Vue script and find",
)

# Each page shows what its model was made from, so that a Reset which loses anything changes the text.
OWN = """
import numpy as np
import solara
from mesa.visualization import Slider, make_plot_component
import sspp_mesa as sspp

class Mine(sspp.{agent}):
    pass

class MyModel(sspp.{model}):
    pass

def facts(model):
    first, experiment = model.particles[0], model.experiment
    said = [type(model).__name__, type(first).__name__, experiment.name, first.genome[0], first.x, len(model.particles)]
    return solara.Text(" ".join(map(str, [*said, experiment.{setting}])), classes=["facts"])

page = sspp.viz.page(
    MyModel, sspp.viz.space(), sspp.viz.plot("own"), facts, make_plot_component("own"),
    experiment=sspp.preset("{preset}"),
    genomes=np.full(sspp.preset("{preset}").brain.genes, 0.125),
    starts={starts},
    agent_class=Mine,
    model_reporters={{"own": "steps"}},
    {setting}=Slider("Mine", value={value}, min=1, max=50),
)
"""
WALL = {"agent": "SmartParticle", "model": "ArenaModel", "preset": "slow", "setting": "speed", "value": 2}
SCHOOL = {"agent": "Fish", "model": "SchoolModel", "preset": "aggregate", "setting": "tank_radius", "value": 30}
GROUP = {"agent": "SmartParticle", "model": "GroupModel", "preset": "hunter", "setting": "hunter_speed", "value": 2}
IN_ARENA = [[300, 300, 0], [200, 200, 1]]

MESAS_OWN = """
import solara
from mesa.visualization import SolaraViz, SpaceRenderer
from mesa.visualization.components import AgentPortrayalStyle
import sspp_mesa as sspp
from sspp_mesa.viz.serving import configure_solara

configure_solara()
Model = sspp.viz.keeping(sspp.{model}, genomes="random", n_agents=7)

def facts(model):
    return solara.Text(f"{{len(model.particles)}} at step {{model.steps}}", classes=["facts"])

@solara.component
def Page():
    model = solara.use_memo(Model, [])
    renderer = solara.use_memo(lambda: SpaceRenderer(model, "matplotlib").render(lambda _: AgentPortrayalStyle()), [])
    SolaraViz(model, renderer, [facts])
"""


@pytest.fixture
def visit(browser, tmp_path):
    """`visit(source)` serves a page and opens it; `visit()` opens another tab. An outside request fails the test."""
    tabs, servers = [], []
    with ExitStack() as stack:

        def open_tab(source=None, **variables):
            if source:
                (tmp_path / "mine.py").write_text(source, encoding="utf-8")
                servers.append(stack.enter_context(page_server(tmp_path / "mine.py", **variables)))
            tabs.append(tab := Tab(browser, servers[-1].url))
            stack.callback(tab.close)
            tab.page.goto(tab.url)
            return tab.page

        yield open_tab
        assert [fault for tab in tabs for fault in tab.faults if not fault.startswith(GREETINGS)] == []


def expect_step(page, step):
    expect(page.get_by_label("The space from above")).to_have_attribute("data-step", str(step))


def step_of(page):
    return int(page.get_by_label("The space from above").get_attribute("data-step"))


@pytest.mark.parametrize(
    ("parts", "starts"),
    [(WALL, IN_ARENA), (SCHOOL, [[3, 0, 5, 0], [0, 3, 5, 1]]), (GROUP, IN_ARENA)],
    ids=["wall", "school", "group"],
)
def test_the_buttons_work_and_reset_keeps_all_but_the_slider(visit, parts, starts):
    page = visit(OWN.format(starts=starts, **parts))
    kept = f"MyModel Mine {parts['preset']} 0.125 {starts[0][0]:.1f} 2"
    expect(page.locator(".facts")).to_have_text(f"{kept} {parts['value']:.1f}")
    expect(page.locator("path.wall")).to_be_visible()
    expect(page.locator("path.agent")).to_have_count(2)
    expect(page.locator("path.hunter")).to_have_count(int(parts is GROUP))

    press(page, "Step")
    expect_step(page, 1)
    press(page, "▶")
    wait_for_step(page, 5)
    press(page, "❚❚")
    expect(page.get_by_role("button", name="Step")).to_be_enabled()
    page.wait_for_timeout(1500)  # Mesa finishes the step in hand
    paused = step_of(page)
    page.wait_for_timeout(1000)
    assert step_of(page) == paused
    assert page.locator("path.trail").first.get_attribute("d").count(",") == min(paused, 30) + 1
    assert page.locator("path.series").get_attribute("d").count(",") == paused + 1

    page.locator(".v-input__slider", has_text="Mine").get_by_role("slider").press("ArrowRight")
    press(page, "Reset")
    expect_step(page, 0)
    expect(page.locator(".facts")).to_have_text(f"{kept} {parts['value'] + 1:.1f}")
    press(page, "Step")
    expect_step(page, 1)


def test_each_tab_of_the_example_has_its_own_model(visit):
    first = visit(EXAMPLE.read_text(encoding="utf-8"))
    expect(first.locator("path.agent")).to_have_count(30)
    for step in (1, 2):
        press(first, "Step")
        expect_step(first, step)
    second = visit()
    expect_step(second, 0)
    press(second, "Step")
    expect_step(second, 1)
    press(first, "Step")
    expect_step(first, 3)


def test_saving_a_page_that_lies_beside_its_environment_reloads_it(visit, tmp_path):
    (tmp_path / "installed").symlink_to(sysconfig.get_path("purelib"), target_is_directory=True)
    source = EXAMPLE.read_text(encoding="utf-8")
    page = visit(source, PYTHONPATH=str(tmp_path / "installed"))
    expect(page.locator("path.agent")).to_have_count(30)
    (tmp_path / "mine.py").write_text(source.replace("n_agents=30", 'n_agents=4, arena="circle"'), encoding="utf-8")
    expect(page.locator("path.agent")).to_have_count(4)
    press(page, "Step")
    expect_step(page, 1)


@pytest.mark.parametrize("model", ["ArenaModel", "SchoolModel"])
def test_mesas_own_page_and_renderer_step_and_reset(visit, model):
    page = visit(MESAS_OWN.format(model=model))
    picture = page.locator("img.widget-image")
    for button, step in (("Step", 1), ("Reset", 0), ("Step", 1)):
        before = picture.get_attribute("src")
        press(page, button)
        expect(page.locator(".facts")).to_have_text(f"7 at step {step}")
        expect(picture).not_to_have_attribute("src", before)
