import errno
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import sspp_mesa as sspp
from sspp_mesa.models.experiments import experiment_from
from sspp_mesa.runs.folder.writer import RunWriter
from tests.same_run import assert_same_run


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


@pytest.fixture
def stored(tiny, tmp_path):
    return sspp.evolve(tiny, tmp_path / "run")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"speed": 5}, "was made with speed = 50, not 5. Use its settings to go on with it. Choose another --out"),
        ({"sense_range": 80}, "sense_range = unset, not 80"),
        ({"generations": 2}, "generations = 4, not 2, and a run can only grow"),
        ({"trials": 1}, "trials = 2, not 1"),
    ],
)
def test_another_experiment_is_refused_and_nothing_changes(stored, change, message):
    before = contents(stored.path)
    with pytest.raises(sspp.InputError, match=message):
        sspp.evolve(stored.experiment.replace(**change), stored.path)
    assert contents(stored.path) == before


def test_a_folder_of_other_files_is_left_alone(tiny, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    for out in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(sspp.InputError, match="already exists and is not a run"):
            sspp.evolve(tiny, out)
    with pytest.raises(sspp.InputError, match="Cannot write"):
        sspp.evolve(tiny, tmp_path / "thesis.txt" / "run")
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_second_writer_is_refused_but_a_reader_is_not(stored):
    with RunWriter(stored.path, stored.experiment, experiment_from).held():
        with pytest.raises(sspp.InputError, match="is locked"):
            sspp.evolve(stored.experiment.replace(trials=3), stored.path)
        assert sspp.open_run(stored.path).experiment.trials == 2


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EACCES])
@pytest.mark.parametrize("good_writes", [0, 1, 2, 3])
def test_a_failing_disk_is_named_and_loses_nothing(stored, monkeypatch, code, good_writes):
    larger, allowed = stored.experiment.replace(generations=6), iter(range(good_writes))

    def fsync(_):
        if next(allowed, None) is None:
            raise OSError(code, os.strerror(code))

    with monkeypatch.context() as patch, pytest.raises(sspp.InputError, match=os.strerror(code)):
        patch.setattr(os, "fsync", fsync)
        sspp.evolve(larger, stored.path, workers=1)
    assert np.array_equal(sspp.open_run(stored.path).champions(1)[:4], stored.champions(1))
    assert not list(stored.path.glob("*.unfinished"))
    assert_same_run(sspp.evolve(larger, stored.path), sspp.evolve(larger))


@pytest.mark.parametrize("name", ["run.json", "trial-0000.npz", "trial-0001.npz"])
@pytest.mark.parametrize("share", [0, 0.3, 0.9, 0.999])
def test_a_truncated_file_is_named_and_not_overwritten(stored, name, share):
    path = stored.path / name
    os.truncate(path, int(path.stat().st_size * share))
    before = contents(stored.path)
    with pytest.raises(sspp.InputError, match=f"{name} is damaged"):
        sspp.open_run(stored.path)
    with pytest.raises(sspp.InputError, match=f"{name} is damaged"):
        sspp.evolve(stored.experiment.replace(generations=5), stored.path)
    assert contents(stored.path) == before


def test_a_flipped_bit_gives_an_error_or_the_same_run(stored, tiny):
    path, expected, caught = stored.path / "trial-0000.npz", sspp.evolve(tiny), 0
    whole = path.read_bytes()
    for at in np.random.default_rng(0).integers(0, len(whole), 150):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        try:
            assert_same_run(sspp.open_run(stored.path), expected)
        except sspp.InputError:
            caught += 1
    assert caught > 100


def test_a_deleted_trial_is_evolved_again_and_a_misplaced_one_is_refused(stored, tiny):
    shutil.copy(stored.path / "trial-0000.npz", stored.path / "trial-0001.npz")
    with pytest.raises(sspp.InputError, match="another run or trial"):
        sspp.open_run(stored.path)
    (stored.path / "trial-0001.npz").unlink()
    assert sspp.open_run(stored.path).finished == [0]
    assert_same_run(sspp.evolve(tiny, stored.path), sspp.evolve(tiny))


def test_a_pickle_in_a_run_is_never_loaded(stored, tmp_path):
    class Payload:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.savez(stored.path / "trial-0000.npz", champions=np.array([Payload()]))
    with pytest.raises(sspp.InputError, match="damaged"):
        sspp.open_run(stored.path)
    assert not (tmp_path / "ran").exists()


def edit_manifest(folder, edit):
    manifest = json.loads((folder / "run.json").read_text())
    edit(manifest)
    (folder / "run.json").write_text(json.dumps(manifest))


def test_a_setting_that_a_stored_run_lacks_takes_its_default(stored):
    edit_manifest(stored.path, lambda manifest: manifest["experiment"].pop("energy_cost"))
    assert_same_run(sspp.open_run(stored.path), stored)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda manifest: manifest["experiment"].update(speed=9), "was edited"),
        (lambda manifest: manifest.update(format=99), "from a later sspp-mesa"),
        (lambda manifest: manifest.update(numerics=0), "other numerics"),
    ],
)
def test_a_run_that_cannot_go_on_exactly_is_refused(stored, edit, message):
    edit_manifest(stored.path, edit)
    with pytest.raises(sspp.InputError, match=message):
        sspp.evolve(stored.experiment, stored.path)


def test_extending_a_run_keeps_an_edited_experiment_file_and_updates_an_untouched_one(stored):
    copy = stored.path / "experiment.toml"
    sspp.evolve(stored.experiment.replace(generations=5), stored.path)
    assert "generations = 5" in copy.read_text()
    copy.write_text(edited := copy.read_text().replace("speed = 50.0", "speed = 20"))
    assert len(sspp.evolve(stored.experiment.replace(generations=6), stored.path).history) == 12
    assert copy.read_text() == edited


def test_a_file_that_windows_denies_for_a_moment_is_replaced_all_the_same(stored, monkeypatch):
    replace, denials = Path.replace, iter(range(1000))

    def denied_twice(self, target):
        if next(denials) % 3 < 2:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", denied_twice)
    larger = stored.experiment.replace(generations=6)
    assert_same_run(sspp.evolve(larger, stored.path), sspp.evolve(larger))


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_is_named(tiny, tmp_path, monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    try:
        run = sspp.evolve(tiny, tmp_path / "run")
    except sspp.InputError as error:
        assert "does not support locks" in str(error)
    else:  # on this error, recent versions of filelock go over to a lock file
        assert code == errno.ENOSYS and run.finished == [0, 1]
