"""`sspp report`: what every model shares, and the way to each model's own sections."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sspp_mesa.analysis.tables import tidy
from sspp_mesa.errors import InputError
from sspp_mesa.evolution.experiment import Experiment
from sspp_mesa.evolution.settings import shown
from sspp_mesa.plots.comparisons import draw_learning, panel_each
from sspp_mesa.plots.page import PAGE, Report, report_files
from sspp_mesa.plots.panels import OF_TRIALS
from sspp_mesa.reports.models import GOALS, by_model
from sspp_mesa.reports.output import Output
from sspp_mesa.runs.fresh import describe_scores, fresh_scores
from sspp_mesa.runs.genomes import Genomes, as_run
from sspp_mesa.runs.run import Run
from sspp_mesa.runs.words import Words, words_for

MOST_RUNS = 40
MOST_GENOMES = 1000
_OF_EVOLUTION = Experiment.model_fields.keys() - {"model", "name", "seed"}
_FILES = report_files("learning", "runs fresh_scores settings learning")
RunLike = Run | str | PathLike[str] | np.ndarray


def report(
    runs: RunLike | Sequence[RunLike],
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    experiment: Any = None,
) -> Path:
    """Write figures, tables and `report.html` on runs or their folders, finished or not. Returns the page's path.

    `out` defaults to the first run's `report` folder, or to its `comparison` folder if there are several.
    An earlier report there is replaced. Any other file in the way is refused, unless `overwrite`.

    In place of a run it takes a genome file, or an array of genomes with their `experiment`. Those have no learning
    curve. The report on `best.json` goes in `best-report`.
    """
    is_one = isinstance(runs, str | np.ndarray) or not isinstance(runs, Iterable)
    given: list[Any] = [runs] if is_one else list(runs)  # type: ignore[arg-type]
    if given and all(isinstance(each, float | int | list | np.number) for each in given):  # an array, as lists
        given = [given]
    if not 1 <= len(given) <= MOST_RUNS:
        raise InputError(f"A report takes 1 to {MOST_RUNS} runs, not {len(given)}. To compare more, use `sspp sweep`.")
    opened = [as_run(run, experiment) for run in given]
    for run in opened:
        if not run.evolved and len(run.trials) > MOST_GENOMES:
            raise InputError(f"A report takes up to {MOST_GENOMES:,} genomes, not {len(run.trials):,}. Pass the best.")
    out = _default_folder(opened) if out is None else out
    labelled = dict(zip(_labels(opened), opened, strict=True))
    begun = {label: run for label, run in labelled.items() if run.trials}
    parts = by_model(begun)
    names = [*_FILES, *(name for part, _ in parts for name in part.FILES)]
    output = Output(out, "report", names, overwrite)
    with output.writing() as folder:
        page = Report(folder, f"Report on {', '.join(labelled) if len(opened) <= 4 else f'{len(opened)} runs'}")
        _add_overview(page, labelled)
        if evolved := {label: run for label, run in begun.items() if run.evolved}:
            page.later(add_learning, evolved)
        for part, own in parts:
            part.add_sections(page, own)
        page.write()
    return output.folder / PAGE


def add_learning(page: Report, runs: Mapping[str, Run]) -> None:
    """The section of learning curves."""
    page.section("Learning", *(words.learning for words in _words(runs) if words.learning))
    histories = {label: run.history for label, run in runs.items()}
    caption = f"Score by generation. {OF_TRIALS}" + " Runs with the same goal share a scale." * (len(runs) > 1)
    kinds = [str([getattr(run.experiment, name, None) for name in ("model", *GOALS)]) for run in runs.values()]
    page.figure("learning", panel_each(histories, draw_learning, kinds), caption, tidy(histories))


def _words(runs: Mapping[str, Run]) -> list[Words]:
    return list(dict.fromkeys(words_for(run.experiment) for run in runs.values() if run.evolved))


def _default_folder(runs: Sequence[Run]) -> Path:
    first, kind = runs[0], "report" if len(runs) == 1 else "comparison"
    if isinstance(first, Genomes) and first.file:
        return first.file.with_name(f"{first.file.stem}-{kind}")
    if first.path is None:
        what = "The run was kept in memory" if first.evolved else "The genomes are not from a file"
        raise InputError(f"{what}, so the report has no folder of its own. Give `out`.")
    return first.path / kind


def _labels(runs: Sequence[Run]) -> list[str]:
    """Genome files' names, and the experiments' or, where those clash, the folders'; numbered if they still do."""
    own = [run.file.name if isinstance(run, Genomes) and run.file else run.experiment.name for run in runs]
    names = Counter(own)
    labels = [
        run.path.resolve().name if names[name] > 1 and run.path else name for run, name in zip(runs, own, strict=True)
    ]
    if len(set(labels)) < len(labels):
        labels = [f"{number}: {label}" for number, label in enumerate(labels, 1)]
    return labels


def _add_overview(page: Report, runs: Mapping[str, Run]) -> None:
    page.section("Runs", *(words.champion for words in _words(runs) if words.champion))
    rows = []
    fresh: dict[str, pd.DataFrame] = {}
    for label, run in runs.items():
        experiment, late = run.experiment, run.late_history
        if not run.evolved:
            page.note(
                f"{label} is {len(run.trials):,} genome(s) from elsewhere, so it has no learning curve. Below, each "
                "genome stands as the only champion of a trial."
            )
            row = {"run": label, "model": experiment.model, "genomes": len(run.trials)}
            rows.append(row | _add_fresh_scores(page, label, run, fresh))
            continue
        if len(run.finished) < experiment.trials:
            whole = experiment.trials * experiment.generations
            page.note(
                f"{label} is unfinished. This page shows the {len(run.history):,} of {whole:,} generations so far."
            )
        row = {"run": label, "model": experiment.model, "population": experiment.population}
        row |= {"generations": experiment.generations, "trials": experiment.trials, "finished": len(run.finished)}
        if run.trials:
            row |= _add_fresh_scores(page, label, run, fresh)
        rows.append(row | {"late_best": late.groupby("trial")["best"].mean().median()})
    caption = "Medians across trials. The champion's score is on fresh starts."
    if any(run.evolved for run in runs.values()):
        caption += " Late best is the best score in a trial's last ten generations, which is higher mostly by luck."
    page.table("runs", pd.DataFrame(rows), caption)
    if fresh:
        page.data("fresh_scores", tidy(fresh), "Each trial's champion on fresh starts:")

    every = {label: _settings(run) for label, run in runs.items()}
    changed = ["objective", *(name for run in runs.values() for name in run.experiment.identity() if name != "model")]
    wide = pd.DataFrame(every).filter(dict.fromkeys(changed), axis=0).map(lambda text: _shortened(text, 80))
    wide = wide.rename_axis("setting").reset_index(allow_duplicates=True).fillna("–")
    page.table(None, wide, "All others are at their default.", exact_headings=True)
    long = {label: values.rename_axis("setting").reset_index() for label, values in every.items()}
    page.data("settings", tidy(long), "Every setting:")


def _settings(run: Run) -> pd.Series:
    """How genomes from elsewhere were evolved is not known for sure, so those settings are left out."""
    known = {name: shown(value) for name, value in run.experiment if run.evolved or name not in _OF_EVOLUTION}
    return pd.Series(known, name="value")


def _add_fresh_scores(page: Report, label: str, run: Run, tables: dict[str, pd.DataFrame]) -> dict[str, float]:
    """Says how the run's champions score, adds them to `tables`, and returns the median scores."""
    try:
        rows = fresh_scores(run, run.trials)
    except InputError as error:  # the user's own code is absent, or fails on these starts
        page.note(f"{label} has no score on fresh starts. {error}")
        return {}
    page.note(f"{label}: {describe_scores(rows)}")
    tables[label] = pd.DataFrame(rows, pd.Index(run.trials, name="trial")).reset_index()
    return dict(tables[label].filter(["champion_score", "any_heading"]).median())


def _shortened(text: object, most: int) -> object:
    return f"{text[:most]}…" if isinstance(text, str) and len(text) > most else text
