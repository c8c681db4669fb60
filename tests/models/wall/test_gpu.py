import re
import subprocess
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest

import sspp_mesa as sspp
from sspp_mesa.models.wall.kernels.gpu import build_round, grid_words
from sspp_mesa.models.wall.kernels.sensing import variant_of
from sspp_mesa.models.wall.kernels.state import pack_world
from sspp_mesa.models.wall.objectives import TALLIES
from sspp_mesa.models.wall.presets import PRESETS
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.models.wall.starts import draw_starts, kernel_starts
from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import _power_of_two, falling_sigmoid, fma, saturate
from tests.same_run import assert_same_run


def _has_gpu():
    if not find_spec("numba_cuda"):
        return False
    from sspp_mesa.numerics.gpu import cuda

    return cuda.is_available()


needs_gpu = pytest.mark.skipif(not _has_gpu(), reason="no GPU")
needs_no_gpu = pytest.mark.skipif(_has_gpu(), reason="there is a GPU")


def mixed_genomes(experiment, count, rng):
    """Random brains, which mostly die or spin; mild ones; and mutants of a champion, whose long lives are chaotic."""
    parts = [rng.uniform(-limit, limit, (count, experiment.genes)) for limit in (50, 3)]
    if experiment.genes == 13:
        parts.append(sspp.gallery.load(experiment.name).genome + rng.normal(0, 0.5, (count, 13)))
    return np.vstack(parts).astype(np.float32)


def assert_same_bits(experiment, genomes, starts):
    cpu, gpu = (sspp.evaluate(experiment, genomes, starts, backend=backend) for backend in ("cpu", "cuda"))
    for name in ("cells", "steps", "turn_cost", "score"):
        assert getattr(cpu, name).tobytes() == getattr(gpu, name).tobytes(), name
    return cpu


@sspp.objective
def stays_close(wall_distance):
    return -wall_distance


@sspp.sense
def eastward(x):
    return x / 600


@pytest.mark.parametrize(
    "change",
    [
        {"arena": "circle"},
        {"angle_input": "sincos"},
        {"variable_speed": True},
        {"sense_range": 100},
        {"objective": stays_close},
        {"senses": [eastward]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_what_the_gpu_does_not_cover_is_refused_by_name(change, tmp_path):
    with pytest.raises(sspp.InputError, match=f"and not {next(iter(change))} = "):
        sspp.evolve(sspp.preset("reference", **change), tmp_path / "run", backend="cuda")
    assert not list(tmp_path.iterdir())


def test_a_sweep_names_what_is_not_covered_before_it_asks_for_a_gpu(tmp_path):
    (tmp_path / "tank.toml").write_text('[sweep]\narena = ["square", "circle"]')
    with pytest.raises(sspp.InputError, match="not arena = circle"):
        sspp.sweep(tmp_path / "tank.toml", tmp_path / "out", backend="CUDA")


def test_fish_a_scheduler_and_an_unknown_back_end_are_refused(tiny):
    with pytest.raises(sspp.InputError, match='model = "school"'):
        sspp.evolve(sspp.preset("aggregate"), backend="cuda")
    with pytest.raises(sspp.InputError, match="scheduler"):
        sspp.evolve(tiny, scheduler="tcp://127.0.0.1:1", backend="cuda")
    with pytest.raises(sspp.InputError, match='"cuda" for an NVIDIA GPU'):
        sspp.evolve(tiny, backend="gpu")


@needs_no_gpu
@pytest.mark.parametrize("command", ["evolve", "paper"])
def test_without_a_gpu_the_command_says_so_and_writes_nothing(command, tmp_path):
    line = [sys.executable, "-m", "sspp_mesa", command, "--backend", "cuda", "--out", tmp_path / "run"]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 2 and "NVIDIA GPU" in done.stderr and "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_gpu_threads_round_compiled_for_the_cpu_equals_the_lanes():
    experiment, rng = sspp.preset("reference", max_steps=300), np.random.default_rng(0)
    genomes, variant = mixed_genomes(experiment, 20, rng), variant_of(experiment)
    starts = draw_starts(experiment, rng, len(genomes))[:, None]
    play, tallies = build_round(variant), np.empty((len(genomes), 1, TALLIES), np.float32)
    for agent in range(len(genomes)):
        s, visited = np.zeros(variant.rows, np.float32), np.zeros(grid_words(experiment), np.uint32)
        play(agent, 0, s, visited, genomes, kernel_starts(starts), pack_world(experiment), tallies)
    lanes = sspp.evaluate(experiment, genomes, starts)
    assert np.array_equal(tallies[..., 0], lanes.cells) and np.array_equal(tallies[..., 1], lanes.steps)
    assert lanes.steps.min() < 10 and lanes.steps.max() == 300


@pytest.mark.skipif(not find_spec("numba_cuda"), reason="no numba-cuda")
def test_the_machine_code_has_no_loose_rounding(monkeypatch):
    from sspp_mesa.numerics import gpu

    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: SimpleNamespace(compute_capability=(9, 0)))
    variant = variant_of(sspp.preset("reference"))
    thread = gpu.thread_function(build_round(variant), variant.rows, 16)
    ptx, _ = gpu.cuda.compile_ptx(thread, gpu.SIGNATURE, cc=(9, 0))
    # The assembler may fuse any of these that does not name its rounding.
    arithmetic = set(re.findall(r"\b(?:add|sub|mul|div|fma|mad|rcp)[.\w]*\.f(?:32|64)", ptx))
    first_guess = "rcp.approx.ftz.f32"  # of an exact division, which the next test checks
    assert arithmetic == {first_guess, *(f"{name}.rn.f32" for name in ("add", "sub", "mul", "fma"))}
    assert ".ftz" not in ptx.replace(first_guess, "")


@scalar
def count_wrong_sigmoids(high, _, s, bits, genomes, starts, world, results):
    wrong, t = 0, np.float32(0)
    for low in range(2**16):
        t = saturate(np.uint32(high << 16 | low).view(np.float32))
        scale, above, below = _power_of_two(t)
        wrong += falling_sigmoid(t) != below / fma(scale, above, below)
    results[high, 0, 0], results[high, 0, 1] = wrong, falling_sigmoid(t)


@needs_gpu
def test_the_sigmoid_divides_exactly_for_every_float32():
    from sspp_mesa.numerics.gpu import gpu_kernel

    results, unused = np.full((2**16, 1, 2), np.nan, np.float32), np.zeros((1, 1, 1), np.float32)
    gpu_kernel(count_wrong_sigmoids, 1, 1, "test")(unused[0], unused, unused[0, 0], results)
    assert not results[:, 0, 0].any()
    assert results[0x3F7F, 0, 1] == pytest.approx(1 / 3)  # just below t = 1


@needs_gpu
@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_gives_the_cpus_bits(name):
    experiment, rng = sspp.preset(name), np.random.default_rng(1)
    genomes = mixed_genomes(experiment, 5000, rng)
    rounds = assert_same_bits(experiment, genomes, draw_starts(experiment, rng, 4 * len(genomes)).reshape(-1, 4, 3))
    assert 0.1 < (rounds.steps == 5000).mean() < 0.9


@needs_gpu
@pytest.mark.parametrize(
    "change",
    [
        {"size": 95, "speed": 7.3, "max_turn": 1.1, "max_steps": 77},
        {"size": 960, "max_steps": 1},
        {"size": 12_000, "speed": 400},
        {"max_turn": 1e-20, "speed": 0.01, "turn_penalty": 1e6},  # the turn cost is denormal, as a stored run's may be
        {"hidden": 1},
        {"hidden": 8},
        {"hidden": 32, "energy_cost": 0.1},
    ],
    ids=str,
)
def test_numeric_settings_give_the_cpus_bits(change):
    experiment, rng = WallExperiment.stored({"name": "reference", **change}), np.random.default_rng(2)
    side = experiment.size
    edges = [[0, 0, 0.5], [side, side, -2.5], [side / 2, side / 2, 0], [side, 0, np.pi], [1e-40, 30, np.pi / 2]]
    starts = np.vstack([draw_starts(experiment, rng, 4), edges])
    assert assert_same_bits(experiment, mixed_genomes(experiment, 333, rng), starts).turn_cost.any()


@needs_gpu
@pytest.mark.parametrize("agents", [0, 1, 140_000])
def test_any_number_of_agents_gives_the_cpus_bits(agents):
    experiment, rng = sspp.preset("reference", max_steps=50), np.random.default_rng(3)
    rounds = assert_same_bits(experiment, rng.uniform(-9, 9, (agents, 13)), draw_starts(experiment, rng, 4))
    assert rounds.cells.shape == (agents, 4)


@needs_gpu
@pytest.mark.parametrize("name", PRESETS)
@pytest.mark.parametrize("order", [("cpu", "cuda"), ("cuda", "cpu")], ids="-then-".join)
def test_a_run_begun_on_one_back_end_resumes_on_the_other(name, order, tmp_path):
    experiment = sspp.preset(name, population=500, generations=8, trials=3, sampling="uniform")
    sspp.evolve(experiment.replace(generations=4), tmp_path, backend=order[0])
    assert_same_run(sspp.evolve(experiment, tmp_path, backend=order[1]), sspp.evolve(experiment))


@needs_gpu
def test_many_trials_start_at_once_on_a_stored_kernel(tmp_path):
    line = "-m sspp_mesa evolve --backend cuda --population 50 --generations 2 --trials 16 --workers 16"
    for out in ("compiles", "loads"):
        subprocess.run(
            [sys.executable, *line.split(), "--set", "sampling=uniform", "--out", tmp_path / out], check=True
        )
    assert_same_run(sspp.open_run(tmp_path / "compiles"), sspp.open_run(tmp_path / "loads"))
