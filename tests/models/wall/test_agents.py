"""What a student writes is obeyed, and what is recorded is what happened."""

import numpy as np
import pandas as pd
import pytest
from numpy import pi
from pytest import approx

import sspp_mesa as sspp
from tests.reference_model import wrapped

pytestmark = pytest.mark.mesa

STRAIGHT, CENTRE = np.zeros(13), [300, 300, 0]
LEFT = np.r_[np.zeros(12), np.log(3)]  # an output of 3/4: a quarter of 6.28


def arena(agent_class=sspp.SmartParticle, genome=STRAIGHT, **options):
    model = sspp.ArenaModel(genomes=genome, starts=CENTRE, agent_class=agent_class, **options)
    return model, model.particles[0]


def overriding(method, change, first=False):
    def override(self):
        if first:
            change(self)
        getattr(sspp.SmartParticle, method)(self)
        if not first:
            change(self)

    return type("Mine", (sspp.SmartParticle,), {method: override})


def life_of(model, steps, agent=1):
    for _ in range(steps):
        model.step()
    return model.datacollector.get_agent_vars_dataframe().xs(agent, level="AgentID")


def assert_turns_explain_headings(life):
    assert wrapped(np.diff(life.heading) - life.turn[:-1]).to_numpy() == approx(0, abs=1e-5)


class Veering(sspp.SmartParticle):
    def decide(self):
        super().decide()
        self.turn += 0.5


def test_an_added_turn_is_made_recorded_and_paid_for():
    model, _ = arena(Veering)
    life = life_of(model, 3)
    assert life.heading.tolist() == approx([0, 0.5, 1, 1.5])
    assert life.x.iloc[2] == approx(300 + 50 * np.cos(0.5) + 50 * np.cos(1))
    assert life.turn.tolist() == approx([0.5, 0.5, 0.5, np.nan], nan_ok=True)  # the next is not decided yet
    assert model.rounds.turn_cost.item() == approx(0.75)


def test_a_step_senses_decides_and_moves_once_each():
    calls = []
    methods = {name: lambda self, name=name: calls.append(name) for name in ("sense", "decide", "move")}
    life_of(arena(type("Mine", (sspp.SmartParticle,), methods))[0], 2)
    assert calls == ["sense", "decide", "move"] * 2


@pytest.mark.parametrize("method", ["step", "sense", "decide", "move"])
def test_an_override_that_changes_nothing_lives_the_fast_paths_life(method):
    experiment, genome = sspp.preset("reference", max_steps=300), sspp.gallery.load("reference").genome
    life = life_of(arena(overriding(method, lambda self: self.turn), genome, max_steps=300)[0], 300)
    fast = sspp.record(experiment, genome, CENTRE).xs(1, level="AgentID")
    pd.testing.assert_frame_equal(life[:-1], fast[:-1], check_exact=True, check_index_type=False)


@pytest.mark.parametrize(
    ("name", "value", "after"),
    [
        ("turn", pi / 2, [(300, 350), (300, 400)]),
        ("speed", 10, [(310, 300), (320, 300)]),
        ("heading", -pi / 2, [(300, 250), (300, 200)]),
        ("position", (100, 20), [(150, 20), (200, 20)]),
        ("pos", (100, 20), [(150, 20), (200, 20)]),
        ("y", 20, [(350, 20), (400, 20)]),
        ("genome", LEFT, [(300, 350), (250, 350)]),
    ],
)
@pytest.mark.parametrize("kind", [sspp.SmartParticle, overriding("step", lambda self: None)], ids=["plain", "subclass"])
def test_a_write_between_steps_is_obeyed(kind, name, value, after):
    model, agent = arena(kind)
    setattr(agent, name, value)
    life = life_of(model, 2)
    assert life[["x", "y"]][1:].to_numpy() == approx(np.array(after), abs=0.1)
    assert np.array_equal(model.space.agent_positions[0], agent.position)
    assert_turns_explain_headings(life)


@pytest.mark.parametrize("first", [False, True], ids=["after", "before"])
@pytest.mark.parametrize("method", ["step", "sense", "decide", "move"])
def test_a_heading_written_anywhere_in_a_step_shows_in_the_turn(method, first):
    def nudge(self):
        self.heading += 0.5

    life = life_of(arena(overriding(method, nudge, first))[0], 4)
    assert life.heading.tolist() == approx([0, 0.5, 1, 1.5, 2])
    assert_turns_explain_headings(life)


def test_a_speed_changed_after_deciding_holds_for_one_move_and_costs_less():
    def halve(self):
        self.speed /= 2

    model, _ = arena(overriding("decide", halve), agent_reporters={"length": "speed"})
    life = life_of(model, 3)
    assert (life.x.tolist(), life.length.tolist()[:3]) == ([300, 325, 350, 375], [25] * 3)
    assert model.rounds.effort.item() == 0.75


def test_a_misled_brain_turns_as_if_it_were_there_and_the_record_stays_true():
    def mislead(self):
        self.wall_distance, self.wall_angle = 20, 0.3

    genome = sspp.gallery.load("reference").genome
    life = life_of(arena(overriding("sense", mislead), genome)[0], 1)
    there = sspp.ArenaModel(genomes=genome, starts=[580, 300, 0.3]).particles[0]
    assert (life.turn[0], life.wall_distance[0]) == approx((there.turn, 300), abs=1e-4)


def test_a_move_of_ones_own_counts_as_a_step():
    class Drifting(sspp.SmartParticle):
        def move(self):
            self.position += (0, 30)

    model, _ = arena(Drifting, objective="survive")
    life = life_of(model, 4)
    assert (life.y.iloc[-1], life.wall_distance.iloc[-1], life.turn[:-1].abs().max()) == (420, 180, 0)
    assert (model.rounds.score.item(), model.rounds.cells.item()) == (4, 5)


def test_a_fatal_turn_is_recorded_and_the_agent_stays_where_it_last_was():
    model = sspp.ArenaModel(genomes=STRAIGHT, starts=[590, 300, 0], agent_class=Veering)
    assert life_of(model, 1).turn.tolist() == approx([0.5])
    agent = model.particles[0]
    assert (agent.alive, agent.x, agent.heading, agent.wall_distance, model.running) == (False, 590, 0, 10, False)


def test_an_agent_removed_while_it_decides_does_not_move():
    model, agent = arena(overriding("decide", lambda self: self.remove()))
    model.run_model()
    assert (agent.x, model.rounds.steps.item()) == (300, 0)


def test_a_sense_of_the_last_turn_sees_the_turn_that_was_made():
    @sspp.sense
    def last(turn):
        return turn

    model, agent = arena(Veering, np.zeros(16), senses=[last])
    life_of(model, 2)
    assert agent.activations[2] == approx(0.5)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("position", (700, 0), r"position has \(700, 0\), which is outside"),
        ("position", (1, 2, 3), "x and y"),
        ("turn", np.nan, "finite"),
        ("heading", "north", "finite"),
        ("speed", -1, "0 or more"),
        ("genome", np.zeros(12), "13 genes"),
    ],
)
def test_a_write_that_cannot_be_obeyed_raises_and_changes_nothing(name, value, message):
    model, agent = arena()
    with pytest.raises(sspp.InputError, match=message):
        setattr(agent, name, value)
    assert life_of(model, 1).x.tolist() == [300, 350]


def test_what_cannot_be_written_raises():
    model, agent = arena()
    for array in (agent.position, agent.genome, agent.activations):
        with pytest.raises(ValueError, match="Assign a whole new one"):
            array[0] = 1
    for owner, name in (agent, "cells"), (model, "experiment"):
        with pytest.raises(AttributeError):
            setattr(owner, name, 1)


@pytest.mark.parametrize(
    ("genome", "start", "message"),
    [(np.zeros(12), CENTRE, "13 genes"), (STRAIGHT, [700, 0, 0], "outside"), (STRAIGHT, [CENTRE] * 2, "one start")],
)
def test_a_new_agent_checks_its_genome_and_start_and_leaves_no_trace(genome, start, message):
    model, _ = arena()
    with pytest.raises(sspp.InputError, match=message):
        sspp.SmartParticle(model, genome, start)
    assert len(model.agents) == len(model.space.agent_positions) == len(model.rounds.score) == 1


def test_classes_share_an_arena_and_come_and_go_at_any_time():
    model = sspp.ArenaModel(genomes=STRAIGHT, n_agents=0, speed=10)
    assert model.rounds.score.shape == (0,) and model.datacollector.get_agent_vars_dataframe().empty
    model.step()
    first = sspp.SmartParticle(model, start=CENTRE)
    model.step()
    crowd = [Veering(model, start=CENTRE) for _ in range(30)]
    model.step()
    first.remove()
    crowd[3].alive = False
    life = life_of(model, 1, agent=31)
    assert (life.index.tolist(), life.heading.tolist()) == ([2, 3, 4], approx([0, 0.5, 1]))
    assert_turns_explain_headings(life)
    assert model.rounds.steps.tolist() == [2, 2, 2, 2, 1, *[2] * 26]
    assert model.datacollector.get_model_vars_dataframe().alive.tolist() == [0, 0, 1, 31, 29]


def test_agents_find_their_neighbours_however_few():
    model = sspp.ArenaModel(genomes=STRAIGHT, starts=[[10, 10, 0], [10, 50, 0], [40, 10, 0]])
    me, far, near = model.particles
    model.step()
    assert me.get_neighbors_in_radius(35)[0] == [near]
    found, distances = me.get_nearest_neighbors(5)
    assert (found, distances.tolist()) == ([near, far], [30, 40])


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({}, "reference"),
        ({"speed": 25, "arena": "circle"}, "reference"),
        ({"speed": 5}, "slow"),
        ({"objective": "survive", "max_steps": 9}, "survive"),
        ({"turn_penalty": 0.33}, "turn-penalty"),
        ({"experiment": "slow", "speed": 10}, "slow"),
    ],
)
def test_the_default_genome_is_the_champion_that_suits_the_settings(settings, name):
    assert np.array_equal(sspp.ArenaModel(**settings).particles[0].genome, sspp.gallery.load(name).genome)
