from functools import cache

import numpy as np
import pytest
from pytest import approx

from sspp_mesa.brains.network import Network
from sspp_mesa.brains.perceptron import Perceptron
from tests import reference_network as reference

FIRST_ROW, STEPS = 3, 6
BRAINS = {
    "memory": Network(2, 3, 1, memory=True),
    "everything": Network(5, 4, 3, sided=(1, 3, 4), memory=True),
    "softsign mirror": Network(4, 1, 2, sided=(2,), units="softsign"),
}


@cache
def stages(brain, lanes):
    return brain.build(FIRST_ROW, lanes)


def case(brain, lanes):
    """Genomes, and each step's inputs and their mirror image, (lanes, steps, inputs)."""
    rng = np.random.default_rng(0)
    inputs, other = rng.random((2, lanes, STEPS, brain.inputs), np.float32)
    mirrored = np.where(np.isin(range(brain.inputs), brain.sided), other, inputs)
    return rng.normal(0, 2, (lanes, brain.genes)).astype(np.float32), inputs, mirrored


def lives(brain, genomes, inputs, mirrored, asked=1):
    """The outputs, (lanes, steps, outputs), and the hidden neurons of the last lane at the last step."""
    lanes, made = len(genomes), []
    load, reset, think, read, remember = stages(brain, lanes)
    s = np.full((FIRST_ROW + brain.rows + 1) * lanes, 7, np.float32)  # as if left by an earlier life
    rows = s.reshape(-1, lanes)
    into, out, sided, _ = np.split(rows[FIRST_ROW:], np.cumsum([brain.inputs, brain.outputs, len(brain.sided)]))
    for lane, genome in enumerate(genomes):
        load(s, lane, genome)
        reset(s, lane)
    for step in range(STEPS):
        into[:], sided[:] = inputs[:, step].T, mirrored[:, step, list(brain.sided)].T
        for _ in range(asked):
            think(s)
        made.append(out.T.copy())
        remember(s)
    read(s, lanes - 1, hidden := np.empty(brain.hidden, np.float32))
    assert (rows[:FIRST_ROW] == 7).all() and (rows[-1] == 7).all(), "it wrote outside its own rows"
    return np.stack(made, axis=1), hidden


@pytest.mark.parametrize("name", BRAINS)
def test_every_lane_follows_the_float64_network(name):
    brain = BRAINS[name]
    genomes, inputs, mirrored = case(brain, 32)
    made, hidden = lives(brain, genomes, inputs, mirrored)
    shape = brain.hidden, brain.outputs, brain.memory, brain.units
    for genome, own, other, outputs in zip(genomes, inputs, mirrored, made, strict=True):
        assert outputs == approx(reference.think(genome, own, other if brain.sided else None, *shape), abs=1e-5)
    assert hidden == approx(reference.sums(genomes[-1], inputs[-1], *shape)[0][-1], abs=1e-5)


def test_one_lane_gives_the_bits_of_many_however_often_it_is_asked_within_a_step():
    brain = BRAINS["everything"]
    given = case(brain, 32)
    alone = lives(brain, *(part[21:22] for part in given), asked=3)[0]
    assert np.array_equal(alone[0], lives(brain, *given)[0][21])


@pytest.mark.parametrize("name", ["everything", "softsign mirror"])
def test_a_mirrored_life_has_the_opposite_turns_and_the_same_other_outputs(name):
    brain = BRAINS[name]
    genomes, inputs, mirrored = case(brain, 32)
    own, other = lives(brain, genomes, inputs, mirrored)[0], lives(brain, genomes, mirrored, inputs)[0]
    assert own[..., 0] - 0.5 == approx(0.5 - other[..., 0], abs=1e-7) and own[..., 0].std() > 0.01
    assert np.array_equal(own[..., 1:], other[..., 1:])
    assert (lives(brain, genomes, inputs, inputs)[0][..., 0] == 0.5).all()


def test_a_neuron_that_excites_itself_remembers_one_glimpse():
    brain, inputs = BRAINS["memory"], np.zeros((32, STEPS, 2), np.float32)
    inputs[0, 2, 0] = 1
    genes = {(0, 2): 40, (2, 2): 40, (None, 2): -20, (2, 5): 40, (None, 5): -20}  # neuron 2 is the first hidden one
    genomes = np.tile(np.float32([genes.get(link, 0) for link in brain.wiring()]), (32, 1))
    made = lives(brain, genomes, inputs, inputs)[0][..., 0]
    assert made[:2] == approx(np.array([[0, 0, 1, 1, 1, 1], [0] * 6]), abs=1e-6)


def test_memory_adds_its_genes_after_the_perceptrons_and_a_mirror_adds_none():
    plain = Perceptron(2, 3, 1).wiring()
    assert Network(2, 3, 1, sided=(1,)).wiring() == plain
    assert BRAINS["memory"].wiring() == [*plain, (2, 2), (2, 3), (2, 4), (3, 2), (3, 3), (3, 4), (4, 2), (4, 3), (4, 4)]
