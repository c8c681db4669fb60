"""Jobs, their turns, and uploads."""

from threading import Event

import numpy as np
import pytest

from sspp_mesa.errors import InputError
from sspp_mesa.explorer import turns
from sspp_mesa.explorer.messages import for_page, pack
from sspp_mesa.explorer.visitor import MOST_JOBS, call

ENDLESS = {"settings": {"population": 16, "generations": 500, "max_steps": 50}, "known": 0}


def test_a_job_goes_no_further_than_its_tab_has_asked(client):
    client.job("evolve.run", 3, **ENDLESS)
    assert len(client.visitor.state["evolve"].generations) == 3


def test_a_job_that_is_waiting_for_its_turn_never_runs_once_its_tab_has_gone(client):
    ran, gate, drained = [], Event(), Event()

    @call
    def waiting(visitor):
        yield ran.append(True)

    for _ in range(turns.AT_ONCE):
        turns.take_turn(gate.wait)
    client.send("call", 1, name="test_visitor.waiting", args={})
    turns.take_turn(drained.set)
    client.visitor.leave()
    gate.set()
    assert drained.wait(60) and ran == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "No kicks were found. Give a fixed --step, such as 0.1.",
            "No kicks were found. Give a fixed Step, such as 0.1.",
        ),
        ("a.csv has none. Lower --min-likelihood.", "a.csv has none. The sspp command has an option for this."),
        ('"my --run.csv" is empty. Choose another.', '"my --run.csv" is empty. Choose another.'),
    ],
)
def test_a_page_is_not_told_to_use_a_command_line_option(message, shown):
    assert for_page(message) == shown


def test_leaving_stops_a_job_in_the_middle_of_its_turn(client):
    began, stopped = Event(), Event()

    @call
    def scoring(visitor, pool):
        began.set()
        yield pool.stop.wait(60) and stopped.set()

    client.send("call", 1, name="test_visitor.scoring", args={})
    assert began.wait(60)
    client.visitor.leave()
    assert stopped.wait(60)


def test_a_visitors_oldest_job_makes_way_for_one_too_many(client):
    @call
    def counting(visitor):
        yield from range(9)

    for number in range(MOST_JOBS + 1):
        assert client.ask("call", number, name="test_visitor.counting", args={})["value"] == 0
    assert client.ask("next", 0) == {"id": 0, "done": True}
    assert client.ask("next", 1)["value"] == 1


def test_a_fault_goes_to_the_log_and_not_to_the_page(client, caplog):
    @call
    def broken(visitor):
        raise KeyError("private detail")

    with pytest.raises(InputError, match=r"^Something went wrong on the server\. Its terminal has the details\.$"):
        client.call("test_visitor.broken")
    assert "private detail" in caplog.text


def test_values_that_json_lacks_are_converted():
    buffers = []
    packed = pack({"score": np.float32("nan"), "steps": np.int64(3), "x": np.arange(4.0)[::2]}, buffers)
    assert packed == {"score": None, "steps": 3, "x": {"$array": 0, "type": "float32", "shape": (2,)}}
    assert np.frombuffer(buffers[0], np.float32).tolist() == [0, 2]


def test_an_upload_is_joined_in_its_own_folder_and_goes_with_the_tab(client):
    # DeepLabCut's files differ only at the start of a long name.
    long = [f"{n}DLC_resnet50_zebrafish_open_fieldOct12shuffle1_1030000_el_filtered.csv" for n in (1, 2)]
    names = ["../fish é.csv", *long]
    client.call("shell.expect", files=[[name, 6] for name in names])
    for name in names:
        client.call("shell.upload", name=name, offset=0, data=b"abc")
        client.call("shell.upload", name=name, offset=3, data=b"def")
    paths = [client.visitor.uploads.path(name) for name in names]
    assert [path.name for path in paths] == ["_fish é.csv", *long]
    assert {(path.read_bytes(), path.parent) for path in paths} == {(b"abcdef", paths[0].parent)}
    client.visitor.leave()
    assert not paths[0].parent.exists()


def test_uploads_are_bounded_before_they_are_sent_and_a_refusal_keeps_the_last(client):
    client.call("shell.expect", files=[["a.csv", 6]])
    with pytest.raises(InputError, match=r"You chose 300\.0 MB, and the explorer takes 200 MB"):
        client.call("shell.expect", files=[["b.csv", 150_000_000], ["c.csv", 150_000_000]])
    with pytest.raises(InputError, match="You chose 51 files"):
        client.call("shell.expect", files=[[f"{n}.csv", 1] for n in range(51)])
    with pytest.raises(InputError, match="did not arrive whole"):
        client.call("shell.upload", name="a.csv", offset=0, data=b"1234567")
    with pytest.raises(InputError, match=r"b>\.csv cannot be stored"):
        client.call("shell.expect", files=[["b<.csv", 1], ["b>.csv", 1]])
    with pytest.raises(InputError, match="no longer on the server"):
        client.visitor.uploads.path("a.csv")
