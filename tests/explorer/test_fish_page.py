import numpy as np
import pytest
from playwright.sync_api import expect

import sspp_mesa as sspp
from sspp_mesa.explorer.pages import fish
from sspp_mesa.explorer.pages.lessons import read_lessons
from tests.explorer.acting import link_has, press, slow_connection


def life(visitor, **choices):
    """The setting, every step's states and senses, and the verdict."""
    opening, *chunks, ending = fish.swim(visitor, **choices)
    states, felt = (np.concatenate([chunk[name] for chunk in chunks if chunk]) for name in ("states", "felt"))
    return opening["setting"], states, felt, ending


def test_every_shipped_brain_is_offered_and_every_one_offered_exists():
    offered = {name for labels in fish.BRAINS.values() for name in labels}
    assert offered == {*sspp.gallery.names("school"), "hand-written", "random"}


def test_the_page_shows_the_life_that_the_mesa_model_lives(visitor):
    setting, states, felt, ending = life(visitor, brain="travel", fish=3, seed=4, watched=2)
    model = sspp.SchoolModel("travel", fish=3, rng=4, scored_steps=None)
    model.run_model()
    assert np.array_equal(states.reshape(-1, 4), model.datacollector.get_agent_vars_dataframe())
    assert dict(zip(setting["inputs"], felt[-1], strict=False)) == model.agents[2].inputs
    assert ending["scores"]["travel"] == pytest.approx(model.score, rel=0.1)  # the page's has no surface penalty


def test_an_event_changes_only_what_follows_it(visitor):
    _, plain, _, _ = life(visitor, brain="hand-written")
    _, changed, felt, ending = life(visitor, brain="hand-written", events=[[600, "scramble"], [600, "blind"]])
    assert np.array_equal(plain[:600], changed[:600]) and (plain[600, :, 3] != changed[600, :, 3]).all()
    assert felt[599, :9].any() and not felt[600:, :9].any()
    assert not ending["verdict"]["schools"]
    events = [[600, "scramble"], [600, "blind"], [700, "see"]]
    _, later, _, ending = life(visitor, brain="hand-written", events=events, since=700)
    assert np.array_equal(later[:200], changed[500:700]) and ending["verdict"]["schools"]


def test_a_stored_run_can_be_watched_and_a_wall_run_is_refused(visitor, tmp_path):
    small = {"population": 4, "generations": 1, "max_steps": 10}
    sspp.evolve(sspp.preset("aggregate", trials=2, tank_radius=6, **small), tmp_path / "runs" / "mine", workers=1)
    sspp.evolve(sspp.preset("reference", sampling="uniform", **small), tmp_path / "runs" / "wall", workers=1)
    assert fish.catalogue(visitor)["runs"] == ["mine"]
    setting, states, _, _ = life(visitor, run="mine", trial=1, fish=1)
    assert (setting["trials"], setting["tank"], states.shape) == ([0, 1], 6, (2001, 1, 4))
    with pytest.raises(sspp.InputError, match="wall model"):
        life(visitor, run="wall")
    with pytest.raises(sspp.InputError, match="no fish brain"):
        life(visitor, brain="reference")


def test_blinding_and_scrambling_break_a_school_and_the_link_keeps_it(visit):
    page = visit("#fish?brain=hand-written&fish=6&step=500")
    verdict, polarisation = page.get_by_label("Verdict"), page.get_by_label("Polarisation", exact=True)
    expect(verdict).to_have_text("A school")
    expect(polarisation).to_have_text("1.00")
    page.get_by_role("button", name="Scramble").click()
    expect(polarisation).not_to_have_text("1.00")
    page.get_by_role("button", name="Blind them").click()
    expect(verdict).to_have_text("Not a school")
    page.wait_for_url("**blind**")
    shown = polarisation.text_content()
    page.reload()
    expect(verdict).to_have_text("Not a school")
    expect(polarisation).to_have_text(shown)
    page.get_by_role("button", name="Let them see").click()
    expect(verdict).to_have_text("A school")


def test_a_bad_link_says_what_is_wrong_and_the_page_goes_on(visit):
    page = visit("#fish?fish=5000")
    expect(page.get_by_role("alert").filter(has_text="fish: it should be less than or equal to 100")).to_be_visible()
    page.get_by_label("Group", exact=True).fill("1")
    expect(page.get_by_label("Verdict")).to_have_text("Not a school")


def test_what_the_lesson_says_will_happen_does(visitor):
    lesson = next(lesson for lesson in read_lessons() if lesson.name == "wrong-reward")
    hand_written, ring, tank, food, forage = (
        life(visitor, brain=step.setup["brain"], fish=step.setup["fish"])[3] for step in lesson.steps
    )
    assert hand_written["verdict"]["schools"] and hand_written["scores"]["gaussians"] > 0.95
    assert ring["scores"]["gaussians"] == pytest.approx(0.9, abs=0.04)
    assert ring["verdict"]["milling"] > 0.7 and ring["verdict"]["straightness"] < 0.05
    assert tank["verdict"]["spread"] < 1.5 and food["verdict"]["spread"] > 50
    assert forage["verdict"]["schools"]
    huddle = life(visitor, brain="risk")[3]["verdict"]
    assert huddle["spread"] < 3 and huddle["straightness"] < 0.1


def test_a_runs_link_keeps_its_group_and_a_picked_fish_never_shows_anothers_senses(visit, server):
    small = {"population": 4, "generations": 1, "max_steps": 10}
    sspp.evolve(sspp.preset("aggregate", **small), server.folder / "runs" / "shoal", workers=1)
    page = visit("#fish?step=50")
    page.get_by_label("Brain", exact=True).select_option("run:shoal")
    link_has(page, "run=shoal")
    page.reload()
    expect(page.get_by_label("Verdict")).to_contain_text("school")
    expect(page.get_by_label("Group", exact=True)).to_have_value("20")
    slow_connection(page)
    senses = page.get_by_label("What the orange fish senses")

    def picture():
        return senses.evaluate("canvas => canvas.toDataURL()")

    before = picture()
    page.evaluate("hold()")
    page.get_by_label("The group from above").click(position={"x": 5, "y": 5})
    assert len(picture()) < len(before) / 2  # a few words, in place of the cells


def test_closing_the_lesson_before_predicting_gives_the_verdict(visit):
    page = visit("#lessons")
    page.get_by_text("Rewarding the wrong thing").click()
    expect(page.get_by_label("Verdict")).to_have_text("Predict first")
    press(page, "Close the lesson")
    expect(page.get_by_label("Verdict")).to_have_text("A school")
