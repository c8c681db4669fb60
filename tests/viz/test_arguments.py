"""What outlasts Mesa's Reset, pressed without a browser."""

import numpy as np
import pytest
import solara
from mesa.visualization import Slider

import sspp_mesa as sspp

pytestmark = pytest.mark.mesa


def before_and_after_reset(model_class, **arguments):
    seen = []
    page = sspp.viz.page(model_class, lambda model: seen.append(model) or solara.Text(""), **arguments)
    _, context = solara.render(solara.AppLayout(children=[page]), handle_error=False)
    context.find(children=["Reset"]).widget.click()
    context.close()
    assert seen[0] is not seen[-1]
    return seen[0], seen[-1]


class Larder(sspp.ArenaModel):
    def __init__(self, food, rng=None):
        super().__init__(rng=rng)
        self.eaten = food.pop()


class Passing(sspp.SchoolModel):
    def __init__(self, *args, **settings):
        super().__init__(*args, **settings)


def test_a_subclass_with_its_own_arguments_gets_them_unspoilt():
    assert [model.eaten for model in before_and_after_reset(Larder, food=[1, 2, 3, 4])] == [4, 4]


@pytest.mark.parametrize(("rng", "same"), [(None, False), (3, True), (Slider("Seed", 3, 0, 9), True)])
def test_reset_repeats_the_starts_only_with_a_seed(rng, same):
    first, second = before_and_after_reset(Passing, rng=rng)
    assert np.array_equal(first.space.agent_positions, second.space.agent_positions) == same


def test_a_dict_is_a_control_only_if_mesa_knows_its_type():
    arguments = {"blind": {"type": "Checkbox", "value": True}, "agent_reporters": {"type": "alive"}}
    for model in before_and_after_reset(sspp.SchoolModel, **arguments):
        assert model.blind
        assert "type" in model.datacollector.agent_reporters


def test_an_argument_that_is_given_beats_one_that_is_kept():
    model = sspp.viz.keeping(sspp.ArenaModel, n_agents=3, speed=5)(speed=7)
    assert (len(model.agents), model.experiment.speed) == (3, 7)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sspp.viz.page(sspp.ArenaModel()), "not a model's class"),
        (lambda: sspp.viz.page(sspp.ArenaModel, "slow"), "'slow' is not a component"),
        (lambda: sspp.viz.page(sspp.ArenaModel, sped=Slider("Speed", 5, 1, 9)), 'unknown setting "sped"'),
        (lambda: sspp.viz.page(Larder, food=[1], speed=5), "Larder has no argument `speed`"),
        (lambda: sspp.viz.page(Larder, food=[1], speed=Slider("Speed", 5, 1, 9)), "Larder has no argument `speed`"),
    ],
)
def test_bad_input_is_refused_before_any_visit(make, message):
    with pytest.raises(sspp.InputError, match=message):
        make()
