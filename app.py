"""The explorer: `solara run app.py`."""

from sspp_mesa.explorer.app import Layout, Page

__all__ = ["Layout", "Page"]
