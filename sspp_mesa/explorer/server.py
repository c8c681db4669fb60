"""All that the explorer changes in Solara's server, and starting that server for `sspp explore`."""

import mimetypes
import os
import socket
import sys
import threading
import warnings
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvicorn
from solara.server import cdn_helper, reload, settings
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from sspp_mesa.errors import InputError

STATIC = Path(__file__).parent / "static"
TITLE = "Smart self-propelled particles"
MOST_VISITORS = 200


class _Scripts(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "no-cache"  # or a browser would mix old scripts with new after an upgrade
        return response


def configure_solara() -> None:
    """Keep everything on this machine, and serve the explorer's scripts."""
    from solara.server.starlette import app

    settings.telemetry.mixpanel_enable = False
    # Development mode calls Solara's site, and sends a script six times the size.
    settings.main.mode = "production"
    cdn_helper.fetch_from_cdn = _never_fetch  # or any visitor could make the server download and store a file
    reload.reloader.on_change = None  # Numba does not survive a hot reload
    settings.kernel.cull_timeout = "1h"  # how long a lost connection's unsaved run is kept
    settings.kernel.max_count = MOST_VISITORS
    settings.theme.title, settings.theme.loader, settings.theme.show_banner = TITLE, "plain", False
    settings.assets.fontawesome_enabled = False
    settings.assets.extra_locations = [str(STATIC / "solara")]
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say otherwise
    app.router.routes.insert(0, Mount("/explorer", _Scripts(directory=STATIC)))
    warnings.filterwarnings("ignore", "Cookies with samesite=none")  # only matters inside another site's frame
    sys.setswitchinterval(0.001)  # a click passes through several threads, and each waits this long for a busy one


def serve(host: str, port: int, browse: bool, announce: Callable[[str], None]) -> None:
    """Serve the explorer until interrupted."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"Cannot serve on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from None
    shared = host in ("0.0.0.0", "::")
    address = "http://{}:" + str(listener.getsockname()[1])
    own = address.format("localhost" if shared else f"[{host}]" if ":" in host else host)
    announce(f"The explorer is at {own}  (Ctrl-C stops it)")
    if shared:
        announce(f"Others on your network open {address.format(socket.gethostname())}")
    if browse:
        threading.Thread(target=webbrowser.open, args=(own,), daemon=True).start()  # it waits in the listener's queue
    os.environ["SOLARA_APP"] = "sspp_mesa.explorer.app"
    config = uvicorn.Config("solara.server.starlette:app", log_level="error", timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([listener])


def _never_fetch(url: str) -> bytes:
    raise FileNotFoundError(url)
