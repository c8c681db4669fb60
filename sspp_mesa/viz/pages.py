"""Mesa's page, with a model for each browser tab."""

from collections.abc import Callable
from typing import Any

import solara
from mesa.visualization import Slider, SolaraViz

from sspp_mesa.errors import InputError
from sspp_mesa.models.mesa_base.model import SmartModel
from sspp_mesa.viz.arguments import keeping
from sspp_mesa.viz.serving import configure_solara
from sspp_mesa.viz.spaces import space

_CONTROLS = ("SliderInt", "SliderFloat", "Select", "Checkbox", "InputText")


def page(model_class: type[SmartModel], /, *components: Any, **arguments: Any) -> solara.Element:
    """A `SolaraViz` page. Assign it to the name `page` in a file, and give that file to `solara run`.

    Args:
        model_class: `sspp.ArenaModel`, `sspp.GroupModel`, `sspp.SchoolModel`, or your subclass of one.
        *components: what to show, such as `space()`, `plot("alive")` or any of Mesa's. The default is `space()`.
        **arguments: the model's, which Reset keeps. One that is a Mesa `Slider`, or a dict such as
            `{"type": "Checkbox", "value": True}`, becomes a control, which takes effect at the next Reset.
    """
    for each in components:
        if not callable(each[0] if isinstance(each, tuple) and each else each):
            raise InputError(
                f"{each!r:.60} is not a component, such as sspp.viz.space(). Give the model's arguments by keyword, "
                'as in experiment="slow".'
            )
    controls = {name: each for name, each in arguments.items() if _is_control(each)}
    kept = keeping(model_class, **(arguments | {name: control.get("value") for name, control in controls.items()}))
    kept()  # so that bad arguments are refused in the terminal, and the first visitor waits for no compiling
    configure_solara()
    return _Tab(kept, list(components or [space()]), controls)


@solara.component
def _Tab(model_class: Callable[[], SmartModel], components: list[Any], controls: dict[str, Any]) -> None:
    SolaraViz(solara.use_memo(model_class, []), components=components, model_params=controls)


def _is_control(value: Any) -> bool:
    return isinstance(value, Slider) or (isinstance(value, dict) and value.get("type") in _CONTROLS)
