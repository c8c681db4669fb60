import json
import re
from urllib.parse import quote

import numpy as np
import pytest
from playwright.sync_api import expect

import sspp_mesa as sspp
from benchmarks.browsing import PHONE
from sspp_mesa.explorer.group.history import stretches
from sspp_mesa.explorer.pages.lessons import read_lessons
from sspp_mesa.models.group.senses import Inputs
from tests.explorer.acting import enter, link_has, press, shown, slow_connection, swipe

LESSONS = {lesson.name: lesson for lesson in read_lessons()}
SMALL = {"preset": "hunter", "population": 24, "generations": 12}
LAPTOP = (1366, 768)


def tank(client, steps, settings=None, name="hunter", brain=None, aim=None, **choices):
    """Every array of a tank's steps from 0 on."""
    brain = brain or client.call("groups.choose", name=name)
    parts = [client.call("groups.begin", side="a", settings=settings or brain["settings"], brain=brain, **choices)]
    parts += [client.call("groups.more", side="a", steps=50, aim=aim) for _ in range(steps // 50)]
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[1] if parts[1][key] is not None}


def evolved(client, settings):
    """The last generation's brain, and its measures."""
    heading, *_, last = client.job("groups.evolve", settings=settings)
    return {"settings": heading["settings"], "genome": last["genomes"][-1].tolist()}, last["measures"]


def maps_of(client, brain, **changes):
    return client.job("groups.maps", settings=brain["settings"] | changes, brain=brain)[0]


def in_a(page, label):
    return shown(page, "World A").get_by_label(label, exact=True)


def link(**state):
    return "#groups?" + "&".join(f"{name}={quote(json.dumps(value))}" for name, value in state.items())


def test_the_tank_lives_the_mesa_models_life(client):
    steps = tank(client, 200, {"preset": "hunter"}, agents=20, seed=3)
    model = sspp.GroupModel("hunter", sspp.gallery.load("hunter").genome, n_agents=20, rng=3, max_steps=201)
    model.run_model()
    frame = model.datacollector.get_agent_vars_dataframe()
    assert np.array_equal(steps["agents"][..., :3].reshape(-1, 3), frame[["x", "y", "heading"]].astype(np.float32))
    assert np.array_equal(steps["hunter"][:, 0], frame["hunter_x"].xs(1, level="AgentID"))
    assert steps["catches"][-1] == frame["catches"].xs(201).sum() > 0
    assert steps["polarisation"] == pytest.approx(
        model.datacollector.get_model_vars_dataframe()["polarisation"], abs=1e-6
    )
    assert steps["nearest"][-1] == pytest.approx(frame["neighbour_distance"].xs(201).mean() / 10.8)
    inputs = [agent.activations[: len(Inputs._fields)] for agent in model.agents]
    assert steps["inputs"][-1] / 127 == pytest.approx(np.array(inputs), abs=0.005)


def test_another_genome_takes_hold_where_the_agents_are(client):
    plain = tank(client, 100, agents=12)["agents"]
    tank(client, 50, agents=12)
    changed = client.call("groups.more", side="a", steps=50, genome=[0] * 60)["agents"]
    assert np.hypot(*(changed[0, :, :2] - plain[51, :, :2]).T) == pytest.approx(9, abs=1e-3)
    assert not changed[..., 3].any() and plain[52:, :, 3].any()


def test_a_steered_hunter_goes_to_the_aim_with_its_usual_speed_and_turn(client):
    for aim in (200, 300), (400, 350):
        hunter = tank(client, 150, {"preset": "safe"}, agents=3, steered=True, aim=aim)["hunter"][-60:]
        assert np.hypot(*(hunter[:, :2] - aim).T).max() < 100  # it circles there, with a radius of 42 px
        assert np.hypot(*np.diff(hunter[:, :2], axis=0).T) == pytest.approx(1.4 * 9, abs=1e-3)
        assert np.abs(np.angle(np.exp(1j * np.diff(hunter[:, 2])))).max() == pytest.approx(0.3, abs=1e-4)


@pytest.mark.parametrize(
    ("cue", "part", "other"), [("centre", "attraction", "alignment"), ("heading", "alignment", "attraction")]
)
def test_the_maps_tell_a_brain_that_only_approaches_from_one_that_only_aligns(client, cue, part, other):
    inputs = len(Inputs._fields)
    wires = {(Inputs._fields.index(f"{cue}_left"), inputs), (inputs, inputs + 4)}
    brain = {"settings": {}, "genome": [0.5 * (wire in wires) for wire in sspp.preset("safe").brain.wiring()]}
    maps = maps_of(client, brain)
    assert maps[part][5:, 2:8].min() > 0.02 and maps[part][5:, 12:18].max() < -0.02  # left, for one on the left
    assert np.abs(maps[other][5:]).max() < np.abs(maps[part]).max() / 5
    blind = maps_of(client, brain, blind=True)
    assert np.nanmax(np.abs([blind[part], blind[other]])) < 1e-3


def test_the_page_evolves_and_reopens_what_the_command_does(client, tmp_path):
    run = sspp.evolve(sspp.preset("hunter", population=24, generations=12, trials=2), tmp_path / "runs/mine", workers=1)
    heading, *parts = client.job("groups.evolve", settings=SMALL)
    assert heading["command"] == "sspp evolve hunter --population 24 --generations 12 --seed 0"
    assert np.array_equal(np.concatenate([part["genomes"] for part in parts]), run.champions(0))
    assert client.call("groups.runs") == ["mine"]
    heading, *parts = client.job("groups.reopen", name="mine", trial=1)
    assert heading["trials"] == [0, 1] and [part["numbers"][-1] for part in parts] == [0, 2, 5, 10, 11]
    assert np.array_equal(np.concatenate([part["genomes"] for part in parts]), run.champions(1))


def test_a_long_run_is_thinned_but_keeps_its_ends():
    parts = stretches(sspp.preset("safe", max_steps=2), np.zeros((1202, 60)), 1202)
    assert [number for part in parts for number in part["numbers"]] == [*range(0, 1202, 3), 1201]


def test_what_cannot_be_shown_is_refused_by_name(client):
    with pytest.raises(sspp.InputError, match=r"fish\.json: These settings are for the school model"):
        client.call("groups.load", name="fish.json", data=sspp.gallery.load("travel").to_json().encode())
    with pytest.raises(sspp.InputError, match=r"short\.json.* 60"):
        client.call("groups.load", name="short.json", data=b"[1, 2]")
    with pytest.raises(sspp.InputError, match="population = 5,000: the explorer takes up to 576"):
        client.job("groups.evolve", settings={"level": "group", "population": 5000})
    with pytest.raises(sspp.InputError, match="no longer has this tank"):
        client.call("groups.more", side="b", steps=1)


def test_why_fish_school(client):
    steps, worlds = LESSONS["why-school"].steps, {}
    for world in (step.setup[side]["settings"] for step in steps[:3] for side in "ab"):
        if (name := "blind" if "blind" in world else world["preset"]) not in worlds:
            worlds[name] = evolved(client, world)
    measures = {name: world[1] for name, world in worlds.items()}
    assert [name for name in measures if measures[name]["schools"]] == ["hunter"]
    assert min(measures[name]["neighbour_distance"] for name in ("safe", "graze")) > 6
    assert measures["blind"]["neighbour_distance"] > 1.5 * measures["hunter"]["neighbour_distance"]
    assert maps_of(client, worlds["hunter"][0])["alignment"][4:, 3:8].min() > 0
    unhunted = tank(client, 300, steps[3].run["a"]["settings"], agents=steps[3].setup["agents"])
    assert "hunter" not in unhunted and unhunted["polarisation"][150:].mean() > 0.8
    assert unhunted["nearest"][150:].mean() < 4


def test_the_selfish_herd(client):
    ambush, levels, confusion = (step.setup for step in LESSONS["selfish-herd"].steps)
    brain, huddle = evolved(client, ambush["a"]["settings"])
    assert huddle["neighbour_distance"] < 1.5
    agents = tank(client, 200, brain=brain, agents=12)["agents"]
    assert (np.diff(agents[..., 4].sum(axis=1)) == 1).all()
    assert np.median(np.hypot(agents[100:, :, 0] - 300, agents[100:, :, 1] - 300)) > 270  # within 30 px of the wall
    selfish, clones = (evolved(client, levels[side]["settings"])[1] for side in "ab")
    assert selfish["schools"] and selfish["neighbour_distance"] < clones["neighbour_distance"]
    assert selfish["catches"] > 2 * clones["catches"]
    assert levels["b"]["settings"]["population"] * 12 == sspp.preset("hunter").population
    assert evolved(client, levels["a"]["settings"] | {"rounds": 24})[1]["catches"] < selfish["catches"] / 2
    assert confusion["a"] == levels["b"]
    confused = evolved(client, confusion["b"]["settings"])[1]
    assert confused["schools"] and confused["neighbour_distance"] < 2.5


def test_start_turns_a_scatter_into_a_school_which_outlasts_a_reload_and_a_lesson(visit):
    page = visit("#groups", size=LAPTOP)
    expect(in_a(page, "Step")).to_have_text(re.compile(r"\d\d"))  # it moves as it opens
    page.locator("summary", has_text="Evolution").click()
    enter(page, "Generations", "101")
    press(page, "Start")
    expect(in_a(page, "Brain's generation")).to_have_text("100")
    expect(shown(page, "Verdict A")).to_contain_text("School at 100")
    shown(page, "Generation").press("Home")
    expect(in_a(page, "Brain's generation")).to_have_text("0")
    expect(shown(page, "Verdict A")).to_contain_text("No school at 0")
    enter(page, "Confusion", "2")
    link_has(page, "confusion")
    page.reload()
    expect(shown(page, "Progress")).to_contain_text("Finished: 101 of 101")
    expect(in_a(page, "Brain's generation")).to_have_text("0")
    expect(shown(page, "Confusion")).to_have_value("2")
    expect(page.locator(".groups code")).to_have_text("sspp evolve hunter --population 192 --generations 101 --seed 0")

    page.get_by_role("link", name="Lessons").click()
    page.get_by_text("The selfish herd").click()
    expect(page.get_by_role("heading", name="Ambush")).to_be_visible()
    in_a(page, "Brain").select_option(label="Evolved: hunter, generations 101")
    expect(shown(page, "Verdict A")).to_contain_text("School at 100")
    expect(page.get_by_role("heading", name="Ambush")).to_be_visible()  # a brain does not replace the chosen world


def test_quick_changes_on_a_slow_connection_all_hold_and_each_world_has_its_own(visit):
    page = visit("#groups", size=LAPTOP)
    slow_connection(page)
    shown(page, "Second world").check()
    expect(page.get_by_role("heading", name="B: Hunter")).to_be_visible()
    page.evaluate("hold()")
    enter(page, "Hunter speed", "2")
    enter(page, "Confusion", "1")
    page.evaluate("release()")
    expect(page.get_by_role("heading", name="B: Confused hunter")).to_be_visible()
    expect(shown(page, "Hunter speed")).to_have_value("2")
    enter(page, "Hunter turn", "fast")
    expect(page.get_by_role("alert").filter(has_text="hunter_turn")).to_be_visible()
    press(page, "Start")
    expect(shown(page, "Hunter turn")).to_be_focused()
    press(page, "World A")
    expect(shown(page, "Hunter speed")).to_have_value("1.4")
    expect(page.get_by_role("alert").filter(has_text="hunter_turn")).to_have_count(0)
    expect(shown(page, "Progress")).to_have_text("Ready")


def test_a_finger_picks_an_agent_and_steers_the_hunter_on_a_phone(visit):
    page = visit(link(agents=200, paused=True), size=PHONE, has_touch=True)
    sent = []
    page.expose_function("note", sent.append)
    page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (data) { note(String(data)); send.call(this, data); };
    }""")
    water = shown(page, "World A from above")
    expect(shown(page, "Scale of the maps")).to_contain_text("Blue left")
    water.tap()
    link_has(page, "picked=")
    expect(page.get_by_role("heading", name="Cues of agent 1", exact=True)).to_have_count(0)
    page.get_by_role("button", name="Be the hunter").tap()
    expect(page.locator(".steered")).to_be_visible()
    box, scrolled = water.bounding_box(), page.evaluate("scrollY")
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    swipe(page, (middle[0], middle[1] + 100), middle)
    step = int(in_a(page, "Step").text_content())
    page.wait_for_function(f"document.querySelector('.groups [aria-label=Step]').textContent > {step + 40}")
    aim = json.loads(re.findall(r'"aim":(\[.*?\])', "".join(sent))[-1])
    assert aim == pytest.approx((300, 300), abs=3) and page.evaluate("scrollY") == scrolled
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0]


def test_a_saved_run_and_a_genome_file_open_and_a_bad_link_says_why(visit, server, tmp_path):
    sspp.evolve(sspp.preset("graze", population=12, generations=3, trials=2), server.folder / "runs/herd", workers=1)
    page = visit("#groups?run=nowhere")
    expect(page.get_by_role("alert").filter(has_text='no "nowhere"')).to_be_visible()
    page.evaluate(
        "(link) => (location.hash = link)", link(a={"source": "file", "file": {"settings": {}, "genome": [1]}})
    )
    expect(page.get_by_role("alert").filter(has_text="needs 60 genes")).to_be_visible()
    expect(in_a(page, "Brain").locator("optgroup[label=Yours]")).to_have_count(0)
    in_a(page, "Brain").select_option("run:herd")
    expect(page.get_by_role("heading", name="Food")).to_be_visible()
    in_a(page, "Trial").select_option("1")
    link_has(page, "trial%22:1")
    expect(in_a(page, "Brain's generation")).to_have_text("2")
    press(page, "Files")
    with page.expect_download() as download:
        press(page, "Download the genome")
    download.value.save_as(tmp_path / "mine.json")
    genome = json.loads((tmp_path / "mine.json").read_text())["genome"]
    assert np.array_equal(np.float32(genome), sspp.open_run(server.folder / "runs/herd").champion(1))
    press(page, "Files")
    with page.expect_file_chooser() as chooser:
        press(page, "Open a genome file")
    chooser.value.set_files(tmp_path / "mine.json")
    link_has(page, "mine.json")
    page.reload()
    expect(in_a(page, "Brain").locator(":checked")).to_have_text("mine.json")
    expect(in_a(page, "Step")).to_have_text(re.compile(r"\d\d"))
