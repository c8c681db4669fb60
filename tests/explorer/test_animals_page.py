import numpy as np
import pytest
from playwright.sync_api import expect

from sspp_mesa.errors import InputError
from sspp_mesa.evolution.pool import Pool
from sspp_mesa.explorer.pages import animals

ANGLES = np.arange(3000) / 50
CIRCLING = "id,x,y\n" + "".join(f"<b>Léa</b>,{9 * np.cos(a):.4f},{9 * np.sin(a):.4f}\n" for a in ANGLES)


def send(visitor, name, text):
    visitor.uploads.expect([(name, len(text.encode()))])
    visitor.uploads.receive(name, 0, text.encode())
    return [name]


def test_the_agent_is_evolved_in_the_animals_arena_at_its_step(visitor):
    next(animals.read(visitor, send(visitor, "a.csv", CIRCLING), "rectangle:-15,-10,15,10", 0.2, "up"))
    with Pool(1) as pool:
        *_, agent = animals.agent(visitor, pool=pool, goal="survive")
    for view in animals.animal(visitor), agent:
        assert (view["arena"]["width"], view["arena"]["height"]) == (900, 600)
        assert np.hypot(np.diff(view["x"]), np.diff(view["y"])) == pytest.approx(60, abs=0.01)


def test_a_refusal_names_the_file_and_not_the_servers_folder(visitor):
    with pytest.raises(InputError, match=r"^a\.csv: no columns say x and y"):
        next(animals.read(visitor, send(visitor, "a.csv", "lon,lat\n1,2\n")))


def test_uploads_have_lower_limits_than_the_command(visitor):
    wide = ",".join(f"x{i},y{i}" for i in range(600)) + "\n" + "1,2," * 600
    with pytest.raises(InputError, match="the limit is 1,000"):
        next(animals.read(visitor, send(visitor, "a.csv", wide)))


def test_a_chosen_file_replays_beside_an_agent(visit, tmp_path):
    page = visit("#animals?goal=survive")
    expect(page.get_by_text("Simulated, not real")).to_be_visible()
    (tmp_path / "mine.csv").write_text(CIRCLING, encoding="utf-8")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files(tmp_path / "mine.csv")
    expect(page.get_by_label("Animal", exact=True)).to_have_text("<b>Léa</b>")
    page.get_by_label("Arena", exact=True).fill("circle:0,0,10")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Turn, wall on left").first).to_have_text("−6.4°")
    expect(page.get_by_text("Its rule")).to_be_visible()
    page.get_by_role("textbox", name="Step").fill("abc")
    page.keyboard.press("Enter")
    expect(page.get_by_text('the step cannot be "abc"')).to_be_visible()


def test_the_agents_turns_are_those_of_its_replay(visitor):
    next(animals.read(visitor, send(visitor, "a.csv", CIRCLING), "rectangle:-15,-10,15,10", 0.2, "up"))
    with Pool(1) as pool:
        *_, agent = animals.agent(visitor, pool=pool, goal="explore")
    moves = np.diff(agent["x"] + 1j * agent["y"])
    turns, near = moves[1:] / moves[:-1], agent["wall_distance"][1:-1] < 60
    sides = [
        (side, near & (agent["wall_angle"][1:-1] * sign > 0))
        for side, sign in zip(agent["turns"], (-1, 1), strict=True)
    ]
    side, rows = max(sides, key=lambda each: each[1].sum())
    assert side["turn_deg"] == pytest.approx(np.angle(turns[rows].sum(), deg=True), abs=2)


def test_columns_are_named_and_a_dragged_arena_stays_with_its_file(visit, tmp_path):
    page = visit("#animals?goal=survive")
    expect(page.get_by_text("Simulated, not real")).to_be_visible()
    arena = page.get_by_label("Arena", exact=True)

    def choose(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose a file").click()
        chooser.value.set_files(tmp_path / name)

    choose("odd.csv", CIRCLING.replace("id,x,y", "id,lon,lat"))
    for label, name in (("x column", "lon"), ("y column", "lat")):
        page.get_by_label(label, exact=True).fill(name)
        page.keyboard.press("Enter")
    expect(page.get_by_text("with R = 9 in")).to_be_visible()
    expect(page.get_by_label("Turn, wall on left").first).to_have_text("−5.7°")
    box = page.get_by_role("img", name="The animal's path").bounding_box()
    x, y, radius = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, 0.41 * min(box["width"], box["height"])
    page.mouse.move(x + radius, y)
    page.mouse.down()
    page.mouse.move(x + radius * 11 / 9, y, steps=3)
    page.mouse.up()
    expect(page.get_by_text("with R = 10 in")).to_be_visible()
    assert [float(part) for part in arena.input_value().split(":")[1].split(",")] == pytest.approx([1, 0, 10], abs=0.1)
    choose("next.csv", CIRCLING)
    expect(page.get_by_text("with R = 9 in")).to_be_visible()
    expect(arena).to_have_value("")


def test_the_page_opens_beside_a_twin_that_goes_to_watch(visit):
    page = visit("#animals")
    expect(page.get_by_text("Its rule")).to_be_visible(timeout=120_000)
    turns = [page.get_by_label("Turn, wall on right").nth(card).inner_text() for card in (0, 1)]
    assert float(turns[1].rstrip("°")) == pytest.approx(float(turns[0].rstrip("°")), abs=3)
    page.get_by_role("button", name="Watch it").click()
    expect(page.get_by_label("Turn tails")).to_be_attached()
    assert "own=Twin" in page.url


def test_an_animal_with_too_few_steps_is_told_why_it_has_no_twin(visitor):
    next(animals.read(visitor, send(visitor, "a.csv", "\n".join(CIRCLING.splitlines()[:200])), "circle:0,0,10"))
    with pytest.raises(InputError, match="no twin, as that takes 100 steps"):
        next(animals.twin(visitor))
