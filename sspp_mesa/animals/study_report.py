"""The part of `sspp tracks`'s report that gives each animal's activity, and compares treatments."""

from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from sspp_mesa.animals import report as tracks_report
from sspp_mesa.animals.study import Study
from sspp_mesa.plots.page import Report, report_files
from sspp_mesa.plots.treatments import bins_figure, treatments_figure

FILES = [*tracks_report.FILES, *report_files("treatments bins", "comparisons bins")[1:]]
_MOST_SAID = 21  # comparisons


def write_study(study: Study, out: str | PathLike[str], full: bool = False) -> Path:
    """As `write_report`, with the study's own sections first, and its columns in `individuals.csv`."""
    result = replace(study.measurement, individuals=study.individuals)
    return tracks_report.write_report(result, out, full, partial(_add_study, study), study.neighbours)


def findings(study: Study) -> list[str]:
    """A line for each comparison. Of many, only those that show a difference."""
    table, titles = study.comparisons, study.activity.units.compared
    said = table if len(table) <= _MOST_SAID else table[table["verdict"].isin(["higher", "lower"])].head(_MOST_SAID)
    verdicts = {"not shown": "no difference shown", "too few": "too few tanks or recordings for an interval"}
    lines = []
    for row in said.itertuples():
        interval = f" ({_signed(row.low)} to {_signed(row.high)})" if row.low <= row.high else ""
        lines.append(
            f"{titles[row.measure]}, {row.treatment} minus {row.against}: {_signed(row.difference)}{interval}, "
            f"{verdicts.get(row.verdict, row.verdict)}."
        )
    return lines + [f"comparisons.csv has {len(table) - len(said):,} more comparisons."] * (len(said) < len(table))


def _signed(value: float) -> str:
    return f"{value:+,.0f}" if abs(value) >= 100 else f"{value:+.3g}" if value == value else "not measured"


def _add_study(study: Study, report: Report) -> None:
    activity, animals = study.activity, study.individuals
    units = activity.units
    titles = units.measured_in(animals)
    speed = f"{units.length.replace('_', ' ')} a second"
    still = f" An animal is still while it gets under {activity.still:g} {speed}." if activity.still else ""
    report.section(
        "Treatments" if len(study.comparisons) else "Activity",
        f"{study.heading}. Near the wall is within 0.2 R.{still}",
    )
    for note in study.notes:
        report.note(note)
    if len(study.comparisons):
        caption = (
            "Each treatment minus the one it is set against, with a 95% interval. Each tank or recording counts once. "
            "With no effect, one row in twenty still shows a difference; p holm allows for the number of rows."
        )
        report.table("comparisons", study.comparisons, caption)
    if several := len(study.measurement.recordings.scenes) > 1:
        caption = (
            "A dot is an animal, and a dash the mean of a tank. A grey line joins a tank that had two treatments. "
            "A square is the mean over tanks or recordings, with its 95% interval."
        )
        report.figure("treatments", treatments_figure(animals, titles), caption)
    else:
        report.table(None, animals[["individual", *titles]])
    often = study.bins.loc[:, study.bins.notna().mean() >= 0.25]  # a few stray bins would pass for a trend
    over_time = {name: title for name, title in units.measured_in(often).items() if not name.startswith("distance")}
    caption = f"In bins of {activity.bin_width:g} {units.times}."
    if over_time and len(study.bins) and (several or units.time == "s"):
        caption += " Thin lines are animals, and thick ones are means over tanks. Longer bins show more measures."
        report.figure("bins", bins_figure(study.bins, over_time, units.times), caption, study.bins)
    else:
        report.data("bins", study.bins, caption)
