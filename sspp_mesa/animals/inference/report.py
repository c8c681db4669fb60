"""The folder that `sspp infer` writes."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import tomli_w

from sspp_mesa.analysis.portraits import portrait
from sspp_mesa.analysis.treatments import compare_treatments
from sspp_mesa.animals.inference.answer import Inference, twin_of
from sspp_mesa.animals.inference.ladder import EVOLVED, EXPLORERS, Ladder
from sspp_mesa.animals.inference.rungs import GOAL, NO_SENSE
from sspp_mesa.animals.inference.verdicts import TWIN
from sspp_mesa.animals.inference.words import closeness_words, goal_words, unexplained_words, verdict_words
from sspp_mesa.animals.measure import describe_arenas
from sspp_mesa.animals.report import add_recordings, write_summary
from sspp_mesa.animals.words import arena_doubts, title_of
from sspp_mesa.files import make_folder, replacing
from sspp_mesa.gallery import Champion
from sspp_mesa.plots import inference as figures
from sspp_mesa.plots.files import write_csv
from sspp_mesa.plots.page import Report, report_files

FILES = [
    *report_files("ladder goal distributions paths arenas", "ranking ladders goals individuals arenas files"),
    *("summary.json", "goal.toml", "twin.json", "goal-track.csv", "twin-track.csv"),
]
_STEPS_DRAWN = 300
_COMPARED = ["turn_cost_nats_per_rad2", "horizon_steps", "wall_value_rad2"]
_SIZES = np.radians(np.arange(181))


def write_report(result: Inference, out: str | PathLike[str]) -> Path:
    """Write `report.html`, figures, tables, the goal and the twin in an empty folder. Returns the page's path."""
    report, ladder = Report(out, f"What explains {title_of(result.recordings)}?"), result.ladders[0]
    report.note(verdict_words(ladder))
    for doubt in arena_doubts(describe_arenas(result.recordings.scenes)):
        report.note(doubt)
    report.text(*result.notes)
    _add_ladder(report, result)
    _add_goal(report, result)
    report.section("The animal beside the models", unexplained_words(ladder))
    shown = {name: ladder.portraits[name] for name in (NO_SENSE, GOAL, TWIN, EVOLVED)}
    caption = "The distance compares these four histograms, whose bins are of unequal widths. Here each model is "
    caption += "fitted to the whole path."
    report.figure("distributions", figures.distributions_figure(portrait(ladder.steps), shown), caption)
    paths = figures.paths_figure(_paths(result), ladder.experiment.geometry.rings)
    report.figure("paths", paths, f"{_STEPS_DRAWN} steps of the first animal and of each model.")
    _add_subjects(report, result)
    _add_files(report, result)
    add_recordings(report, result.recordings)
    tables = {"ranking": result.ranking, "goal": ladder.terms.places, "files": result.recordings.files}
    tables["arenas"] = describe_arenas(result.recordings.scenes)
    summary = {
        "verdict": result.verdict,
        "cannot_tell_from": ladder.verdict.ties,
        "step": result.step,
        "notes": result.notes,
    }
    write_summary(summary | {name: table.to_dict("records") for name, table in tables.items()}, report.folder)
    return report.write()


def comparisons(result: Inference) -> pd.DataFrame:
    """The goal's terms compared between treatments, with the groups as replicates."""
    return compare_treatments(result.individuals.dropna(subset="treatment"), _COMPARED)


def _add_ladder(report: Report, result: Inference) -> None:
    ladder, ladders = result.ladders[0], _of_each(result, [each.table for each in result.ladders])
    report.section(
        f"The ladder, for {result.subjects[0].name}",
        f"The path was cut into steps of {result.step:g} R. Each model was fitted to alternate blocks of its "
        f"{len(ladder.steps):,} turns and judged on the others, both ways round. The last two were evolved.",
        closeness_words(ladder),
    )
    animals = ladders[ladders["number"].isin(result.individuals["number"]) & (ladders["number"] > 1)]
    caption = "Gains are over no wall sense, with two standard errors. The dashed line is the distance between "
    caption += "the path's own halves." + " Each dot is an animal fitted alone." * bool(len(animals))
    report.figure("ladder", figures.ladder_figure(ladder.table, animals), caption)
    report.table(None, ladder.table, "Whole distance is from the whole path, when fitted to all of it.")
    report.data("ranking", result.ranking, "The same, closest first.")
    report.data("ladders", ladders, "The same for every subject.")


def _add_goal(report: Report, result: Inference) -> None:
    report.section(
        "The goal",
        goal_words(result.ladders[0]),
        "A step scores the value of its place, less the square of its turn in radians. A match shows that this goal "
        "could produce the movement, not that the animal has it.",
    )
    pools = [(s.name, ladder) for s, ladder in zip(result.subjects, result.ladders, strict=True) if len(s.animals) > 1]
    shown = dict(pools[1:] or [(result.subjects[0].name, result.ladders[0])])
    costs = {name: _turn_costs(ladder) for name, ladder in shown.items()}
    figure = figures.goal_figure({name: ladder.terms.places for name, ladder in shown.items()}, costs)
    caption = "Values are against the animal's average step, with 95% intervals. The fitted cost of a turn (solid) "
    caption += "levels off, as large turns do happen. goal.toml has the square that spreads turns as widely (dotted)."
    report.figure("goal", figure, caption)
    report.data("goals", _of_each(result, [each.terms.places for each in result.ladders]), "For every subject.")


def _add_subjects(report: Report, result: Inference) -> None:
    if len(result.subjects) == 1:
        return write_csv(result.individuals, report.folder / "individuals.csv")
    report.section(
        "Each animal and treatment", "Wall value is that of 0.03 to 0.07 R from the wall, less that of 0.2 to 0.4 R."
    )
    report.table(None, result.summaries.drop(columns=["individual", "group"]))
    report.data("individuals", result.individuals, "The animals' rows.")
    if len(compared := comparisons(result)):
        report.table(
            "comparisons", compared, "Of each animal's closest goal, whatever its verdict, with 95% intervals."
        )


def _add_files(report: Report, result: Inference) -> None:
    _save(result.ladders[0], report.folder / "goal.toml", report.folder / "twin.json")
    for name in GOAL, TWIN:
        write_csv(result.track(name), report.folder / f"{name}-track.csv", digits=10)
    report.section(
        "Files to go on with",
        "goal.toml is the goal as an experiment, for sspp evolve. twin.json is the twin, which the explorer's Watch "
        "page loads. goal-track.csv and twin-track.csv hold 20,000 steps of each, in the coordinates of "
        f"{result.subjects[0].animals[0].scene.name}.",
    )
    if len(result.subjects) > 1:
        folder = make_folder(report.folder / "subjects")
        for number, ladder in enumerate(result.ladders[1:], 2):
            _save(ladder, folder / f"goal-{number}.toml", folder / f"twin-{number}.json")
        report.text("The folder subjects has a goal and a twin for each other subject, by its number above.")


def _save(ladder: Ladder, goal: Path, twin: Path) -> None:
    with replacing(goal) as file:
        tomli_w.dump(ladder.experiment.model_dump(mode="json", exclude_defaults=True), file)
    fitted = twin_of(ladder)
    with replacing(twin) as file:
        file.write(Champion(fitted.experiment.settings(), fitted.genome).to_json().encode())


def _of_each(result: Inference, tables: list[pd.DataFrame]) -> pd.DataFrame:
    keys = [(number, subject.name) for number, subject in enumerate(result.subjects, 1)]
    return pd.concat(tables, keys=keys, names=["number", "subject", None]).reset_index([0, 1]).reset_index(drop=True)


def _turn_costs(ladder: Ladder) -> pd.DataFrame:
    density = ladder.terms.body.density(_SIZES)[0] + 1e-6
    return pd.DataFrame(
        {"size": _SIZES, "cost": np.log(density[0] / density), "square": ladder.terms.turn_cost.value * _SIZES**2}
    )


def _paths(result: Inference) -> dict[str, np.ndarray]:
    steps = result.subjects[0].animals[0].steps.head(_STEPS_DRAWN)
    points = (steps["x"] + 1j * steps["y"]).to_numpy()
    paths = {"the animal": np.insert(points, np.flatnonzero(np.diff(steps["piece"])) + 1, np.nan)}
    for name in NO_SENSE, GOAL, TWIN, EXPLORERS, EVOLVED:
        path = result.ladders[0].models[name].simulate(_STEPS_DRAWN, np.random.default_rng(0), unbroken=True)
        paths[name] = (path["x"] + 1j * path["y"]).to_numpy()
    return paths
