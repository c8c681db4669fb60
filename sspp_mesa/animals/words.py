"""What the command line, the report and the explorer all say about real tracks."""

import numpy as np
import pandas as pd

from sspp_mesa.animals.measure import Measurement
from sspp_mesa.tracks.loading import Recordings


def headline(result: Measurement) -> str:
    """The mean turns near the wall and their baselines, in words."""
    sides = []
    for row in result.wall_turns.head(2).itertuples():
        interval = f" ({row.low_deg:+.1f} to {row.high_deg:+.1f})" if np.isfinite(row.low_deg) else ""
        turn = f"{row.turn_deg:+.1f}°{interval}" if row.turns else "not measured (no such turns)"
        sides.append(f"{turn} with it on the {row.wall}")
    following, walking = result.baselines["turn_away_deg"]
    return (
        f"Within 0.2 R of the wall, the mean turn (positive to the left) is {' and '.join(sides)}. Merely following "
        f"the wall turns {following:.1f}° away, and a random walk that stays inside {walking:.1f}°."
    )


def title_of(recordings: Recordings) -> str:
    first, *others = recordings.files["file"]
    return f"{first} and {len(others)} more" if others else first


def reading_notes(recordings: Recordings) -> list[str]:
    """What was assumed and dropped, a line a file."""
    lines = []
    for row in recordings.files.itertuples():
        counts = {"marked lost": row.marked_lost, "at 0,0": row.lost_as_zero}
        counts |= {"of low likelihood": row.low_likelihood, "at wild jumps": row.wild_jumps}
        dropped = ", ".join(f"{count:,} {why}" for why, count in counts.items() if count) or "none"
        point = f' at "{row.keypoint}"' if row.keypoint else ""
        still = f" Left out: {row.too_still} that moved too little to fit an arena to." if row.too_still else ""
        lines.append(
            f"{row.file}: {row.positions:,} positions of {row.individuals:,} animal(s){point}, with y assumed "
            f"{row.y_axis}. Dropped: {dropped}.{still}"
        )
    return lines


def arena_doubts(arenas: pd.DataFrame) -> list[str]:
    """A warning for arenas that may be wrong."""
    unsure = arenas[(arenas["source"] == "fitted") & (arenas["wall_visited"] < 0.7)]
    roomy = arenas[(arenas["source"] != "fitted") & (arenas["wall_visited"] < 0.3)]
    leaky = arenas[arenas["share_outside"] > 0.2]
    doubts = [
        (unsure, "the path runs along under 70% of the fitted wall, so the real arena may be larger"),
        (roomy, "the path comes near under 30% of the given wall, as if the arena were in other units than the file"),
        (leaky, "over a fifth of the positions are outside the arena"),
    ]
    return [
        f"In {rows['recording'].iloc[0]}{f' and {len(rows) - 1} more' if len(rows) > 1 else ''}, {doubt}. "
        "Check the picture, and give the arena with --arena if it is wrong."
        for rows, doubt in doubts
        if len(rows)
    ]
