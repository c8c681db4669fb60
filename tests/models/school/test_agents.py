"""What a student writes to a fish is obeyed."""

import numpy as np
import pytest
from pytest import approx

import sspp_mesa as sspp

pytestmark = pytest.mark.mesa

STILL = np.full(143, 0.5)  # every output is 0, so it tends to half speed, straight on
PAIR = [(0, 0, 10, 0), (5, 0, 10, 0)]


def deciding(change):
    class Mine(sspp.Fish):
        def decide(self):
            super().decide()
            change(self)

    return Mine


def swum(agent_class=sspp.Fish, steps=3, genome=STILL, **options):
    model = sspp.SchoolModel(genome=genome, starts=PAIR, agent_class=agent_class, max_steps=max(steps, 10), **options)
    for _ in range(steps):
        model.step()
    return model, model.datacollector.get_agent_vars_dataframe()


def test_a_turn_and_a_speed_are_made_exactly():
    def circle(self):
        self.turn, self.speed = 0.5, 0.15

    life = swum(deciding(circle))[1].xs(1, level="AgentID")
    assert life.heading.tolist() == approx([0, 0.5, 1, 1.5], abs=1e-5)
    assert np.diff(life.x) + 1j * np.diff(life.y) == approx(0.15 * np.exp([0.5j, 1j, 1.5j]), abs=1e-5)


def test_outputs_are_obeyed():
    def dive(self):
        self.outputs = self.outputs._replace(vertical=-1)

    assert swum(deciding(dive), 2)[1].z.loc[:, 1].tolist() == approx([10, 9.99, 9.971])


def test_a_fish_whose_inputs_are_cut_off_is_a_blind_one():
    class Deaf(sspp.Fish):
        def sense(self):
            super().sense()
            gap = np.array([19.5 - self.z, self.z - 0.5])
            self.inputs = dict.fromkeys(self.inputs, 0)
            self.inputs["top"], self.inputs["bottom"] = 1 / (1 + gap**2 / 4)

    genome = sspp.gallery.load("travel").genome
    sighted, deaf, blind = (
        swum(*how, 30, genome, blind=dark)[1] for *how, dark in ((sspp.Fish, False), (Deaf, False), (sspp.Fish, True))
    )
    assert deaf.to_numpy() == approx(blind.to_numpy(), abs=1e-4)
    assert (sighted - blind).abs().max().max() > 0.1


def test_writes_between_steps_are_obeyed_once():
    model, _ = swum(steps=0)
    fish, other = model.agents
    fish.turn, fish.z, other.genome = 0.3, 4, np.random.default_rng(0).random(143)
    model.step()
    assert (fish.heading, fish.z, fish.outputs.vertical) == approx((0.3, 4, 0), abs=1e-6)
    assert other.outputs.vertical != 0
    model.step()
    assert fish.heading == approx(0.3 + 0.8 * 0.3, abs=1e-6)  # its spin dies away


def test_a_fish_added_later_or_removed_mid_step_is_sensed_or_not():
    def eat(self):
        for other in self.get_neighbors_in_radius(6)[0]:
            other.remove()

    model = sspp.SchoolModel(genome=STILL, fish=0)
    prey, far = (sspp.Fish(model, start=(x, 0, 10, 0)) for x in (3000, 3100))
    hunter = deciding(eat)(model, start=(2995, 0, 10, 0))
    assert hunter.inputs["front"] == approx(0.2, abs=1e-3)
    model.step()
    assert (prey.alive, prey.x, far.x, hunter.x) == approx((False, 3000.01, 3100.01, 2995.01), abs=1e-3)
    assert hunter.inputs["front"] < 1e-3


def test_mesas_drawings_get_bounds_that_follow_the_school():
    space = sspp.SchoolModel(genome=STILL, starts=[(1000, 0, 10, 0), (1050, 10, 10, 0)]).space
    assert (space.x_min, space.x_max, space.y_min, space.y_max) == (995, 1055, -25, 35)
