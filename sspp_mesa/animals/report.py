"""The folder that `sspp tracks` writes."""

import json
import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from sspp_mesa.animals.measure import MOST_DETAILED, PATH_TABLES, Measurement, describe_arenas
from sspp_mesa.animals.words import arena_doubts, headline, reading_notes, title_of
from sspp_mesa.files import replacing
from sspp_mesa.plots import animals as figures
from sspp_mesa.plots.page import Report, report_files
from sspp_mesa.reports.output import Output
from sspp_mesa.runs.storing import RUNS, folder_name
from sspp_mesa.tracks.loading import Recordings

MOST_STEPS_SAVED = 50_000
FILES = [
    *report_files(
        "arenas wall_turns rule habits", " ".join(["files arenas wall_turns baselines individuals", *PATH_TABLES])
    ),
    "summary.json",
]


def output_for(command: str, names: list[str], files: Sequence[Path], out: Path | None, overwrite: bool) -> Output:
    """`out`, or by default a folder that is named for the first file and holds no other files' results."""
    folder = out or RUNS / f"{command}-{folder_name(files[0].stem)}"
    return Output(folder, command, names, overwrite, inputs=files, numbered=out is None)


def write_report(result: Measurement, out: str | PathLike[str], full: bool = False) -> Path:
    """Write `report.html`, `summary.json`, figures and tables in an empty folder, and return the page's path.

    `steps.csv`, a row a turn, is left out above 50,000 rows unless `full`.
    """
    report = Report(out, f"Tracks: {title_of(result.recordings)}")
    report.note(headline(result))
    add_recordings(report, result.recordings)
    unit = f"kicks, with a median length of {result.step:g} R" if result.kicks else f"steps of {result.step:g} R"
    report.section(
        "Turning near the wall",
        f"Paths were cut into {unit}, which gave {len(result.steps):,} turns. A longer step gives larger turns, so "
        "compare only at the same step. Positive is to the left, as seen on the video.",
        "Staying inside a tank looks like avoidance. The grey lines show how far two movers turn away without "
        "avoiding anything. Only a mean that lies clearly beyond them is evidence of more.",
    )
    caption = "Circular means with 95% intervals, from blocks of turns. Animals with few turns are only tabled."
    report.figure("wall_turns", figures.wall_turns_figure(result.wall_turns, result.baselines), caption)
    report.table("wall_turns", result.wall_turns, "Rows with no individual are pooled.")
    report.table("baselines", result.baselines)
    if len(result.steps):
        _add_rule(report, result)
    if len(result.groups):
        report.section(
            "Groups",
            "Medians over frames. Polarisation is 1 when all head the same way, and milling is 1 when all circle "
            "their centre. The evolved schools have as many fish, up to 20, in open water. Their distances are in body "
            "diameters; give --body-length to have the animals' in bodies too.",
        )
        report.figure("groups", figures.groups_figure(result.groups), "Medians with 95% intervals.", result.groups)
        report.table(None, result.groups.filter(regex="(?<!_low)(?<!_high)$"))
    report.section("Individuals", "Lengths are in model px, where R is 300, and angles in radians unless named.")
    report.table("individuals", result.individuals)
    if len(result.individuals) > MOST_DETAILED and not full:
        report.text(f"The {MOST_DETAILED} longest paths have fits and tables of their own; --full gives them to all.")
    if full or len(result.steps) <= MOST_STEPS_SAVED:
        report.data("steps", result.steps, "Every turn, with what an agent would sense there.")
    else:
        report.text(f"Add --full to save every one of the {len(result.steps):,} turns as steps.csv.")
    write_summary(result.summary, report.folder)
    return report.write()


def add_recordings(report: Report, recordings: Recordings) -> None:
    """The section that shows how the files were read."""
    arenas = describe_arenas(recordings.scenes)
    report.section("Files and arenas", *reading_notes(recordings)[:20])
    report.text("If y points the other way, left and right swap: say so with --y-up or --y-down.")
    for doubt in arena_doubts(arenas):
        report.note(doubt)
    shown = f" The first {figures.MOST_ARENAS} are shown." if len(arenas) > figures.MOST_ARENAS else ""
    caption = f"The wall (solid) should hug the path. The dashed line is 0.2 R inside it.{shown}"
    report.figure("arenas", figures.arenas_figure(recordings.scenes), caption)
    report.table("arenas", arenas, "R is the radius, or half the shorter side. Shares are of positions.")
    report.table("files", recordings.files, "Positions kept and dropped. No step spans a gap.")


def write_summary(summary: dict[str, Any], folder: Path) -> None:
    """`summary.json`, with null for what could not be measured."""
    plain = json.loads(json.dumps(summary, default=lambda value: value.item()), parse_constant=lambda _: None)
    with replacing(folder / "summary.json") as file:
        file.write(json.dumps(plain, indent=1).encode() + b"\n")


def _add_rule(report: Report, result: Measurement) -> None:
    report.section("The rule")
    caption = "The mean turn at each distance and angle to the wall. Grey cells have under five turns."
    report.figure("rule", figures.rules_figure(result.pooled("rule"), result.fits), caption, result.tables["rule"])
    if fits := result.fits:
        low, high = np.degrees(fits.fish_interval)
        net = f"The smallest sufficient net has {fits.hidden} hidden neuron(s)."
        report.text(
            f"Equation 2.1, turn = strength × sin(angle) × exp(−(distance / length)²), has a strength of "
            f"{math.degrees(fits.fish.strength):.1f}° ({low:.1f} to {high:.1f}) at its fitted length of "
            f"{result.summary['equation_2_1']['length_r']:.2f} R.",
            net if fits.hidden else "No net predicts the turns better than one constant turn does.",
        )
        caption = "R² on the held-out third of the turns. Sufficient is within two standard errors of the best net."
        report.table("fits", fits.table, caption)
    else:
        report.text("There are too few turns to fit a rule and test it. It takes 200.")
    report.section("Presence and turns")
    pooled = map(result.pooled, ("presence", "turn_sizes", "signed_turns"))
    report.figure("habits", figures.habits_figure(*pooled), "All animals pooled, as in figure 4 of the 2023 paper.")
    for name in ("presence", "turn_sizes", "signed_turns", "small_turns"):
        report.data(name, result.tables[name], "Pooled (no individual), then for each individual.")
