"""What `sspp paper --groups` measures of each run's champions."""

from sspp_mesa.runs.run import Run


def median_trial(run: Run) -> int:
    """The middle trial by its population's mean score in the last ten generations; of two, the better."""
    ranked = run.late_history.groupby("trial")["mean"].mean().sort_values(kind="stable")
    return int(ranked.index[len(ranked) // 2])
