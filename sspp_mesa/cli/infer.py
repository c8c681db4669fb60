"""`sspp infer`."""

from pathlib import Path
from typing import Any

import click

from sspp_mesa.cli import options
from sspp_mesa.cli.tracks import reading_options, sources_of

_SHOWN = ["candidate", "gain_nats", "se_nats", "distance", "gap_closed"]
_MOST_LISTED = 30


@click.command("infer")
@click.argument("files", metavar="FILE...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--sheet",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.csv",
    help="Explain the recordings that this lists, and each treatment.",
)
@reading_options
@click.option(
    "--turn-cost",
    "turn_costs",
    type=float,
    multiple=True,
    help="A turning cost to try for the evolved explorers; may be repeated.  [default: 0, 0.1 and 0.33]",
)
@click.option("--population", type=int, help="Explorers in each generation.  [default: 64]")
@click.option("--generations", type=int, help="Generations of explorers.  [default: 40]")
@click.option("--trials", type=int, help="Evolutions of explorers at each cost.  [default: 1]")
@click.option("--seed", type=int, help="Fixes every random draw.  [default: 0]")
@options.workers
def command(files: tuple[Path, ...], sheet: Path | None, out: Path | None, overwrite: bool, **given: Any) -> None:
    """Ask what explains real animals' turns, and write their goal and their twin.

    Fits a ladder of models: no wall sense, equation 2.1, surviving, a goal, and a twin, which is a smart particle.
    Each is judged on the half of the path that it did not see. It takes some seconds an animal.
    """
    sources, inputs = sources_of(files, sheet, given["encoding"])
    from sspp_mesa.animals.inference.answer import infer_goal
    from sspp_mesa.animals.inference.report import FILES, write_report
    from sspp_mesa.animals.inference.words import conclusion
    from sspp_mesa.animals.measure import describe_arenas
    from sspp_mesa.animals.report import output_for
    from sspp_mesa.animals.words import arena_notes, reading_notes

    output = output_for("infer", FILES, inputs, out, overwrite)
    click.echo("Fitting. The first use in each shape of arena also compiles, for about 15 seconds.")

    def progress(done: int, total: int) -> None:
        if total > 1:
            click.echo(f"Fitted {done} of {total}.")

    result = infer_goal(sources, progress=progress, **{name: v for name, v in given.items() if v not in (None, ())})
    with output.writing() as folder:
        page = write_report(result, folder)
    for line in (
        *reading_notes(result.recordings),
        *arena_notes(describe_arenas(result.recordings.scenes)),
        *result.notes,
    ):
        click.echo(line)
    if len(result.subjects) > 1:
        listed = result.summaries.filter(regex="^subject|^steps|^verdict|_distance$").head(_MOST_LISTED)
        click.echo(f"\n{listed.to_string(index=False, float_format='%.3f')}")
    table = result.ladders[0].table[_SHOWN].to_string(index=False, float_format="%.3f", na_rep="–")
    click.echo(f"\nFor {result.subjects[0].name}:\n{table}\n")
    click.echo("\n".join(conclusion(result.ladders[0])))
    click.echo(f"Report: {output.folder / page.name}")
    goal = options.quoted(output.folder / "goal.toml")
    click.echo(f"Next: load twin.json on the explorer's Watch page, or: sspp evolve {goal}")
