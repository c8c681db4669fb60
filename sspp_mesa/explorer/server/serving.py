"""All that the explorer changes in Solara's server, and starting that server for `sspp explore`."""

import json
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

import solara.settings
import solara.widgets
import uvicorn
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from sspp_mesa.errors import InputError
from sspp_mesa.explorer import turns
from sspp_mesa.explorer.server.hosts import SERVED, OwnHostsOnly
from sspp_mesa.plots.turn_colours import NO_DATA, TURN_COLOURS, TURN_CYCLE

STATIC = Path(__file__).parents[1] / "static"
TITLE = "Smart self-propelled particles"
MOST_VISITORS = 200
_NO_CACHE = {"Cache-Control": "no-cache"}  # or a browser would mix old scripts with new after an upgrade


class _Scripts(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers.update(_NO_CACHE)
        return response


async def _turn_colours(_: Request) -> Response:
    colours = {"TURN_COLOURS": TURN_COLOURS, "TURN_CYCLE": TURN_CYCLE, "NO_DATA": NO_DATA}
    script = "".join(f"export const {name} = {json.dumps(value)};" for name, value in colours.items())
    return Response(script, headers=_NO_CACHE, media_type="text/javascript")


async def _room(_: Request) -> Response:
    """Why a page is kept waiting. It cannot ask by its socket, which is what it is waiting for."""
    from solara.server.starlette import limiter

    full = limiter is not None and not limiter.available_tokens
    return JSONResponse({"full": full, "jobs": turns.queueing()}, headers=_NO_CACHE)


def configure_solara() -> None:
    """Keep everything on this machine, and serve the explorer's scripts."""
    from solara.server import reload, settings  # importing these starts Solara, which `serve` must do last

    settings.telemetry.mixpanel_enable = False
    # Development mode calls Solara's site, and sends a script six times the size.
    settings.main.mode = "production"
    reload.reloader.on_change = None  # Numba does not survive a hot reload
    settings.kernel.cull_timeout = "1h"  # how long a lost connection's unsaved run is kept
    settings.kernel.max_count = MOST_VISITORS
    settings.theme.title, settings.theme.loader, settings.theme.show_banner = TITLE, "plain", False
    settings.assets.fontawesome_enabled = False
    # The explorer keeps the address itself, and Solara's script for that has a typo of which Vue warns.
    solara.widgets.Navigator.template_file = str(STATIC / "solara" / "navigator.vue")
    _serve_only_known_files()
    _refuse_other_sites()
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
    os.environ[SERVED] = host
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


def _serve_only_known_files() -> None:
    """Solara would also serve the `public` and `assets` folders beside the app's own folder, and its script cache
    would download a file that a visitor names, or delete a folder that one names."""
    from solara.server import server, settings, starlette

    class InstalledScripts(starlette.StaticCdn):
        lookup_path = StaticFiles.lookup_path

    solara.settings.assets.proxy = True
    server.asset_directories = lambda: [STATIC / "solara", server.solara_static.parent / "assets"]
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say otherwise
    routes = starlette.app.router.routes
    routes[:] = [
        Route("/explorer/turn-colours.js", _turn_colours),
        Route("/explorer/room", _room),
        Mount("/explorer", _Scripts(directory=STATIC)),
        Mount("/_solara/cdn", InstalledScripts(directory=settings.assets.proxy_cache_dir, follow_symlink=True)),
        *(route for route in routes if getattr(route, "path", "") not in ("/static/public", "/resourcez")),
    ]


def _refuse_other_sites() -> None:
    """The app's own middleware is fixed by the time that `solara run` loads this, so the router's is wrapped."""
    from solara.server import starlette

    starlette.app.router.middleware_stack = OwnHostsOnly(starlette.app.router.middleware_stack)
