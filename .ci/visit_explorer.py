"""Starts the explorer, loads its page and opens its socket, with no test tools installed."""

import subprocess
import sys
from http.client import HTTPConnection
from uuid import uuid4

from websockets.sync.client import connect

command = [sys.executable, "-m", "sspp_mesa", "explore", "--host", "127.0.0.1", "--port", "0", "--no-open"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        address = server.stdout.readline().partition("http://")[2].split()[0]
        for path in ("/", "/explorer/main.js"):
            connection = HTTPConnection(address, timeout=120)
            connection.request("GET", path)
            assert connection.getresponse().status == 200, path
        with connect(f"ws://{address}/jupyter/api/kernels/{uuid4()}/channels?session_id=1", proxy=None):
            print("The explorer answers.")
    finally:
        server.kill()
