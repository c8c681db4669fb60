"""`sspp replay`: a champion's life as a table, a picture or an animation."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.numerics.arrays import whole_number
from sspp_mesa.plots.files import save_figure, write_csv
from sspp_mesa.reports.models import replay_of, with_agents
from sspp_mesa.reports.output import FileOutput
from sspp_mesa.runs.genomes import as_run
from sspp_mesa.runs.run import Run

SUFFIXES = (".csv", ".png", ".pdf", ".gif")


def replay(
    run: Run | str | PathLike[str] | np.ndarray,
    out: str | PathLike[str],
    trial: int = 0,
    generation: int | None = None,
    seed: int | None = None,
    steps: int | None = None,
    overwrite: bool = False,
    experiment: Any = None,
    agents: int | None = None,
) -> pd.DataFrame:
    """Write one life of a champion to `out`, as its suffix says, and return the DataCollector's frame.

    The champion is the trial's own, or that of a `generation`. `seed` draws a random start, where a wall agent
    otherwise starts from the centre. `steps` is how long it lasts, unless it dies. Where agents live together, they
    are all the champion's clones, and `agents` is how many. A file at `out` that is not an earlier replay is refused,
    unless `overwrite`. `run` may also be a genome file, or an array with its `experiment`; `trial` then says which
    genome.
    """
    out = Path(out)
    if (kind := out.suffix.lower()) not in SUFFIXES:
        raise InputError(f"Cannot tell what to write to {out}. End its name in one of {', '.join(SUFFIXES)}.")
    output = FileOutput(out, "replay", overwrite)
    run = as_run(run, experiment)
    model = replay_of(run.experiment)
    frame, title = champion_life(run, trial, generation, seed, steps, agents)
    with output.writing() as path:
        if kind == ".csv":
            write_csv(frame.reset_index(), path, digits=None)
        elif kind == ".gif":
            from sspp_mesa.plots.animations import write_gif  # here, so that a table does not wait for Matplotlib

            write_gif(model.animation(run.experiment, frame, title), path)
        else:
            save_figure(model.picture(run.experiment, frame, title), path)
    return frame


def champion_life(
    run: Run, trial: int, generation: int | None, seed: int | None, steps: int | None, agents: int | None
) -> tuple[pd.DataFrame, str]:
    """The life that `replay` describes, and a title for it."""
    for name, value, least in (("seed", seed, 0), ("steps", steps, 1)):
        if value is not None:
            whole_number(name, value, least)
    champions, title = run.champions(trial), run.title(trial)
    if generation is None:
        genome = run.champion(trial)
    elif not run.evolved:
        raise InputError("Genomes from elsewhere have no generations. Leave generation out.")
    elif isinstance(generation, int | np.integer) and 0 <= generation < len(champions):
        genome, title = champions[generation], f"{title}, generation {generation}"
    else:
        raise InputError(f"Trial {trial} has no generation {generation}. Choose from 0 to {len(champions) - 1}.")
    return replay_of(run.experiment).life(with_agents(run.experiment, agents), genome, seed, steps), title
