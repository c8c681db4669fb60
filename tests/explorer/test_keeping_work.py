"""A visitor's work survives a slow connection, a reload, a lesson and a finger, and the page says only what is so."""

import json
import re

from playwright.sync_api import expect

from benchmarks.browsing import PHONE, serving
from tests.explorer.acting import BLANK, enter, go_to, link_has, press, shown, slow_connection, swipe, type_in

TINY = '#evolve?settings={"population":30,"generations":500,"max_steps":100}'
BALL = "#watch?genome=[-40,0,0,0,0,0,2,0,0,10,0,0,0]&step=0"


def state(page):
    return page.evaluate("import('/explorer/link.js').then((link) => link.readLink().state)")


def run_and_pause(page):
    """Returns what the page then says."""
    press(page, "Start")
    expect(shown(page, "Progress")).to_have_text(re.compile(r"Evolving: ([3-9]|\d\d+) of"))
    page.locator(".setup > .row > button.primary").click()
    expect(shown(page, "Progress")).to_contain_text("Paused")
    return shown(page, "Progress").text_content()


def neuron(page, number):
    """Where a hidden neuron of the paper's brain is drawn."""
    box = shown(page, "The agent's neural network").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 - 8 + (number - 2) * min(110, box["height"] / 3)


def test_changes_made_before_the_server_answers_all_stand(visit):
    page = visit(BLANK)
    slow_connection(page)
    press(page, "World")
    for title in ("Arena", "Body and brain"):
        page.locator("summary", has_text=title).click()
    page.evaluate("hold()")
    enter(page, "Speed", "40")
    enter(page, "Size", "500")
    enter(page, "Start x", "100")
    enter(page, "Start y", "200")
    page.keyboard.press("Escape")
    enter(page, "Weight", "7")
    page.evaluate("release()")
    link_has(page, "genome=%5B7,")
    assert (state(page)["settings"], state(page)["start"]) == ({"speed": 40, "size": 500}, [100, 200, 0])

    go_to(page, "Evolve")
    for title in ("Arena", "Body and brain"):
        page.locator(".evolve summary", has_text=title).click()
    page.evaluate("hold()")
    enter(page, "Hidden", "5")
    shown(page, "Arena").select_option("circle")
    page.evaluate("release()")
    expect(page.locator(".evolve .command")).to_contain_text("--set hidden=5 --set arena=circle")
    expect(shown(page, "Hidden")).to_have_value("5")

    go_to(page, "Compare")
    link_has(page, "turn-penalty")
    page.evaluate("hold()")
    shown(page, "Brain on the left").select_option("gallery:survive")
    enter(page, "Start seed", str(2**53 + 1))
    page.evaluate("release()")
    link_has(page, "seed=9007199254740993")
    assert state(page)["left"]["source"] == "gallery:survive"
    page.get_by_role("button", name="Watch this brain").first.click()
    link_has(page, "Compared")
    assert state(page)["start"][:2] != [300, 300]


def test_every_box_takes_real_keys(visit):
    page = visit("#watch?step=0")
    for tab in ("Watch", "Evolve", "Compare", "Animals"):
        go_to(page, tab)
        holder = page.locator(".holder:not([hidden]):not([aria-busy])")
        holder.wait_for()
        # Also the boxes that are folded away, or wait for another setting.
        holder.evaluate("""(holder) => {
            for (const menu of holder.querySelectorAll("[popover]")) menu.popover = null;
            for (const each of holder.querySelectorAll("details, .field")) each.hidden = !(each.open = true);
            holder.addEventListener("change", (event) => event.stopPropagation(), true);
        }""")
        boxes = holder.locator("input:not([type]), textarea")
        for box in boxes.all():
            box.evaluate("box => (box.focus(), box.select())")
            page.keyboard.type("r 1")
        assert set(boxes.evaluate_all("boxes => boxes.map((box) => box.value)")) == {"r 1"}, tab
        holder.locator(".menu").evaluate_all("menus => menus.forEach((menu) => (menu.hidden = true))")


def test_a_paused_run_survives_an_edit_a_reload_and_a_lesson_and_is_saved_once(visit, server):
    page = visit(TINY)
    slow_connection(page)
    paused, progress = run_and_pause(page), shown(page, "Progress")
    best = shown(page, "Best").text_content()
    enter(page, "Population", "31")
    link_has(page, "begun=")
    page.reload()
    expect(progress).to_have_text(f"{paused}. Start uses the new settings")
    expect(shown(page, "Population")).to_have_value("31")
    expect(page.locator(".evolve .command")).to_contain_text("--population 30")

    go_to(page, "Lessons")
    page.get_by_text("Mutation and selection").click()
    expect(page.locator(".toast")).to_contain_text("Your run is kept")
    shown(page, "Earlier runs").select_option("0")
    expect(progress).to_have_text(paused)
    expect(shown(page, "Best")).to_have_text(best)

    slow_connection(page)
    press(page, "Save")
    type_in(page, "Name", "only once")
    page.get_by_role("button", name="Save in the runs folder").dblclick()
    expect(page.locator(".toast")).to_contain_text('Saved as "only-once"')
    enter(page, "Mutation rate", "0.32")  # whose answer comes after that of any second save
    link_has(page, ":0.32")
    assert [path.name for path in (server.folder / "runs").glob("only*")] == ["only-once"]


def test_a_run_that_the_server_has_forgotten_is_evolved_again_only_as_far(visit):
    page = visit('#evolve?settings={"population":30,"max_steps":100,"seed":9007199254740993}&done=4')
    expect(shown(page, "Progress")).to_have_text("Paused: 4 of 150 generations")
    expect(page.locator(".evolve .command")).to_contain_text("--seed 9007199254740993")


def test_a_brain_survives_a_reload_elsewhere_and_meets_the_champion_in_its_own_arena(visit):
    page = visit(BALL + '&settings={"size":450}')
    press(page, "Other brains")
    press(page, "Compare with a champion")
    expect(shown(page, "Brain on the right")).to_have_value("gallery:reference")
    expect(shown(page, "Cells so far")).to_have_text([re.compile("/ 225$")] * 2)
    page.reload()
    go_to(page, "Watch")
    expect(shown(page, "Weight")).to_have_value("-40")
    shown(page, "Brain").select_option("gallery:turn-penalty")
    link_has(page, "0.33")
    assert state(page)["settings"]["size"] == 450


def test_a_typed_weight_stays_with_its_gene_and_a_stray_click_moves_nothing(visit):
    page = visit(BALL)
    type_in(page, "Weight", "-33")
    page.mouse.click(*neuron(page, 2))
    link_has(page, "-33")
    assert (state(page)["genome"], state(page)["gene"]) == ([-33, 0, 0, 0, 0, 0, 2, 0, 0, 10, 0, 0, 0], 10)
    enter(page, "Weight", "oops")
    expect(page.locator(".message:visible")).to_have_count(1)
    page.mouse.click(*neuron(page, 1))
    expect(shown(page, "Weight")).to_have_value("10")
    expect(page.locator(".message:visible")).to_have_count(0)

    box = page.locator(".watch .canvas.square").bounding_box()
    floor = box["x"] + 0.2 * box["width"], box["y"] + 0.7 * box["height"]
    press(page, "World")
    page.mouse.click(*floor)
    expect(shown(page, "Start x")).to_be_hidden()
    page.mouse.click(*floor)
    link_has(page, "start=")
    press(page, "Undo")
    expect(shown(page, "Start x")).to_have_value("300")
    press(page, "Undo")  # so the first click was no change
    expect(page).to_have_url(re.compile("genome=%5B-40,"))


def test_space_and_r_work_after_a_click_and_a_tabbed_button_keeps_its_space(visit):
    page = visit(BALL)
    step = page.locator(".watch .canvas.square")
    for name, at in ("One step", "1"), ("One step", "2"), ("One step back", "1"):
        press(page, name)
        expect(step).to_have_attribute("data-step", at)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(step).to_have_attribute("data-step", "0")
    press(page, "One step")
    shown(page, "Playing speed").focus()
    page.keyboard.press("R")
    expect(step).to_have_attribute("data-step", "0")
    press(page, "Real fish")
    page.keyboard.press("Space")
    expect(shown(page, "Pause")).to_be_visible()


def test_on_a_phone_an_arena_is_drawn_with_a_finger_and_scrolling_edits_nothing(visit):
    page = visit("#evolve", size=PHONE, has_touch=True, is_mobile=True)
    slow_connection(page)
    page.locator("summary", has_text="Arena").tap()
    page.get_by_role("button", name="Draw the arena…").tap()
    box = page.get_by_label("The arena being drawn").bounding_box()
    side = min(box["width"], box["height"]) - 20

    def at(x, y):
        return box["x"] + box["width"] / 2 + side * (x / 900 - 0.5), box["y"] + box["height"] / 2 - side * (
            y / 900 - 0.5
        )

    for corner in (0, 0), (600, 0), (0, 600), (600, 600), (0, 0):
        page.touchscreen.tap(*at(*corner))
    page.get_by_role("button", name="Use this arena").tap()
    expect(page.locator("dialog .message")).to_contain_text("crosses or touches itself")
    swipe(page, at(0, 600), at(750, 300))
    page.get_by_role("button", name="Use this arena").tap()
    link_has(page, "polygon")
    assert state(page)["settings"]["outline"] == [[0, 0], [600, 0], [750, 300], [600, 600]]

    page.evaluate("(link) => (location.hash = link)", BALL)
    expect(shown(page, "Weight")).to_have_value("-40")
    assert shown(page, "Step").bounding_box()["width"] > 200
    page.get_by_role("button", name="World", exact=True).tap()
    page.get_by_role("button", name="Close World").tap()
    expect(shown(page, "Start x")).to_be_hidden()

    shown(page, "The agent's neural network").scroll_into_view_if_needed()
    x, y = neuron(page, 2)
    swipe(page, (x, y), (x + 50, y))
    expect(shown(page, "Weight")).to_have_value("10")  # its bias was 0
    x, y = neuron(page, 1)
    swipe(page, (x, y), (x + 8, y + 90))
    enter(page, "Weight", "11")
    link_has(page, ",11,")
    assert state(page)["genome"] == [-40, 0, 0, 0, 0, 0, 2, 0, 0, 10, 11, 0, 0]


def test_a_refusal_opens_the_panel_that_it_is_in(visit):
    page = visit(BLANK)
    slow_connection(page)
    press(page, "World")
    page.evaluate("hold()")
    enter(page, "Start x", "9000")
    press(page, "Close World")
    page.evaluate("release()")
    expect(page.locator(".menu .message:visible")).to_contain_text("outside the arena")


def test_a_cut_off_link_says_so_until_the_visitor_moves_on_and_copying_is_checked(visit):
    page = visit("#watch?step=0&genome=%5B-46.04,0.3")
    expect(page.locator(".message:visible")).to_contain_text("cut off")
    shown(page, "Brain").select_option("gallery:survive")
    expect(page.locator(".message:visible")).to_have_count(0)
    press(page, "Copy link")
    expect(page.locator(".toast")).to_have_text("Link to this view copied")
    page.evaluate("document.querySelector('.toast').remove(), document.execCommand = () => false; 0")
    press(page, "Copy link")
    expect(page.locator("dialog textarea")).to_have_value(re.compile("#watch"))
    expect(page.locator(".toast")).to_have_count(0)


def test_a_lessons_baseline_stands_however_often_it_is_run_and_every_median_is_on_the_chart(visit):
    page = visit("#lessons")
    small = {"population": 30, "generations": 5, "max_steps": 100}
    pictures = []
    for rate in (0.5, 0, 0):  # as "Run it" and "Run again" set the page up, after any other run
        setup = f"settings={json.dumps(small | {'mutation_rate': rate})}&against={json.dumps(small)}&start=true"
        page.evaluate("(setup) => (location.hash = `#evolve?${setup}`)", setup)
        link_has(page, "done=5&against=")
        page.wait_for_function("import('/explorer/channel.js').then((channel) => !channel.longestWait())")
        page.evaluate("new Promise(requestAnimationFrame)")
        pictures.append(shown(page, "The learning curve").evaluate("canvas => canvas.toDataURL()"))
    assert pictures[0] != pictures[1] == pictures[2]
    expect(page.locator(".key.dashed")).to_have_text("baseline")
    assert page.evaluate("""async () => {
        const { scoreAxis } = await import("/explorer/evolve/charts.js");
        const { range: [low, high], place } = scoreAxis([{ best: 900, median: -60000, quantiles: [-250000, 900] }], []);
        return low < place(-60000) && place(900) < high && place(900) - place(0) > (high - low) / 5;
    }""")


def test_a_full_a_busy_and_a_lost_server_each_say_so(visit, browser, tmp_path):
    (tmp_path / "small.py").write_text(
        "from threading import Event\n"
        "from sspp_mesa.cli.main import main\n"
        "from sspp_mesa.explorer import turns\n"
        "from sspp_mesa.explorer.server import serving, warm_up\n"
        "serving.MOST_VISITORS, warm_up._ORDER = 1, ()\n"
        "for _ in range(turns.AT_ONCE):\n    turns.take_turn(Event().wait)\n"
        "main()\n"
    )
    with browser.new_context() as context:  # not `visit`, as a lost server is an error to the browser
        with serving(tmp_path, ["small", "explore"]) as small:
            first, late = visit("#lessons", url=small.url), context.new_page()
            late.goto(small.url)
            expect(late.locator(".notice")).to_contain_text("as many open tabs as it takes")
            go_to(late, "Lessons")
            first.close()
            expect(late.get_by_text("Predict, then run")).to_be_visible()
            expect(late.locator(".notice")).to_be_hidden()
            expect(late.locator("nav [aria-current]")).to_have_text("Lessons")
            go_to(late, "Fish")
            expect(late.locator(".notice")).to_contain_text("3 jobs are taking turns")
        expect(late.locator(".notice")).to_contain_text("connection to the server was lost")
        with late.expect_request(re.compile(f"{small.url}/$")):
            press(late, "Refresh now")
