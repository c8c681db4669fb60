"""From inputs to the three outputs: vertical, forward and yaw, each within [-1, 1].

A brain is one flat array of rows, a lane wide: the inputs, the outputs and the hidden sums, then a gain and an
offset for each of those, then the weights.
"""

from typing import NamedTuple

import numpy as np

from sspp_mesa.models.school.settings import OUTPUTS
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import F, clamp, fma


class Brain(NamedTuple):
    """A brain's size. With no hidden units it is the hand-written controller."""

    inputs: int
    hidden: int

    @property
    def units(self) -> int:
        return self.inputs + OUTPUTS + self.hidden

    @property
    def end_row(self) -> int:
        return 3 * self.units + self.hidden * (self.inputs + OUTPUTS)


def build_brain(brain: Brain, lanes: int) -> tuple[Compiled, Compiled]:
    """`load(s, lane, genome)`, and `think(s)`, which fills the output rows from the input rows."""
    return _network(brain, lanes) if brain.hidden else _hand_written(brain, lanes)


def _network(brain: Brain, lanes: int) -> tuple[Compiled, Compiled]:
    """The paper's network. The genome goes unit by unit, from inputs to outputs: α, β, then the incoming weights."""
    inputs, hidden = brain
    units = brain.units
    OUTPUT, HIDDEN, GAIN, OFFSET = inputs * lanes, (inputs + OUTPUTS) * lanes, units * lanes, 2 * units * lanes
    INCOMING = 3 * units * lanes
    OUTGOING = INCOMING + inputs * hidden * lanes

    @scalar
    def load(s: np.ndarray, lane: int, genome: np.ndarray) -> None:
        gene = weight = 0
        for unit in range(units):
            is_input, is_hidden = unit < inputs, unit < inputs + hidden
            row = unit if is_input else unit + OUTPUTS if is_hidden else unit - hidden
            # t = 2α (x - (2β - 1)), multiplied out once here.
            s[GAIN + row * lanes + lane] = gain = F(2) * genome[gene]
            s[OFFSET + row * lanes + lane] = gain * (F(1) - F(2) * genome[gene + 1])
            gene += 2
            for _ in range(0 if is_input else inputs if is_hidden else hidden):
                s[INCOMING + weight * lanes + lane] = F(4) * (genome[gene] - F(0.5))
                gene, weight = gene + 1, weight + 1

    @scalar
    def value_at(s: np.ndarray, at: int) -> float:
        t = fma(s[GAIN + at], s[at], s[OFFSET + at])
        return t / np.sqrt(fma(t, t, F(1)))

    def layer(sources: int, SOURCE: int, targets: int, TARGET: int, WEIGHT: int) -> Compiled:
        @scalar
        def feed(s: np.ndarray) -> None:
            # Passing each unit's value on at once keeps the multipliers busy while the divider works.
            for unit in range(sources):
                for i in range(lanes):
                    value = value_at(s, SOURCE + unit * lanes + i)
                    for k in range(targets):
                        at = TARGET + k * lanes + i
                        s[at] = fma(s[WEIGHT + (k * sources + unit) * lanes + i], value, s[at])

        return feed

    feed_hidden = layer(inputs, 0, hidden, HIDDEN, INCOMING)
    feed_outputs = layer(hidden, HIDDEN, OUTPUTS, OUTPUT, OUTGOING)

    @scalar
    def think(s: np.ndarray) -> None:
        for at in range(OUTPUT, GAIN):
            s[at] = 0
        feed_hidden(s)
        feed_outputs(s)
        for at in range(OUTPUT, HIDDEN):
            s[at] = value_at(s, at)

    return load, think


def _hand_written(brain: Brain, lanes: int) -> tuple[Compiled, Compiled]:
    """Attraction, alignment and avoidance on perfect information: a known school, to check an objective against."""
    OUTPUT = brain.inputs * lanes

    @scalar
    def load(s: np.ndarray, lane: int, genome: np.ndarray) -> None:
        pass

    @scalar
    def think(s: np.ndarray) -> None:
        for i in range(lanes):
            vertical = F(2) * s[2 * lanes + i] + F(0.5) * s[5 * lanes + i] - F(1.5) * s[8 * lanes + i]
            forward = F(0.6) + F(2) * s[i] - s[6 * lanes + i]
            yaw = F(2) * (s[lanes + i] + s[4 * lanes + i]) - s[7 * lanes + i]
            s[OUTPUT + i] = clamp(vertical, F(-1), F(1))
            s[OUTPUT + lanes + i] = clamp(forward, F(-1), F(1))
            s[OUTPUT + 2 * lanes + i] = clamp(yaw, F(-1), F(1))

    return load, think
