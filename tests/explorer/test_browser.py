"""The explorer in Chromium, as visitors use it. Every test also fails on an outside request or a script error."""

import json
import re

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import sspp_mesa as sspp
from benchmarks.browsing import PHONE, explorer_server
from tests.explorer.acting import BLANK, enter, press, shown, type_in

SMALL = '#evolve?settings={"preset":"reference","population":60,"generations":500,"max_steps":300}'


def downloaded(page, name):
    press(page, "Files")
    with page.expect_download() as download:
        press(page, name)
    return download.value.path()


def in_view(page, locator):
    box, size = locator.bounding_box(), page.viewport_size
    return (
        min(box["x"], box["y"]) >= 0
        and box["x"] + box["width"] <= size["width"]
        and box["y"] + box["height"] <= size["height"]
    )


def test_a_champion_is_moving_when_the_page_opens_and_obeys_the_keyboard(visit):
    page = visit()
    arena = page.locator(".watch .canvas.square")
    expect(arena).to_have_attribute("data-step", re.compile(r"^([3-9]|\d\d+)$"))
    assert arena.bounding_box()["height"] > 500
    assert (
        in_view(page, arena) and in_view(page, page.locator(".player")) and in_view(page, page.locator(".gene-editor"))
    )
    for key in ("Space", "r", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    expect(arena).to_have_attribute("data-step", "2")
    shown(page, "Step").press("End")
    expect(arena).to_have_attribute("data-step", "5000")
    expect(shown(page, "Score so far")).to_have_text(shown(page, "Final score").text_content())


def test_typing_while_it_plays_is_not_disturbed_and_a_bad_entry_gets_a_message(visit):
    page = visit("#watch")
    before = shown(page, "Average score").text_content()
    weight = shown(page, "Weight")
    weight.clear()
    weight.press_sequentially("1 r2", delay=150)
    expect(weight).to_have_value("1 r2")
    expect(shown(page, "Pause")).to_be_visible()
    weight.press("Enter")
    expect(page.locator(".gene-editor .message:visible")).to_contain_text("is not a number")
    enter(page, "Weight", "25")
    expect(shown(page, "Average score")).not_to_have_text(before)
    expect(page.locator(".message:visible")).to_have_count(0)
    press(page, "Undo")
    expect(shown(page, "Average score")).to_have_text(before)


def test_a_typed_seed_gives_the_same_life_after_each_of_two_resets(visit):
    page = visit("#watch?step=0")
    press(page, "World")
    enter(page, "Seed", "abc")
    expect(page.locator(".menu .message:visible")).to_contain_text("seed = 'abc'")
    enter(page, "Seed", "42")
    expect(shown(page, "Start x")).to_have_value("464.4")  # 600 × the first draw of NumPy's default_rng(42)
    page.keyboard.press("Escape")
    arena, pictures = page.locator(".watch .canvas.square"), []
    for _ in range(2):
        press(page, "Reset")
        expect(arena).to_have_attribute("data-step", "0")
        shown(page, "Step").fill("60")
        expect(arena).to_have_attribute("data-step", "60")
        pictures.append(arena.locator("canvas").evaluate("canvas => canvas.toDataURL()"))
    assert pictures[0] == pictures[1]


def test_dragging_moves_and_turns_the_agent(visit):
    page = visit(BLANK)
    box = page.locator(".watch .canvas.square").bounding_box()
    x, y, quarter = (
        box["x"] + box["width"] / 2,
        box["y"] + box["height"] / 2,
        (min(box["width"], box["height"]) - 12) / 4,
    )

    def drag(*points):
        page.mouse.move(*points[:2])
        page.mouse.down()
        page.mouse.move(*points[2:], steps=3)
        page.mouse.up()

    drag(x, y, x - quarter * 0.9, y + quarter * 0.9)  # to (165, 165), from where east is 8 steps away
    expect(shown(page, "This life")).to_have_text("dies at 9")
    x, y = x - quarter * 0.9, y + quarter * 0.9
    drag(x + 46, y, x, y + 80)  # its ring, round to the south
    expect(shown(page, "This life")).to_have_text("dies at 4")


def test_a_link_restores_an_edited_brain_for_another_visitor_and_they_share_nothing(visit):
    mine = visit('#watch?step=7&map=fish&settings={"max_steps":600}')
    enter(mine, "Weight", "-12.5")
    expect(mine).to_have_url(re.compile(r"genome=%5B-12\.5,"))
    score = shown(mine, "Average score").text_content()
    yours = visit("#" + mine.url.partition("#")[2])
    expect(shown(yours, "Weight")).to_have_value("-12.5")
    expect(shown(yours, "Average score")).to_have_text(score)
    expect(yours.get_by_role("button", name="Real fish")).to_have_attribute("aria-pressed", "true")
    shown(yours, "Brain").select_option("gallery:survive")
    expect(shown(yours, "Final score")).to_have_text("5,000")
    shown(mine, "Step").press("End")
    expect(shown(mine, "Score so far")).to_have_text(shown(mine, "Final score").text_content())
    expect(shown(mine, "Average score")).to_have_text(score)


def test_the_page_goes_on_after_its_connection_drops(visit):
    page = visit(BLANK)
    page.evaluate("solara.debug.dropConnection()")
    page.wait_for_function("solara.debug.reconnectCount > 0 && app.connectionStatus === 'connected'")
    shown(page, "Brain").select_option("gallery:survive")
    expect(shown(page, "This life")).to_have_text("survives")
    press(page, "Undo")
    expect(shown(page, "This life")).to_have_text("dies at 7")


def test_a_damaged_link_gets_a_message_and_a_working_page(visit):
    page = visit("#watch?genome=[1,2]&lesson=nothing/9")
    expect(page.locator(".message:visible")).to_contain_text("has 2 genes")
    expect(shown(page, "Brain")).to_have_value("gallery:reference")


def test_files_go_out_and_come_in(visit):
    page = visit(BLANK)
    assert pd.read_csv(downloaded(page, "Whole path (CSV)"))["x"].tolist() == [300, 350, 400, 450, 500, 550, 600]
    assert Image.open(downloaded(page, "Picture of the rule (PNG)")).width > 1000
    content = json.loads(downloaded(page, "Genome (JSON)").read_text())
    assert content["genome"] == [0] * 13
    content["experiment"]["speed"] = 100
    name = "<img src=x onerror=alert(1)> é.json"
    for text in ("oops", json.dumps(content)):
        press(page, "Files")
        with page.expect_file_chooser() as chooser:
            press(page, "Load a genome…")
        chooser.value.set_files({"name": name, "mimeType": "application/json", "buffer": text.encode()})
        expect(page.locator(".message:visible" if text == "oops" else ".picker")).to_contain_text(name)
    expect(shown(page, "This life")).to_have_text("dies at 4")


def test_a_run_is_paused_replayed_saved_and_then_offered_to_a_classmate(visit, server):
    page = visit(SMALL)
    enter(page, "Population", "lots")
    expect(page.locator(".field .message:visible")).to_contain_text("population = 'lots'")
    enter(page, "Population", "50")
    expect(page.locator(".command")).to_contain_text("--population 50 --generations 500")
    start, progress = page.locator(".setup button.primary").first, shown(page, "Progress")
    for least in (r"([3-9]|\d\d+)", r"\d\d+"):
        start.click()
        expect(progress).to_have_text(re.compile(f"Evolving: {least} of"))
        start.click()
        expect(start).to_have_text("Go on")
    shown(page, "Generation").fill("1")
    expect(page.get_by_role("heading", name="Swarm of generation 1", exact=True)).to_be_visible()
    best = shown(page, "Best").text_content()
    press(page, "Save")
    enter(page, "Name", "class run")
    expect(page.locator(".toast")).to_contain_text('Saved as "class-run"')
    assert best == f"best {sspp.open_run(server.folder / 'runs' / 'class-run').history['best'][1]:,.0f}"
    press(page, "Cancel")
    expect(progress).to_have_text("Ready")
    classmate = visit("#compare?step=0")
    shown(classmate, "Brain on the right").select_option("run:class-run")
    expect(shown(classmate, "Step")).to_have_attribute("aria-valuetext", re.compile("^0 / "))
    expect(classmate).to_have_url(re.compile("run:class-run"))


def test_a_lesson_hides_the_outcome_until_the_student_has_predicted(visit):
    page = visit("#lessons")
    page.get_by_text("Design a brain by hand").click()
    expect(shown(page, "This life")).to_have_text("?")
    expect(page.get_by_role("button", name="Run it")).to_be_disabled()
    assert in_view(page, page.locator(".player")) and in_view(page, page.locator(".gene-editor"))
    page.get_by_label("It spins on the spot").check()
    press(page, "Run it")
    expect(shown(page, "This life")).to_have_text("dies at 7")
    press(page, "Show the answer")
    expect(page.locator(".answer")).to_contain_text("Not what you predicted")
    press(page, "Next question")
    expect(page).to_have_url(re.compile("lesson=by-hand%2F2"))


@pytest.mark.parametrize("link", ["#watch?step=0", "#evolve", "#compare?mode=individuals&step=0"])
def test_a_phone_in_the_dark_needs_no_sideways_scrolling(visit, link):
    page = visit(link, size=PHONE, color_scheme="dark", has_touch=True)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator(".message:visible")).to_have_count(0)
    assert page.locator(".holder").evaluate("holder => holder.scrollWidth") <= PHONE[0]
    assert in_view(page, page.locator(".canvas.square:visible").first)


def test_sspp_explore_opens_on_a_run_with_the_users_own_code_in_a_polygon(visit, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import sspp_mesa as sspp\n"
        "@sspp.objective\ndef wages(age):\n    return 2.0\n"
        "@sspp.sense\ndef east(x):\n    return x / 600\n"
    )
    sspp.evolve(sspp.preset("reference", population=8, generations=1, max_steps=30), tmp_path / "my run")
    with explorer_server(tmp_path, "my run", "--code", "mine.py") as own:
        page = visit(url=own.url)
        expect(shown(page, "Brain")).to_have_value("run:my run (opened)")
        settings = {"objective": "wages", "senses": ["east"], "hidden": 1, "variable_speed": True, "sense_range": 80}
        settings |= {"arena": "polygon", "outline": [[0, 0], [600, 0], [300, 500]], "angle_input": "sincos"}
        page.goto(f"{own.url}/#watch?settings={json.dumps(settings)}&genome={[0] * 9}&start=[300,60,0]&step=0")
        # Half speed is 25 px a step, and the wall is 264 px to the east.
        expect(shown(page, "Final score")).to_have_text("20", timeout=240_000)
        expect(shown(page, "Gene")).to_contain_text("east → neuron 1")
        press(page, "World")
        page.get_by_text("Goal", exact=True).click()
        expect(shown(page, "Objective")).to_have_value("wages")
        page.close()


def test_settings_that_the_search_ignores_are_hidden(visit):
    page = visit('#evolve?settings={"selection":"tournament"}&reveal=["selection"]')
    expect(page.get_by_label("Tournament size")).to_be_visible()
    page.get_by_label("Search", exact=True).select_option("cmaes")
    expect(page.get_by_label("Sigma")).to_be_visible()
    expect(page.get_by_label("Tournament size")).to_be_hidden()
    expect(page.locator("summary", has_text="Mutation")).to_be_hidden()


def test_start_takes_what_is_being_typed_and_waits_while_it_is_refused(visit):
    page = visit(SMALL)
    expect(shown(page, "Population")).to_have_value("60")
    type_in(page, "Population", "50000")
    press(page, "Start")
    expect(shown(page, "Population")).to_be_focused()
    expect(shown(page, "Progress")).to_have_text("Ready")
    enter(page, "Population", "40")
    expect(page.locator(".message:visible")).to_have_count(0)
    type_in(page, "Generations", "2")
    press(page, "Start")
    expect(shown(page, "Progress")).to_have_text("Finished: 2 of 2 generations", timeout=120_000)
