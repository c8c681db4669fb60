"""The `sspp` command: finds the subcommand, and turns failures into one message."""

import atexit
import gc
import io
import os
import sys
from typing import Any

import click

from sspp_mesa.cli import evolve, explore, export, infer, paper, replay, report, settings, sweep, tracks
from sspp_mesa.errors import InputError

_MODULES = (evolve, explore, report, replay, export, sweep, paper, tracks, infer, settings)
COMMANDS = {module.command.name: module.command for module in _MODULES}
RESUMABLE = ("evolve", "sweep", "paper", "infer")


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a file's code page may lack ², ± or a letter of a name
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (InputError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            resumable = ctx.invoked_subcommand in RESUMABLE
            advice = " Every finished generation is stored. Run the same command to go on." if resumable else ""
            click.echo(f"\nStopped.{advice}", err=True)
            sys.stdout.flush()
            os._exit(130)  # a plain exit would wait for threads that may be in the middle of a compile


@click.group(cls=_Commands, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sspp-mesa")
def main() -> None:
    """Evolve smart self-propelled particles, watch them, and compare them with real animals.

    Start with `sspp explore`, or `sspp evolve reference --population 2000 --generations 30`.
    """
    # The scientific stack is many long-lived objects. Sweeping them on import and at exit costs up to a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
