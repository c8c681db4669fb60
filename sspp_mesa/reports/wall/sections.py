"""The wall model's sections of a report."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sspp_mesa.analysis import fits
from sspp_mesa.analysis.arenas import LONGEST_RECORD
from sspp_mesa.analysis.individuals import diversity
from sspp_mesa.analysis.rules import mean_rule_of, rule_caveats, rule_of
from sspp_mesa.analysis.tables import tidy
from sspp_mesa.analysis.turns import LEAST_TO_JUDGE, looks_like_noise
from sspp_mesa.models.wall.settings import WallExperiment
from sspp_mesa.plots import comparisons as compare
from sspp_mesa.plots.maps import draw_presence, draw_rule, draw_spread, presence_limit, turn_limit
from sspp_mesa.plots.page import Report, report_files
from sspp_mesa.plots.panels import OF_TRIALS, draw_path, draw_small_turns
from sspp_mesa.plots.style import new_figure, new_panels
from sspp_mesa.reports.wall.measures import Measures
from sspp_mesa.runs.genomes import Genomes
from sspp_mesa.runs.run import Run

Runs = Mapping[str, Measures]
FISH = "equation 2.1"
OF_PATHS = "A path's first steps are coloured, and the rest of the life is grey."
MOST_RULES = 36  # in a sweep's report
_NOISES = ("turn_noise", "sense_noise")
_FIGURES = """mean_rule rule_spread inferred_rule presence wall_following coverage turn_sizes signed_turns small_turns
    far_field_noise champions diversity resemblance arena_sizes cognitive_difficulty"""
FILES = report_files(_FIGURES, f"{_FIGURES} gaussian_fit individuals")


def add_sections(page: Report, runs: Mapping[str, Run]) -> None:
    """Every analysis that can be made of these runs, each of which has at least one generation."""
    measured = {}
    for label, run in runs.items():
        absent = run.experiment.absent_code
        blind = any(code.role == "sense" for code in absent)
        if absent:
            names = " and ".join(f'the {code.role} "{code}"' for code in absent)
            lost = "only its learning curves are shown" if blind else "champions are ranked by their stored scores"
            if isinstance(run, Genomes):
                lost = "nothing more is shown" if blind else "genomes are ranked by how well they explore"
                run = Genomes(run.experiment.replace(objective="explore"), run.genomes)
            page.note(f"{label} uses {names}, whose code is not loaded, so {lost}. Load it with --code FILE.py.")
        if not blind:
            measured[label] = Measures(run)
    if measured:
        rules = _each(measured, lambda each: each.rule)
        page.later(_add_rules, measured, rules)
        page.later(_add_from_paths, measured, slow=True)
        page.later(_add_individuals, measured)
        page.later(_add_arenas, measured)
        page.later(_add_difficulty, measured, rules, slow=True)


def add_sweep_sections(page: Report, runs: list[Run]) -> None:
    """The runs' mean rules, side by side."""
    page.section("Mean rules")
    if len(runs) > MOST_RULES:
        page.note(f"These are {MOST_RULES} of {len(runs):,} runs, evenly spaced. `sspp report` draws any other.")
        runs = [runs[index] for index in np.linspace(0, len(runs) - 1, MOST_RULES).round().astype(int)]
    rules = {
        run.experiment.name: mean_rule_of(run.experiment, np.vstack([run.champions(trial) for trial in run.finished]))
        for run in runs
    }
    caption = "The circular mean of the rules of every generation's champions, over all finished trials."
    experiments = {run.experiment.name: run.experiment for run in runs}
    if caveats := dict.fromkeys(caveat for each in experiments.values() for caveat in rule_caveats(each)):
        page.note(" ".join(caveats))
    titled = {_rule_title(label, experiments[label]): rule for label, rule in rules.items()}
    page.figure("mean_rules", compare.panel_each(titled, draw_rule), caption, tidy(rules))


def examples_figure(runs: Runs) -> Figure:
    """Each run's best champions from different trials: rules and paths. Of three runs or more, only one each."""
    columns = max(len(each.examples) for each in runs.values()) if len(runs) < 3 else 1
    if columns == 1:
        figure, panels = new_panels(2 * len(runs))
        places = np.array(panels).reshape(-1, 2, 1)
    else:
        figure, axes = new_figure(2 * len(runs), columns, (4.1, 3.3))
        places = axes.reshape(-1, 2, columns)
    for (label, each), (rules, paths) in zip(runs.items(), places, strict=True):
        for row, above, below in zip(each.examples, rules, paths, strict=False):
            title = each.title(row) if each.run.evolved else f"genome {row}: score {each.late['score'][row]:.4g}"
            draw_rule(
                above, rule_of(each.experiment, each.genomes[row]), f"{_rule_title(label, each.experiment)}\n{title}"
            )
            draw_path(below, each.life(each.genomes[row]), each.experiment.geometry.rings)
        for ax in (*rules[len(each.examples) :], *paths[len(each.examples) :]):
            ax.remove()
    return figure


def noise_verdict(label: str, each: Measures) -> str:
    """Whether the small turns far from the wall look like noise within individuals, only when pooled, or neither."""
    noisy, pooled = looks_like_noise(each.paths("far_field_noise")), looks_like_noise(each.pooled_noise)
    if noisy.empty:
        return f"{label}: no champion makes {LEAST_TO_JUDGE} small turns far from the wall, too few to judge."
    if noisy.mean() >= 0.5:
        where = "is there within individuals"
    else:
        where = "appears mainly after pooling" if pooled.any() else "is neither in most individuals nor in the pool"
    return (
        f"{label}: the noise {where}. The small turns of {noisy.sum()} of {len(noisy)} champions look like it, "
        f"and pooled they {'do' if pooled.any() else 'do not'}."
    )


def _rule_title(label: str, experiment: WallExperiment) -> str:
    """A figure may be shown without its page, so it carries the gravest of `rule_caveats`."""
    return f"{label}\n(first step only)" if experiment.memory else label


def _note_first_steps(page: Report, runs: Runs) -> None:
    for label, each in runs.items():
        if each.experiment.memory:
            page.note(f"{label} has memory, so its rules here are only those of the first step of a life.")


def _each(runs: Runs, table: Callable[[Measures], pd.DataFrame]) -> dict[str, pd.DataFrame]:
    return {label: table(each) for label, each in runs.items()}


def _pooled(runs: Runs, name: str) -> dict[str, pd.DataFrame]:
    return _each(runs, lambda each: each.paths(name))


def _maps(page: Report, name: str, tables: compare.Tables, draw: Callable[..., Any], caption: str) -> None:
    page.figure(name, compare.panel_each(tables, draw), caption, tidy(tables))


def _lines(page: Report, name: str, tables: compare.Tables, caption: str, *panels: Callable[..., Any]) -> None:
    page.figure(name, compare.overlaid(tables, *panels), caption, tidy(tables))


def _add_rules(page: Report, runs: Runs, rules: compare.Tables) -> None:
    page.section(
        "Rules",
        "A rule is the turn chosen at each distance and angle to the closest wall. An angle of 0 faces the wall. "
        "Figures are in degrees; the CSV files are in radians and px, with turns positive to the left.",
    )
    for label, each in runs.items():
        if caveats := rule_caveats(each.experiment):
            page.note(f"{label}: {' '.join(caveats)}")

    def maps(name: str, shown: str, draw: Callable[..., Any], caption: str, left_out: tuple[str, ...] = ()) -> None:
        if tables := {label: rule for label, rule in rules.items() if shown in rule}:
            titled = {_rule_title(label, runs[label].experiment): rule for label, rule in tables.items()}
            page.figure(name, compare.panel_each(titled, draw), caption, tidy(tables).drop(columns=list(left_out)))

    caption = "The circular mean rule of the champions of all generations and trials."
    maps("mean_rule", "turn", partial(draw_rule, limit=turn_limit(*rules.values())), caption)
    caption = "How much those champions disagree: 0° if they all make the same turn, and 81° if their turns cancel out."
    maps("rule_spread", "spread", draw_spread, caption, left_out=("turn",))
    for name, what in (
        ("speed", "step length that they choose"),
        ("noise", "width that they choose for their own noise"),
    ):
        limit = max((rule[name].max() for rule in rules.values() if name in rule), default=0)
        maps(f"mean_{name}", name, partial(compare.draw_choice, name=name, limit=limit), f"The mean {what}.")


def _add_from_paths(page: Report, runs: Runs) -> None:
    """The sections that share one recording of the lives."""
    for each in runs.values():
        each.measure_paths()
    for add in _add_paths, _add_turns, _add_noise:
        add(page, runs)


def _add_paths(page: Report, runs: Runs) -> None:
    page.section(
        "Paths",
        "From here on, the agents are each trial's last ten champions, on four fresh starts each, for up to "
        f"{LONGEST_RECORD:,} steps. The zones scale with the largest distance from a wall that the arena allows.",
    )
    zones = {label: [each.near, each.far, 100 * each.even_edge_share()] for label, each in runs.items()}
    zones_table = pd.DataFrame(zones, ["near: under (px)", "far: over (px)", "area not far (%)"]).T
    page.table(None, zones_table.rename_axis("run").reset_index(), "The edge is all that is not far from the wall.")
    for label, each in runs.items():
        experiment = each.experiment
        if experiment.wall == "slide":
            page.note(
                f"{label}: {each.late['contact_share'].mean():.2%} of steps slide along a wall, and no life ends "
                "early. Turns on this page are the agent's own, without what the wall adds."
            )
        elif experiment.mirror and not (experiment.turn_noise or experiment.sense_noise):
            page.note(
                f"{label} has a mirror and no noise, so it cannot turn from a wall that is dead ahead. In a square or "
                "a rectangle, a quarter of evolution's starts face the closest wall exactly, and those lives end there."
            )
    inferred = _pooled(runs, "inferred_rule")
    caption = "The rule as an observer would infer it from paths. Grey cells were never visited."
    _maps(page, "inferred_rule", inferred, partial(draw_rule, limit=turn_limit(*inferred.values())), caption)
    presence = _pooled(runs, "presence")
    draw = partial(draw_presence, limit=presence_limit(*presence.values()))
    _maps(page, "presence", presence, draw, "Density of presence, on a square-root scale.")
    caption = (
        "Wall following, with a point for each champion. Parallel is within 45°. A walker spread evenly over the "
        "arena, with random headings, would be where the dotted lines cross. Merely staying inside also lifts a "
        "walker, so a point a little above them shows no liking for walls."
    )
    following = partial(compare.draw_following, even={label: each.even_edge_share() for label, each in runs.items()})
    _lines(page, "wall_following", _pooled(runs, "wall_following"), caption, following)
    covered = compare.trials_panel("step", "coverage", ("Time (steps)", "Coverage (% of reachable cells)"), 100)
    alive = compare.trials_panel("step", "alive", ("Time (steps)", "Lives not yet ended (%)"), 100, ylim=(-3, 103))
    caption = f"Coverage and survival over time. {OF_TRIALS}"
    _lines(page, "coverage", _each(runs, lambda each: each.paths("coverage")), caption, covered, alive)


def _add_turns(page: Report, runs: Runs) -> None:
    page.section("Turns")
    _lines(page, "turn_sizes", _pooled(runs, "turn_sizes"), "The sizes of all turns.", compare.turns_panel())
    panels = compare.turns_panel("near", "Near the wall"), compare.turns_panel("far", "Far from the wall")
    caption = "Turns signed by the side of the wall: positive is away from it."
    _lines(page, "signed_turns", _pooled(runs, "signed_turns"), caption, *panels)


def _add_noise(page: Report, runs: Runs) -> None:
    page.section(
        "Noise far from the wall",
        "Even a deterministic agent's small turns may look random. They count as noise if they form a bell "
        "within a gap of 0.05 of the fitted Gaussian, and 40 to 60% of them go left. The gap is the largest difference "
        "in cumulative share.",
    )
    for label, each in runs.items():
        given = [f"{name} = {width:g}" for name in _NOISES if (width := getattr(each.experiment, name))]
        cause = f" It is given real noise ({', '.join(given)}), so this is not the paper's test." if given else ""
        page.note(noise_verdict(label, each) + cause)
    caption = "Turns under 60° far from the wall, pooled over champions, with the fitted Gaussian."
    _maps(page, "small_turns", _pooled(runs, "small_turns"), draw_small_turns, caption)
    pooled = _each(runs, lambda each: each.pooled_noise)
    page.data("gaussian_fit", tidy(pooled), "The pooled fits:")
    individuals = _each(runs, lambda each: each.paths("far_field_noise"))
    caption = f"The same test of each champion that makes {LEAST_TO_JUDGE} or more such turns."
    _maps(
        page,
        "far_field_noise",
        individuals,
        lambda ax, own, run: compare.draw_noise(ax, own, pooled[run], run),
        caption,
    )


def _add_individuals(page: Report, runs: Runs) -> None:
    page.section(
        "Individuals",
        "Champions are equally good if their mean score on the same 16 fresh starts is within 5% of the best. "
        "Those of one trial are close kin, so diversity shows only when several trials have some.",
    )
    _note_first_steps(page, runs)
    caption = (
        f"The best champions of different trials, with one life of each. {OF_PATHS} A score is the mean for one round."
    )
    page.figure("champions", examples_figure(runs), caption, tidy(_each(runs, lambda each: each.late)))
    rules, good = _each(runs, lambda each: each.good_rule), _each(runs, lambda each: each.good)
    rows = []
    for label, each in runs.items():
        spreads = diversity(rules[label], each.near, each.far).set_index("zone")["spread"]
        row = {"run": label, "equally_good": len(good[label]), "from_trials": good[label]["trial"].nunique()}
        row |= {"resemble_the_mean": good[label]["resembles"].sum()}
        rows.append(row | {f"spread_{zone}_deg": np.degrees(spread) for zone, spread in spreads.items()})
    caption = (
        "Facing is near the wall and heading for it. To resemble the mean rule is to be within 30° of it on average."
    )
    page.table("individuals", pd.DataFrame(rows), caption)
    _lines(page, "diversity", rules, "How much equally good champions disagree.", compare.draw_diversity)
    caption = "How far each is from the mean rule. Those left of the first dotted line resemble it."
    _lines(page, "resemblance", good, caption, compare.draw_resemblance)


def _add_arenas(page: Report, runs: Runs) -> None:
    page.section(
        "Smaller and larger arenas",
        "The same champions, with one life at each size. Steps keep their length and cells stay 30 px, so the grid has "
        "more cells or fewer. A rescaled distance input is divided by the new arena's clearance, so the rule stretches "
        "with the arena. A fixed one is divided as before, so the rule holds in px and the input can pass 1.",
    )
    panels = map(compare.arena_panel, ("lifetime", "coverage", "edge_share"))
    arenas = _each(runs, lambda each: each.arenas)
    _lines(page, "arena_sizes", arenas, "Means over the champions. A small mark is one trial's.", *panels)
    if sliding := {label: table for label, table in arenas.items() if "contact_share" in table}:
        shares = 100 * tidy(sliding).pivot_table("contact_share", ["run", "scale"], "distance_input", sort=False)
        caption = "Agents that slide never die, so this is the share of their steps that slide, in %."
        page.table(None, shares.add_suffix("_input").reset_index(), caption)


def _add_difficulty(page: Report, runs: Runs, rules: compare.Tables) -> None:
    page.section("Cognitive difficulty", "The fewest hidden neurons that fit a rule measure how hard it is to hold.")
    _note_first_steps(page, runs)
    tables = {
        f"{label}, mean rule": fits.cognitive_difficulty(
            rules[label], reach=each.reach, angle_input=each.experiment.angle_input, max_turn=each.experiment.max_turn
        )
        for label, each in runs.items()
    }
    tables[FISH] = fits.judge_nets(fits.shipped_fish_nets(), fits.FishRule().rule())
    caption = (
        "The best fit found to each mean rule, and to the real fish's. The dotted line, 0.9, is deemed sufficient."
    )
    page.figure(
        "cognitive_difficulty", compare.overlaid(tables, compare.draw_difficulty), caption, tidy(tables, "rule")
    )
