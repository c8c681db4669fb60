import numpy as np
import pandas as pd
from pytest import approx

from sspp_mesa.analysis.portraits import differences, distance_between, portrait


def mover(distance, angle, turn):
    return pd.DataFrame({"wall_distance": distance, "wall_angle": np.radians(angle), "turn": np.radians(turn)})


def test_a_turn_counts_as_away_from_the_wall_on_either_side():
    left, right = (portrait(mover([5.0] * 500, 85 * side, 30 * side)) for side in (-1, 1))
    assert distance_between(left, right) == 0
    assert [left[name].argmax() for name in list(left)[:3]] == [0, 4, 8]  # under 0.03 R, 80 to 90°, 25 to 45°


def test_moving_half_the_steps_to_another_distance_gives_the_distance_worked_by_hand():
    one, other = portrait(mover([5.0, 5.0] * 50_000, 85, 0)), portrait(mover([5.0, 40.0] * 50_000, 85, 0))
    hellinger = np.sqrt(1 - np.sqrt(0.5))
    assert list(differences(one, other).values()) == approx([hellinger, 0, 0, 0], abs=1e-3)
    assert distance_between(one, other) == approx(hellinger / 2, abs=1e-3)
