"""A model's stages as Python calls them, for one agent. So a Mesa agent lives the very life that was scored."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from sspp_mesa.numerics.compile import Compiled, kernel
from sspp_mesa.numerics.rows import reader


class _OneLane:
    """Each stage of `build(variant)`, by name. Stages take a `World` first, and these take it packed."""

    def __init__(self, build: Callable[[Any], Any], world: type, variant: Any) -> None:
        self._recipe = build, world, variant
        for name, stage in build(variant)._asdict().items():
            setattr(self, name, _entry(stage, reader(world), (name, variant)))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of a model shares the compiled code, and a pickle names it."""
        return one_lane, self._recipe


@lru_cache(maxsize=256)
def one_lane(build: Callable[[Any], Any], world: type, variant: Any) -> Any:
    return _OneLane(build, world, variant)


def _entry(stage: Any, read_world: Compiled, variant: Any) -> Compiled:
    def entry(packed: np.ndarray, *arguments: Any) -> Any:
        return stage(read_world(packed, 0), *arguments)

    return kernel(entry, variant, stage.py_func)
