"""`sspp sweep`."""

from pathlib import Path
from typing import Any

import click

from sspp_mesa.cli import options
from sspp_mesa.cli.progress import show_progress


@click.command("sweep")
@click.argument("file", metavar="FILE.toml", type=click.Path(path_type=Path))
@options.settings
@options.code
@options.workers
@options.scheduler
@options.backend
@click.option("--report-only", is_flag=True, help="Evolve nothing, and report on the trials done so far.")
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="[default: runs/<file>-sweep]")
@options.overwrite
def command(
    file: Path,
    settings: dict[str, Any],
    workers: int | None,
    scheduler: str | None,
    backend: str,
    report_only: bool,
    out: Path | None,
    overwrite: bool,
) -> None:
    """Evolve every combination of some settings. The same command again resumes.

    FILE.toml is an experiment file that ends with a [sweep] table, with lines such as hidden = [1, 2, 3].
    The exit status is 1 if any trial failed.
    """
    from sspp_mesa.reports.sweeps.sweep import sweep, sweep_folder

    out = out or sweep_folder(file)
    with show_progress() as progress:
        table = sweep(file, out, settings, workers, scheduler, progress, not report_only, backend, overwrite)
    failed = table[table["status"] == "failed"]
    for error, count in failed["error"].value_counts().head(5).items():
        click.echo(f"{count} trial(s) failed: {error}", err=True)
    click.echo(
        f"{(table['status'] == 'finished').sum()} of {len(table)} trials are done. The table is {out / 'results.csv'}."
    )
    click.echo(f"Next: open {out / 'report.html'}")
    if len(failed):
        raise click.exceptions.Exit(1)
