"""Compiling and importing before the first visitor needs it."""

import logging
from threading import Thread

from solara.server.kernel_context import without_context

from sspp_mesa.explorer import pages

_ORDER = ("watch", "evolve", "compare", "groups", "fish", "animals", "lessons")


def warm_up_in_background() -> None:
    """Run each page's `warm_up`, the opening page's first."""
    with without_context():
        Thread(target=_warm_up, name="sspp-warm-up", daemon=True).start()


def _warm_up() -> None:
    for name in _ORDER:
        try:
            page = getattr(pages, name)
            if hasattr(page, "warm_up"):
                page.warm_up()
        except Exception:
            logging.getLogger(__name__).exception("The %s page could not warm up", name)
