"""All that a page changes in Solara."""

import sys
import warnings
from functools import cache
from pathlib import Path

import solara.checks


def configure_solara() -> None:
    """Keep the page off the internet, and let it reload when its file is saved."""
    # On a first visit, each of these puts a hidden frame from Solara's site in the page.
    solara.checks.should_perform_solara_check = solara.checks.should_perform_jupyter_check = lambda: False
    if "solara.server.app" in sys.modules:  # a notebook has no server
        _configure_server()


@cache
def _configure_server() -> None:
    from solara.server import reload, settings

    settings.telemetry.mixpanel_enable = False
    warnings.filterwarnings("ignore", "Cookies with samesite=none")  # only matters inside another site's frame
    # Solara reloads every module under the page's folder. That may hold `.venv`, whose compiled modules cannot reload.
    nearby = reload.reloader.get_reload_module_names
    reload.reloader.get_reload_module_names = lambda: list(filter(_is_users, nearby()))  # type: ignore[method-assign]


def _is_users(name: str) -> bool:
    file = Path(getattr(sys.modules[name], "__file__", None) or "").resolve()
    installed = "site-packages" in file.parts or file.is_relative_to(Path(sys.base_prefix).resolve() / "lib")
    return not installed and name.partition(".")[0] != "sspp_mesa"
