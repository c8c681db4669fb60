"""`sspp export`."""

from pathlib import Path

import click

from sspp_mesa.cli import options


@click.command("export")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--trial", default=0, show_default=True, help="Whose champion, counting from 0.")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.json")
@options.overwrite
def command(run: Path, trial: int, out: Path, overwrite: bool) -> None:
    """Write a run's champion as a genome file, which the explorer loads.

    A group run's champion is its population's mean genome.
    """
    from sspp_mesa.errors import InputError
    from sspp_mesa.files import replacing
    from sspp_mesa.gallery import Champion
    from sspp_mesa.reports.output import FileOutput
    from sspp_mesa.runs.folder.layout import MANIFEST
    from sspp_mesa.runs.storing import open_run

    if out.suffix.lower() != ".json" or out.name == MANIFEST:
        raise InputError(f"--out {out}: a genome file ends in .json, and is not called {MANIFEST}.")
    opened = open_run(run)
    champion = Champion(opened.experiment.settings(), opened.champion(trial), trial)
    with FileOutput(out, "export", overwrite).writing() as path, replacing(path) as file:
        file.write(champion.to_json().encode())
    click.echo(f"Wrote {out}.")
