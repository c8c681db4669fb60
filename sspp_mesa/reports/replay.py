"""`sspp replay`: a champion's life as a table, a picture or an animation."""

from os import PathLike
from pathlib import Path

import pandas as pd

from sspp_mesa.errors import InputError
from sspp_mesa.numerics.arrays import whole_number
from sspp_mesa.plots.files import save_figure, write_csv
from sspp_mesa.reports.models import replay_of
from sspp_mesa.reports.output import FileOutput
from sspp_mesa.runs.run import Run
from sspp_mesa.runs.storing import open_run

SUFFIXES = (".csv", ".png", ".pdf", ".gif")


def replay(
    run: Run | str | PathLike[str],
    out: str | PathLike[str],
    trial: int = 0,
    generation: int | None = None,
    seed: int | None = None,
    steps: int | None = None,
    overwrite: bool = False,
) -> pd.DataFrame:
    """Write one life of a champion to `out`, as its suffix says, and return the DataCollector's frame.

    The champion is the trial's own, or that of a `generation`. `seed` draws a random start, where a wall agent
    otherwise starts from the centre. `steps` cuts the life short. A file at `out` that is not an earlier replay is
    refused, unless `overwrite`.
    """
    out = Path(out)
    if (kind := out.suffix.lower()) not in SUFFIXES:
        raise InputError(f"Cannot tell what to write to {out}. End its name in one of {', '.join(SUFFIXES)}.")
    for name, value, least in (("seed", seed, 0), ("steps", steps, 1)):
        if value is not None:
            whole_number(name, value, least)
    output = FileOutput(out, "replay", overwrite)
    run = run if isinstance(run, Run) else open_run(run)
    champions, title = run.champions(trial), f"{run.experiment.name}, trial {trial}"
    if generation is None:
        genome = run.champion(trial)
    elif 0 <= generation < len(champions):
        genome, title = champions[generation], f"{title}, generation {generation}"
    else:
        raise InputError(f"Trial {trial} has no generation {generation}. Choose from 0 to {len(champions) - 1}.")
    model = replay_of(run.experiment)
    frame = model.life(run.experiment, genome, seed, steps)
    with output.writing() as path:
        if kind == ".csv":
            write_csv(frame.reset_index(), path, digits=None)
        elif kind == ".gif":
            from sspp_mesa.plots.animations import write_gif  # here, so that a table does not wait for Matplotlib

            write_gif(model.animation(run.experiment, frame, title), path)
        else:
            save_figure(model.picture(run.experiment, frame, title), path)
    return frame
