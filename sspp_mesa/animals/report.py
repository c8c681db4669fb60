"""The folder that `sspp tracks` writes."""

import json
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from sspp_mesa.animals.measure import MOST_DETAILED, NO_WALL, PATH_TABLES, Measurement, describe_arenas
from sspp_mesa.animals.neighbours import LEAST_TURNS, Neighbours
from sspp_mesa.animals.units import with_units
from sspp_mesa.animals.words import arena_doubts, neighbour_findings, reading_notes, scope, title_of, verdict
from sspp_mesa.files import replacing
from sspp_mesa.plots import animals as figures
from sspp_mesa.plots.arenas import arenas_figure
from sspp_mesa.plots.neighbours import beside_evolved_figure
from sspp_mesa.plots.page import Report, report_files
from sspp_mesa.reports.output import Output
from sspp_mesa.runs.storing import RUNS, folder_name
from sspp_mesa.tracks.loading import Recordings
from sspp_mesa.tracks.tanks import RADIUS

MOST_STEPS_SAVED = 50_000
FILES = [
    *report_files(
        "arenas wall_turns rule habits groups neighbours",
        " ".join(["files arenas wall_turns baselines individuals groups neighbours neighbour_maps", *PATH_TABLES]),
    ),
    "summary.json",
]


def output_for(command: str, names: list[str], files: Sequence[Path], out: Path | None, overwrite: bool) -> Output:
    """`out`, or by default a folder that is named for the first file and holds no other files' results."""
    folder = out or RUNS / f"{command}-{folder_name(files[0].stem)}"
    return Output(folder, command, names, overwrite, inputs=files, numbered=out is None)


def write_report(
    result: Measurement,
    out: str | PathLike[str],
    full: bool = False,
    opening: Callable[[Report], None] | None = None,
    neighbours: Neighbours | None = None,
) -> Path:
    """Write `report.html`, `summary.json`, figures and tables in an empty folder, and return the page's path.

    `steps.csv`, a row a turn, is left out above 50,000 rows unless `full`. `opening` adds the first sections.
    """
    report = Report(out, f"Tracks: {title_of(result.recordings)}")
    if opening:
        report.later(opening, slow=True)
    report.later(add_recordings, result.recordings, slow=True)
    report.later(_add_wall_turns, result)
    if len(result.steps) and result.wall_response != NO_WALL:
        report.later(_add_rule, result)
    report.later(_add_habits, result)
    if len(result.groups):
        report.later(_add_groups, result)
        report.later(_add_neighbours, neighbours, slow=True)
    report.later(_add_individuals, result, full)
    write_summary(result.summary, report.folder)
    return report.write()


def add_recordings(report: Report, recordings: Recordings) -> None:
    """The section that shows how the files were read."""
    arenas = describe_arenas(recordings.scenes)
    report.section("Files and arenas", *reading_notes(recordings)[:20])
    report.text("If y points the other way, left and right swap: say so with --y-up or --y-down.")
    for doubt in arena_doubts(arenas):
        report.note(doubt)
    caption = "The wall (solid) should hug the path, with a dashed line 0.2 R inside. Dotted is no wall."
    report.figure("arenas", arenas_figure(recordings.scenes), caption)
    report.table("arenas", arenas, "R is the furthest one can be from every wall. Shares are of positions.")
    report.table("files", recordings.files, "Positions kept and dropped. No step spans a gap.")


def write_summary(summary: dict[str, Any], folder: Path) -> None:
    """`summary.json`, with null for what could not be measured."""
    plain = json.loads(json.dumps(summary, default=lambda value: value.item()), parse_constant=lambda _: None)
    with replacing(folder / "summary.json") as file:
        file.write(json.dumps(plain, indent=1).encode() + b"\n")


def _add_wall_turns(report: Report, result: Measurement) -> None:
    unit = f"kicks, with a median length of {result.step:g} R" if result.kicks else f"steps of {result.step:g} R"
    report.section(
        "Turning near the wall",
        f"Paths were cut into {unit}, which gave {len(result.steps):,} turns. A longer step gives larger turns, so "
        "compare only at the same step. Positive is to the left, as seen on the video.",
        "Staying inside a tank looks like avoidance. The grey lines show how far movers turn away that avoid nothing: "
        "one follows the wall, and three have these animals' own turns, and draw again, slide or bounce when they "
        "meet it. So the verdict rests on the turns made before contact: see The rule.",
        scope(result),
    )
    if result.wall_response != NO_WALL:
        caption = "Circular means with 95% intervals. Animals with few turns are only tabled."
        report.figure("wall_turns", figures.wall_turns_figure(result.wall_turns, result.baselines), caption)
    report.table("wall_turns", result.wall_turns, "Rows with no individual are pooled.")
    report.table("baselines", result.baselines, "Each is cut into steps, measured and fitted as the animals are.")


def _add_rule(report: Report, result: Measurement) -> None:
    report.section("The rule", verdict(result))
    caption = "The mean turn at each distance and angle to the wall, forced turns included. Grey cells have too few."
    figure = figures.rules_figure(result.pooled("rule"), result.fits, result.step)
    report.figure("rule", figure, caption, with_units(result.tables["rule"]))
    if fits := result.fits:
        net = f"The smallest sufficient net has {fits.hidden} hidden neuron(s)."
        report.text(
            "Equation 2.1 is turn = strength × sin(angle) × exp(−(distance / length)²), and its fitted length is "
            f"{fits.fish.length / RADIUS:.2f} R. It and the nets are fitted with the wall in the likelihood, to "
            f"{fits.rule.turns:,} turns made clear of contact, so they show what the animals choose.",
            net if fits.hidden else "No net predicts those turns better than one constant turn does.",
        )
        caption = (
            "On a held-out third of the turns: the gain in log-likelihood a turn, and R², over a constant turn. "
            "Sufficient is within two standard errors of the best net."
        )
        report.table("fits", fits.table, caption)


def _add_groups(report: Report, result: Measurement) -> None:
    report.section(
        "Groups",
        "Medians over frames. Polarisation is 1 when all head the same way, and milling is 1 when all circle "
        "their centre. By chance, a pair has a polarisation of 0.71, and five have 0.39. "
        "The evolved schools have as many fish, up to 20, in open water. Their distances are in body "
        "diameters; give --body-length to have the animals' in bodies too.",
    )
    report.figure("groups", figures.groups_figure(result.groups), "Medians with 95% intervals.", result.groups)
    report.table(None, result.groups.filter(regex="(?<!_low)(?<!_high)$"))


def _add_neighbours(report: Report, neighbours: Neighbours | None) -> None:
    report.section("Attraction and alignment")
    if neighbours is None:
        report.text(
            f"Too few: these maps need {LEAST_TURNS} turns made with a neighbour, and over 0.2 R from the wall."
        )
        return
    report.text(
        "Attraction is the part of a turn that depends on which side the nearest neighbour is, and alignment the part "
        "that depends on which way it heads. Steps within 0.2 R of the wall are left out. Animals that only share a "
        "tank can seem to attract each other, so trust only what differs from shuffled partners: the same tank mates, "
        "half the recording later. Intervals describe these recordings, and do not compare treatments.",
        "The evolved groups are as large, up to 50, and are measured at about the same step, with no hunter present. "
        '"hunter" evolved under one and schools, and "safe" evolved with none and does not.',
    )
    for line in neighbour_findings(neighbours):
        report.note(line)
    caption = (
        "Blue on the left and red on the right is a turn towards the neighbour, or to head its way. Grey cells have "
        "too few turns. Bars are 95% intervals. In the table, a row with no distance is the mean over all."
    )
    report.figure(
        "neighbours", beside_evolved_figure(neighbours.responses, neighbours.maps), caption, neighbours.responses
    )
    report.data(
        "neighbour_maps", neighbours.maps, "The mean turn in each cell, with real and shuffled (null) partners."
    )


def _add_habits(report: Report, result: Measurement) -> None:
    report.section("Presence and turns")
    pooled = map(result.pooled, ("presence", "turn_sizes", "signed_turns"))
    if result.steps["wall_distance"].notna().any():
        report.figure("habits", figures.habits_figure(*pooled), "All animals pooled, as in figure 4 of the 2023 paper.")
    for name in ("presence", "turn_sizes", "signed_turns", "small_turns"):
        report.data(name, with_units(result.tables[name]), "Pooled (no individual), then for each individual.")


def _add_individuals(report: Report, result: Measurement, full: bool) -> None:
    report.section(
        "Individuals", "Columns that end in r are shares of R, and in deg, degrees. A dash had too few turns."
    )
    report.table("individuals", result.individuals)
    if len(result.individuals) > MOST_DETAILED and not full:
        report.text(f"The {MOST_DETAILED} longest paths have tables of their own; --full gives them, and fits, to all.")
    if full or len(result.steps) <= MOST_STEPS_SAVED:
        report.data("steps", with_units(result.steps), "Every turn, with what an agent would sense there.")
    else:
        report.text(f"Add --full to save every one of the {len(result.steps):,} turns as steps.csv.")
