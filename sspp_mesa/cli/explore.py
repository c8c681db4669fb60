"""`sspp explore`."""

from pathlib import Path

import click

from sspp_mesa.cli import options


@click.command("explore")
@click.argument("run", required=False, type=click.Path(path_type=Path))
@click.option(
    "--runs",
    default="runs",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The only folder where visitors open and save runs.",
)
@click.option("--host", default="localhost", show_default=True, help="0.0.0.0 serves everyone on your network.")
@click.option(
    "--allow-host", "others", multiple=True, metavar="NAME", help="Also answer to this name, such as a proxy's."
)
@click.option("--port", default=8765, show_default=True, type=click.IntRange(0, 65535), help="0 takes any free port.")
@click.option("--open/--no-open", "browse", default=True, help="Open the page in your browser.  [default: open]")
@options.code
@click.option("--workers", type=int, help="Threads that all visitors' evolutions share.  [default: all cores but one]")
def command(
    run: Path | None, runs: Path, host: str, others: tuple[str, ...], port: int, browse: bool, workers: int | None
) -> None:
    """Open the explorer in a browser, showing RUN's champion if one is given."""
    from sspp_mesa.explorer import library, turns
    from sspp_mesa.explorer.server import hosts
    from sspp_mesa.explorer.server.serving import serve

    library.configure(runs, run)
    turns.configure(workers)
    hosts.allow_hosts(others)
    serve(host, port, browse, announce=click.echo)
