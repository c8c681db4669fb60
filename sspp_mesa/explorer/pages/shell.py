"""Calls that belong to no one page."""

from typing import Annotated

from pydantic import Field, NonNegativeInt

from sspp_mesa.explorer import library
from sspp_mesa.explorer.visitor import Visitor, call

PAGE_OF = {"wall": "watch", "school": "fish", "group": "groups"}  # where each model's runs are shown
FileName = Annotated[str, Field(max_length=300)]


@call
def opening(visitor: Visitor) -> dict[str, str] | None:
    """The run given to `sspp explore`, if any, and the page that shows it."""
    if (featured := library.featured()) is None:
        return None
    name, model = featured
    return {"page": PAGE_OF.get(model, "watch"), "run": name}


@call
def expect(visitor: Visitor, files: list[tuple[FileName, NonNegativeInt]]) -> None:
    """The name and size of each file that is about to be sent."""
    visitor.uploads.expect(files)


@call
def upload(visitor: Visitor, name: FileName, offset: int, data: bytes) -> None:
    """One piece of a file."""
    visitor.uploads.receive(name, offset, data)
