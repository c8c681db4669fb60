"""`sspp settings`."""

from typing import Any, Literal, get_args, get_origin

import click

_LIMITS = {"gt": "over ", "ge": "from ", "le": "to ", "lt": "to below ", "max_length": "length to "}


@click.command("settings")
@click.argument("name", metavar="[PRESET]", default="reference")
def command(name: str) -> None:
    """List every setting, with its value in a preset, its range and its unit.

    Each model has its own: try reference (wall), travel (fish) or hunter (group). `sspp evolve --help` lists them all.
    """
    from sspp_mesa.evolution.settings import shown
    from sspp_mesa.models.experiments import preset

    experiment = preset(name)
    values = experiment.model_dump(mode="json")
    click.echo(f"| setting | in `{experiment.name}` | range | unit | meaning |\n| --- | --- | --- | --- | --- |")
    for key, field in type(experiment).model_fields.items():
        cells = f"`{key}`", shown(values[key]), _range(field), field.json_schema_extra["unit"], field.description
        click.echo(f"| {' | '.join(cells)} |")


def _range(field: Any) -> str:
    from sspp_mesa.evolution.settings import shown

    for kind in (field.annotation, *get_args(field.annotation)):
        if get_origin(kind) is Literal:
            return ", ".join(get_args(kind))
    limits = {kind: getattr(limit, kind) for limit in field.metadata for kind in _LIMITS if hasattr(limit, kind)}
    return " ".join(words + shown(limits[kind]) for kind, words in _LIMITS.items() if kind in limits)
