"""`sspp replay`."""

from pathlib import Path
from typing import Any

import click

from sspp_mesa.cli import options


@click.command("replay")
@click.argument("run", type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Ending in .csv, .png, .pdf or .gif.",
)
@click.option("--trial", default=0, show_default=True, help="Whose champion, counting from 0.")
@click.option("--generation", type=int, help="Take this generation's champion, counting from 0, and not the trial's.")
@click.option("--seed", type=int, help="Draw a random start. Without it, a wall agent starts from the centre.")
@click.option("--steps", type=int, help="Stop after this many steps.")
@click.option("--agents", type=int, help="For groups and fish: how many of the champion's clones play together.")
@options.experiment
@options.code
@options.overwrite
def command(run: Path, out: Path, **choices: Any) -> None:
    """Write a champion's life as a table, a picture or an animation.

    RUN may also be a genome file, FILE.json or FILE.npy. A group run's champion is its population's mean genome.
    """
    from sspp_mesa.reports.replay import replay

    frame = replay(run, out, **choices)
    click.echo(f"Wrote {out}: {frame.index.get_level_values('Step').max():,.0f} step(s).")
