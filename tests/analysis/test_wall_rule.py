"""Small versions of `benchmarks.animal_statistics`."""

import numpy as np
import pytest

from benchmarks.animal_statistics import CIRCLE, RECTANGLE, Walker, fitted, recovery, verdict_rates
from sspp_mesa.analysis.choices import CONTACTS
from sspp_mesa.analysis.wall_rule import clear_turns, held_out_fits
from sspp_mesa.animals.nulls import AVOIDS, DRAWN


def test_the_strength_is_unbiased_and_its_interval_holds_the_truth():
    walkers = [Walker(strength=strength, steps=1500) for strength in (-20, 0, 60)]
    walkers.append(Walker("slide", 20, tank=RECTANGLE, steps=1500))
    found = [recovery(walker, 10, np.random.default_rng(0)) for walker in walkers]
    assert max(abs(each["bias"]) for each in found) < 5
    assert np.mean([each["covered"] for each in found]) >= 0.85


@pytest.mark.parametrize("contact", CONTACTS)
def test_a_walker_with_no_wall_sense_is_not_said_to_have_one(contact):
    assert verdict_rates(Walker(contact, steps=1500), 3, np.random.default_rng(0)) == {AVOIDS: 0, DRAWN: 0}


@pytest.mark.parametrize(("strength", "verdict"), [(25, AVOIDS), (-20, DRAWN)])
def test_a_walker_with_a_wall_sense_is_said_to_have_it(strength, verdict):
    assert verdict_rates(Walker(strength=strength), 1, np.random.default_rng(0))[verdict] == 1


@pytest.mark.parametrize(
    ("walker", "needs_a_net"), [(Walker("bounce"), False), (Walker(), False), (Walker(strength=50), True)]
)
def test_only_a_rule_needs_a_net_and_a_wall_does_not(walker, needs_a_net):
    steps, _ = fitted(next(walker.scenes(1, np.random.default_rng(0))))
    arenas = [CIRCLE.model_arena]
    fits = held_out_fits(clear_turns(steps, arenas, 30), arenas, 30, most=4)
    assert (fits.hidden > 0) == needs_a_net
    assert fits.table["sufficient"].iloc[-1]  # equation 2.1


def test_a_short_track_is_not_fitted():
    assert fitted(next(Walker(steps=150).scenes(1, np.random.default_rng(0))))[1] is None
