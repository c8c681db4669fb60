"""Against a real scheduler and two worker processes, on loopback."""

import json
import math
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from tests.same_run import assert_same_run

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, processes = tmp_path_factory.mktemp("cluster"), []

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        dask("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json")
        for _ in range(1200):
            if (folder / "scheduler.json").exists() and (text := (folder / "scheduler.json").read_text()):
                break
            time.sleep(0.1)
        address = json.loads(text)["address"]
        for _ in range(2):
            dask("worker", address, "--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0")
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_the_command_gives_the_local_result(cluster, tmp_path):
    arguments = ["evolve", "--population", "300", "--generations", "3", "--set", "sampling=uniform"]
    result = CliRunner().invoke(main, [*arguments, "--scheduler", cluster[0].scheduler.address, "--out", str(tmp_path)])
    assert result.exit_code == 0, result.output
    run = sspp.open_run(tmp_path)
    assert_same_run(run, sspp.evolve(run.experiment))


@pytest.mark.parametrize("level", ["individual", "group"])
def test_groups_are_dealt_and_scored_as_on_one_thread(cluster, level):
    experiment = sspp.preset("hunter", level=level, population=500, generations=3, max_steps=40)
    assert_same_run(sspp.evolve(experiment, scheduler=cluster[0]), sspp.evolve(experiment, workers=1))


def test_a_users_function_reaches_the_workers(cluster, tiny):
    reach = 40

    @sspp.objective
    def hug(wall_distance):
        return math.exp(-wall_distance / reach)

    experiment = tiny.replace(objective=hug)
    assert_same_run(sspp.evolve(experiment, scheduler=cluster[0]), sspp.evolve(experiment))


def test_a_worker_with_other_code_is_refused(cluster, tiny):
    def pose_as(identity):
        import sspp_mesa

        vars(sspp_mesa).pop("_identity", None)
        vars(sspp_mesa).update(identity)

    client = cluster[0]
    client.run(pose_as, {"_identity": "sspp-mesa 0.0.9"}, workers=list(client.nthreads())[:1])
    try:
        with pytest.raises(sspp.InputError, match=r"has sspp-mesa 0\.0\.9, and this has sspp-mesa"):
            sspp.evolve(tiny, scheduler=client)
    finally:
        client.run(pose_as, {})


def test_with_no_workers_it_says_what_it_waits_for(tiny, caplog):
    options = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **options) as empty, ThreadPoolExecutor() as threads:
        run = threads.submit(sspp.evolve, tiny, scheduler=empty.scheduler_address)
        for _ in range(600):
            if said := "has no workers. Waiting for one" in caplog.text:
                break
            time.sleep(0.05)
        empty.scale(1)
        assert run.result().finished == [0, 1] and said


def test_a_worker_killed_mid_trial_changes_nothing(cluster, tiny):
    client, workers = cluster
    experiment = tiny.replace(population=2000, generations=8, max_steps=1000)
    run = sspp.evolve(experiment, scheduler=client, progress=lambda now: now.done == 5 and workers[0].kill())
    assert workers[0].wait(10) != 0
    assert len(client.nthreads()) == 1
    assert_same_run(run, sspp.evolve(experiment))
