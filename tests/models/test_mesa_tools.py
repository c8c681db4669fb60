"""What holds for every Mesa model."""

import copy
import gc
import pickle
import weakref

import mesa
import numpy as np
import pandas as pd
import pytest

import sspp_mesa as sspp

pytestmark = pytest.mark.mesa


class Restless:
    energy = 10.0

    def decide(self):
        super().decide()
        self.turn += self.rng.normal(0, 0.05)
        self.energy -= 1
        self.seen = [*getattr(self, "seen", []), self.x]


class RestlessParticle(Restless, sspp.SmartParticle):
    pass


class RestlessFish(Restless, sspp.Fish):
    pass


@pytest.fixture(params=[(sspp.ArenaModel, RestlessParticle), (sspp.SchoolModel, RestlessFish)], ids=["wall", "school"])
def kinds(request):
    return request.param


def frame_after(model, steps):
    for _ in range(steps):
        model.step()
    return model.datacollector.get_agent_vars_dataframe()


def count(model):
    return len(model.agents)


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))], ids=["copy", "pickle"]
)
def test_a_copy_goes_on_exactly_and_apart(kinds, duplicate):
    kind, agent_class = kinds
    reporters = {"agent_reporters": {"energy": "energy"}, "model_reporters": {"count": count}}
    model = kind(n_agents=4, rng=1, agent_class=agent_class, **reporters)
    frame_after(model, 3)
    twin = duplicate(model)
    frames = []
    for each in (twin, model):
        assert (each.steps, agent_class(each).unique_id) == (3, 5)
        each.particles[0].remove()
        frames.append(frame_after(each, 5))
        assert sorted(each.space.agent_positions.tolist()) == sorted(one.position.tolist() for one in each.agents)
    pd.testing.assert_frame_equal(*frames, check_exact=True)
    assert frames[0].index[-1] == (8, 5)


def test_a_model_with_an_objective_of_ones_own_survives_pickle(kinds):
    model = kinds[0](objective=sspp.objective(lambda x: x), rng=0)
    assert frame_after(pickle.loads(pickle.dumps(model)), 2).equals(frame_after(model, 2))


# From an unseeded start a particle may die at once, and then has no row of its own.
ONE_AGENT = {"n_agents": 1, "model_reporters": [{"place": lambda model: model.particles[0].x}]}


def test_replicates_differ_unless_they_are_seeded(kinds):
    def places(**parameters):
        options = {"parameters": ONE_AGENT | parameters, "max_steps": 2, "display_progress": False}
        return {row["place"] for _ in range(4) for row in mesa.batch_run(kinds[0], **options)}

    assert (len(places()), len(places(seed=3))) == (4, 1)
    assert len({kinds[0](rng=0).particles[0].x for _ in range(2)}) == 1


@pytest.mark.filterwarnings("ignore:.*iterations")
def test_batch_runs_iterations_differ_for_an_experiment_too(kinds):
    parameters = {"experiment": [kinds[0]().experiment.replace(seed=5)], **ONE_AGENT}
    rows = mesa.batch_run(kinds[0], parameters, iterations=4, max_steps=2, display_progress=False)
    assert len({row["place"] for row in rows}) == 4


def test_a_brain_that_no_champion_has_is_refused_unless_random_ones_are_asked_for(kinds):
    with pytest.raises(sspp.InputError, match=r'hidden = 4, not .*genomes="random"'):
        kinds[0](hidden=4)
    one, other = kinds[0](hidden=4, genomes="random", n_agents=2).agents
    assert len(one.genome) == one.model.experiment.genes and not np.array_equal(one.genome, other.genome)


def test_reporters_record_copies_and_leave_gaps_for_other_classes(kinds):
    kind, agent_class = kinds
    reporters = {"energy": "energy", "seen": "seen", "place": "position", "double": lambda agent: 2 * agent.x}
    model = kind(n_agents=1, rng=2, agent_reporters=reporters, model_reporters={"count": count})
    agent_class(model)
    frame = frame_after(model, 2)
    assert frame.energy.loc[:, 2].tolist() == [10, 9, 8] and frame.energy.loc[:, 1].isna().all()
    assert [len(seen) for seen in frame.seen.loc[1:, 2]] == [1, 2]
    assert [place[0] for place in frame.place] == frame.x.tolist() == (frame.double / 2).tolist()
    assert model.datacollector.get_model_vars_dataframe()["count"].tolist() == [1, 2, 2]


def test_other_mesa_agents_are_stepped_too(kinds):
    class Clock(mesa.Agent):
        ticks = 0

        def step(self):
            self.ticks += 1

    model = kinds[0](n_agents=1, rng=2)
    clock = Clock(model)
    assert (len(frame_after(model, 2)), clock.ticks, clock.unique_id) == (3, 2, 2)


def test_a_model_that_is_dropped_is_freed(kinds):
    model = weakref.ref(kinds[0]())
    gc.collect()
    assert model() is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agent_class": mesa.Agent}, "a subclass of sspp"),
        ({"agent_reporters": ["energy"]}, "in a dict"),
        ({"agent_reporters": {"energy": 3}}, "name or a function"),
        ({"rng": -1}, "rng = -1"),
        ({"n_agents": 2.5}, "2.5"),
        ({"genomes": "randon"}, "randon"),
    ],
)
def test_bad_arguments_are_named(kinds, arguments, message):
    with pytest.raises(sspp.InputError, match=message):
        kinds[0](**arguments)


def test_an_experiment_shows_how_it_differs_from_its_preset():
    assert repr(sspp.preset("slow", arena="circle", seed=2)) == "sspp.preset('slow', seed=2, arena='circle')"
    mine = sspp.preset("forage", name="mine", extra_groups=[8], blind=True)
    assert repr(mine) == "sspp.preset('forage', name='mine', extra_groups=[8], blind=True)"
    assert (
        repr(sspp.ArenaModel(n_agents=2)) == "<ArenaModel at step 0: 2 of 2 agents alive, in sspp.preset('reference')>"
    )
