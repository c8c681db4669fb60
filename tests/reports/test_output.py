"""A command replaces only what it wrote itself."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import sspp_mesa as sspp
from sspp_mesa.cli.main import main
from sspp_mesa.reports.output import LEDGER, Output

TRACK = "x,y\n1.5,2.5\n1.6,2.5\n"
SWEEP = 'population = 8\ngenerations = 1\nmax_steps = 20\nsampling = "uniform"\n[sweep]\nspeed = [50]\n'
READ = ["a.csv", "--arena", "circle:0,0,10"]


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch, tiny):
    monkeypatch.chdir(tmp_path)
    sspp.evolve(tiny.replace(trials=1, generations=1, max_steps=20), "run")
    Path("a.csv").write_text(TRACK)
    Path("s.toml").write_text(SWEEP)


def command(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def write(name, files, **options):
    with Output("out", name, files, **options).writing() as folder:
        for file, text in files.items():
            (folder / file).write_text(text)


def written():
    return {path.name: path.read_text() for path in Path("out").iterdir() if path.name != LEDGER}


@pytest.mark.parametrize(
    ("arguments", "mine"),
    [
        (["report", "run", "--out", "."], "runs.csv"),
        (["report", "run", "--out", "."], "presence.pdf"),
        (["sweep", "s.toml", "--out", "."], "results.csv"),
        (["tracks", *READ, "--out", "."], "individuals.csv"),
        (["infer", *READ, "--out", "."], "report.html"),
        (["paper", "--shipped", "--out", "."], "claims.csv"),
        (["paper", "--fish", "--quick", "--out", "."], "report.html"),
        (["replay", "run", "--out", "fish.csv"], "fish.csv"),
        (["export", "run", "--out", "fish.json"], "fish.json"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_a_file_of_the_users_is_refused_before_any_work(arguments, mine):
    Path(mine).write_text("mine")
    before, result = everything(), command(*arguments)
    assert result.exit_code == 2 and f"{mine} already exists" in result.output and "--overwrite" in result.output
    assert everything() == before


@pytest.mark.parametrize(("name", "out"), [("replay", "fish.csv"), ("export", "fish.json")])
def test_overwrite_is_needed_once_and_again_only_after_an_edit(name, out):
    Path(out).write_text("mine")
    assert command(name, "run", "--out", out, "--overwrite").exit_code == 0
    assert command(name, "run", "--out", out).exit_code == 0
    Path(out).write_text(Path(out).read_text() + "\n")
    assert "has been changed since" in command(name, "run", "--out", out).output


def test_tracks_again_works_and_keeps_a_groups_file_that_it_did_not_write():
    assert command("tracks", *READ, "--out", "out").exit_code == 0
    Path("out/groups.csv").write_text("mine")
    command("tracks", *READ, "--out", "out")
    assert Path("out/groups.csv").read_text() == "mine"


def test_files_of_one_name_on_two_days_get_two_default_folders():
    for day, rows in ("day1", ""), ("day2", "1.7,2.5\n"):
        Path(day).mkdir()
        Path(day, "trajectories.csv").write_text(TRACK + rows)
    for day in ("day1", "day2", "day1"):
        assert command("tracks", f"{day}/trajectories.csv", *READ[1:]).exit_code == 0
    first, second = (pd.read_csv(folder / "files.csv") for folder in sorted(Path("runs").iterdir()))
    assert not first.equals(second)


def test_what_a_command_no_longer_writes_goes_unless_it_was_edited():
    write("report", {"a": "1", "b": "1", "c": "1"})
    Path("out/c").write_text("edited")
    write("report", {"a": "2"})
    assert written() == {"a": "2", "c": "edited"}


def test_one_command_does_not_replace_anothers_files():
    write("report", {"report.html": "1"})
    with pytest.raises(sspp.InputError, match="is not this command's own"):
        write("tracks", {"report.html": "2"})


def test_a_failure_halfway_leaves_the_earlier_results():
    write("report", {"a": "1", "b": "1"})
    with pytest.raises(ZeroDivisionError), Output("out", "report", ["a", "b"]).writing() as folder:
        (folder / "a").write_text("2")
        raise ZeroDivisionError
    assert written() == {"a": "1", "b": "1"}


def test_a_file_that_appears_during_the_work_is_not_replaced():
    with pytest.raises(sspp.InputError, match="already exists"), Output("out", "report", ["a"]).writing() as folder:
        (folder / "a").write_text("ours")
        Path("out/a").write_text("mine")
    assert written() == {"a": "mine"}


def test_reports_into_one_folder_at_once_leave_one_whole():
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda n: write("report", dict.fromkeys([*"abcdefgh", f"only-{n}"], str(n))), range(24)))
    assert len(set(written().values())) == 1 and len(written()) == 9


def test_a_ledger_from_elsewhere_cannot_have_a_file_outside_the_folder_deleted():
    write("report", {"a": TRACK})
    ledger = Path("out", LEDGER)
    ledger.write_text(ledger.read_text().replace('"a"', '"../a.csv"'))
    write("report", {"b": "1"})
    assert Path("a.csv").read_text() == TRACK
