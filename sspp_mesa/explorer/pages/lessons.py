"""Lessons: one TOML file each, in the `lessons` folder, taken in the order of their names."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from markdown import markdown
from pydantic import AfterValidator, BaseModel, ConfigDict

from sspp_mesa.explorer.pages import watch
from sspp_mesa.explorer.visitor import Visitor, call

FOLDER = Path(__file__).parent.parent / "lessons"

Prose = Annotated[str, AfterValidator(markdown)]


class Step(BaseModel):
    """A set-up, a prediction, and the run that tests it."""

    model_config = ConfigDict(extra="forbid")

    page: str
    setup: dict[str, Any] = {}  # the page's state, as in its link
    text: Prose
    question: str
    choices: list[str]
    answer: int  # counting from 0
    run: dict[str, Any] = {}  # laid over `setup` once the student has predicted
    explanation: Prose


class Lesson(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    title: str
    summary: str
    minutes: int
    picture: str = ""  # SVG elements for its tile, 240 × 96, styled in pages.css
    steps: list[Step]


@cache
def read_lessons() -> list[Lesson]:
    """Every lesson. Its name is its file's, less the number in front."""
    return [
        Lesson(name=path.stem.partition("-")[2], **tomllib.loads(path.read_text(encoding="utf-8")))
        for path in sorted(FOLDER.glob("*.toml"))
    ]


@call
def catalogue(visitor: Visitor) -> list[dict[str, Any]]:
    return [lesson.model_dump() for lesson in read_lessons()]


def warm_up() -> None:
    """Compile the worlds that lessons show, so that a class never waits for one."""
    for lesson in read_lessons():
        for step in lesson.steps:
            if step.page == "watch" and "settings" in step.run:
                watch.warm_up(**step.run["settings"])
