import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.gallery import Champion
from tests.same_run import assert_same_run

SMALL = ["--population", "40", "--generations", "3", "--set", "max_steps=100", "--set", "sampling=uniform"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and terminals")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sspp_command(*arguments):
    return CliRunner().invoke(main, arguments)


def start(*arguments, **streams):
    def default_ctrl_c():  # a shell starts background jobs with it ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [sys.executable, "-m", "sspp_mesa", "evolve", *SMALL, *arguments]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.Popen(command, text=True, preexec_fn=default_ctrl_c if os.name == "posix" else None, **streams)


def test_it_writes_under_runs_says_what_next_and_finds_its_run_again(tmp_path):
    result = sspp_command("evolve", "slow", *SMALL, "--set", "arena=circle")
    (folder,) = (tmp_path / "runs").iterdir()
    assert "generation 3/3, best" in result.output
    assert "\x1b" not in result.output
    assert result.output.splitlines()[-1].startswith(f"Next: sspp explore {folder.relative_to(tmp_path)}")
    sspp_command("evolve", "slow", *SMALL, "--set", "arena=circle", "--trials", "2")
    expected = sspp.preset(
        "slow", population=40, generations=3, trials=2, max_steps=100, sampling="uniform", arena="circle"
    )
    assert_same_run(sspp.open_run(folder), sspp.evolve(expected))


def test_a_runs_own_experiment_file_repeats_it_and_its_champion_exports(tmp_path):
    sspp_command("evolve", *SMALL, "--out", "my run é")
    sspp_command("evolve", "my run é/experiment.toml", "--out", "again")
    assert_same_run(sspp.open_run("my run é"), sspp.open_run("again"))
    sspp_command("export", "again", "--out", "best.json")
    exported = Champion.from_json((tmp_path / "best.json").read_bytes(), "best.json")
    assert np.array_equal(exported.genome, sspp.open_run("again").champion())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["referense"], 'Did you mean "reference"?'),
        (["missing.toml"], "Cannot read missing.toml"),
        (["--set", "speed"], "NAME=VALUE"),
        (["--set", "sped=5"], 'Did you mean "speed"?'),
        (["--set", "speed=nan"], "finite"),
        (["--population", "0"], "population = 0"),
        (["--workers", "0"], "workers = 0"),
        (["--set", "start_from=nowhere"], "start_from: nowhere is not a run"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(arguments, message, tmp_path):
    result = sspp_command("evolve", *arguments)
    assert (result.exit_code, len(result.output.splitlines())) == (2, 1)
    assert message in result.output
    assert not list(tmp_path.iterdir())


def test_help_imports_nothing_heavy():
    code = (
        "import sys; from sspp_mesa.cli.main import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "evolve" in loaded
    assert not {"numpy", "numba", "pandas", "pydantic", "solara"} & set(loaded)


def test_a_run_killed_again_and_again_resumes_to_the_uninterrupted_result():
    arguments = ["--generations", "40", "--trials", "30", "--out", "run"]
    for delay in np.random.default_rng(0).uniform(0, 0.15, 4):
        with start(*arguments) as process:
            assert "generation" in process.stdout.readline()
            time.sleep(delay)
            process.kill()
    assert len(sspp.open_run("run").finished) < 30
    assert sspp_command("evolve", *SMALL, *arguments).exit_code == 0
    run = sspp.open_run("run")
    assert_same_run(run, sspp.evolve(run.experiment))


@posix_only
def test_ctrl_c_says_how_to_go_on():
    with start("--generations", "100000", "--out", "run") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, message = process.communicate(timeout=60)
    assert process.returncode == 130
    assert message.strip() == "Stopped. Every finished generation is stored. Run the same command to go on."
    assert len(sspp.open_run("run").history) >= 1


@posix_only
def test_a_terminal_gets_a_bar(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "100")
    screen, terminal = os.openpty()
    with start(stdout=terminal):
        shown = b""
        while b"Next:" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"100%" in shown
    assert b"generation 3/3, best" in shown


def test_a_runs_folder_goes_on_with_its_own_settings():
    sspp_command("evolve", "slow", *SMALL, "--out", "my.run")
    assert sspp_command("evolve", "my.run", "--generations", "5").exit_code == 0
    expected = sspp.preset("slow", population=40, generations=5, max_steps=100, sampling="uniform")
    assert_same_run(sspp.open_run("my.run"), sspp.evolve(expected))


def test_the_next_commands_load_the_same_code(tmp_path):
    (tmp_path / "my code.py").write_text("")
    result = sspp_command("evolve", *SMALL, "--code", "my code.py", "--out", "mine")
    assert result.output.count("mine --code ") == 2


@pytest.mark.parametrize(("setting", "hint"), [("backend=cuda", "--backend"), ("sweep=1", "sspp sweep")])
def test_what_is_not_a_setting_is_pointed_to(setting, hint):
    result = sspp_command("evolve", "--set", setting)
    assert result.exit_code == 2 and hint in result.output


def test_settings_can_be_written_to_a_file_under_a_japanese_code_page():
    command = [sys.executable, "-m", "sspp_mesa", "settings"]
    result = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp932"})
    assert result.returncode == 0 and b"`obstacles`" in result.stdout
