"""What is recorded of each agent at each step, by the DataCollector and the compiled recorder alike."""

from sspp_mesa.models.group.settings import GroupExperiment


def columns_of(experiment: GroupExperiment) -> dict[str, str]:
    """Each column, and the agent's attribute that it holds. Counts are sums over the steps so far."""
    columns = {name: name for name in ("x", "y", "heading", "wall_distance", "wall_angle", "turn", "contacts")}
    counts = {"catches": experiment.hunter, "food": experiment.food, "ambushes": experiment.ambush_cost}
    columns |= {name: f"cues.{name}" for name in ("neighbour_distance", *filter(counts.get, counts))}
    return columns | {f"hunter_{axis}": f"model.hunter.{axis}" for axis in "xy" if experiment.hunter}
