"""Figures 2 to 6 and S1 to S5 of Lecheval & Mann 2023. The supplement's are drawn as the main text describes them."""

from collections.abc import Mapping, Sequence
from itertools import product

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sspp_mesa.analysis.arenas import DISTANCE_INPUTS, LARGER, SMALLER, scaled_arena, with_fixed_distance
from sspp_mesa.analysis.fits import FishRule, Net, genes_of, judge_nets
from sspp_mesa.analysis.tables import tidy
from sspp_mesa.plots import comparisons as compare
from sspp_mesa.plots.maps import draw_presence, draw_rule, draw_spread, presence_limit
from sspp_mesa.plots.page import Report
from sspp_mesa.plots.panels import OF_TRIALS, draw_histogram, draw_path, draw_small_turns
from sspp_mesa.plots.style import COLOURS, add_legend, letter_panels, new_figure, new_panels, same_scale
from sspp_mesa.reports.wall.measures import Measures
from sspp_mesa.reports.wall.sections import OF_PATHS, examples_figure, noise_verdict

_PANEL = (4.2, 3.4)
_FISH_LIMIT = 60.0  # degrees; equation 2.1 reaches one radian


def add_figures(page: Report, runs: Mapping[str, Measures], nets: Sequence[Net]) -> None:
    """`runs` are the four presets, and `nets` the fits of 1 to 6 hidden neurons to equation 2.1."""
    reference, others = runs["reference"], {name: runs[name] for name in ("turn-penalty", "slow")}
    page.section(
        "The paper's figures", "Mean rules are of all champions. Paths are of each trial's last ten.", OF_PATHS
    )
    page.later(_figure_2, nets)
    page.later(_figure_3, {name: runs[name] for name in ("survive", "reference")})
    page.later(_figure_4, reference)
    page.later(_figure_5, reference)
    page.later(_figure_6, others)
    page.section("The supplement's figures", "These follow what the main text says of them.")
    page.later(_figure_s1, nets)
    page.later(_figure_s2, reference)
    page.later(_figure_s3, reference)
    page.later(_figures_s4_s5, others)


def _lettered(figure: Figure, by_column: bool = False) -> Figure:
    letter_panels(sorted(figure.axes, key=lambda ax: ax.get_position().x0) if by_column else figure.axes)
    return figure


def _best_path(ax: Axes, each: Measures, title: str) -> None:
    draw_path(ax, each.life(each.genomes[each.examples[0]]), each.experiment.geometry.rings, title)


def _signed_turns(axes: Sequence[Axes], each: Measures) -> None:
    signed = each.paths("signed_turns")
    for ax, zone, title in zip(axes, ("near", "far"), ("Within 50 px of the wall", "Over 150 px from it"), strict=True):
        draw_histogram(ax, signed[signed["zone"] == zone], title)
    same_scale(axes)


def _fit_title(net: Net, rule: pd.DataFrame) -> str:
    return f"{net.hidden} hidden neuron{'s' * (net.hidden > 1)}, R² = {judge_nets([net], rule)['r_squared'][0]:.3f}"


def _figure_2(page: Report, nets: Sequence[Net]) -> None:
    fish = FishRule().rule()
    rules = {"The fish's rule, equation 2.1": fish} | {_fit_title(net, fish): net.rule() for net in (nets[0], nets[2])}
    figure = compare.panel_each(rules, lambda ax, rule, title: draw_rule(ax, rule, title, _FISH_LIMIT))
    caption = "Figure 2. The simplified rule of the real fish, and the best fits of one and three hidden neurons."
    page.figure("figure_2", _lettered(figure), caption, tidy(rules, "rule"))


def _figure_3(page: Report, runs: Mapping[str, Measures]) -> None:
    figure, axes = new_figure(2, 2, _PANEL)
    for (name, each), (left, right) in zip(runs.items(), axes, strict=True):
        draw_rule(left, each.rule, f"{name}: mean rule")
        _best_path(right, each, f"{name}: the best champion")
    caption = "Figure 3. The effect of the objective: to survive (a, b) or to explore (c, d)."
    page.figure("figure_3", _lettered(figure), caption, tidy({name: each.rule for name, each in runs.items()}))


def _figure_4(page: Report, each: Measures) -> None:
    figure, axes = new_panels(6, 3, _PANEL)
    draw_presence(axes[0], each.paths("presence"), "Presence")
    draw_histogram(axes[1], each.paths("turn_sizes"), "All turns")
    _signed_turns(axes[2:4], each)
    draw_small_turns(axes[4], each.paths("small_turns"), "Small turns over 150 px from it")
    compare.draw_noise(axes[5], each.paths("far_field_noise"), each.pooled_noise, "The same, a champion at a time")
    caption = "Figure 4. Where explorers are and how they turn. (e) is the paper's inset to (d), and (f) is ours."
    page.figure("figure_4", _lettered(figure), caption)
    for panel, name in zip(
        ("a", "b", "cd", "e"), ("presence", "turn_sizes", "signed_turns", "small_turns"), strict=True
    ):
        page.data(f"figure_4{panel}", each.paths(name))
    page.data("figure_4f", each.paths("far_field_noise"))
    page.note(noise_verdict("reference", each))


def _figure_5(page: Report, each: Measures) -> None:
    caption = "Figure 5. The best champions of three trials: rule and path. The most that a round can score is 400."
    page.figure("figure_5", _lettered(examples_figure({"reference": each}), by_column=True), caption, each.late)


def _figure_6(page: Report, runs: Mapping[str, Measures]) -> None:
    figure, axes = new_figure(2, 3, _PANEL)
    tables, limit = {}, presence_limit(*(each.paths("presence") for each in runs.values()))
    for (name, each), row in zip(runs.items(), axes, strict=True):
        presence = each.paths("presence")
        draw_rule(row[0], each.rule, f"{name}: mean rule")
        draw_presence(row[1], presence, f"{name}: presence", limit)
        _best_path(row[2], each, f"{name}: the best champion")
        tables[name] = each.rule.assign(presence=presence["share"].to_numpy())
    caption = "Figure 6. The effect of a turning penalty (a to c), and of a tenth of the speed (d to f)."
    page.figure("figure_6", _lettered(figure), caption, tidy(tables))


def _figure_s1(page: Report, nets: Sequence[Net]) -> None:
    fish = FishRule().rule()
    figure, axes = new_panels(len(nets), 3, _PANEL)
    for ax, net in zip(axes, nets, strict=True):
        draw_rule(ax, net.rule(), _fit_title(net, fish), _FISH_LIMIT)
    page.figure(
        "figure_S1", _lettered(figure), "Figure S1. The best fits to equation 2.1.", judge_nets(list(nets), fish)
    )
    page.data("fish_nets", genes_of(list(nets)), "Their genomes:")


def _figure_s2(page: Report, each: Measures) -> None:
    figure, axes = new_panels(7, 4, (4.0, 3.3))
    best = each.examples[0]
    for ax, (scale, reading) in zip(axes, product((SMALLER, LARGER), DISTANCE_INPUTS), strict=False):
        other, genome = scaled_arena(each.experiment, scale), each.genomes[best]
        life = each.life(with_fixed_distance(other, genome, scale) if reading == "fixed" else genome, other)
        draw_path(
            ax, life, other.geometry.rings, f"{other.size:.0f} px, {reading} input\nsteps lived: {len(life) - 1:,}"
        )
    for axis in "xy":
        same_scale(axes[:4], axis)
    for ax, measure in zip(axes[4:], ("lifetime", "coverage", "edge_share"), strict=True):
        compare.arena_panel(measure)(ax, each.arenas, "reference", color=COLOURS[0])
    add_legend(axes[-1], loc="lower right")
    caption = (
        "Figure S2. The best champion in other arenas (a to d), and means of all late champions (e to g), with a "
        "small mark for each trial. A rescaled distance input is divided by the new half-width, and a fixed one still "
        "by 300 px."
    )
    page.figure("figure_S2", _lettered(figure), caption, each.arenas)


def _figure_s3(page: Report, each: Measures) -> None:
    figure, ((inferred, spread, coverage),) = new_figure(1, 3, _PANEL)
    draw_rule(inferred, each.paths("inferred_rule"), "The rule inferred from paths")
    draw_spread(spread, each.rule, "Spread behind the mean rule")
    labels = ("Time (steps)", "Coverage (% of cells)")
    compare.trials_panel("step", "coverage", labels, 100, ylim=(0, 100))(coverage, each.paths("coverage"), None)
    caption = f"Figure S3. Further detail on explorers. The text does not say what the paper's own shows. {OF_TRIALS}"
    page.figure("figure_S3", _lettered(figure), caption, each.paths("inferred_rule"))


def _figures_s4_s5(page: Report, runs: Mapping[str, Measures]) -> None:
    figures = [_turns_and_places(each) for each in runs.values()]
    for twins in zip(*(figure.axes for figure in figures), strict=True):
        same_scale(twins)
    for number, figure, (name, each) in zip(("S4", "S5"), figures, runs.items(), strict=True):
        caption = f"Figure {number}. Turns, and distance and angle to the wall, in the {name} preset."
        page.figure(
            f"figure_{number}", _lettered(figure), f"{caption} S4 and S5 share scales.", each.paths("turn_sizes")
        )


def _turns_and_places(each: Measures) -> Figure:
    figure, axes = new_panels(5, 3, _PANEL)
    presence = each.paths("presence")
    draw_histogram(axes[0], each.paths("turn_sizes"), "All turns")
    compare.draw_margin(axes[1], presence, "wall_distance")
    compare.draw_margin(axes[2], presence, "wall_angle")
    _signed_turns(axes[3:], each)
    return figure
