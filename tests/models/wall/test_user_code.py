import math
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sspp_mesa as sspp
from sspp_mesa.models.wall.starts import draw_starts

SCRIPT = """
import math, pathlib
import sspp_mesa as sspp
pathlib.Path(__file__).with_name("ran").touch()
RANGE = {}
def closeness(distance):
    return math.exp(-distance / RANGE)
@sspp.objective
def hug(wall_distance):
    return closeness(wall_distance)
"""


@sspp.objective(cells=2)
def everything(x, y, heading, wall_distance, wall_angle, turn, speed, age, weight=0.5):
    return math.exp(-wall_distance / 50) + weight * np.sin(wall_angle) + (x - y) / 600 + heading * turn + speed / age


@sspp.sense
def compass(heading):
    return 0.5 + 0.5 * math.cos(heading)


def test_users_code_sees_the_recorded_state_and_all_drivers_agree():
    experiment = sspp.preset("reference", objective=everything, senses=[compass], max_steps=300)
    rng = np.random.default_rng(0)
    genomes, starts = rng.uniform(-9, 9, (30, 16)), draw_starts(experiment, rng, 30)
    model = sspp.ArenaModel(experiment, genomes, starts)
    assert [one.activations[2] for one in model.particles[:4]] == [1, 0, 0.5, 0.5]
    model.run_model()
    assert np.array_equal(model.rounds.score, sspp.evaluate(experiment, genomes, starts[:, None]).score[:, 0])
    frame = model.datacollector.get_agent_vars_dataframe()
    pd.testing.assert_frame_equal(frame, sspp.record(experiment, genomes, starts), check_index_type=False)
    for agent, life in frame.groupby("AgentID"):
        rows = life.assign(turn=life.turn.shift(), speed=50, age=range(len(life)))
        points = sum(everything(**row) for row in rows.drop(columns="cells").to_dict("records")[1:])
        assert model.rounds.score[agent - 1] == approx(points + 2 * life.cells.iloc[-1], rel=1e-4, abs=1e-2)


def test_edited_code_is_never_stale_and_cannot_resume_and_absent_code_still_opens(tmp_path, tiny):
    def declare(reach):
        (tmp_path / "mine.py").write_text(SCRIPT.format(reach))
        return tiny.replace(objective=runpy.run_path(str(tmp_path / "mine.py"))["hug"])

    def first_step(experiment):
        return sspp.evaluate(experiment.replace(max_steps=1), np.zeros(13), [300, 100, 0]).score.item()

    first = declare(100)
    run = sspp.evolve(first, tmp_path / "run")
    edited = declare(50)
    assert (first_step(first), first_step(edited)) == approx((math.exp(-1), math.exp(-2)), rel=1e-5)
    with pytest.raises(sspp.InputError, match="other code for objective = hug"):
        sspp.evolve(edited.replace(generations=9), tmp_path / "run")
    assert declare(100) == first

    (tmp_path / "ran").unlink()
    code = """
import sspp_mesa as sspp
run = sspp.open_run("run")
print(run.history.best.tolist(), run.champion().shape, len(sspp.record(run.experiment, run.champion(), [9, 9, 1])) > 0)
sspp.evolve(run.experiment)
"""
    elsewhere = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert elsewhere.stdout.strip() == f"{run.history.best.tolist()} (13,) True"
    assert 'objective "hug", whose code is not loaded' in elsewhere.stderr
    assert not (tmp_path / "ran").exists()


def test_a_function_that_cannot_compile_gets_a_short_message_with_its_line():
    @sspp.objective
    def broken(x):
        half = x / 2
        return half.to_bytes()

    line = broken.__code__.co_firstlineno + 3
    with pytest.raises(sspp.InputError, match=rf"test_user_code.py, line {line}: broken .* `return half.to_b") as error:
        sspp.preset("reference", objective=broken)
    assert len(str(error.value)) < 450


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda distance: 1.0, 'unknown argument "distance". Did you mean "wall_distance"'),
        (lambda x: (x, x), "must return one number"),
        (lambda x: np.random.random(), "random numbers"),
        (lambda x: undefined * x, "cannot be compiled"),  # noqa: F821
    ],
)
def test_other_mistakes_are_named(function, message):
    with pytest.raises(sspp.InputError, match=message):
        sspp.preset("reference", objective=sspp.objective(function))


def test_an_undecorated_function_is_told_how():
    with pytest.raises(sspp.InputError, match=r"decorated with @sspp\.sense"):
        sspp.preset("reference", senses=[math.sin])


def test_a_sense_that_gives_nan_is_an_error_and_not_a_quiet_death():
    @sspp.sense
    def risky(x):
        return math.sqrt(400 - x)

    experiment = sspp.preset("reference", senses=risky)
    assert sspp.evaluate(experiment, np.zeros(16), [300, 300, -np.pi]).steps.item() == 6
    with pytest.raises(sspp.InputError, match='"risky" gave NaN'):
        sspp.evaluate(experiment, np.zeros(16), [300, 300, 0])


MAP = np.arange(100.0).reshape(10, 10)


def on_the_map(x, y):
    return MAP[int(x / 30), int(y / 30)]


@pytest.mark.parametrize("role", ["objective", "sense"])
def test_an_index_past_an_array_raises_and_names_the_line_in_every_driver(role):
    def mine(x, y):
        return on_the_map(x, y)

    settings = {"objective": sspp.objective(mine)} if role == "objective" else {"senses": sspp.sense(mine)}
    experiment = sspp.preset("reference", max_steps=1, **settings)
    genome, message = np.zeros(experiment.genes), rf"line {on_the_map.__code__.co_firstlineno + 1}: .*`return MAP"
    assert sspp.evaluate(experiment, genome, [100, 100, 0]).score.item() == (53 if role == "objective" else 2)
    for play in (sspp.evaluate, sspp.record, lambda *given: sspp.ArenaModel(*given).run_model()):
        with pytest.raises(sspp.InputError, match=message):
            play(experiment, genome, [100, 400, 0])


def test_a_map_of_the_arena_is_not_asked_about_the_move_that_leaves_it():
    @sspp.objective
    def mine(x, y):
        return on_the_map(x, y)

    experiment = sspp.preset("reference", objective=mine, size=299)
    assert sspp.evaluate(experiment, np.zeros(13), [200, 10, 0]).score.item() == 80
