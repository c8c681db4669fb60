"""The brain of the 2023 paper: one hidden layer, and logistic units throughout."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sspp_mesa.brains.protocol import BrainStages, Wiring, no_memory
from sspp_mesa.numerics.compile import Compiled, scalar
from sspp_mesa.numerics.maths import LOG2_E, falling_sigmoid, fma, saturate

_GROUP = 3


class Layers(NamedTuple):
    """The parts of a genome, in its order. Those of many genomes have further axes in front."""

    incoming: np.ndarray  # (inputs, hidden)
    outgoing: np.ndarray  # (outputs, hidden)
    hidden_bias: np.ndarray  # (hidden,)
    output_bias: np.ndarray  # (outputs,)


@dataclass(frozen=True)
class Perceptron:
    """Outputs are within [0, 1]. Its rows are the inputs, the outputs, the hidden units' sums, then the genes."""

    inputs: int
    hidden: int
    outputs: int
    gene_range = (-50.0, 50.0)
    bounded = False

    @classmethod
    def nearest(cls, genes: int, inputs: int, outputs: int) -> "Perceptron":
        """The one whose number of hidden neurons best suits a genome of that length."""
        return cls(inputs, max(1, round((genes - outputs) / (inputs + outputs + 1))), outputs)

    @property
    def genes(self) -> int:
        return self.hidden * (self.inputs + self.outputs + 1) + self.outputs

    @property
    def rows(self) -> int:
        return self.inputs + self.outputs + self.hidden + self.genes

    def layers(self, genomes: np.ndarray) -> Layers:
        """Views of the genomes' parts."""
        ends = self.hidden * np.cumsum([self.inputs, self.outputs, 1])
        incoming, outgoing, *biases = np.split(genomes[..., : ends[-1] + self.outputs], ends, axis=-1)
        each = genomes.shape[:-1]
        return Layers(incoming.reshape(*each, -1, self.hidden), outgoing.reshape(*each, -1, self.hidden), *biases)

    def wiring(self) -> Wiring:
        hidden = range(self.inputs, self.inputs + self.hidden)
        outputs = range(hidden.stop, hidden.stop + self.outputs)
        incoming = [(source, unit) for source in range(self.inputs) for unit in hidden]
        outgoing = [(unit, target) for target in outputs for unit in hidden]
        return [*incoming, *outgoing, *((None, neuron) for neuron in (*hidden, *outputs))]

    def build(self, first_row: int, lanes: int) -> BrainStages:
        inputs, hidden, outputs, genes = self.inputs, self.hidden, self.outputs, self.genes
        INPUT, OUTPUT, UNIT, GENE = (int(row) * lanes for row in np.cumsum([first_row, inputs, outputs, hidden]))
        firsts = (int(part.flat[0]) for part in self.layers(np.arange(genes)))
        INCOMING, OUTGOING, UNIT_BIAS, OUTPUT_BIAS = (GENE + gene * lanes for gene in firsts)
        LAYER = hidden * lanes

        @scalar
        def load(s: np.ndarray, i: int, genome: np.ndarray) -> None:
            for gene in range(genes):
                s[GENE + gene * lanes + i] = genome[gene] * -LOG2_E  # once here, not in every sigmoid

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
                # The mask shows the compiler that this is not negative.
                first = (skipped + (group & 15) * count) * lanes if skipped else 0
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

        # A few units at a time keep independent work in flight, yet leave the loops short enough to vectorise.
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

        @scalar
        def read(s: np.ndarray, i: int, values: np.ndarray) -> None:
            for unit in range(hidden):
                values[unit] = falling_sigmoid(s[UNIT + unit * lanes + i])

        return BrainStages(load, no_memory, think, read)
