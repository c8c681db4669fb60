"""`sspp.play`: a life as an animation that a notebook shows."""

from base64 import b64encode
from copy import deepcopy
from dataclasses import dataclass
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import mesa
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.files import replacing
from sspp_mesa.models.mesa_base.model import SmartModel
from sspp_mesa.numerics.arrays import whole_number
from sspp_mesa.plots.animations import gif_bytes
from sspp_mesa.reports.models import replay_of
from sspp_mesa.reports.output import FileOutput
from sspp_mesa.reports.replay import champion_life
from sspp_mesa.runs.genomes import as_run


@dataclass(frozen=True, eq=False)
class Playback:
    """An animation. Jupyter shows it as a cell's last value."""

    title: str
    frame: pd.DataFrame  # the record that it shows
    gif: bytes

    def __repr__(self) -> str:
        steps = self.frame.index.get_level_values("Step").max()
        return f"<Playback of {self.title!r}: {steps:,} steps. A notebook shows it, and .save('life.gif') writes it.>"

    def _repr_html_(self) -> str:
        return f'<img alt="{escape(self.title)}" src="data:image/gif;base64,{b64encode(self.gif).decode()}">'

    def save(self, out: str | PathLike[str], overwrite: bool = False) -> Path:
        """Write it as a GIF. A file at `out` that is not an earlier replay is refused, unless `overwrite`."""
        if (out := Path(out)).suffix.lower() != ".gif":
            raise InputError(f"An animation is saved as a GIF, so end the name {out} in .gif.")
        with FileOutput(out, "replay", overwrite).writing() as path, replacing(path) as file:
            file.write(self.gif)
        return out


def play(
    source: Any,
    trial: int = 0,
    generation: int | None = None,
    seed: int | None = None,
    steps: int | None = None,
    experiment: Any = None,
    agents: int | None = None,
) -> Playback:
    """Animate a champion's life, or what a Mesa model has recorded. The result shows in a notebook, and has `.save`.

    `source` is a Mesa model, or anything that `replay` takes, with the same choices. A model that has not been
    stepped is run on a copy, and so stays as it is. `steps` cuts the animation short.
    """
    if isinstance(source, mesa.Model):
        if (trial, generation, seed, experiment, agents) != (0, None, None, None, None):
            raise InputError("A model has its own agents and starts, so it takes only `steps`. Leave the rest out.")
        frame = _record_of(source, None if steps is None else whole_number("steps", steps, 1))
        experiment, title = source.experiment, source.experiment.name
    else:
        run = as_run(source, experiment)
        experiment, (frame, title) = run.experiment, champion_life(run, trial, generation, seed, steps, agents)
    return Playback(title, frame, gif_bytes(replay_of(experiment).animation(experiment, frame, title)))


def _record_of(model: Any, steps: int | None) -> pd.DataFrame:
    if not isinstance(model, SmartModel):
        raise InputError(f"{type(model).__name__} is not one of this package's models, nor a subclass of one.")
    if not model.steps:
        model = _run_on_a_copy(model, steps or model.experiment.max_steps)
    frame = model.datacollector.get_agent_vars_dataframe() if model.datacollector.agent_reporters else pd.DataFrame()
    if missing := [name for name in replay_of(model.experiment).COLUMNS if name not in frame]:
        raise InputError(f"The model's DataCollector does not record {', '.join(missing)}, which an animation needs.")
    frame = frame if steps is None else frame[frame.index.get_level_values("Step") <= steps]
    if frame.empty:
        raise InputError("The model has recorded no agent, so there is nothing to play.")
    return frame


def _run_on_a_copy(model: SmartModel, steps: int) -> SmartModel:
    try:
        model = deepcopy(model)
    except TypeError as error:  # a subclass holds an open file, or the like
        raise InputError(f"The model cannot be copied ({error}). Step it yourself, and then play it.") from None
    for _ in range(steps):
        if model.running:
            model.step()
    return model
