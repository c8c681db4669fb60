"""The wall model's controls, in the groups that the pages show."""

from typing import Any

from sspp_mesa.explorer.controls import describe
from sspp_mesa.models.user_code import declared
from sspp_mesa.models.wall.particle_settings import ARENA_SETTINGS
from sspp_mesa.models.wall.settings import OBJECTIVES, WallExperiment

GROUPS = {
    "Run": ("population", "generations", "seed"),
    "Goal": ("objective", "turn_penalty", "energy_cost", "max_steps", "wall", "contact_cost"),
    "Body and brain": (
        *("speed", "variable_speed", "max_turn"),
        *("hidden", "mirror", "memory"),
        *("angle_input", "sense_range", "senses"),
    ),
    "Noise": ("turn_noise", "turn_tails", "variable_noise", "sense_noise"),
    "Arena": ("arena", *(name for names in ARENA_SETTINGS.values() for name in names)),
    "Selection": ("search", "sigma", "selection", "tournament_size", "elites", "own_starts", "sampling"),
    "Mutation": ("mutation_rate", "mutation_size", "large_mutation_rate", "large_mutation_size", "crossover_rate"),
}
# What choosing "polygon" begins with: an L-shaped room with a pillar.
_ROOM = {
    "outline": [[0, 0], [750, 0], [750, 360], [420, 360], [420, 660], [0, 660]],
    "obstacles": [[[150, 150], [270, 150], [270, 270], [150, 270]]],
}


def control_groups(*titles: str) -> dict[str, list[dict[str, Any]]]:
    """The controls of these groups. The user's own objectives and senses are offered by name."""
    groups = {title: describe(WallExperiment, GROUPS[title]) for title in titles}
    for controls in groups.values():
        for control in controls:
            if control["name"] == "objective":
                control |= {"kind": "choice", "choices": [*OBJECTIVES, *declared("objective")]}
            elif control["name"] == "senses":
                control |= {"kind": "several", "choices": declared("sense")}
    return groups


def with_change(settings: dict[str, Any], change: dict[str, Any]) -> dict[str, Any]:
    """`settings` after a visitor's change. A new kind of arena drops the measures of the old one."""
    if "arena" in change:
        settings = {name: value for name, value in settings.items() if name not in GROUPS["Arena"]}
        settings |= _ROOM if change["arena"] == "polygon" else {}
    if change.get("search") == "cmaes":  # it wants far fewer agents than the genetic algorithm
        settings = settings | {"population": 64}
    return settings | change
