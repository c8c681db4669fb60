"""`sspp tracks`, and the options for reading tracks that it shares with `sspp infer`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from sspp_mesa.cli import options

_READING = (
    click.option(
        "--arena",
        default="auto",
        metavar="SHAPE",
        help="circle, rectangle or polygon to fit one; or circle:CX,CY,R, rectangle:X0,Y0,X1,Y1 or "
        "polygon:X1,Y1,X2,Y2,... in the file's units.  [default: fit a circle or a rectangle]",
    ),
    click.option(
        "--step",
        default="0.1",
        show_default=True,
        metavar="SHARE|kicks",
        help="Step length, as a share of the arena's radius or half-width.",
    ),
    click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="[default: runs/<command>-<file>]"),
    options.overwrite,
    click.option("--y-down/--y-up", default=None, help="Which way y points.  [default: down, but up for EthoVision]"),
    click.option("--clean/--no-clean", default=True, help="Drop low likelihoods and wild jumps.  [default: clean]"),
    click.option("--min-likelihood", type=float, help="The least that is kept.  [default: 0.6; 0 for SLEAP's scores]"),
    click.option("--max-jump", type=float, help="The longest move a frame, in the file's units.  [default: by data]"),
    click.option("--keypoint", metavar="NAME", help="The body part to follow.  [default: the most central]"),
    *(
        click.option(f"--{role}", metavar="COLUMN", help=f"The name or number of the {role} column.")
        for role in ("x", "y", "frame", "time", "individual")
    ),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where it is ambiguous."),
    click.option("--encoding", metavar="NAME", help="Of text that is not Unicode, such as cp1252."),
)


def reading_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_READING):
        function = option(function)
    return function


def _write_sample(path: Path, overwrite: bool) -> None:
    from sspp_mesa.animals.sample import write_sample_tracks

    write_sample_tracks(path, overwrite)
    click.echo(f"Wrote three simulated fish. Next: sspp tracks {options.quoted(path)}")


@click.command("tracks")
@click.argument("files", metavar="FILE...", nargs=-1, type=click.Path(path_type=Path))
@reading_options
@click.option(
    "--write-sample",
    "sample",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.csv",
    help="Write a simulated recording to try, and stop.",
)
@click.option("--body-length", type=float, help="In the file's units, to compare neighbour distance with schools'.")
@click.option("--full", is_flag=True, help="Detail every animal above 50, and write steps.csv above 50,000 rows.")
def command(
    files: tuple[Path, ...], out: Path | None, overwrite: bool, sample: Path | None, full: bool, **reading: Any
) -> None:
    """Measure real animals as evolved agents are measured.

    Reads any table with x and y columns, and the files of DeepLabCut, SLEAP, idTracker, idtracker.ai, TRex,
    FastTrack, ToxTrac, AnimalTA and EthoVision.
    """
    if sample is not None:
        return _write_sample(sample, overwrite)
    if not files:
        raise click.UsageError("Give one or more FILEs, or --write-sample FILE.csv for one to try.")
    from sspp_mesa.animals.measure import measure_tracks
    from sspp_mesa.animals.report import FILES, output_for, write_report
    from sspp_mesa.animals.words import arena_doubts, headline, reading_notes

    output = output_for("tracks", FILES, files, out, overwrite)
    result = measure_tracks(files, full=full, **reading)
    with output.writing() as folder:
        page = write_report(result, folder, full)
    arenas = [f"{row.recording}: arena {row.arena} ({row.source})." for row in result.arenas.head(12).itertuples()]
    for line in (*reading_notes(result.recordings), *arenas, *arena_doubts(result.arenas), headline(result)):
        click.echo(line)
    click.echo(f"Report: {output.folder / page.name}")
