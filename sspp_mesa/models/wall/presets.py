"""The four experiments in table 1 of the paper, as changes to the default settings."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "reference": {},
    "survive": {"objective": "survive"},
    "turn-penalty": {"turn_penalty": 0.33},
    "slow": {"speed": 5.0},
}
