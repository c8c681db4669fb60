"""How good a trial's champion really is. A generation's best score is mostly luck: the best of many, on few starts."""

from collections.abc import Sequence

import numpy as np

from sspp_mesa.evolution.pool import Pool
from sspp_mesa.evolution.streams import Fresh, fresh_stream
from sspp_mesa.models.table import problem_of
from sspp_mesa.runs.run import Run


def fresh_scores(
    run: Run, trials: Sequence[int], workers: int | None = None, backend: str = "cpu"
) -> list[dict[str, float]]:
    """Each trial's champion on starts that nothing was chosen on, the same ones for every trial.

    A row has the means of `ModelProblem.judge`, and `margin`, which is half the 95% interval of `champion_score`.
    """
    problem = problem_of(run.experiment, backend)

    def judge(one: np.ndarray) -> dict[str, float]:
        draws = problem.judge(run.champion(one.item()), fresh_stream(run.experiment.seed, Fresh.CHAMPIONS))
        scores = draws["champion_score"]
        margin = 1.96 * scores.std(ddof=1) / np.sqrt(len(scores))
        return {name: float(values.mean()) for name, values in draws.items()} | {"margin": float(margin)}

    with Pool(workers) as pool:
        return pool.map(judge, np.array(trials), least=1, most=1)


def describe_scores(rows: Sequence[dict[str, float]]) -> str:
    """`fresh_scores` in a sentence or two."""
    median = {name: float(np.median([row[name] for row in rows])) for name in rows[0]}
    scores = [row["champion_score"] for row in rows]
    if len(rows) == 1:
        text = f"On fresh starts the champion scores {_number(scores[0])} ± {_number(median['margin'], 2)}."
    else:
        text = (
            f"On fresh starts the {len(rows):,} champions score a median of {_number(median['champion_score'])}, "
            f"from {_number(min(scores))} to {_number(max(scores))}."
        )
    if "any_heading" in median:
        text += f" From any heading, not just the four that evolution uses: {_number(median['any_heading'])}."
    if "catches" in median:
        text += f" An agent is caught {_number(median['catches'], 2)} times a round."
    return text


def _number(value: float, digits: int = 3) -> str:
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"
