"""`sspp evolve`."""

from pathlib import Path
from typing import Any

import click

from sspp_mesa.cli import options
from sspp_mesa.cli.progress import show_progress


@click.command("evolve")
@click.argument("source", metavar="[PRESET | FILE.toml | RUN]", default="reference")
@click.option("--population", type=int, help="Genomes in each generation.")
@click.option("--generations", type=int, help="Generations in each trial. Raising it extends a run.")
@click.option("--trials", type=int, help="Independent repeats. Raising it extends a run.")
@click.option("--seed", type=int, help="Fixes every random draw.  [default: 0]")
@options.settings
@options.code
@options.workers
@options.scheduler
@options.backend
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="[default: runs/<name>-<hash>]")
def command(
    source: str,
    settings: dict[str, Any],
    workers: int | None,
    scheduler: str | None,
    backend: str,
    out: Path | None,
    **sizes: Any,
) -> None:
    """Evolve agents. The same command again resumes.

    The wall presets are reference (the default), survive, turn-penalty and slow. The fish presets are
    disperse, aggregate, gaussians, travel, forage and pursuit. The group presets are hunter, safe, graze,
    confusion and ambush. Given a run's folder, it goes on with that run.
    """
    from sspp_mesa.models.experiments import load_experiment, preset, preset_names, stored_experiment_from
    from sspp_mesa.runs.evolve import evolve
    from sspp_mesa.runs.folder.layout import MANIFEST
    from sspp_mesa.runs.fresh import describe_scores, fresh_scores
    from sspp_mesa.runs.origins import with_file_read
    from sspp_mesa.runs.run import stored_experiment
    from sspp_mesa.runs.storing import default_folder
    from sspp_mesa.runs.words import words_for

    settings |= {name: value for name, value in sizes.items() if value is not None}
    if source not in preset_names() and Path(source, MANIFEST).is_file():
        experiment, out = (
            stored_experiment(Path(source), stored_experiment_from).replace(**settings),
            out or Path(source),
        )
    elif Path(source).suffix or Path(source).is_file():
        experiment = load_experiment(source, **settings)
    else:
        experiment = preset(source, **settings)
    experiment = with_file_read(experiment, out)
    out = out or default_folder(experiment)
    with show_progress() as progress:
        run = evolve(experiment, out, workers, scheduler, progress, backend)
    click.echo(f"Stored in {out}.")
    if champion := words_for(experiment).champion:
        click.echo(champion)
    click.echo(describe_scores(fresh_scores(run, run.trials, workers, backend)))
    again = " ".join([options.quoted(out), *(f"--code {options.quoted(path)}" for path in options.code_files())])
    click.echo(f"Next: sspp explore {again}  or  sspp report {again}")
