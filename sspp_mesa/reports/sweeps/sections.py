"""A sweep's report: the effect of each setting, and each model's own sections."""

from pathlib import Path

import pandas as pd

from sspp_mesa.analysis.tables import tidy
from sspp_mesa.plots.effects import effects_figure
from sspp_mesa.plots.groups import LABELS
from sspp_mesa.plots.page import Report, report_files
from sspp_mesa.reports.models import GOALS, by_model
from sspp_mesa.runs.run import Run
from sspp_mesa.runs.words import words_for

FILES = report_files("effects mean_rules", "results effects medians mean_rules")
_MEASURES = {
    "champion_score": "Champion's score (points)",
    "coverage": "Coverage (share of reachable cells)",
    "lifetime": "Life (share of the longest)",
    **{name: LABELS[name] for name in ("polarisation", "neighbour_distance", "catches")},
}


def write_report(folder: Path, name: str, swept: list[str], runs: list[Run], table: pd.DataFrame) -> Path:
    """Write the report on a sweep's table, and return its page."""
    page = Report(folder, f"Sweep {name}")
    finished, failed = (table[table["status"] == status] for status in ("finished", "failed"))
    page.section(
        "Trials", f"{len(runs):,} runs cross {', '.join(swept)}. {len(finished):,} of {len(table):,} trials are done."
    )
    if len(failed):
        page.note(f"{len(failed):,} failed, and are left out of the figures. The same command tries them again.")
        page.table(None, failed[[*swept, "trial", "error"]])
    page.data("results", table, "A row for each trial:")
    if len(finished):
        _add_effects(page, swept, runs, finished)
    for part, own in by_model({run.experiment.name: run for run in runs if run.finished}):
        part.add_sweep_sections(page, list(own.values()))
    return page.write()


def _add_effects(page: Report, swept: list[str], runs: list[Run], trials: pd.DataFrame) -> None:
    measures = {name: label for name, label in _MEASURES.items() if name in trials and trials[name].notna().any()}
    page.section("Effect of each setting", "Each trial's champion is measured on starts that nothing was chosen on.")
    page.text(*filter(None, dict.fromkeys(words_for(run.experiment).champion for run in runs)))
    if GOALS & set(swept):
        page.note("The goal differs between runs, so compare scores only within one goal.")
    caption = "A point for each trial, and a line through the medians. With two settings, colour shows the other."
    page.figure("effects", effects_figure(trials, swept, measures), caption)
    by_level = {name: trials.groupby(name, sort=False)[list(measures)].mean().rename_axis("value") for name in swept}
    effects = tidy({name: means.reset_index().astype({"value": str}) for name, means in by_level.items()}, "setting")
    page.table("effects", effects, "The mean at each value of a setting, over all values of the others.")
    cells = trials.groupby(swept, sort=False)
    page.table(
        "medians", cells[list(measures)].median().assign(trials=cells.size()).reset_index(), "Each run's median."
    )
