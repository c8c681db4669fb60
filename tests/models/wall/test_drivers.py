"""Mesa, the lane kernel and the recorder give the same bits."""

import json
import os
import platform
import subprocess
import sys

import mesa
import numpy as np
import pandas as pd
import pytest

import sspp_mesa as sspp
from sspp_mesa.models.wall.starts import draw_starts

pytestmark = pytest.mark.mesa

ROOM = {
    "arena": "polygon",
    "outline": [[0, 0], [800, 0], [800, 400], [450, 420], [400, 700], [0, 600]],
    "obstacles": [[[200, 200], [260, 210], [220, 270]]],
}
CASES = {
    **{name: sspp.preset(name) for name in ("reference", "survive", "turn-penalty", "slow")},
    **{f"hidden-{n}": sspp.preset("reference", hidden=n) for n in (1, 2, 4, 5, 6, 32)},
    "rectangle": sspp.preset("reference", arena="rectangle", width=1000, height=310),
    "circle": sspp.preset("reference", arena="circle"),
    "polygon": sspp.preset("reference", **ROOM),
    "behind": sspp.preset("reference", angle_input="behind"),
    "rich": sspp.preset("reference", angle_input="sincos", variable_speed=True, sense_range=100, energy_cost=0.01),
}


@pytest.mark.parametrize("case", CASES)
def test_whole_lives_agree_bit_for_bit(case):
    experiment = CASES[case]
    run = sspp.evolve(experiment.replace(population=300, generations=6, max_steps=600, sampling="uniform"))
    rng = np.random.default_rng(0)
    genomes = np.vstack([run.population(), rng.uniform(-50, 50, (20, experiment.genes))])
    starts = draw_starts(experiment, rng, len(genomes))
    lanes = sspp.evaluate(experiment, genomes, starts[:, None])
    # The widest-ranging of those that live longest, and the shortest lives.
    order = np.lexsort([lanes.cells[:, 0], lanes.steps[:, 0]])
    chosen = [*order[-2:], *order[:2], len(genomes) - 1]
    assert lanes.steps[chosen[0]] == 5000 > lanes.steps[chosen[2]]

    model = sspp.ArenaModel(experiment, genomes=genomes[chosen], starts=starts[chosen])
    model.run_model()
    for tally in ("score", "cells", "steps", "turn_cost", "effort"):
        assert np.array_equal(getattr(model.rounds, tally), getattr(lanes, tally)[chosen, 0]), tally
    frame = model.datacollector.get_agent_vars_dataframe()
    recorded = sspp.record(experiment, genomes[chosen], starts[chosen])
    pd.testing.assert_frame_equal(frame, recorded, check_exact=True, check_index_type=False)
    assert np.array_equal(frame.groupby("AgentID").size(), lanes.steps[chosen, 0] + 1)


@pytest.mark.parametrize("agents", [1, 31, 33, 129, 300])
def test_a_result_does_not_depend_on_the_other_lanes_or_the_workers(agents):
    experiment, rng = sspp.preset("reference", max_steps=300), np.random.default_rng(1)
    genomes, starts = rng.uniform(-50, 50, (300, 13)), draw_starts(experiment, rng, 3)
    everyone = sspp.evaluate(experiment, genomes, starts, workers=1)
    some = sspp.evaluate(experiment, genomes[-agents:], starts, workers=3)
    assert np.array_equal(some.turn_cost, everyone.turn_cost[-agents:])
    assert np.array_equal(some.cells, everyone.cells[-agents:])
    last_rows = sspp.record(experiment, genomes[-agents:], starts[0]).groupby("AgentID").last()
    assert np.array_equal(last_rows.cells, some.cells[:, 0])


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="names an x86 processor")
def test_a_processor_with_narrow_vectors_and_no_fma_gives_the_same_bits():
    code = (
        "import sspp_mesa as s; genome = s.gallery.load('reference').genome;"
        "r = s.evaluate(s.preset('reference'), genome, [150, 99, 1]);"
        "print([r.cells.item(), r.turn_cost.item()])"
    )
    old = {**os.environ, "NUMBA_CPU_NAME": "nehalem", "NUMBA_CPU_FEATURES": ""}
    there = subprocess.run([sys.executable, "-c", code], env=old, capture_output=True, text=True, check=True)
    here = sspp.evaluate(sspp.preset("reference"), sspp.gallery.load("reference").genome, [150, 99, 1])
    assert here.steps.item() > 1000
    assert json.loads(there.stdout) == [here.cells.item(), here.turn_cost.item()]


def test_lists_float64_and_strided_arrays_are_ordinary_input():
    experiment = sspp.preset("reference", max_steps=200)
    genomes = np.random.default_rng(2).uniform(-50, 50, (40, 13)).astype(np.float32)
    starts = np.array([[100.0, 200, 0], [300, 50, 1]])
    frozen = genomes.copy()
    frozen.flags.writeable = False
    expected = sspp.evaluate(experiment, genomes, starts).turn_cost
    for given in (
        genomes.tolist(),
        genomes.astype(float),
        np.asfortranarray(genomes),
        genomes.repeat(2, 0)[::2],
        frozen,
    ):
        assert np.array_equal(sspp.evaluate(experiment, given, starts.tolist()).turn_cost, expected)
    assert sspp.evaluate(experiment, np.empty((0, 13)), starts).score.shape == (0, 2)


@pytest.mark.parametrize("driver", [sspp.evaluate, sspp.record, sspp.ArenaModel])
@pytest.mark.parametrize(
    ("genomes", "starts", "message"),
    [
        (np.zeros((2, 12)), [[1, 1, 0]], "13 genes"),
        (np.zeros((2, 2, 13)), [[1, 1, 0]], "13 genes"),
        ([[np.nan] * 13], [[1, 1, 0]], r"genomes\[0, 0\] is NaN"),
        ([[1e39] * 13], [[1, 1, 0]], "gene beyond"),
        ([["a"] * 13], [[1, 1, 0]], "real numbers"),
        ([[0] * 13, [0]], [[1, 1, 0]], "equal length"),
        (np.zeros((1, 13)), [[1, 1, np.inf]], r"starts\[0, 2\] is NaN or infinite"),
        (np.zeros((1, 13)), [[601, 1, 0]], r"\(601, 1\), which is outside"),
        (np.zeros((1, 13)), [[1, 1]], "starts has shape"),
        (np.zeros((2, 13)), np.ones((3, 4, 3)), "starts has shape|starts for 3 agents, but 2 genomes"),
    ],
)
def test_bad_arrays_are_named(driver, genomes, starts, message):
    with pytest.raises(sspp.InputError, match=message):
        driver(sspp.preset("reference"), genomes, starts)


def test_the_model_needs_no_arguments_and_a_seed_fixes_it():
    first, again, other = (sspp.ArenaModel(rng=np.int64(seed), n_agents=13).particles[12] for seed in (1, 1, 2))
    assert (first.x, first.y) == (again.x, again.y) != (other.x, other.y)
    assert np.array_equal(first.genome, sspp.gallery.load("reference").genome)


def test_a_finished_model_records_nothing_more():
    model = sspp.ArenaModel(genomes=np.zeros(13), starts=[300, 300, 0])
    for _ in range(10):
        model.step()
    assert model.datacollector.get_agent_vars_dataframe().x.tolist() == [300, 350, 400, 450, 500, 550, 600]
    assert not model.running


def test_mesas_batch_runner_drives_the_model_by_keywords():
    settings = {"speed": [5, 20], "max_steps": 3, "starts": [[300, 300, 0]]}  # too far from a wall to die
    rows = mesa.batch_run(sspp.ArenaModel, settings, data_collection_period=1, display_progress=False)
    for speed, life in pd.DataFrame(rows).groupby("speed"):
        assert np.hypot(life.x.diff(), life.y.diff()).dropna().tolist()[:2] == pytest.approx([speed] * 2, abs=1e-3)


def test_mesas_own_page_renders_the_model():
    import solara
    from mesa.visualization import SolaraViz, make_space_component

    parameters = {"speed": {"type": "SliderFloat", "value": 20, "min": 1, "max": 50, "step": 1}, "n_agents": 3}
    page = SolaraViz(sspp.ArenaModel(), components=[make_space_component()], model_params=parameters)
    _, context = solara.render(solara.AppLayout(children=[page]), handle_error=False)
    assert context.find(label="speed").widget.v_model == 20
    context.close()
