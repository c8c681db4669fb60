"""What the command, the report and a notebook all say about a ladder."""

import numpy as np
import pandas as pd

from sspp_mesa.analysis.portraits import differences, portrait
from sspp_mesa.animals.inference.goal import Term, Terms
from sspp_mesa.animals.inference.ladder import EVOLVED, EXPLORERS, Ladder
from sspp_mesa.animals.inference.rungs import EQUATION, GOAL, MOST_FORESIGHT, NO_SENSE, SURVIVE
from sspp_mesa.animals.inference.verdicts import TWIN

_MEANINGS = {
    NO_SENSE: "The turns do not show that it senses the wall before touching it",
    EQUATION: "A fixed turn from or to the wall, as in equation 2.1, explains the turns",
    SURVIVE: "Looking ahead so as not to hit the wall explains the turns",
    GOAL: "The turns are explained by valuing some distances from the wall over others",
    TWIN: "The turns follow a rule that the twin finds, and that no goal here explains",
}
_NOTABLE = 0.1  # a mean sine or a correlation that is worth a mention, if it is also beyond chance


def conclusion(ladder: Ladder) -> list[str]:
    """The verdict, how close the models come, the goal, and what is left."""
    return [verdict_words(ladder), closeness_words(ladder), goal_words(ladder), unexplained_words(ladder)]


def verdict_words(ladder: Ladder) -> str:
    verdict = ladder.verdict
    text = f"Verdict: {verdict.rung}. {_MEANINGS[verdict.rung]}."
    if verdict.ties:
        text += f" These do better, but by no more than chance or cutting into steps can: {'; '.join(verdict.ties)}."
    if verdict.rung == SURVIVE:
        text += " So does choosing a whole straight run at once: if its runs are longer than a step, try --step kicks."
    if not verdict.all_turns:
        text += f" It rests on the {verdict.clear_turns:,} turns made clear of the wall."
    return text


def closeness_words(ladder: Ladder) -> str:
    table = ladder.table.set_index("candidate")
    distance, closed = table["distance"], table["gap_closed"]
    share = f"the goal closes {closed[GOAL]:.0%} of the gap and the twin {closed[TWIN]:.0%}"
    failed = " So evolution under this goal does not give this animal." * bool(distance[EVOLVED] > distance[NO_SENSE])
    return (
        f"The path's own halves are {table['halves_distance'].iloc[0]:.3f} apart. From a half that it was not fitted "
        f"to, no wall sense is {distance[NO_SENSE]:.3f} away, the goal {distance[GOAL]:.3f} and the twin "
        f"{distance[TWIN]:.3f}, so {share if closed.notna().all() else 'there is no gap to close'}. Agents evolved "
        f"under the goal come to {distance[EVOLVED]:.3f}, and the paper's explorers to {distance[EXPLORERS]:.3f}."
    ) + failed


def goal_words(ladder: Ladder) -> str:
    terms, most = ladder.terms, 1 / (1 - MOST_FORESIGHT)
    opening = "The goal" if ladder.verdict.rung == GOAL else "The closest goal, which is not the verdict"
    limit = f", where {most:.0f} is the most that is tried" * (terms.horizon.high > 0.95 * most)
    return (
        f"{opening}: turning costs about {_with_interval(terms.turn_cost, '.2f')} nats per rad², and the animal seems "
        f"to look {_with_interval(terms.horizon, '.1f')} steps ahead{limit}. {_place_words(terms)} A short horizon "
        "with strong values looks much like a long one with weak values. Values within 0.07 R of the wall depend on "
        "exactly where the wall is put, which their intervals leave out."
    )


def unexplained_words(ladder: Ladder) -> str:
    steps = ladder.steps
    gaps = differences(ladder.portraits[GOAL], portrait(steps))
    worst = max(gaps, key=lambda name: gaps[name])
    sine = np.sin(steps["turn"])
    carried = (sine - sine.mean()) * (sine.shift() - sine.mean()) / max(sine.var(), 1e-12)
    habits = []
    if _is_notable(lean := sine / max(sine.std(), 1e-6), steps["block"]):
        habits.append(
            f"a lean to the {'left' if lean.mean() > 0 else 'right'} of {np.degrees(abs(sine.mean())):.1f}° a step"
        )
    if _is_notable(carried, steps["block"]):
        habits.append(f"a correlation of {carried.mean():.2f} between one turn and the next")
    return (
        f"Left unexplained: the goal's largest miss is the {worst} ({gaps[worst]:.2f}). "
        + f"The animal has {' and '.join(habits)}, which no model has. " * bool(habits)
        + "Speed, pauses and any liking for one side of the arena are not modelled."
    )


def _is_notable(values: pd.Series, blocks: pd.Series) -> bool:
    return abs(values.mean()) > max(_NOTABLE, 2 * values.groupby(blocks).mean().sem())


def _place_words(terms: Terms) -> str:
    """The best and the worst of the places whose intervals leave out 0."""
    places, said = terms.places.set_index("distance_r").filter(like="rad2"), []
    for verb, signed in ("more", places), ("less", -places):
        if len(shown := signed[signed.min(axis=1) > 0]):
            distance = shown["value_rad2"].idxmax()
            low, middle, high = np.sort(shown.loc[distance])
            where = f"{distance:g} R from the wall" if distance else "at the wall"
            said.append(f"a step {where} is worth {_with_interval(Term(middle, low, high), '.2g')} {verb}")
    if not said:
        return "No distance from the wall is shown to be worth more than another."
    return f"If a turn of one radian costs 1, {' and '.join(said)} than its average step."


def _with_interval(term: Term, form: str) -> str:
    return f"{term.value:{form}} ({term.low:{form}} to {term.high:{form}})"
