"""Arguments that outlast Reset. Mesa rebuilds a model from its class and its controls, so the class must hold them."""

from collections.abc import Callable
from copy import deepcopy
from inspect import Parameter, Signature, signature
from typing import Any, TypeVar

import numpy as np

from sspp_mesa.errors import InputError
from sspp_mesa.models.mesa_base.model import SmartModel

Model = TypeVar("Model", bound=SmartModel)


def keeping(model_class: type[Model], /, **arguments: Any) -> Callable[..., Model]:
    """A subclass of `model_class` whose defaults are these `arguments`. It takes others by keyword only.

    Reset keeps them in `SolaraViz(keeping(sspp.ArenaModel, genomes=champion)(), ...)`.
    """
    if not (isinstance(model_class, type) and issubclass(model_class, SmartModel)):
        raise InputError(
            f"{model_class!r:.60} is not a model's class. Give one such as sspp.ArenaModel, with no brackets, and "
            "then its arguments by keyword."
        )

    def __init__(self: Any, **given: Any) -> None:
        kept = {name: _fresh(each) for name, each in arguments.items()}
        model_class.__init__(self, **(kept | given))

    __init__.__signature__ = _signature(model_class, arguments)  # type: ignore[attr-defined]
    return type(model_class.__name__, (model_class,), {"__init__": __init__})


def _fresh(value: Any) -> Any:
    """So that one model cannot alter what the next one gets."""
    return deepcopy(value) if isinstance(value, list | dict | set | np.ndarray | np.random.Generator) else value


def _signature(model_class: type[SmartModel], arguments: dict[str, Any]) -> Signature:
    """Mesa reads it to decide what to pass. It refuses `*args`, and 3.3 knows `**kwargs` only by that name."""
    _, *own = signature(model_class.__init__).parameters.values()
    names = [each.name for each in own if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    takes_any = any(each.kind == each.VAR_KEYWORD for each in own)
    if not takes_any and (unknown := [name for name in arguments if name not in names]):
        raise InputError(f"{model_class.__name__} has no argument `{unknown[0]}`. Add it, or **kwargs, to __init__.")
    named = [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in dict.fromkeys([*names, *arguments])]
    rest = [Parameter("kwargs", Parameter.VAR_KEYWORD)] if takes_any else []
    return Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *named, *rest])
