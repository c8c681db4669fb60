"""The Solara app. Importing it sets the server up."""

from collections.abc import Callable
from typing import Any

import anywidget
import solara
from solara.server.kernel_context import get_current_context

from sspp_mesa.explorer.server.serving import STATIC, TITLE, configure_solara
from sspp_mesa.explorer.server.warm_up import warm_up_in_background
from sspp_mesa.explorer.visitor import Visitor

configure_solara()
warm_up_in_background()


class Channel(anywidget.AnyWidget):
    """Carries one tab's calls and their replies."""

    _esm = (STATIC / "widget.js").read_text(encoding="utf-8")


@solara.component
def Layout(children: Any = ()) -> None:
    """In place of Solara's own app bar."""
    solara.Div(children=list(children))


@solara.component
def Page() -> None:
    """One visitor's explorer. All that they do ends with their tab."""
    solara.Title(TITLE)
    element = Channel.element()

    def connect() -> Callable[[], None]:
        channel, context = solara.get_widget(element), get_current_context()

        def send(message: dict[str, Any], buffers: list[Any]) -> None:
            with context:  # jobs reply from the pool's threads, which belong to no visitor
                channel.send(message, buffers)

        visitor = Visitor(send)
        channel.on_msg(lambda _, message, buffers: visitor.receive(message, buffers))
        return visitor.leave

    solara.use_effect(connect, [])
