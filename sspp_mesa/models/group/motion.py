"""How the hunter steers. Agents move as in the wall model, and slide along walls. Angles are in turns."""

from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import F, clamp, direction, wrap

FIRST_REST = 30  # steps before the hunter's first strike, in which the agents can leave their random starts


@scalar
def hunters_turn(heading: float, dx: float, dy: float, rest: float, largest: float) -> float:
    """Towards prey that is (dx, dy) away, as far as it can turn, unless it has `rest` steps left to go straight."""
    return F(0) if rest > F(0) else clamp(wrap(direction(dx, dy) - heading), -largest, largest)
