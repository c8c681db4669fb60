"""What the command line, the report and the explorer all say about real tracks."""

import numpy as np
import pandas as pd

from sspp_mesa.analysis.animals import LEAST_REPLICATES, TOO_FEW
from sspp_mesa.animals.measure import NO_WALL, Measurement
from sspp_mesa.animals.neighbours import Neighbours
from sspp_mesa.animals.nulls import AVOIDS, DRAWN, NOT_SHOWN
from sspp_mesa.tracks.loading import Recordings


def headline(result: Measurement) -> str:
    """The mean turns near the wall, what the wall alone would give, and the verdict, in words."""
    if result.wall_response == NO_WALL:
        return "No wall was given, and the path does not show one, so no response to a wall was measured."
    sides = []
    for row in result.wall_turns.head(2).itertuples():
        interval = f"{row.low_deg:+.1f} to {row.high_deg:+.1f}" if np.isfinite(row.low_deg) else row.note
        turn = f"{row.turn_deg:+.1f}° ({interval})" if np.isfinite(row.turn_deg) else "unknown (too few turns)"
        sides.append(f"{turn} with it on the {row.wall}")
    text = f"Within 0.2 R of the wall, the mean turn (positive to the left) is {' and '.join(sides)}."
    if len(blind := result.baselines["turn_away_deg"][1:].dropna()):
        text += f" Walkers with no wall sense turn {blind.min():.1f}° to {blind.max():.1f}° away, just to stay inside."
    if left_out := (~result.arenas["has_wall"]).sum():
        text += f" This leaves out {left_out} of {len(result.arenas)} arenas, where no wall was seen."
    return f"{text} {verdict(result)}"


def verdict(result: Measurement) -> str:
    """Whether the animals turn from the wall before they must."""
    if not result.fits:
        return "There are too few turns clear of the wall, yet near it, to say whether it is avoided."
    low, high = np.degrees(result.fits.rule.interval)
    strength = f"equation 2.1's strength is {np.degrees(result.fits.fish.strength):+.1f}° ({low:+.1f} to {high:+.1f})"
    return {
        AVOIDS: f"The wall is avoided: {strength}, above any such walker's.",
        DRAWN: f"The animals are drawn to the wall: {strength}, below any such walker's.",
        NOT_SHOWN: f"Avoidance is not shown: {strength}, too like such a walker's to tell.",
    }[result.wall_response]


def scope(result: Measurement) -> str:
    """What the pooled intervals are about."""
    tanks = result.steps["tank"][result.steps["wall_distance"].notna()].nunique()
    if tanks >= LEAST_REPLICATES:
        return f"Pooled intervals take the {tanks} tanks as the replicates, not the animals in them."
    return "With under three tanks, pooled intervals describe only these recordings, not other animals like them."


def neighbour_findings(neighbours: Neighbours | None) -> list[str]:
    """A line for each treatment and part of the turn, with its mean and where each effect is strongest."""
    if neighbours is None:
        return []
    rows, lines = neighbours.responses.query("kind == 'tracked'"), []
    distance, unit = f"distance_{neighbours.unit}", "R" if neighbours.unit == "r" else neighbours.unit
    for (name, part), own in rows.groupby(["name", "part"], sort=False):
        mean, shown = own.iloc[0], own[~own["verdict"].isin([NOT_SHOWN, TOO_FEW])]
        effects = []
        for effect, where in shown.groupby("verdict", sort=False):
            sizes = where.dropna(subset=distance).set_index(distance)["strength_deg"].abs()
            effects.append(f"{effect}, most at {sizes.idxmax():.2g} {unit}" if len(sizes) else effect)
        size = f"{mean['strength_deg']:+.1f}° a step ({mean['low_deg']:+.1f} to {mean['high_deg']:+.1f})"
        null = f", against {mean['null_strength_deg']:+.1f}° for shuffled partners" * bool(
            pd.notna(mean["null_strength_deg"])
        )
        said = "too few turns" if mean["verdict"] == TOO_FEW else f"{size}{null}: {'; '.join(effects) or NOT_SHOWN}"
        lines.append(f"{part.capitalize()}, {name}: {said}.")
    if neighbours.coarse:
        lines.append(
            "A step is longer than the usual distance to a neighbour, which blurs these. Try a shorter --step."
        )
    return lines


def title_of(recordings: Recordings) -> str:
    first, *others = recordings.files["file"]
    return f"{first} and {len(others)} more" if others else first


def reading_notes(recordings: Recordings) -> list[str]:
    """What was assumed and dropped, a line a file."""
    lines = list(recordings.notes)
    for row in recordings.files.itertuples():
        counts = {"marked lost": row.marked_lost, "at 0,0": row.lost_as_zero}
        counts |= {"of low likelihood": row.low_likelihood, "at wild jumps": row.wild_jumps}
        dropped = ", ".join(f"{count:,} {why}" for why, count in counts.items() if count) or "none"
        point = f' at "{row.keypoint}"' if row.keypoint else ""
        still = f" Left out: {row.too_still} that moved too little to fit an arena to." if row.too_still else ""
        still += f" Cut at {row.identity_swaps:,} identity swap(s)." if row.identity_swaps else ""
        still += f" Filled in: {row.filled:,}." if row.filled else ""
        lines.append(
            f"{row.file}: {row.positions:,} positions of {row.individuals:,} animal(s){point}, with y assumed "
            f"{row.y_axis}. Dropped: {dropped}.{still}"
        )
    return lines


def arena_notes(arenas: pd.DataFrame) -> list[str]:
    """The first few arenas, and any doubts."""
    listed = [f"{row.recording}: arena {row.arena} ({row.source})." for row in arenas.head(12).itertuples()]
    return [*listed, *arena_doubts(arenas)]


def arena_doubts(arenas: pd.DataFrame) -> list[str]:
    """A warning for arenas that may be wrong."""
    unsure = arenas[~arenas["has_wall"]]
    roomy = arenas[(arenas["source"] != "fitted") & (arenas["share_of_wall_visited"] < 0.2)]
    leaky = arenas[arenas["share_outside"] > 0.2]
    doubts = [
        (unsure, "the path does not show a wall, so the fitted outline is only the path's own extent"),
        (
            roomy,
            "the path visits under a fifth of the given wall. Either the animal kept to one place, or the arena is "
            "too large, as when it is in other units than the file",
        ),
        (leaky, "over a fifth of the positions are outside the arena"),
    ]
    return [
        f"In {rows['recording'].iloc[0]}{f' and {len(rows) - 1} more' if len(rows) > 1 else ''}, {doubt}. "
        "Check the picture of the arenas, and correct it with --arena."
        for rows, doubt in doubts
        if len(rows)
    ]
