"""The folder that `sspp infer` writes."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from sspp_mesa.animals.inference.ranking import FIT_LEVEL, NONE_FITS, WINDOWS, Inference
from sspp_mesa.animals.measure import describe_arenas
from sspp_mesa.animals.report import add_recordings, write_summary
from sspp_mesa.animals.words import title_of
from sspp_mesa.plots.inference import paths_figure, ranking_figure
from sspp_mesa.plots.page import Report, report_files

FILES = [*report_files("ranking paths arenas", "ranking measures individuals confusion arenas files"), "summary.json"]
_STEPS_DRAWN = 400
_CLOSE = 0.5  # a rival with this share of the winner's support is named beside it


def conclusion(result: Inference) -> str:
    """The verdict and how far to trust it, in words."""
    ranking = result.ranking.set_index("candidate")
    if result.verdict == NONE_FITS:
        nearest = ranking.index[0]
        worst = _departures(result, nearest).iloc[0]
        return (
            f'{NONE_FITS.capitalize()}. "{nearest}" ranks first, but its tracks differ from these, most of all in '
            f'"{worst["measure"]}": {worst["animals"]:.2f}, against {worst["low"]:.2f} to {worst["high"]:.2f}.'
        )
    best, firsts = ranking.loc[result.verdict], result.confusion[result.verdict]
    right = firsts[result.verdict] / max(firsts.sum(), 1)
    text = (
        f"Best match: {result.verdict}, with {best['support']:.0%} of the support ({best['low']:.0%} to "
        f"{best['high']:.0%}). "
        f"Of simulated tracks that ranked it first, {right:.0%} really came from it."
    )
    rivals = ranking.drop(result.verdict).query(f"fits and support >= {_CLOSE * best['support']}").index
    return text + (f" These tracks do not rule out: {'; '.join(rivals)}." if len(rivals) else "")


def write_report(result: Inference, out: str | PathLike[str]) -> Path:
    """Write `report.html`, `summary.json`, figures and tables in an empty folder, and return the page's path."""
    report, library = Report(out, f"Which goal explains {title_of(result.recordings)}?"), result.library
    size = list(library.runs.values())[-1].experiment
    report.note(conclusion(result))
    report.section(
        "Ranking",
        f"Each goal was evolved {size.trials} times, with {size.population:,} agents for {size.generations} "
        f"generations (survive needs fewer), in this arena's shape, with steps of {library.step:.3g} R. Their tracks "
        "were given noise, and gaps and a length like the animals', and were cut into steps in the same way.",
        "Support says which candidate is closest, and always sums to 1. Fit says whether a candidate is close at all. "
        "A match shows that the goal could produce this movement, not that the animal has it.",
    )
    caption = "Intervals are 95%, over animals, stretches of path, and the trials learnt from. Grey does not fit."
    report.figure("ranking", ranking_figure(result.ranking, FIT_LEVEL), caption, result.ranking)
    report.table(None, result.ranking, "Distance is from the candidate's tracks, where 1 is typical of its own.")
    report.figure("paths", paths_figure(_paths(result)), f"Up to {_STEPS_DRAWN} steps of an animal and of agents.")
    first = result.ranking["candidate"][0]
    report.section("Where they differ")
    caption = f'The measures on which the animals are furthest from "{first}", whose middle 95% is low to high.'
    report.table(None, _departures(result, first).head(8), caption)
    report.data("measures", result.measures, "Every measure, for every candidate.")
    report.section("Each animal")
    report.table(None, result.individuals.query("rank == 1").drop(columns="rank"), "The candidate that ranks first.")
    report.data("individuals", result.individuals, "Every candidate, for every animal.")
    if result.skipped:
        report.text(f"{len(result.skipped):,} moved under {WINDOWS[0]} steps and were left out: see summary.json.")
    report.section("How well the candidates can be told apart")
    shares = result.confusion.div(result.confusion.sum(axis=1), axis=0).rename_axis("true goal").reset_index()
    report.table("confusion", shares, "The share of each goal's tracks, from unseen trials, that ranked each first.")
    add_recordings(report, result.recordings)
    tables = {"ranking": result.ranking, "files": result.recordings.files}
    tables["arenas"] = describe_arenas(result.recordings.scenes)
    summary = {"verdict": result.verdict, "none_fits": result.verdict == NONE_FITS, "ranked_first": first}
    summary |= {"step": library.step, "skipped": result.skipped}
    write_summary(summary | {name: table.to_dict("records") for name, table in tables.items()}, report.folder)
    return report.write()


def _departures(result: Inference, candidate: str) -> pd.DataFrame:
    rows = result.measures[result.measures["candidate"] == candidate]
    return rows.sort_values("z", key=abs, ascending=False).drop(columns="candidate")


def _paths(result: Inference) -> dict[str, tuple[np.ndarray, list[np.ndarray]]]:
    library = result.library
    trails = (trail for scene in result.recordings.scenes for _, trail in scene.trails())
    trail = max(trails, key=lambda trail: len(trail.half_steps(library.step)))
    steps = trail.steps(library.step).head(_STEPS_DRAWN)
    points = np.insert((steps["x"] + 1j * steps["y"]).to_numpy(), np.flatnonzero(np.diff(steps["piece"])) + 1, np.nan)
    paths = {"The animal": (points, trail.tank.in_model(trail.y_down).model_arena.rings)}
    for name, trial, lives in library.lives(_STEPS_DRAWN, 1, np.random.default_rng(0)):
        if trial == 0 and name in result.confusion:
            paths[name] = max(lives, key=len)[:_STEPS_DRAWN], library.tank.model_arena.rings
    return paths
