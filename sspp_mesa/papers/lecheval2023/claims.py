"""The claims of Lecheval & Mann 2023, each with a statistic and a threshold.

These were fixed before any full-size run was looked at. Do not tune them to a result.
Statements are paraphrased, and kept in ASCII so that every spreadsheet reads them alike.
"""

from collections.abc import Sequence
from functools import partial

from sspp_mesa.analysis.arenas import LARGER, SMALLER
from sspp_mesa.analysis.fits import SUFFICIENT
from sspp_mesa.analysis.turns import BALANCED, CLOSE_FIT
from sspp_mesa.papers.claims import Claim, Remark
from sspp_mesa.papers.lecheval2023 import statistics as of

REFERENCE, SURVIVE, PENALTY, SLOW = ("reference",), ("survive",), ("turn-penalty",), ("slow",)
MOSTLY = 0.75  # of a map's cells: halfway from chance to all
EVEN_AT_EDGE, EVEN_INSIDE = 1 - (300 / 600) ** 2, (500 / 600) ** 2  # a walker spread evenly over the square
_AWAY = "share of the mean rule's cells within 50 px and 90 deg of the wall that turn away"
_ONSET = "distance out to which the mean rule avoids the wall at {} deg, minus the reference's (px)"
_LIFE = "mean life in a {} px square over that at 600 px, with {}"
_RESCALED, _FIXED = "distance divided by the new half-width", "distance still divided by 300 px"


# fmt: off
def fit_claims(r_squared: Sequence[float]) -> list[Claim]:
    """The claims on fitting equation 2.1, given the best R² of nets with 1 to 6 hidden neurons."""
    return [
        Claim("2 three neurons", "Three hidden neurons broadly reproduce the fish's rule",
              "R2 with three", (), lambda: r_squared[2], ">", SUFFICIENT),
        Claim("2 fewer neurons", "Fewer than three do not",
              "best R2 with one or two", (), lambda: max(r_squared[:2]), "<", SUFFICIENT),
        Claim("S1 more neurons", "More than three do not improve the fit",
              "best R2 with four to six, minus that with three",
              (), lambda: max(r_squared[3:]) - r_squared[2], "<", 0.01),
    ]


CLAIMS = [
    Claim("3a no distance", "Under survive, distance has almost no effect on the mean rule",
          "mean absolute departure of the mean rule from its mean over distance (deg)",
          SURVIVE, of.distance_effect, "<", 10),
    Claim("3a away", "Under survive, turns are on average away from the wall",
          "share of all the mean rule's cells that turn away", SURVIVE, of.away_everywhere, ">", MOSTLY),
    Claim("3b U-turns", "Under survive, agents go back and forth by U-turns",
          "share of turns over 160 deg", SURVIVE, of.u_turns, ">", 0.8),
    Claim("3c avoidance", "Explorers close to the wall turn away from it",
          _AWAY, REFERENCE, of.away_when_close, ">", MOSTLY),
    Claim("3c antisymmetry", "That avoidance is antisymmetric",
          "correlation of the mean rule within 50 px with its negated mirror image",
          REFERENCE, of.antisymmetry, ">", 0.7),
    Claim("3c attraction", "Just beyond one step there is a weak attraction to the wall",
          "largest share of angles at which the mean rule turns towards the wall, at any distance from 50 to 100 px",
          REFERENCE, of.attraction, ">", 0.5),
    Claim("3d wall following", "Most time is spent near the edges, with few visits to the centre",
          "share of steps within 150 px of a wall; an even spread gives 0.75",
          REFERENCE, partial(of.time_within, low=0, high=150), ">", EVEN_AT_EDGE),
    Claim("S2 smaller", "The same agents cope in a smaller arena", _LIFE.format(400, _RESCALED),
          REFERENCE, partial(of.life_elsewhere, reading="rescaled", scale=SMALLER), ">", 0.5),
    Claim("S2 smaller, fixed input", "The same agents cope in a smaller arena", _LIFE.format(400, _FIXED),
          REFERENCE, partial(of.life_elsewhere, reading="fixed", scale=SMALLER), ">", 0.5),
    Claim("S2 larger", "The same agents cope in a larger arena", _LIFE.format(900, _RESCALED),
          REFERENCE, partial(of.life_elsewhere, reading="rescaled", scale=LARGER), ">", 0.5),
    Claim("S2 larger, fixed input", "The same agents cope in a larger arena", _LIFE.format(900, _FIXED),
          REFERENCE, partial(of.life_elsewhere, reading="fixed", scale=LARGER), ">", 0.5),
    Claim("S2 wall following", "They follow the wall there too",
          "share of steps within a quarter of the side from a wall, the lower of 400 and 900 px",
          REFERENCE, of.edge_time_elsewhere, ">", EVEN_AT_EDGE),
    Claim("4a distance", "Agents are mostly over 50 px from the wall",
          "share of steps over 50 px; an even spread gives 0.694",
          REFERENCE, partial(of.time_within, low=50, high=300), ">", EVEN_INSIDE),
    Claim("4a facing", "They come closer when facing it",
          "share of steps within 50 px that face the wall within 45 deg; chance is 0.25",
          REFERENCE, of.facing_when_close, ">", 0.5),
    Claim("4b small turns", "Turn sizes have a mode at very small angles",
          "density at 0-15 deg over that at 30-60", REFERENCE, lambda run: of.peak(run, (0, 15), (30, 60)), ">", 1),
    Claim("4b right angles", "Turn sizes have a mode near 90 deg",
          "density at 75-105 deg over the higher of 45-75 and 105-135",
          REFERENCE, lambda run: of.peak(run, (75, 105), (45, 75), (105, 135)), ">", 1),
    Claim("4b U-turns", "Turn sizes have a mode at U-turns", "density at 165-180 deg over that at 135-165",
          REFERENCE, lambda run: of.peak(run, (165, 180), (135, 165)), ">", 1),
    Claim("4c away", "Within 50 px of the wall, agents favour turning away",
          "share of turns there that go away", REFERENCE, partial(of.close_turns, over=0, among=-180), ">", 0.5),
    Claim("4c U-turns", "Those turns are large, and mainly U-turns",
          "share of the turns away that are over 150 deg",
          REFERENCE, partial(of.close_turns, over=150, among=0), ">", 0.5),
    Claim("4d small turns", "Over 150 px from the wall, small turns predominate",
          "turns there of 0-60 deg over the more common of 60-120 and 120-180", REFERENCE, of.small_turns_lead, ">", 1),
    Claim("4d Gaussian", "Pooled, those small turns are compatible with a Gaussian",
          "largest gap between their cumulative share and the fitted Gaussian's; 1 if there is no bell",
          REFERENCE, of.gaussian_gap, "<", CLOSE_FIT),
    Claim("4d balance", "They go as often left as right",
          "distance from a half of the share that go left", REFERENCE, of.imbalance, "<", BALANCED),
    Claim("4d only pooled", "That apparent noise belongs to the population, not to individuals",
          "share of champions whose own small turns pass both tests above, of those with 200 or more",
          REFERENCE, lambda run: run.noisy / run.judged, "<", 0.5),
    Claim("5 unlike the mean", "Equally good agents do not use the mean rule",
          "share of late champions within 5% of the best score that are within 30 deg of the mean rule on average",
          REFERENCE, lambda run: run.resembling / run.good, "<", 0.5),
    Claim("5 alike near the wall", "They are alike near the wall and vary far from it",
          "spread of their rules over 150 px, over that within 50 px and 90 deg of the wall",
          REFERENCE, of.spread_far_over_near, ">", 1),
    Claim("6a avoidance", "With a turning penalty, agents still turn away from the wall",
          _AWAY, PENALTY, of.away_when_close, ">", MOSTLY),
    Claim("6a earlier", "They start turning earlier when facing the wall", _ONSET.format("0-30"),
          PENALTY + REFERENCE, lambda run, usual: of.onset(run, 0, 30) - of.onset(usual, 0, 30), ">", 0),
    Claim("6a later", "They turn later when not directly facing it", _ONSET.format("45-90"),
          PENALTY + REFERENCE, lambda run, usual: of.onset(run, 45, 90) - of.onset(usual, 45, 90), "<", 0),
    Claim("6d later", "Slow agents start to avoid the wall closer to it", _ONSET.format("0-90"),
          SLOW + REFERENCE, lambda run, usual: of.onset(run, 0, 90) - of.onset(usual, 0, 90), "<", 0),
    Claim("6f smaller turns", "Slow agents make much smaller turns, so their paths are less tortuous",
          "mean turn size over the reference's",
          SLOW + REFERENCE, lambda run, usual: of.mean_size(run) / of.mean_size(usual), "<", 0.5),
    Claim("6e closer", "Slow agents are closer to the wall on average",
          "mean distance to the wall minus the reference's (px)",
          SLOW + REFERENCE, lambda run, usual: of.mean_distance(run) - of.mean_distance(usual), "<", 0),
    Claim("6e two angles", "Slow agents show two clear angles to the wall, near 54 and 132 deg",
          "density of the angle's size at 45-65 or at 120-140 deg, whichever is lower, over an even spread",
          SLOW, of.favoured_angles, ">", 1.25),
]

# A statement is one sentence of the paper, and counts once however many of the claims above test it. Those that have
# one claim are known by that claim's name and words.
SENTENCES = {
    "2 no other size": ("Fewer do not, and more do not improve the fit", ("2 fewer neurons", "S1 more neurons")),
    "S2 other arenas": ("The same agents behave alike in a smaller or a larger arena",
                        tuple(claim.name for claim in CLAIMS if claim.name.startswith("S2"))),
    "4b three modes": ("Turns are very small, near 90 deg, or U-turns",
                       ("4b small turns", "4b right angles", "4b U-turns")),
    "4c turning away": ("Within 50 px of the wall they turn away, mainly by U-turns", ("4c away", "4c U-turns")),
    "4d noise": ("The population turns there as if at random, as often left as right",
                 ("4d balance", "4d only pooled")),
    "6a timing": ("They turn earlier when facing the wall, and later when not", ("6a earlier", "6a later")),
    "6e places": ("Slow agents keep closer to the wall, at two clear angles", ("6e closer", "6e two angles")),
}

# What a verdict would hide. Each is shown beside the claim that it is named for, and changes no verdict.
_PARALLEL = "{} of steps at the edge run along the wall; chance is 50%"
_REVERSALS = "{} of the turns away are reversals"
_RULE_REVERSALS = "{} of the mean rule's turns away are reversals"
REMARKS = [
    Remark("3a away", _RULE_REVERSALS, SURVIVE, partial(of.reversals, close=False)),
    Remark("3c avoidance", _RULE_REVERSALS, REFERENCE, partial(of.reversals, close=True)),
    Remark("3d wall following", _PARALLEL, REFERENCE, of.parallel_at_edge),
    Remark("S2 wall following", "{} at 400 px and {} at 900 px run along the wall", ("smaller", "larger"),
           of.parallel_at_edge),
    Remark("4c away", _REVERSALS, REFERENCE, partial(of.close_turns, over=150, among=0)),
    Remark("6a avoidance", _RULE_REVERSALS, PENALTY, partial(of.reversals, close=True)),
]

LITERAL_CLAIM = Claim(
    "literal selection", "Selection read literally evolves under the turning penalty as well as with a floor at 0",
    "best score over the last ten generations, over that with the floor",
    ("literal", "floored"), lambda literal, floored: of.best_score(literal) / of.best_score(floored), ">", 0.8)
# fmt: on
