"""What each lesson says will happen, does, for the one seed or shipped brain that it shows. No test here says more."""

from pathlib import Path

import numpy as np
import pytest

from sspp_mesa.explorer import pages
from sspp_mesa.explorer.pages.lessons import read_lessons

LESSONS = {lesson.name: lesson for lesson in read_lessons()}


@pytest.fixture
def play(client):
    """`play(lesson, step)` gives what the page shows before the prediction, and after."""

    def shown(page, state):
        if page == "watch":
            genome = state.get("genome") or client.call("watch.choose", source="gallery:reference")["genome"]
            return client.call(
                "watch.live", settings=state.get("settings", {}), genome=genome, start=state.get("start")
            )
        if page == "evolve":
            first, *_, last = client.job("evolve.run", settings=state["settings"], known=0)
            return last | {"first": first, "swarm": client.call("evolve.swarm", number=last["number"])}
        if state.get("mode") == "individuals":
            return client.job("compare.individuals", source=state["source"])[0]
        return client.call("compare.pair", sides=[state["left"], state["right"]])

    def both(name, index):
        step = LESSONS[name].steps[index]
        return shown(step.page, step.setup), shown(step.page, step.setup | step.run)

    return both


def says(name, index, words):
    return words in " ".join(LESSONS[name].steps[index].explanation.split())


def turn_size(side):
    return np.degrees(np.abs(side["rows"]["turn"]).mean())


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_a_lesson_is_well_formed_and_its_answers_are_in_the_teachers_guide(lesson):
    guide = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert lesson.title in guide
    for step in lesson.steps:
        assert step.page in pages.__all__
        assert step.choices[step.answer] in guide
        assert step.page != "evolve" or step.run.get("against") in (None, step.setup["settings"])


def test_senses(play):
    east, north = (life["rows"]["turn"][0] for life in play("senses", 0))
    assert east == pytest.approx(north, abs=1e-3)
    tank = play("senses", 1)[1]
    assert min(tank["score"], tank["average"]) > 0.5 * tank["arena"]["cells"]
    assert play("senses", 2)[1]["average"] < 20


def test_by_hand(play):
    assert play("by-hand", 0)[1]["last"] == 6
    ball = play("by-hand", 1)[1]["rows"]
    assert np.abs(ball["turn"][ball["wall_distance"] > 130]).max() < 0.01
    assert ball["turn"][ball["wall_distance"] < 50].min() > 2
    hand, evolved = (side["average"] for side in play("by-hand", 2)[1])
    assert (round(hand["cells"], -1), round(evolved["cells"], -1)) == (260, 350)
    assert (5000 - evolved["steps"]) / (5000 - hand["steps"]) == pytest.approx(0.5, abs=0.1)  # half as many deaths


def test_shipped_figures_of_the_lesson_on_goals(play):
    _, survivor = play("goals", 0)[1]
    assert turn_size(survivor) > 170
    assert says("goals", 0, f"{survivor['average']['score'] / 5000:.0%} of the highest possible score")
    explorer, thrifty = play("goals", 1)[1]
    assert turn_size(thrifty) < turn_size(explorer) / 2
    assert thrifty["average"]["cells"] < explorer["average"]["cells"]


def test_mutation_and_selection(play):
    mutated, clones = play("mutation-and-selection", 0)
    assert np.ptp(clones["quantiles"]) == 0 and clones["median"] > 5 * clones["first"]["median"]
    assert mutated["median"] > max(2 * clones["median"], mutated["first"]["best"])
    assert play("mutation-and-selection", 1)[1]["median"] < 50
    usual, scrambled = play("mutation-and-selection", 2)
    assert scrambled["median"] < usual["median"] / 2


def test_backfire(play):
    graceful, costly = play("backfire", 0)
    assert np.median(costly["swarm"]["last"]) < 15 < np.median(graceful["swarm"]["last"])
    floored, literal = play("backfire", 1)
    assert literal["best"] < floored["best"] and literal["median"] < -1000 < 0 < floored["median"]


def test_shipped_figures_of_the_lesson_on_averages(play):
    first, second = play("averages", 0)[1]
    cells = [round(side["average"]["cells"], -1) for side in (second, first)]
    assert says("averages", 0, "This one averages about {:.0f} cells and the first about {:.0f}".format(*cells))
    assert np.degrees(np.abs(np.angle(np.exp(1j * (first["rule"]["turn"] - second["rule"]["turn"])))).mean()) > 30
    differences = [np.degrees(individual["difference"]) for individual in play("averages", 1)[1]["shown"]]
    assert len(differences) == 4 and says("averages", 1, f"four are {min(differences):.0f}° to {max(differences):.0f}°")
