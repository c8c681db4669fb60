"""Small versions of `benchmarks.animal_statistics`."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.animal_statistics import CIRCLE, RECTANGLE, Walker, fitted, recovery, verdict_rates
from sspp_mesa.analysis.choices import CONTACTS
from sspp_mesa.analysis.wall_rule import clear_turns, fit_wall_rule, held_out_fits
from sspp_mesa.animals.nulls import AVOIDS, DRAWN

ARENAS = [CIRCLE.model_arena]


def steps_of(walker, count):
    """Of several animals, as one recording."""
    parts = [fitted(scene)[0] for scene in walker.scenes(count, np.random.default_rng(0))]
    return pd.concat([part.assign(individual=n, piece=part["piece"] + 1000 * n) for n, part in enumerate(parts)])


def pooled(steps):
    return fit_wall_rule(clear_turns(steps, ARENAS, 30), ARENAS, 30)


def test_the_strength_is_unbiased_and_its_interval_holds_the_truth():
    walkers = [Walker(strength=strength, steps=1500) for strength in (-20, 0, 60)]
    walkers.append(Walker("slide", 20, tank=RECTANGLE, steps=1500))
    found = [recovery(walker, 10, np.random.default_rng(0)) for walker in walkers]
    assert max(abs(each["bias"]) for each in found) < 5
    assert np.mean([each["covered"] for each in found]) >= 0.85


def test_bounces_do_not_hide_that_an_animal_is_drawn_to_the_wall():
    found = recovery(Walker("bounce", -20), 30, np.random.default_rng(0))
    assert abs(found["bias"]) < 4
    assert found["covered"] >= 0.85


@pytest.mark.parametrize(("parts", "lead"), [(1, 0), (5, 0.4)])
def test_turning_smoothly_is_told_from_turning_at_a_stroke(parts, lead):
    rule = pooled(steps_of(Walker(strength=60, length=0.4, parts=parts, steps=1000), 20))
    assert rule.lead == pytest.approx(lead, abs=0.15)
    assert np.degrees(rule.fish.strength) == pytest.approx(60, abs=4)


def test_the_interval_reaches_further_from_zero_as_a_shorter_length_would_need_more_strength():
    rule = pooled(steps_of(Walker(strength=60, length=0.16), 1))
    low, high = rule.interval
    assert high - rule.fish.strength > 1.2 * (rule.fish.strength - low) > 0


def test_an_animal_that_veers_towards_the_wall_needs_more_room_whoever_is_beside_it():
    drawn, avoider = (steps_of(Walker("bounce", strength, steps=1500), 1) for strength in (-20, 60))
    both = pd.concat([drawn, avoider.assign(individual=1, piece=avoider["piece"] + 1000)])
    apart = [clear_turns(steps, ARENAS, 30)["wall_distance"] for steps in (drawn, avoider)]
    assert clear_turns(both, ARENAS, 30)["wall_distance"].tolist() == pd.concat(apart).tolist()
    as_if_avoiding = clear_turns(drawn.assign(turn=np.sign(drawn["wall_angle"])), ARENAS, 30)
    assert len(apart[0]) < len(as_if_avoiding)


def test_short_fragments_do_not_select_their_own_turns():
    steps = steps_of(Walker(steps=1500), 2)
    fragments = steps.assign(individual=np.arange(len(steps)) // 10)
    assert clear_turns(fragments, ARENAS, 30).index.equals(clear_turns(steps.assign(individual=0), ARENAS, 30).index)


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
    fits = held_out_fits(clear_turns(steps, ARENAS, 30), ARENAS, 30, most=4)
    assert (fits.hidden > 0) == needs_a_net
    assert fits.table["sufficient"].iloc[-1]  # equation 2.1


def test_a_short_track_is_not_fitted():
    assert fitted(next(Walker(steps=150).scenes(1, np.random.default_rng(0))))[1] is None
