"""The Mesa model, the scorer and the recorder give the same bits."""

import copy
import pickle
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

import sspp_mesa as sspp
from sspp_mesa.models.group.problem import GroupProblem

pytestmark = pytest.mark.mesa


@sspp.objective
def wary(hunter_distance, caught, crowd, noise):
    return min(hunter_distance, 100) / 100 - caught + 0.1 * crowd + 0.01 * noise


@sspp.sense
def veer(turn, neighbour_distance):
    return turn / (1 + neighbour_distance)


HUNTER = sspp.preset("hunter", max_steps=120)
L_SHAPE = [[0, 0], [400, 0], [400, 150], [150, 150], [150, 400], [0, 400]]
EVERYTHING = HUNTER.replace(
    **{"arena": "polygon", "outline": L_SHAPE, "food": 1, "ambush_cost": 1, "confusion": 1, "sense_range": 90},
    **{"memory": True, "variable_noise": True, "sense_noise": 0.05, "objective": wary, "senses": [veer]},
)


def random_group(experiment, agents, groups=1):
    genomes = np.random.default_rng(agents).normal(0, 1, (groups, agents, experiment.genes))
    return genomes, sspp.draw_starts(experiment.replace(group_size=agents), groups, agents)


def assert_same_life(experiment, genomes, starts):
    model = sspp.GroupModel(experiment, genomes, starts)
    model.run_model()
    frame = model.datacollector.get_agent_vars_dataframe()
    pd.testing.assert_frame_equal(frame, sspp.record(experiment, genomes, starts), check_exact=True)
    assert np.isfinite(frame).all().all()
    for name, values in asdict(sspp.evaluate(experiment, genomes, starts)).items():
        assert np.array_equal(values[:, 0], getattr(model.rounds, name)), name
    return model


@pytest.mark.parametrize("agents", [1, 2, 12])
@pytest.mark.parametrize("experiment", [HUNTER, EVERYTHING], ids=["hunter", "everything"])
def test_mesa_equals_the_fast_path(experiment, agents):
    (genomes,), (starts,) = random_group(experiment, agents)
    assert assert_same_life(experiment, genomes, starts).rounds.catches.sum() > 0


def test_two_clones_on_one_point_part():
    one, other = assert_same_life(HUNTER, np.ones(60), [[300, 300, 0]] * 2).particles
    assert one.x != other.x


def test_a_group_does_not_depend_on_its_lane_or_the_workers():
    genomes, starts = random_group(EVERYTHING, 5, groups=70)
    scores = sspp.evaluate(EVERYTHING, genomes, starts, workers=1).score
    assert np.array_equal(scores, sspp.evaluate(EVERYTHING, genomes[::-1], starts[::-1], workers=2).score[:, ::-1])
    assert np.array_equal(scores[:, 40], sspp.evaluate(EVERYTHING, genomes[40], starts[40]).score[:, 0])


def test_the_grid_finds_what_a_search_of_all_pairs_finds():
    experiment = EVERYTHING.replace(max_steps=40)
    genomes, starts = random_group(experiment, 150, groups=3)  # three share lanes, and one alone has the grid
    together, alone = sspp.evaluate(experiment, genomes, starts), sspp.evaluate(experiment, genomes[1], starts[1])
    assert np.array_equal(together.score[:, 1], alone.score[:, 0])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_goes_on_alike(duplicate):
    model = sspp.GroupModel(HUNTER, rng=1)
    for _ in range(40):
        model.step()
    twin = duplicate(model)
    model.run_model(), twin.run_model()
    frames = (each.datacollector.get_agent_vars_dataframe() for each in (model, twin))
    pd.testing.assert_frame_equal(*frames, check_exact=True)


def test_each_genome_plays_once_a_round_though_the_last_group_is_short():
    members, starts = GroupProblem(HUNTER.replace(population=30, rounds=3)).deal(np.random.default_rng(0))
    assert members.shape == starts.shape[:2] == (9, 12)
    assert (np.sort(members.reshape(3, 36)[:, :30]) == np.arange(30)).all()
    assert all(len(set(group)) == 12 for group in members)
    assert HUNTER.geometry.contains(starts[..., 0], starts[..., 1]).all()
