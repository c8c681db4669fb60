"""Your own goal and sense.    sspp evolve --code runs/my_goals.py --set objective=shy_explorer --population 2000"""

import math

import sspp_mesa as sspp


@sspp.objective(cells=1)
def shy_explorer(wall_distance: float) -> float:
    """A point for each new cell, less a little for each step in the open."""
    return -0.05 * (1 - math.exp(-wall_distance / 40))


@sspp.sense
def compass(heading: float) -> float:
    """1 when heading north, and 0 when heading south. Add it with --set senses=compass."""
    return 0.5 + 0.5 * math.sin(heading)
