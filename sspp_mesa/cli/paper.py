"""`sspp paper`."""

from pathlib import Path

import click

from sspp_mesa.cli import options
from sspp_mesa.cli.progress import show_progress
from sspp_mesa.errors import InputError


@click.command("paper")
@click.option(
    "--trials",
    type=int,
    help="Trials of each preset. Raising it extends the runs.  [default: 60; fish: 10; groups: 20]",
)
@click.option("--quick", is_flag=True, help="A small version, in about two minutes.")
@click.option("--shipped", is_flag=True, help="Evolve nothing: redraw from the champions that come with the package.")
@click.option("--fish", is_flag=True, help="The 1996 paper on schooling instead.")
@click.option("--groups", is_flag=True, help="Our own study instead: schools that evolve under a hunter.")
@options.workers
@options.scheduler
@options.backend
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="[default: runs/paper, with -fish, -groups, -quick or -shipped added]",
)
@options.overwrite
def command(
    trials: int | None, workers: int | None, scheduler: str | None, backend: str, out: Path | None, **flags: bool
) -> None:
    """Reproduce the 2023 paper: its runs, figures and claims.

    With no options this is the paper's full size, which takes hours, or minutes with --backend cuda.
    The same command again resumes.
    """
    others = [name for name in ("fish", "groups") if flags[name]]
    out = out or Path("runs", "-".join(["paper", *others, *(name for name in ("quick", "shipped") if flags[name])]))
    if flags["shipped"] and (trials is not None or flags["quick"] or others):
        raise InputError(
            "--shipped redraws our own runs of the 2023 paper. Leave out --trials, --quick, --fish and --groups."
        )
    if len(others) > 1:
        raise InputError("--fish and --groups are two studies. Run one at a time.")
    if others and backend != "cpu":
        raise InputError(f"--backend {backend} covers the wall model only. Leave it out with --{others[0]}.")
    if others:
        from sspp_mesa.papers.groups import study as groups
        from sspp_mesa.papers.zaera1996 import study as fish

        reproduce = groups.reproduce if flags["groups"] else fish.reproduce
        with show_progress() as progress:
            page = reproduce(out, trials, flags["quick"], workers, scheduler, progress, print, flags["overwrite"])
    else:
        from sspp_mesa.papers.lecheval2023 import study

        if flags["shipped"]:
            click.echo("Drawing the figures and judging the claims, which takes up to a minute.")
            page = study.redraw(out, flags["overwrite"], workers)
        else:
            with show_progress() as progress:
                how = workers, scheduler, progress, print, backend, flags["overwrite"]
                page = study.reproduce(out, trials, flags["quick"], *how)
    click.echo(f"Wrote {page}, with each figure and table beside it.")
