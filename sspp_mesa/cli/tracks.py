"""`sspp tracks`, and the options for reading tracks that it shares with `sspp infer`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from sspp_mesa.cli import options

_READING = (
    click.option(
        "--arena",
        default="auto",
        metavar="SHAPE",
        help="circle, rectangle, ellipse, ring or polygon to fit one; or circle:CX,CY,R, rectangle:X0,Y0,X1,Y1, "
        "ellipse:CX,CY,A,B, ring:CX,CY,INNER,OUTER or polygon:X1,Y1,X2,Y2,... in the file's units.  [default: fit one]",
    ),
    click.option(
        "--step",
        default="0.1",
        show_default=True,
        metavar="SHARE|kicks",
        help="Step length, as a share of the arena's radius or half-width. sspp tracks also takes one such as 0.5cm.",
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
    click.option("--encoding", metavar="NAME", help="Of text that is not UTF-8, such as cp1252 or utf-16."),
    click.option("--together", is_flag=True, help="The files are the animals of one video, a file each."),
    click.option("--fill-gaps", default=0, metavar="FRAMES", help="Bridge gaps up to this long with straight lines."),
    click.option("--smooth", default=1, metavar="POSITIONS", help="Average the path over this odd number."),
    click.option("--fps", type=float, help="Frames a second.  [default: from the file's times]"),
    click.option("--time-unit", type=click.Choice(["s", "ms", "min", "h"]), help="Of a time column that names none."),
    click.option("--start", type=float, metavar="SECONDS", help="Leave out what comes before."),
    click.option("--end", type=float, metavar="SECONDS", help="Leave out what comes from then on."),
)


def reading_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_READING):
        function = option(function)
    return function


def sources_of(files: tuple[Path, ...], sheet: Path | None, encoding: str | None) -> tuple[Sequence[Any], list[Path]]:
    """The files or the sheet's rows, whichever were given, and every file that will be read."""
    if bool(files) == bool(sheet):
        raise click.UsageError("Give either FILEs or --sheet. For a file to try: sspp tracks --write-sample FILE.csv")
    if folders := [file for file in files if file.is_dir()]:
        raise click.UsageError(
            f"{folders[0]} is a folder. To list its files, add it to: sspp tracks --write-sheet recordings.csv"
        )
    if sheet is None:
        return files, list(files)
    from sspp_mesa.tracks.sheet import read_sheet

    rows = read_sheet(sheet, encoding)
    return rows, [sheet, *(Path(str(row.file)) for row in rows)]


def _write_sample(path: Path, overwrite: bool) -> None:
    from sspp_mesa.animals.sample import write_sample_tracks

    write_sample_tracks(path, overwrite)
    click.echo(f"Wrote three simulated fish. Next: sspp tracks {options.quoted(path)}")


def _write_sample_study(folder: Path, overwrite: bool) -> None:
    from sspp_mesa.animals.sample_study import write_sample_study

    sheet = write_sample_study(folder, overwrite)
    click.echo(f"Wrote a simulated study. Next: sspp tracks --sheet {options.quoted(sheet)}")


def _write_sheet(path: Path, sources: tuple[Path, ...], overwrite: bool, given: dict[str, Any]) -> None:
    from sspp_mesa.plots.files import write_csv
    from sspp_mesa.reports.output import FileOutput
    from sspp_mesa.tracks.formats.columns import Choices
    from sspp_mesa.tracks.sheet import draft_sheet

    output = FileOutput(path, "sheet", overwrite)
    columns = {name: given[name] for name in vars(Choices())}
    table, skipped = draft_sheet(list(sources or [path.parent]), path, **columns)
    guessed = ", ".join(filter(None, table["treatment"].unique()))
    table = table.assign(**{name: given[name] for name in table if given.get(name) not in (None, "auto")})
    with output.writing() as draft:
        write_csv(table, draft)
    for line in skipped:
        click.echo(line)
    click.echo(f"Wrote {len(table):,} recordings." + (f" Treatments, from their names: {guessed}." if guessed else ""))
    click.echo(f"Check it and fill it in. Next: sspp tracks --sheet {options.quoted(path)}")


@click.command("tracks")
@click.argument("files", metavar="FILE...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--sheet",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.csv",
    help="Measure the recordings that this lists, and compare their treatments.",
)
@click.option(
    "--write-sheet",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.csv",
    help="Write a first sheet for the folders or files given, and stop.",
)
@reading_options
@click.option("--arena-cm", type=float, help="The arena's diameter or shorter side, for measures in cm.")
@click.option("--bin", "bin_width", type=float, metavar="SECONDS", help="Of each time bin.  [default: about ten bins]")
@click.option("--still", type=float, metavar="SPEED", help="Slower is still, in cm/s.  [default: 0.02 R a second]")
@click.option(
    "--write-sample",
    "sample",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.csv",
    help="Write a simulated recording to try, and stop.",
)
@click.option(
    "--write-sample-study",
    "sample_study",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a simulated study and its sheet to try, and stop.",
)
@click.option("--body-length", type=float, help="In the file's units, to compare neighbour distance with schools'.")
@click.option("--full", is_flag=True, help="Detail every animal above 50, and write steps.csv above 50,000 rows.")
def command(
    files: tuple[Path, ...],
    sheet: Path | None,
    write_sheet: Path | None,
    out: Path | None,
    overwrite: bool,
    sample: Path | None,
    sample_study: Path | None,
    full: bool,
    **reading: Any,
) -> None:
    """Measure real animals as evolved agents are measured, and compare treatments.

    Reads any table with x and y columns, and the files of DeepLabCut, SLEAP, idTracker, idtracker.ai, TRex,
    FastTrack, ToxTrac, AnimalTA and EthoVision.
    """
    if sample is not None:
        return _write_sample(sample, overwrite)
    if sample_study is not None:
        return _write_sample_study(sample_study, overwrite)
    if write_sheet is not None:
        return _write_sheet(write_sheet, files, overwrite, reading)
    sources, inputs = sources_of(files, sheet, reading["encoding"])
    from sspp_mesa.animals.report import output_for
    from sspp_mesa.animals.study import measure_study
    from sspp_mesa.animals.study_report import FILES, findings, write_study
    from sspp_mesa.animals.words import arena_notes, headline, neighbour_findings, reading_notes

    output = output_for("tracks", FILES, inputs, out, overwrite)
    study = measure_study(sources, full=full, **reading)
    result = study.measurement
    with output.writing() as folder:
        page = write_study(study, folder, full)
    for line in (*reading_notes(result.recordings), *arena_notes(result.arenas), headline(result)):
        click.echo(line)
    for line in (*neighbour_findings(study.neighbours), *study.notes, *findings(study)):
        click.echo(line)
    click.echo(f"Report: {output.folder / page.name}")
