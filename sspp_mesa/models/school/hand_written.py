"""Attraction, alignment and avoidance on perfect information: a known school, to check an objective against."""

from dataclasses import dataclass

import numpy as np

from sspp_mesa.brains.protocol import BrainStages, Wiring, no_memory, no_neurons
from sspp_mesa.models.school.motion import Outputs
from sspp_mesa.models.school.senses import Perfect
from sspp_mesa.numerics.compile import scalar
from sspp_mesa.numerics.maths import F, clamp
from sspp_mesa.numerics.rows import reader, row_count

HAND_WRITTEN = "hand-written"


@scalar
def steer(felt: Perfect) -> Outputs:
    vertical = F(2) * felt.group_above + F(0.5) * felt.their_climb - F(1.5) * felt.close_above
    forward = F(0.6) + F(2) * felt.group_ahead - felt.close_ahead
    yaw = F(2) * (felt.group_left + felt.their_heading_left) - felt.close_left
    return Outputs(clamp(vertical, F(-1), F(1)), clamp(forward, F(-1), F(1)), clamp(yaw, F(-1), F(1)))


@dataclass(frozen=True)
class HandWritten:
    """`steer`, as a brain with no genes."""

    inputs, hidden, outputs, rows = row_count(Perfect), 0, row_count(Outputs), row_count(Perfect, Outputs)
    genes, gene_range, bounded = 0, (0.0, 1.0), False

    def wiring(self) -> Wiring:
        return []

    def build(self, first_row: int, lanes: int) -> BrainStages:
        read_inputs, OUTPUT, outputs = (
            reader(Perfect, lanes, first_row),
            (first_row + self.inputs) * lanes,
            self.outputs,
        )

        @scalar
        def think(s: np.ndarray) -> None:
            for i in range(lanes):
                chosen = steer(read_inputs(s, i))
                for k in range(outputs):
                    s[OUTPUT + k * lanes + i] = chosen[k]

        return BrainStages(no_neurons, no_memory, think, no_neurons)
