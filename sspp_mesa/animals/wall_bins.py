"""Equation 2.1's strength in each bin of time.

A bin has too few turns for a whole fit. So the animal's spread, bias and persistence are held, and only equation 2.1
is refitted. Its length must be too: that of a response which changes over time fits none of its bins.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sspp_mesa.analysis.choices import choices_of, likelihood
from sspp_mesa.analysis.tables import STATE
from sspp_mesa.analysis.wall_rule import WallRule
from sspp_mesa.geometry.arenas import Arena

_LEAST, _MOST = 20, 1000  # turns in a bin: within the rule's length of the wall, and fitted
_SETTLED = np.radians(0.5)
_PRECISION = np.array([1.0, 4.0])  # of weak normal priors about the animal's own strength and log length


def strengths_in_bins(rule: WallRule, turns: pd.DataFrame, bins: np.ndarray, arenas: Sequence[Arena]) -> pd.Series:
    """In degrees, for each bin that has enough of one animal's `clear_turns`. `bins` numbers each turn's."""
    distance = turns["wall_distance"].to_numpy()
    enough = np.bincount(bins, distance < rule.fish.length) >= _LEAST
    rows = np.flatnonzero(enough[bins] & (distance < 2 * rule.fish.length))  # further out, the rule gives no turn
    if not len(rows):
        return pd.Series(dtype=float)
    rows = rows[np.arange(len(rows)) % -(-np.bincount(bins[rows]) // _MOST)[bins[rows]] == 0]
    turns, (numbers, own) = turns.iloc[rows], np.unique(bins[rows], return_inverse=True)
    choices = choices_of(turns, arenas, turns["recording"].cat.codes.to_numpy())
    (distance, angle), rest = rule.sensed(*turns[STATE].to_numpy().T), rule.bias + rule.carried(turns)
    usual = np.array([rule.fish.strength, np.log(rule.fish.length)])
    values, side = np.tile(usual, (len(numbers), 1)), np.sin(angle)
    shortest = min(usual[1], np.log(1.5 * turns["length"].median()))  # few clear turns are closer to the wall
    for _ in range(15):  # Fisher's scoring, in all bins at once
        strength, far = values[own, 0], (distance / np.exp(values[own, 1])) ** 2
        shape = side * np.exp(-np.minimum(far, 40))
        slope = likelihood(choices, rule.body, strength * shape + rest).along_mean
        along = [shape, 2 * far * strength * shape]
        uphill = np.transpose([np.bincount(own, slope * each) for each in along]) - _PRECISION * (values - usual)
        curvature = np.mean(slope**2) * np.transpose([[np.bincount(own, a * b) for a in along] for b in along])
        move = np.linalg.solve(curvature + np.diag(_PRECISION), uphill[..., None])[..., 0]
        values += move / np.maximum(np.abs(move).max(axis=1, keepdims=True) / 0.4, 1)
        values[:, 1] = values[:, 1].clip(shortest)
        if np.abs(move[:, 0]).max() < _SETTLED:
            break
    return pd.Series(np.degrees(values[:, 0]), numbers)
