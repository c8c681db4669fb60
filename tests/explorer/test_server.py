"""Starting the server, and what it hands out."""

import socket
from http.client import HTTPConnection
from uuid import uuid4

import pytest
from click.testing import CliRunner
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks.browsing import PATIENCE, explorer_server
from sspp_mesa.cli.main import main


def test_only_the_explorers_own_files_are_served_and_nothing_is_fetched_or_deleted(tmp_path, monkeypatch):
    for name in ("public/marks.txt", "assets/marks.txt", "scripts/some/folder/script.js", "app/notes.txt"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("text")
    with socket.create_server(("127.0.0.1", 0)) as cdn:
        monkeypatch.setenv("SOLARA_ASSETS_CDN", f"http://127.0.0.1:{cdn.getsockname()[1]}/")
        monkeypatch.setenv("SOLARA_ASSETS_PROXY_CACHE_DIR", str(tmp_path / "scripts"))
        with explorer_server(tmp_path / "app") as server:

            def status(path):
                connection = HTTPConnection(server.url.removeprefix("http://"), timeout=PATIENCE)
                connection.request("GET", path)
                return connection.getresponse().status

            assert status("/explorer/main.js") == status("/_solara/cdn/some/folder/script.js") == 200
            for path in ("/static/public/marks.txt", "/static/assets/marks.txt", "/_solara/cdn/some/folder"):
                assert status(path) == 404, path
            assert status("/_solara/cdn/not/installed.js") == 404

            address = f"{server.url.replace('http', 'ws')}/jupyter/api/kernels/{uuid4()}/channels?session_id=1"
            direct = {"proxy": None, "open_timeout": PATIENCE}
            with connect(address, origin=server.url, **direct) as own:
                assert own.response.status_code == 101
            with pytest.raises(InvalidStatus, match="403"), connect(address, origin="http://localhost:1", **direct):
                pass
        cdn.setblocking(False)
        with pytest.raises(BlockingIOError):
            cdn.accept()
    assert (tmp_path / "scripts/some/folder/script.js").exists()


def test_a_folder_that_is_no_run_is_refused_before_serving(tmp_path):
    result = CliRunner().invoke(main, ["explore", str(tmp_path), "--no-open"])
    assert result.exit_code == 2
    assert "is not a run" in result.output


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(main, ["explore", "--host", "127.0.0.1", "--port", str(port), "--no-open"])
    assert result.exit_code == 2
    assert f"port {port}" in result.output and "Try another --port" in result.output
