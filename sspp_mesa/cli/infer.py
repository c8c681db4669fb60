"""`sspp infer`."""

from pathlib import Path
from typing import Any

import click

from sspp_mesa.cli import options
from sspp_mesa.cli.progress import show_progress
from sspp_mesa.cli.tracks import reading_options


@click.command("infer")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@reading_options
@click.option(
    "--turn-cost",
    "turn_costs",
    type=float,
    multiple=True,
    help="A turning cost to try with explore; may be repeated.  [default: 0, 0.1 and 0.33]",
)
@click.option("--population", type=int, help="Agents in each generation.  [default: 400]")
@click.option("--generations", type=int, help="Generations in each trial.  [default: 60]")
@click.option("--trials", type=int, help="Evolutions of each goal.  [default: 40]")
@click.option("--seed", type=int, help="Fixes every random draw.  [default: 0]")
@click.option(
    "--library",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where evolved candidates are kept, for any animal in a like arena.  "
    "[default: candidates/ in --out, or runs/candidates]",
)
@options.workers
def command(files: tuple[Path, ...], out: Path | None, overwrite: bool, library: Path | None, **given: Any) -> None:
    """Ask which goal explains real animals. The same command again resumes.

    Evolves agents that survive, or explore at several turning costs, in the animals' own arena shape and step
    ratio. Ranks them, and a random walk, by how closely their movement matches. The first animal takes a minute
    or two; a repeat, or another in a like arena, takes seconds.
    """
    from sspp_mesa.animals.inference.ranking import infer_goal
    from sspp_mesa.animals.inference.report import FILES, conclusion, write_report
    from sspp_mesa.animals.measure import describe_arenas
    from sspp_mesa.animals.report import output_for
    from sspp_mesa.animals.words import arena_doubts, reading_notes
    from sspp_mesa.runs.storing import RUNS

    output = output_for("infer", FILES, files, out, overwrite)
    given = {name: value for name, value in given.items() if value not in (None, ())}
    with show_progress() as show:

        def progress(now: Any) -> None:
            show(now)
            if now.done == now.total:
                print("Simulating the candidates' tracks, to compare with the animals'.", flush=True)

        result = infer_goal(files, library=library or (out or RUNS) / "candidates", progress=progress, **given)
    with output.writing() as folder:
        page = write_report(result, folder)
    for line in (*reading_notes(result.recordings), *arena_doubts(describe_arenas(result.recordings.scenes))):
        click.echo(line)
    click.echo(result.ranking.to_string(index=False, float_format="%.3f"))
    click.echo(f"{conclusion(result)}\nReport: {output.folder / page.name}")
