"""Noise, mirror, memory and sliding. Each case is a kernel to compile, so options and tests share a few cases."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import scipy
from pytest import approx

import sspp_mesa as sspp
from sspp_mesa.evolution.loop import generation_starts
from sspp_mesa.models.table import problem_of
from sspp_mesa.models.wall.kernels.state import Channel
from sspp_mesa.models.wall.starts import with_keys
from sspp_mesa.numerics.noise import normal
from tests import reference_network
from tests.reference_model import wrapped
from tests.same_run import assert_same_run

FAINT = 1e-20  # noise that changes no bit, and needs no other kernel
STEPS = 60


@sspp.sense
def last_turn(turn, noise):
    return 0.5 + 0.1 * turn + 0.2 * noise


@sspp.objective
def lottery(noise):
    return noise


SLIDE = {"wall": "slide", "contact_cost": 0.5}
ROOM = {"arena": "polygon", "outline": [[0, 0], [600, 0], [600, 600], [300, 350], [0, 600]]}
OPTIONS = {
    "own noise": {"turn_noise": 0.4, "variable_noise": True, **SLIDE},
    "mirror": {"mirror": True, "sense_noise": 0.05, **ROOM, **SLIDE},
    "memory": {"memory": True, "mirror": True, "angle_input": "behind", "speed": 5},
    "all": {
        **{"turn_noise": 0.4, "variable_noise": True, "sense_noise": 0.05, "mirror": True, "memory": True, **SLIDE},
        **{"arena": "circle", "angle_input": "sincos", "variable_speed": True, "turn_penalty": 0.1},
        **{"senses": [last_turn], "objective": lottery, "turn_tails": 0.5, "place_values": [3, 0, 1, -2, 0, 1, 4]},
    },
}
CASES = {name: sspp.preset("reference", max_steps=STEPS, seed=5, **options) for name, options in OPTIONS.items()}


def lives_of(experiment, count, scale=2.0):
    """Random genomes, and a start for each."""
    rng = np.random.default_rng(0)
    starts = np.column_stack([experiment.geometry.draw_points(rng, count), rng.uniform(-np.pi, np.pi, count)])
    return rng.normal(0, scale, (count, experiment.genes)).astype(np.float32), starts


def draws(experiment, start, channel, steps):
    key = np.float32(with_keys(experiment, start)[-1])
    return np.array([normal(key, np.float32(step), int(channel)) for step in steps])


def genome_of(experiment, genes):
    """From the weight of each link that has one."""
    return np.array([genes.get(link, 0.0) for link in experiment.brain.wiring()])


@cache
def recorded(case):
    genomes, starts = lives_of(CASES[case], 300)
    return genomes, starts, sspp.record(CASES[case], genomes, starts)


def expected_choices(experiment, genome, start, life):
    """The outputs, and the turn with its noise, that the manual gives for a life's recorded states."""
    steps, turns = range(len(life)), life["wall_angle"].to_numpy() / (2 * np.pi)
    angle = {
        "front": [turns % 1],
        "behind": [(turns + 0.5) % 1],
        "sincos": [(np.sin(2 * np.pi * turns) + 1) / 2, (np.cos(2 * np.pi * turns) + 1) / 2],
    }[experiment.angle_input]
    inputs = [life["wall_distance"] / experiment.geometry.clearance, *angle]
    before = life["turn"].shift(fill_value=0).to_numpy()
    if experiment.senses:
        inputs.append(0.5 + 0.1 * before + 0.2 * draws(experiment, start, Channel.OWN_SENSES, steps))
    inputs = np.column_stack(inputs)
    for k in range(experiment.inputs if experiment.sense_noise else 0):
        inputs[:, k] += experiment.sense_noise * draws(experiment, start, Channel.INPUTS + k, steps)
    mirrored = inputs.copy()
    mirrored[:, 1] = 1 - inputs[:, 1]
    mirrored[:, -1] -= 0.2 * before * len(experiment.senses)
    shape = experiment.hidden, experiment.outputs, experiment.memory
    outputs = reference_network.think(genome, inputs, mirrored if experiment.mirror else None, *shape)
    noise = experiment.turn_noise * outputs[:, -1] * draws(experiment, start, Channel.TURN, steps)
    return outputs, noise * np.exp(experiment.turn_tails * draws(experiment, start, Channel.TAILS, steps))


@pytest.mark.parametrize("case", CASES)
def test_every_turn_and_score_is_the_float64_models(case):
    experiment, (genomes, starts, frame) = CASES[case], recorded(case)
    rounds, longest = sspp.evaluate(experiment, genomes, starts[:, None]), frame.loc[STEPS].index[:8] - 1
    assert len(longest) == 8
    for agent in longest:
        life = frame.xs(agent + 1, level="AgentID")
        outputs, noise = expected_choices(experiment, genomes[agent], starts[agent], life)
        chosen = (outputs[:, 0] - 0.5) * 6.28
        assert wrapped(life["turn"].to_numpy() - chosen - noise) == approx(0, abs=1e-4)
        slid = np.diff(life.get("contacts", 0 * life["x"])) > 0
        assert wrapped(np.diff(life["heading"]) - life["turn"].to_numpy()[:-1])[~slid] == approx(0, abs=1e-5)
        lengths = np.hypot(np.diff(life["x"]), np.diff(life["y"]))
        assert lengths == approx(experiment.speed * (outputs[:-1, 1] if experiment.variable_speed else 1), abs=1e-3)

        points = len({(min(x // 30, 19), min(y // 30, 19)) for x, y in zip(life["x"], life["y"], strict=True)})
        if experiment.user_code:
            points = draws(experiment, starts[agent], Channel.OBJECTIVE, range(1, STEPS + 1)).sum()
        if experiment.place_values:
            places = np.array([0, 9, 21, 36, 60, 120, 300])
            points += np.interp(life["wall_distance"][1:], places, experiment.place_values).sum()
        costs = experiment.turn_penalty * (chosen[:-1] ** 2).sum() + experiment.contact_cost * slid.sum()
        assert (rounds.score[agent, 0], rounds.contacts[agent, 0]) == approx((points - costs, slid.sum()), abs=1e-3)


class Overriding(sspp.SmartParticle):
    def decide(self):
        self.think()  # asking twice must not age the memory, nor move the noise on
        super().decide()


@pytest.mark.parametrize("case", CASES)
def test_mesa_evaluate_and_record_agree_bit_for_bit(case):
    experiment = CASES[case].replace(max_steps=300)
    genomes, starts = (np.vstack([part, part[:1]]) for part in lives_of(experiment, 12))  # the last is a twin
    lanes, frame = sspp.evaluate(experiment, genomes, starts[:, None]), sspp.record(experiment, genomes, starts)
    assert lanes.steps.max() > 100 and lanes.contacts.any() == (experiment.wall == "slide")
    for agent_class in (sspp.SmartParticle, Overriding):
        model = sspp.ArenaModel(experiment, genomes, starts, agent_class=agent_class)
        model.run_model()
        for tally, values in vars(lanes).items():
            assert np.array_equal(getattr(model.rounds, tally), values[:, 0]), tally
        collected = model.datacollector.get_agent_vars_dataframe()
        known = collected.notna()  # an override has not yet decided its last turn
        assert (~known).groupby("AgentID").sum().max(axis=None) <= (agent_class is Overriding)
        pd.testing.assert_frame_equal(collected, frame.where(known), check_exact=True, check_index_type=False)


@pytest.mark.parametrize("case", CASES)
def test_a_life_does_not_depend_on_its_place_in_a_batch_or_on_the_workers(case):
    experiment, (genomes, starts, frame) = CASES[case], recorded(case)
    everyone = sspp.evaluate(experiment, genomes, starts[:, None], workers=1)
    for some in ([299], np.arange(129, 0, -1), np.random.default_rng(0).permutation(300)):
        rounds = sspp.evaluate(experiment, genomes[some], starts[some, None], workers=3)
        for tally, values in vars(everyone).items():
            assert np.array_equal(getattr(rounds, tally), values[some]), tally
        last = sspp.record(experiment, genomes[some], starts[some]).groupby("AgentID").last()
        assert np.array_equal(last, frame.groupby("AgentID").last().iloc[some])


@pytest.mark.parametrize("case", ["mirror", "memory", "all"], ids=["front", "behind", "sincos"])
def test_a_mirrored_start_gives_the_mirrored_path(case):
    experiment = CASES[case].replace(**{name: FAINT for name in ("turn_noise", "sense_noise") if name in OPTIONS[case]})
    genomes, starts = lives_of(experiment, 200)
    genomes[:, [source == 3 and case == "all" for source, _ in experiment.brain.wiring()]] = 0  # that sense is noisy
    mirrored = starts * [-1, 1, -1] + [600, 0, np.pi]
    own, other = (sspp.record(experiment, genomes, each, steps=4) for each in (starts, mirrored))  # chaos comes later
    assert own.index.equals(other.index) and own["turn"].std() > 0.1
    assert np.abs(own[["x", "y"]].to_numpy() - other[["x", "y"]].to_numpy() * [-1, 1] - [600, 0]).max() < 0.05
    assert np.abs(own["turn"] + other["turn"]).max() < 1e-3


def test_a_mirrored_brain_with_no_noise_cannot_turn_from_a_wall_dead_ahead():
    experiment = CASES["memory"]
    assert (sspp.evaluate(experiment, lives_of(experiment, 50, 20)[0], [582, 300, 0]).steps == 3).all()


@pytest.mark.parametrize(("bias", "share"), [(-50, 0), (np.log(1 / 3), 0.25), (50, 1)])
def test_a_brain_sets_the_width_of_its_own_noise(bias, share):
    experiment = CASES["own noise"]
    turn = sspp.record(experiment, genome_of(experiment, {(None, 6): bias}), lives_of(experiment, 300)[1])["turn"]
    assert (turn.mean(), turn.std()) == approx((0, 0.4 * share), abs=0.01 * share + 1e-6)
    assert not share or scipy.stats.kstest(turn / (0.4 * share), "norm").pvalue > 1e-3


def test_noise_is_fixed_by_the_seed_and_the_start_and_twins_each_get_their_own():
    experiment, start = CASES["own noise"], [300, 300, 0]
    straight, left = genome_of(experiment, {}), genome_of(experiment, {(None, 5): 0.2})

    def turns(experiment, genomes, starts):
        return sspp.record(experiment, genomes, starts)["turn"].unstack().to_numpy().T

    first, twin, rival = turns(experiment, [straight, straight, left], start)
    assert np.array_equal(first, turns(experiment, straight, start)[0])
    assert np.ptp(rival - first) < 1e-5  # rivals are compared under the same luck
    others = turns(experiment.replace(seed=6), straight, start)[0], turns(experiment, straight, [300, 301, 0])[0]
    assert np.abs(np.corrcoef([first, twin, *others])[0, 1:]).max() < 4 / np.sqrt(STEPS)


@pytest.mark.parametrize("case", ["own noise", "all"])
def test_a_resumed_run_is_the_same_run_and_its_champion_lives_as_it_was_scored(case, tmp_path):
    experiment = CASES[case].replace(population=150, generations=4, trials=2, sampling="uniform")
    sspp.evolve(experiment.replace(generations=2, trials=1), tmp_path, workers=1)
    run = sspp.evolve(experiment, tmp_path, workers=3)
    assert_same_run(run, sspp.evolve(experiment, workers=1))
    row, starts = run.history.iloc[-1], generation_starts(experiment, problem_of(experiment), trial=1, generation=3)
    assert sspp.evaluate(experiment, run.champions(1)[-1], starts[0]).score.sum() == row.best
    assert sspp.evaluate(experiment, run.champions(1)[-1], [300, 300, 0]).score.item() == row.centre


@pytest.mark.parametrize(
    "change",
    [{"turn_noise": 0.1}, {"sense_noise": 0.1}, {"mirror": True}, {"memory": True}, OPTIONS["own noise"]],
    ids=lambda change: ", ".join(change),
)
def test_the_gpu_refuses_each_option_by_name(change, tmp_path):
    with pytest.raises(sspp.InputError, match="cuda") as refusal:
        sspp.evolve(sspp.preset("reference", **change), tmp_path / "run", backend="cuda")
    assert [name for name in change if f" {name} = " not in str(refusal.value)] in ([], ["contact_cost"])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"variable_noise": True}, "does nothing with turn_noise = 0. Leave it out, or set turn_noise above 0"),
        ({"variable_noise": True, "sense_noise": 0.1}, "does nothing with turn_noise = 0"),
        ({"contact_cost": 1}, 'does nothing with wall = fatal. Leave it out, or set wall = "slide"'),
        ({"turn_noise": -0.1}, "turn_noise = -0.1"),
        ({"sense_noise": float("nan")}, "sense_noise = nan"),
        ({"turn_tails": 0.5}, "does nothing with turn_noise = 0"),
        ({"place_values": [1, 2]}, "should have 7 numbers"),
        ({"wall": "bounce"}, "'fatal' or 'slide'"),
    ],
)
def test_a_setting_that_would_do_nothing_or_has_no_meaning_is_refused(change, message):
    with pytest.raises(sspp.InputError, match=message):
        sspp.preset("reference", **change)


@pytest.mark.parametrize("change", [{"mirror": True}, {"variable_noise": True, "turn_noise": 0.1}], ids=str)
def test_genomes_of_the_same_length_from_another_kind_of_brain_are_refused(change):
    other = sspp.preset("reference", variable_speed="variable_noise" in change)
    given = sspp.Genomes(other, np.zeros(other.genes))
    with pytest.raises(sspp.InputError, match=next(iter(change))):
        sspp.evolve(sspp.preset("reference", population=2, generations=1, start_from=given, **change))
