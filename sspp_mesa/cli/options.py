"""Options that several commands share."""

import os
import runpy
import shlex
import subprocess
import tomllib
from pathlib import Path
from typing import Any

import click

from sspp_mesa.errors import InputError

_TEXT_SETTINGS = ("name", "start_from")


def code_files() -> tuple[Path, ...]:
    """The files that this command ran for `--code`."""
    return click.get_current_context().meta.get("code", ())


def _run_code(context: click.Context, _option: click.Parameter, paths: tuple[Path, ...]) -> None:
    context.meta["code"] = paths
    for path in paths:
        try:
            runpy.run_path(str(path))
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"{path} failed with {type(error).__name__}: {error}. Run it with Python to see more."
            ) from None


def _parse_settings(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    from sspp_mesa.models.experiments import setting_names

    texts = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"--set {pair}: write NAME=VALUE, such as --set speed=5.")
        texts[name] = text.strip()
    return {name: text if name in _TEXT_SETTINGS else _value(text) for name, text in setting_names(texts).items()}


def _value(text: str) -> Any:
    """A TOML value, or else the text itself, so that words need no quotes."""
    try:
        return None if text.lower() == "none" else tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return [item.strip() for item in text[1:-1].split(",")] if text[:1] + text[-1:] == "[]" else text


def _load_experiment(_context: click.Context, _option: click.Parameter, source: str | None) -> Any:
    if source is None:
        return None
    from sspp_mesa.models.experiments import load_experiment, preset

    return load_experiment(source) if Path(source).suffix or Path(source).is_file() else preset(source)


def quoted(path: Path) -> str:
    """A path as it is typed in this system's shell."""
    return subprocess.list2cmdline([str(path)]) if os.name == "nt" else shlex.quote(str(path))


workers = click.option("--workers", type=int, help="Threads to use.  [default: all cores]")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Score on the workers of this Dask scheduler.")
backend = click.option(
    "--backend",
    type=click.Choice(["cpu", "cuda"], case_sensitive=False),
    default="cpu",
    show_default=True,
    help="cuda scores the wall model on an NVIDIA GPU, with the same results.",
)
settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parse_settings,
    help="Change any setting; may be repeated.",
)
code = click.option(
    "--code",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE.py",
    expose_value=False,
    is_eager=True,  # an experiment file may name the functions
    callback=_run_code,
    help="First run this Python file, which declares your own objectives and senses.",
)
experiment = click.option(
    "--experiment",
    metavar="PRESET | FILE.toml",
    callback=_load_experiment,
    help="Where a genome file's agents live.  [default: the file's own]",
)
overwrite = click.option("--overwrite", is_flag=True, help="Also replace files that this command did not write.")
