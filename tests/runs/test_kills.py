"""Run as a script, so that forking is safe and each kill costs milliseconds."""

import multiprocessing
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import sspp_mesa as sspp

KILLS = 200


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_200_kills_at_random_moments_lose_nothing_and_change_nothing(tmp_path):
    root = Path(__file__).parents[2]
    result = subprocess.run([sys.executable, "-m", "tests.runs.test_kills", tmp_path], cwd=root, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    assert int(result.stdout) >= 2  # runs that were killed all the way to their end


def kill_repeatedly(root):
    from tests.same_run import assert_same_run

    small = sspp.preset("reference", population=40, generations=3, trials=2, max_steps=100, sampling="uniform")
    stages = [small, small.replace(generations=5, trials=4)]  # so that kills also land while a run is extended
    expected = sspp.evolve(stages[-1])
    fork, rng = multiprocessing.get_context("fork"), np.random.default_rng(0)
    kills, finished, stored, pause = 0, 0, 0, 0.02

    def finish(folder):
        began = (folder / "run.json").exists() and sspp.open_run(folder).experiment == stages[1]
        for experiment in stages[began:]:
            sspp.evolve(experiment, folder)

    while kills < KILLS or finished < 2:
        folder = root / str(finished)
        child = fork.Process(target=finish, args=[folder])
        child.start()
        time.sleep(rng.uniform(0, pause))
        child.kill()
        child.join()
        assert child.exitcode in (0, -9)
        kills += child.exitcode == -9
        rows = len(sspp.open_run(folder).history) if (folder / "run.json").exists() else 0
        assert rows >= stored
        pause *= 0.8 if rows > stored else 1.1  # follow the machine's pace
        stored = rows
        if rows:
            run = sspp.open_run(folder)
            for trial in run.trials:
                assert np.array_equal(run.champions(trial), expected.champions(trial)[: len(run.champions(trial))])
        if rows == len(expected.history):
            assert_same_run(run, expected)
            finished, stored = finished + 1, 0
    return finished


if __name__ == "__main__":
    print(kill_repeatedly(Path(sys.argv[1])))
