"""Starting the server, and what it hands out, and to whom."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace
from uuid import uuid4

import pytest
from click.testing import CliRunner
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks.browsing import APP, PATIENCE, explorer_server
from sspp_mesa.cli.main import main
from sspp_mesa.explorer.server import hosts

SERVERS = {
    "sspp": ["sspp_mesa", "explore", "--allow-host", "proxy.example", "--allow-host", "second.example"],
    "solara": ["solara", "run", "app.py", "--no-check-version"],
}
ALIAS = "127.1"  # 127.0.0.1 to the system, with no look-up, but to the explorer a name that only --host makes its own


@contextmanager
def unvisited_server(folder, command):
    """The port of a server that may not be listening yet."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    shutil.copy(APP, folder)
    command = [sys.executable, "-m", *command, "--no-open", "--host", ALIAS, "--port", str(port)]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            yield port
        finally:
            process.kill()


def reach(port):
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return socket.create_connection(("127.0.0.1", port), PATIENCE)
        except ConnectionRefusedError:
            assert time.monotonic() < deadline, "The server did not start."
            time.sleep(0.005)


def http_status(port, host, origin=None, path="/"):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.sock = reach(port)
        connection.request("GET", path, headers={"Host": host} | ({"Origin": origin} if origin else {}))
        return connection.getresponse().status


def socket_status(port, host, origin=None):
    address = f"ws://{host}/jupyter/api/kernels/{uuid4()}/channels?session_id=1"
    try:
        with connect(address, sock=reach(port), origin=origin, proxy=None, open_timeout=PATIENCE) as opened:
            return opened.response.status_code
    except InvalidStatus as refusal:
        return refusal.response.status_code


@pytest.mark.parametrize("server", SERVERS)
@pytest.mark.parametrize(("status", "welcome"), [(http_status, 200), (socket_status, 101)], ids=["http", "websocket"])
def test_other_sites_are_refused_from_the_first_request(server, status, welcome, tmp_path, monkeypatch):
    monkeypatch.setenv(hosts.VARIABLE, "proxy.example, second.example" if server == "solara" else "")
    with unvisited_server(tmp_path, SERVERS[server]) as port:
        other = f"other.example:{port}"
        assert status(port, other, f"http://{other}") == 403
        assert status(port, other) == 403
        for name in ("localhost", "127.0.0.1", ALIAS, "proxy.example", "second.example"):
            own = f"{name}:{port}"
            assert status(port, own) == status(port, own, f"http://{own}") == welcome, name
            assert status(port, own, f"http://{other}") == 403, name
        for name in ("localhost", ALIAS):
            assert status(port, f"{name}:{port}", f"http://{name}:1") == 403, name
        assert status(port, f"127.0.0.1:{port}", "https://proxy.example") == welcome  # the proxy changed the Host
        for path in ("/explorer/main.js", "/readyz", "/missing"):
            assert http_status(port, other, path=path) == 403, path


@pytest.mark.parametrize(
    ("headers", "refused"),
    [
        ({"host": "[::1]:8765", "origin": "http://[::1]:8765"}, None),
        ({"host": "0.0.0.0:8765"}, None),
        ({"host": "192.0.2.7:8765"}, None),
        ({"host": "[fe80::7]:8765"}, None),
        ({"host": "[2001:db8::9]:8765"}, None),
        ({"host": "LAB:8765"}, None),
        ({"host": "lab.local:8765"}, None),
        ({"host": "lab.school.example.:8765"}, None),
        ({"host": "localhost", "x-forwarded-host": "proxy.example", "origin": "https://proxy.example"}, None),
        ({"host": "192.0.2.8:8765"}, "192.0.2.8:8765"),
        ({"host": "localhost.other.example"}, "localhost.other.example"),
        ({"host": "sub.proxy.example"}, "sub.proxy.example"),
        ({"host": "localhost", "x-forwarded-host": "proxy.example, other.example"}, "other.example"),
        ({"host": "localhost", "origin": "null"}, "null"),
        ({"host": "[::1"}, "[::1"),
        ({}, ""),
    ],
)
def test_which_names_are_the_servers_own(headers, refused, monkeypatch):
    cards = {"card": [SimpleNamespace(address=address) for address in ("192.0.2.7", "fe80::7%card")]}
    monkeypatch.setattr(hosts.psutil, "net_if_addrs", lambda: cards)
    monkeypatch.setattr(hosts.socket, "gethostname", lambda: "Lab")
    monkeypatch.setattr(hosts, "_full_name", lambda: "lab.school.example")
    monkeypatch.setenv(hosts.VARIABLE, "https://Proxy.example:8443/,2001:db8::9")
    monkeypatch.delenv(hosts.SERVED, raising=False)
    assert hosts._foreign_name(headers) == refused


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
