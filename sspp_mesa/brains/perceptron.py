"""A perceptron with one hidden layer and logistic units, over lanes of a flat float32 array."""

from typing import NamedTuple

import numpy as np

from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import LOG2_E, falling_sigmoid, fma, saturate

_GROUP = 3


class Network(NamedTuple):
    """A brain's size, and the row where its part of the state begins: inputs, hidden units, outputs, then genes.

    The genome is `hidden` weights from each input, `hidden` weights to each output, the hidden biases
    and the output biases.
    """

    inputs: int
    hidden: int
    outputs: int
    input_row: int

    @property
    def hidden_row(self) -> int:
        return self.input_row + self.inputs

    @property
    def output_row(self) -> int:
        return self.hidden_row + self.hidden

    @property
    def gene_row(self) -> int:
        return self.output_row + self.outputs

    @property
    def genes(self) -> int:
        return self.hidden * (self.inputs + self.outputs + 1) + self.outputs

    @property
    def end_row(self) -> int:
        return self.gene_row + self.genes


def build_network(network: Network, lanes: int) -> tuple[Compiled, Compiled]:
    """`load(s, lane, genome)`, and `think(s)`, which fills the one or two output rows from the input rows.

    A hidden row is left holding the number whose `falling_sigmoid` is that unit's activation.
    """
    inputs, hidden, outputs, genes = network.inputs, network.hidden, network.outputs, network.genes
    INPUT, UNIT, OUTPUT = network.input_row * lanes, network.hidden_row * lanes, network.output_row * lanes
    LAYER = hidden * lanes
    INCOMING = network.gene_row * lanes
    OUTGOING = INCOMING + inputs * LAYER
    UNIT_BIAS = OUTGOING + outputs * LAYER
    OUTPUT_BIAS = UNIT_BIAS + LAYER

    @scalar
    def load(s: np.ndarray, lane: int, genome: np.ndarray) -> None:
        for gene in range(genes):
            s[INCOMING + gene * lanes + lane] = genome[gene] * -LOG2_E  # once here, not in every sigmoid

    @scalar
    def weighted_sum(s: np.ndarray, at: int, i: int) -> float:
        total = fma(s[INCOMING + at], s[INPUT + i], s[UNIT_BIAS + at])
        for k in range(1, inputs):
            total = fma(s[INCOMING + k * LAYER + at], s[INPUT + k * lanes + i], total)
        return total

    def units(count: int, skipped: int) -> Compiled:
        sums = OUTPUT if skipped else OUTPUT_BIAS

        @scalar
        def add_units(s: np.ndarray, group: int) -> None:
            first = (skipped + (group & 15) * count) * lanes if skipped else 0  # the mask shows that it is not negative
            for i in range(lanes):
                for unit in range(count):
                    s[UNIT + first + unit * lanes + i] = saturate(weighted_sum(s, first + unit * lanes + i, i))
            for i in range(lanes):
                one, other = s[sums + i], s[sums + (outputs - 1) * lanes + i]
                for unit in range(count):
                    at = first + unit * lanes + i
                    activation = falling_sigmoid(s[UNIT + at])
                    one = fma(s[OUTGOING + at], activation, one)
                    other = fma(s[OUTGOING + (outputs - 1) * LAYER + at], activation, other)
                s[OUTPUT + i], s[OUTPUT + (outputs - 1) * lanes + i] = one, other

        return add_units

    # A few units at a time keep independent work in flight, yet leave the loops short enough to vectorise at any width.
    leading = (hidden - 1) % _GROUP + 1
    add_leading, add_group = units(leading, 0), units(_GROUP, leading)
    has_more = hidden > leading

    @scalar
    def think(s: np.ndarray) -> None:
        add_leading(s, 0)
        if has_more:
            for group in range((hidden - leading) // _GROUP):
                add_group(s, group)
        for i in range(outputs * lanes):
            s[OUTPUT + i] = falling_sigmoid(saturate(s[OUTPUT + i]))

    return load, think
