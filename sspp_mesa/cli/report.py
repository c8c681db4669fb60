"""`sspp report`."""

from pathlib import Path
from typing import Any

import click

from sspp_mesa.cli import options


@click.command("report")
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.experiment
@options.code
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="[default: RUN/report; for several runs, the first's RUN/comparison]",
)
@options.overwrite
def command(runs: tuple[Path, ...], out: Path | None, overwrite: bool, experiment: Any) -> None:
    """Write figures, tables and report.html on one run, or several side by side.

    A run may still be in progress. RUN may also be a genome file, FILE.json or FILE.npy, whose report goes in
    FILE-report.
    """
    from sspp_mesa.reports.report import report

    click.echo(f"Wrote {report(runs, out, overwrite, experiment)}, with each figure and table beside it.")
