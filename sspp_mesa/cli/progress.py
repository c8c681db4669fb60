"""Showing how evolution is going: a bar on a terminal, plain lines elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from sspp_mesa.runs.evolve import Progress

_LINE_EVERY = 2.0  # seconds


@contextmanager
def show_progress() -> Iterator[Callable[["Progress"], None]]:
    """A `progress` callback for `evolve` and its kin."""
    describe = _Describer()
    if not sys.stdout.isatty():
        shown = -_LINE_EVERY

        def print_line(progress: "Progress") -> None:
            nonlocal shown
            text = describe(progress)
            if progress.state.champion is not None or time.monotonic() - shown >= _LINE_EVERY:
                shown = time.monotonic()
                click.echo(text)

        yield print_line
        return
    from rich import progress as rich

    text_column = rich.TextColumn("{task.description}", markup=False)
    with rich.Progress(rich.BarColumn(16), rich.TaskProgressColumn(), text_column, refresh_per_second=5) as bar:
        task = bar.add_task("compiling, and drawing the first generation", total=None)
        yield lambda now: bar.update(task, description=describe(now), completed=now.done, total=now.total)
        bar.update(task, visible=describe.first is not None)


class _Describer:
    def __init__(self) -> None:
        self.first: tuple[float, int] | None = None  # the pace is taken from here, so compiling does not count

    def __call__(self, progress: "Progress") -> str:
        from sspp_mesa.runs.words import words_for

        experiment, state = progress.experiment, progress.state
        self.first = began, done_then = self.first or (time.monotonic(), progress.done)
        trial = f"trial {state.trial + 1}/{experiment.trials}, " if experiment.trials > 1 else ""
        column = words_for(experiment).progress
        score = f"{column} {state.history[column][-1]:.5g}"
        text = f"{experiment.name}: {trial}generation {state.generations}/{experiment.generations}, {score}"
        if done_then < progress.done < progress.total:
            left = (time.monotonic() - began) / (progress.done - done_then) * (progress.total - progress.done)
            text += f", {timedelta(seconds=round(left))} left"
        return text
