"""Five worlds, as changes to the default settings. None mentions heading, alignment or staying together."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "hunter": {"hunter": True},
    "safe": {},
    "graze": {"food": 1.0},
    "confusion": {"hunter": True, "confusion": 1.0},
    "ambush": {"ambush_cost": 12.0, "overlap_cost": 8.0},
}
