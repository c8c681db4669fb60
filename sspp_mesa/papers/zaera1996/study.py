"""`sspp paper --fish`: the 1996 paper's three results, then the schooling that it did not find."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from sspp_mesa.analysis.groups import group_order
from sspp_mesa.files import make_folder, replacing
from sspp_mesa.gallery import Champion
from sspp_mesa.models.school.hand_written import HAND_WRITTEN
from sspp_mesa.models.school.kernels.recorder import record
from sspp_mesa.models.school.problem import evaluate
from sspp_mesa.papers.claims import with_intervals
from sspp_mesa.papers.zaera1996.claims import SCHOOLS, judge_claims
from sspp_mesa.papers.zaera1996.plan import CHAMPION_RUN, SIZES, STAGES, TANK_RADIUS, TRIALS, SchoolPlan
from sspp_mesa.papers.zaera1996.statistics import shortlist, size_table, trial_table
from sspp_mesa.plots.page import PAGE, Report, report_files
from sspp_mesa.plots.panels import OF_TRIALS, draw_each
from sspp_mesa.plots.schools import order_figure, paths_figure, shapes_figure, success_figure
from sspp_mesa.plots.style import new_panels, set_title
from sspp_mesa.reports.output import Output
from sspp_mesa.reports.school import judging
from sspp_mesa.reports.school.sections import DEFINITION
from sspp_mesa.runs.evolve import Progress, evolve, evolve_all
from sspp_mesa.runs.run import Run

_PATHS = "figure_5_6 figure_7 tank schools"
FILES = report_files(f"{_PATHS} success controls shapes learning", f"{_PATHS} claims summary trials sizes")
_MEASURES = ["score", "neighbour_distance", "spread", "polarisation", "milling", "straightness", "speed", "shape"]
_VIEWS = "From above, with side views to the left and below. Dots mark the last step shown."


def reproduce(
    out: Path,
    trials: int | None = None,
    quick: bool = False,
    workers: int | None = None,
    scheduler: Any = None,
    progress: Callable[[Progress], None] | None = None,
    say: Callable[[str], None] = print,
    overwrite: bool = False,
) -> Path:
    """Evolve whatever `out` still lacks, then write the report there, and return its page."""
    plan = SchoolPlan(out / "runs", (3 if quick else TRIALS) if trials is None else trials, quick)
    first = plan.first()
    output = Output(out, "paper --fish", [*FILES, *(f"champions/{name}.json" for name in first | STAGES)], overwrite)
    say(f"Evolving {len(first) + len(STAGES)} runs into {out}. The same command again resumes.")
    runs = dict(zip(first, evolve_all(list(first.values()), workers, scheduler, progress), strict=True))
    for before, name in pairwise(["travel", *STAGES]):
        runs[name] = evolve(*plan.stage(name, runs[before]), workers, scheduler, progress)
    say("Measuring the champions on unseen starts.")
    study = _Study(runs)
    with output.writing() as folder:
        study.export(make_folder(folder / "champions"))
        report = Report(folder, "(Not) evolving collective behaviours in synthetic fish")
        if quick:
            report.note(
                "This quick study has a twentieth of the generations. It shows the method, and is too short to school."
            )
        study.verdicts(report)
        study.the_paper(report)
        study.schools(report)
        study.learning(report)
        report.write()
    return out / PAGE


class _Study:
    """The runs, their measures, and the champion chosen from each."""

    def __init__(self, runs: dict[str, Run]) -> None:
        self.runs = runs
        self.trials = pd.concat(map(trial_table, runs.values()), ignore_index=True)
        ranked = {name: shortlist(run, [run.experiment.fish]) for name, run in runs.items()}
        self.chosen = {name: trials[0] for name, trials in ranked.items()}
        # The best of these may well school, and figure 7 is about what usually evolves.
        self.chosen["gaussians"] = ranked["gaussians"][len(ranked["gaussians"]) // 2]
        # Each stage but the last is shown by the trial that the next went on from.
        tried = {before: runs[name].experiment.start_trials[0] for before, name in pairwise(["travel", *STAGES])}
        tried[CHAMPION_RUN] = self.chosen[CHAMPION_RUN]
        self.sizes = pd.concat([size_table(runs[name], trial, SIZES) for name, trial in tried.items()])

    def export(self, folder: Path) -> None:
        for name, trial in self.chosen.items():
            champion = Champion(self.runs[name].experiment.settings(), self.runs[name].champion(trial), trial)
            with replacing(folder / f"{name}.json") as file:
                file.write(champion.to_json().encode())

    def verdicts(self, report: Report) -> None:
        gaussians = self.runs["gaussians"].experiment
        hand_written = evaluate(gaussians, HAND_WRITTEN, judging.unseen_starts(gaussians)).mean()
        champion = self.sizes[self.sizes["condition"] == CHAMPION_RUN]
        schools = [self.runs[name] for name in SCHOOLS]
        rotation = max(
            judging.rotation_error(run.experiment, run.champion(trial), judging.unseen_starts(run.experiment))
            for run in schools
            for trial in run.trials
        )
        claims = judge_claims(self.trials, hand_written, rotation, champion.set_index("fish")["schools"].to_dict())
        report.section("Claims", "After Zaera, Cliff & Bruten 1996. A claim begins with their figure or section.")
        report.text(DEFINITION)
        caption = "Low to high is a 95% interval over trials: exact for a share of trials, and otherwise a bootstrap."
        report.table("claims", claims, caption)

        report.section("Every run")
        caption = f"A dot for each trial's champion, on {judging.STARTS} starts that evolution never saw."
        report.figure("success", success_figure(self.trials, list(self.runs), judging.ENOUGH), caption)
        by_run = self.trials.groupby("condition", sort=False)
        summary = by_run[[*_MEASURES, "thickness", "at_edge", "blinded_distance", "on_border"]].median()
        summary = summary.assign(trials=by_run.size(), circle=by_run["circles"].sum(), succeed=by_run["succeeds"].sum())
        caption = (
            "Medians over trials, and counts of trials. Low to high is the exact 95% interval of the chance that a "
            "trial succeeds. On border is the share of nearest neighbours that are held on a border of the retina."
        )
        report.table("summary", with_intervals(summary.reset_index(), "succeed"), caption)
        report.data("trials", self.trials, "Each trial's measures and controls.")

    def the_paper(self, report: Report) -> None:
        report.section("The paper's figures", "Each is the run's best champion, or for the Gaussians its median one.")
        parts = {
            "Dispersal: the first 100 steps": self._life("disperse").loc[:100],
            "Aggregation: the first 400 steps": self._life("aggregate").loc[:400],
            "The same fish, blinded": self._life("aggregate", blind=True).loc[:400],
        }
        self._paths(report, "figure_5_6", parts, "As figures 5 and 6.")
        life = self._life("gaussians")
        parts = {"Gaussians: the first 100 steps": life.loc[:100], "Steps 1,700 to 1,800": life.loc[1700:1800]}
        self._paths(report, "figure_7", parts | {"The whole life": life}, "As figure 7.")
        parts = {
            "Evolved in the tank": self._life("tank").loc[:600],
            "The same fish, blinded": self._life("tank", blind=True).loc[:600],
            "Evolved blind in the tank": self._life("tank-blind").loc[:600],
        }
        self._paths(report, "tank", parts, "The first 600 steps. Blind fish still feel the wall.", TANK_RADIUS)

    def schools(self, report: Report) -> None:
        report.section("Schools")
        parts = {f"{name}: the first 400 steps": self._life(name).loc[:400] for name in SCHOOLS}
        caption = "No objective here mentions heading, but travel's distance covered is polarisation in other words."
        self._paths(report, "schools", parts, caption)

        experiment, genome = self._champion("forage")
        starts = judging.unseen_starts(experiment)
        lives = judging.sampled_lives(experiment, genome, starts)
        controls = {
            "forage": lives,
            "then scrambled": judging.scrambled(experiment, genome, lives),
            "blinded": judging.sampled_lives(experiment.replace(blind=True), genome, starts),
            "gaussians": judging.sampled_lives(*self._champion("gaussians"), starts),
        }
        figure = order_figure({label: group_order(lives) for label, lives in controls.items()})
        report.figure("controls", figure, "A thin line for each start, and their median.")

        report.section("Larger groups", "Each run goes on from the one before. Trials were picked on other starts.")
        caption = "Schools is the share of unseen starts, with its exact 95% interval. The rest are medians over them."
        report.table("sizes", self.sizes, caption)
        figure = shapes_figure({f"{fish} fish": self._life(CHAMPION_RUN, fish=fish) for fish in SIZES})
        report.figure("shapes", figure, "The chosen champion after 2,000 steps, from above and from the side.")

    def learning(self, report: Report) -> None:
        report.section("Learning")
        figure, axes = new_panels(len(self.runs), 5, (2.6, 2.0))
        for ax, (name, run) in zip(axes, self.runs.items(), strict=True):
            draw_each(ax, run.history, "generation", "best", linewidth=0.8)
            set_title(ax, name)
        figure.supxlabel("Generation", fontsize=10)
        figure.supylabel("Best score", fontsize=10)
        report.figure("learning", figure, OF_TRIALS)

    def _champion(self, name: str) -> tuple[Any, Any]:
        return self.runs[name].experiment, self.runs[name].champion(self.chosen[name])

    def _life(self, name: str, **changes: Any) -> pd.DataFrame:
        experiment, genome = self._champion(name)
        experiment = experiment.replace(**changes)
        return record(experiment, genome, judging.unseen_starts(experiment, count=1)).loc[0]

    def _paths(
        self, report: Report, name: str, parts: dict[str, pd.DataFrame], caption: str, tank: float | None = None
    ) -> None:
        data = pd.concat(parts, names=["panel"]).reset_index()
        report.figure(name, paths_figure(parts, tank_radius=tank), f"{caption} {_VIEWS}", data)
