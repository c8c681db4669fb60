import numpy as np
from pytest import approx

import sspp_mesa as sspp
from sspp_mesa import analysis
from sspp_mesa.analysis.arenas import scaled_arena, with_fixed_distance
from sspp_mesa.models.wall.kernels.rules import choices

REFERENCE = sspp.preset("reference", max_steps=100)


def test_a_polygon_scales_with_its_obstacles_and_its_cells_do_not():
    outline, obstacle = [[0, 0], [600, 0], [600, 600], [0, 600]], [[90, 90], [180, 90], [180, 180], [90, 180]]
    doubled = scaled_arena(sspp.preset("reference", arena="polygon", outline=outline, obstacles=[obstacle]), 2)
    assert doubled.geometry.reachable_cells == 40**2 - 6**2


def test_a_rescaled_rule_stretches_and_a_fixed_one_holds_in_px():
    genome, doubled = np.random.default_rng(0).normal(0, 3, 13), scaled_arena(REFERENCE, 2)
    distance = np.array([10.0, 100.0, 250.0])
    at_home = choices(REFERENCE, genome, distance, 1.0)[0]
    assert choices(doubled, genome, 2 * distance, 1.0)[0] == approx(at_home, abs=1e-4)
    assert choices(doubled, with_fixed_distance(REFERENCE, genome, 2), distance, 1.0)[0] == approx(at_home, abs=1e-4)


def test_a_straight_walker_lives_in_proportion_to_the_arena():
    lives = analysis.in_other_arenas(REFERENCE, np.zeros((400, 13)), scales=(0.01, 1, 2))
    means = lives.groupby("scale")[["lifetime", "coverage"]].mean()
    assert means.index.tolist() == [1, 2]  # a 6 px arena is smaller than a step
    # From a uniform start, 0 to 11 steps fit in 600 px, and 0 to 23 in 1,200. Each lands in a new cell.
    assert means["lifetime"].tolist() == approx([0.055, 0.115], rel=0.1)
    assert means["coverage"].tolist() == approx([6.5 / 400, 12.5 / 1600], rel=0.1)
