"""Students' own agents in a group, the hand-written rules, and invasion."""

import numpy as np
import pytest
from pytest import approx

import sspp_mesa as sspp
from tests.reference_model import wrapped

pytestmark = pytest.mark.mesa

STRAIGHT = np.zeros(60)
CALM = sspp.preset("safe", turn_noise=0)


def record_of(model, steps):
    for _ in range(steps):
        model.step()
    return model.datacollector.get_agent_vars_dataframe()


def test_an_override_that_changes_nothing_walks_the_same_path():
    class Same(sspp.SmartParticle):
        def decide(self):
            super().decide()

    usual, own = (record_of(sspp.GroupModel(rng=1, agent_class=kind), 60) for kind in (sspp.SmartParticle, Same))
    assert own.drop(60, level="Step").equals(usual.drop(60, level="Step"))


def test_all_sense_the_others_as_they_were_before_any_moved():
    class Copier(sspp.SmartParticle):
        def decide(self):
            _, (heading,) = self.model.others_of(self)
            self.turn = heading - self.heading

    model = sspp.GroupModel(CALM, STRAIGHT, [[300, 300, 0.5], [300, 200, -0.25]], agent_class=Copier)
    assert record_of(model, 1).heading.tolist() == approx([0.5, -0.25, -0.25, 0.5])


def test_agents_come_and_go_and_the_others_notice():
    model = sspp.GroupModel(CALM, STRAIGHT, n_agents=0)
    first = sspp.SmartParticle(model, start=[300, 300, 0])
    assert first.cues.neighbour_distance == 1e6
    second = sspp.SmartParticle(model, start=[300, 330, 0])
    model.step()
    assert first.cues.neighbour_distance == approx(30)
    second.y = 320
    assert first.cues.neighbour_distance == approx(20)
    second.remove()
    assert first.cues.neighbour_distance == 1e6
    assert len(record_of(model, 2)) == 4 + 2 and model.rounds.steps.tolist() == [3, 1]


def test_a_shipped_champion_serves_as_its_genome():
    champion = sspp.gallery.load("graze")
    assert np.array_equal(sspp.GroupModel(genomes=champion).particles[0].genome, champion.genome)


def test_the_caught_can_be_removed():
    class Mortal(sspp.SmartParticle):
        def step(self):
            self.remove() if self.cues.caught else super().step()

    model = sspp.GroupModel(genomes=STRAIGHT, n_agents=3, agent_class=Mortal, max_steps=5000, rng=1)
    model.run_model()
    assert not model.agents and model.rounds.catches.tolist() == [1, 1, 1]


def test_a_turn_is_recorded_as_made_after_a_neighbour_was_moved():
    model = sspp.GroupModel(CALM, np.ones(60), [[300, 300, 0], [300, 100, 0]])
    model.particles[1].position = 305, 310
    life = record_of(model, 1).xs(1, level="AgentID")
    assert abs(life.turn[0]) > 0.05 and wrapped(life.heading[1] - life.turn[0]) == approx(0, abs=1e-6)


def test_vicsek_takes_the_mean_heading_within_its_radius():
    starts = [[300, 300, 0], [320, 300, 1], [100, 300, -2]]
    model = sspp.GroupModel(CALM, STRAIGHT, starts, agent_class=sspp.Vicsek)
    assert record_of(model, 1).heading.loc[1].tolist() == approx([0.5, 0.5, -2], abs=1e-6)


@pytest.mark.parametrize(
    ("other", "turn"),
    [([300, 310, 0], -0.4), ([300, 350, -0.5], -0.25), ([450, 330, -2], np.arctan(0.2)), ([150, 310, 2], 0)],
    ids=["repelled", "aligned", "attracted", "unseen behind"],
)
def test_couzins_zones(other, turn):
    model = sspp.GroupModel(CALM, STRAIGHT, [[300, 300, 0], other], agent_class=sspp.Couzin)
    assert record_of(model, 1).heading[1, 1] == approx(turn, abs=1e-5)


def test_invasion_finds_a_known_advantage_and_seldom_one_that_is_absent():
    experiment, spinner = sspp.preset("safe", max_steps=40, turn_penalty=50), np.full(60, 3.0)
    assert sspp.invasion(experiment, spinner, STRAIGHT, 64).verdict == "invades"
    assert sspp.invasion(experiment, STRAIGHT, spinner, 64).verdict == "does not invade"
    verdicts = [sspp.invasion(experiment, spinner, spinner, 128, rng).verdict for rng in range(100)]
    assert verdicts.count("undecided") >= 88


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sspp.preset("safe", confusion=1), "hunter"),
        (lambda: sspp.preset("hunter", sense_range=10), "four bodies"),
        (lambda: sspp.GroupModel(genomes=np.zeros(13)), "60"),
        (lambda: sspp.ArenaModel(agent_class=sspp.Vicsek), "needs a GroupModel"),
        (lambda: sspp.GroupModel("reference"), "reference"),
        (lambda: sspp.GroupModel(hidden=7), "random"),
        (lambda: sspp.evaluate(CALM, np.zeros((3, 60)), [[300, 300, 0]] * 2), "Make them match"),
        (lambda: sspp.evaluate(CALM, STRAIGHT, [[1, 1, 0]]), "outside"),
        (lambda: sspp.evolve(CALM, backend="cuda"), 'does not cover model = "group"'),
        (lambda: setattr(sspp.GroupModel().hunter, "position", (0, 0)), "outside"),
        (lambda: setattr(sspp.GroupModel(), "confusion", 1), "confusion is a setting"),
        (lambda: type("Slow", (sspp.SmartParticle,), {"speed": 5}), "Slow defines `speed`"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(sspp.InputError, match=cause):
        call()
