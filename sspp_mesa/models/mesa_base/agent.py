"""What every agent has: attributes that are views of its compiled state, so that whatever is written is obeyed."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from mesa.experimental.continuous_space import ContinuousSpaceAgent

from sspp_mesa.brains.protocol import checked_genomes
from sspp_mesa.errors import InputError

if TYPE_CHECKING:
    from sspp_mesa.models.mesa_base.model import SmartModel

_row_in_space = ContinuousSpaceAgent.position.fget


class Snapshot(np.ndarray):
    """A read-only copy, like a tuple: `agent.position += step` assigns a new one, and `position[0] = 1` raises."""

    __iadd__, __isub__ = np.ndarray.__add__, np.ndarray.__sub__  # type: ignore[assignment]
    __imul__, __itruediv__ = np.ndarray.__mul__, np.ndarray.__truediv__  # type: ignore[assignment]

    @classmethod
    def of(cls, values: Any) -> np.ndarray:
        array = np.array(values).view(cls)
        array.flags.writeable = False
        return array

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __setitem__(self, key: Any, value: Any) -> None:
        if not self.flags.writeable:
            raise InputError("This array is a copy, so the agent would ignore a change. Assign a whole new one.")
        super().__setitem__(key, value)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


class SmartAgent(ContinuousSpaceAgent):
    """An agent with a genome. A model's own class checks its start, calls this, and then places itself."""

    AXES: ClassVar[tuple[str, ...]] = ("x", "y")
    model: Any

    def __init_subclass__(cls, **options: Any) -> None:
        """A class attribute would hide the view of that name, so the agent would show one value and use another."""
        super().__init_subclass__(**options)
        bases = (base for base in cls.__mro__[1:] if issubclass(base, SmartAgent))
        for name in (name for base in bases for name, value in vars(base).items() if isinstance(value, property)):
            if not isinstance(getattr(cls, name), property):
                raise InputError(
                    f"{cls.__name__} defines `{name}`, which every agent already has. Use another name or, to give it "
                    f"a value, write self.{name} = ... in __init__, after super().__init__(...)."
                )

    def __init__(self, model: "SmartModel", genome: Any, rows: int) -> None:
        self._genome = model.default_genome() if genome is None else _one_genome(model, genome)
        self._state = np.zeros(rows, np.float32)
        self._alive = True
        super().__init__(model.space, model)

    def __repr__(self) -> str:
        place = ", ".join(f"{value:.4g}" for value in self.position)
        return f"<{type(self).__name__} {self.unique_id} at ({place}){'' if self._alive else ', removed'}>"

    def remove(self) -> None:
        """Leave the model. Its attributes keep their last values."""
        if self._alive:
            self._alive = False
            super().remove()

    @property
    def alive(self) -> bool:
        """Whether it is still in the model. Setting it to False removes it."""
        return self._alive

    @alive.setter
    def alive(self, value: bool) -> None:
        if not value:
            self.remove()
        elif not self._alive:
            raise InputError("An agent that has been removed cannot come back. Make a new one.")

    @property
    def genome(self) -> np.ndarray:
        """Its genes, as float32."""
        return Snapshot.of(self._genome)

    @genome.setter
    def genome(self, value: Any) -> None:
        self._genome = _one_genome(self.model, value)
        self._load()

    @property
    def position(self) -> np.ndarray:
        """Its coordinates. Assign a whole new position, or add to it."""
        return Snapshot.of([getattr(self, axis) for axis in self.AXES])

    @position.setter
    def position(self, value: Any) -> None:
        if np.shape(value) != (len(self.AXES),):
            raise InputError(f"position = {value!r:.60}: it should be {' and '.join(self.AXES)}.")
        self._place(**dict(zip(self.AXES, value, strict=True)))

    @property
    def pos(self) -> np.ndarray:
        """Mesa's older name for `position`."""
        return self.position

    @pos.setter
    def pos(self, value: Any) -> None:
        if value is not None:  # which Mesa writes to every new agent
            self.position = value

    def _load(self) -> None:
        """Put `_genome` in the brain's rows."""
        raise NotImplementedError

    def _place(self, **changes: float) -> None:
        """Change some of its coordinates, or its heading."""
        raise NotImplementedError

    def _show(self, *position: float) -> None:
        """Tell the space. The stages keep an agent in bounds, so this skips Mesa's slow check."""
        if self._alive:
            _row_in_space(self)[:] = position


def finite_number(name: str, value: Any, least: float = -1e30, most: float = 1e30) -> float:
    """`value`, if it can be written to an agent."""
    value = value[()] if isinstance(value, np.ndarray) else value  # np.where gives an array of no dimensions
    if not isinstance(value, int | float | np.number) or not least <= value <= most:
        limits = f", from {least:g} to {most:g}" if most < 1e30 else ", 0 or more" * (least == 0)
        raise InputError(f"{name} = {value!r:.60}: it should be a finite number{limits}.")
    return float(value)


def _one_genome(model: "SmartModel", genome: Any) -> np.ndarray:
    genomes = checked_genomes(model.brain, genome)
    if len(genomes) != 1:
        raise InputError(f"An agent has one genome, and this is {len(genomes)}.")
    return genomes[0].copy()
